"""Bytes as JavaScript saves them. JSON.stringify writes a Buffer as a list under `data`, a Uint8Array as an object."""

from crossturn.adapter import Json, maybe, mismatch, to_base64


def string_or_buffer(holder: Json, key: str) -> str | None:
    """A string as it is, and such bytes as base64."""
    given = holder.get(key)
    if type(given) is not dict:
        return maybe(holder, key, str)
    numbers = given["data"] if "data" in given else list(given.values())
    if type(numbers) is not list or not all(type(number) is int and 0 <= number < 256 for number in numbers):
        raise mismatch(holder, key, "base64 or bytes")
    return to_base64(bytes(numbers))

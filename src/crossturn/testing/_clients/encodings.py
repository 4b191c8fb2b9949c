"""A body has to be unpacked before its secrets can be found, and the libraries differ in what they can unpack."""

from collections.abc import MutableMapping


def ask_for_gzip(headers: MutableMapping[str, str]) -> None:
    if headers.get("accept-encoding", "identity") != "identity":
        headers["accept-encoding"] = "gzip"

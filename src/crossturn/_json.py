"""JSON in and out. What msgspec refuses, such as a lone surrogate or NaN, goes through the standard library."""

import hashlib
import json
import re
from collections.abc import Mapping
from typing import Any, TypeAlias, TypeVar

import msgspec

from crossturn._errors import InputError

Json: TypeAlias = dict[str, Any]
_Kind = TypeVar("_Kind")

MAX_DOCUMENT_BYTES = 512 * 2**20
TOO_DEEP = "nested too deeply, or cyclic: the limit is Python's recursion limit, and 200 levels always fit"

_decode = msgspec.json.Decoder().decode
_REFUSED_BY_MSGSPEC = (msgspec.DecodeError, ValueError)


def parse(text: str | bytes | bytearray) -> Any:
    refuse_oversize(len(text))
    try:
        return _loads(text.removeprefix("\ufeff") if isinstance(text, str) else text)
    except ValueError as error:
        raise InputError(f"not JSON: {error}") from None
    except RecursionError:
        raise InputError(TOO_DEEP) from None


def _loads(text: str | bytes | bytearray) -> Any:
    try:
        return _decode(text)
    except _REFUSED_BY_MSGSPEC:
        return json.loads(text)


def refuse_oversize(size: int) -> None:
    if size > MAX_DOCUMENT_BYTES:
        raise InputError(f"the document is over the limit of {MAX_DOCUMENT_BYTES >> 20} MiB")


def parse_object(text: str) -> Json | None:
    """The JSON object that is all of `text`, if it is one."""
    try:
        value = _loads(text.strip())
    except (ValueError, RecursionError):
        return None
    return value if type(value) is dict else None


def _from_sdk(value: Any) -> Any:
    if hasattr(value, "to_dict"):  # anthropic and openai: keeps unknown keys, and null apart from absent
        return value.to_dict(mode="json", warnings=False)
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", by_alias=True, exclude_none=True, warnings=False)
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"a {type(value).__name__} is not JSON")


_encode = msgspec.json.Encoder(enc_hook=_from_sdk).encode
_encode_sorted = msgspec.json.Encoder(enc_hook=_from_sdk, order="sorted").encode
_WHOLE_FLOAT = re.compile(rb"\.0[],}]")


def dump(value: Any) -> str:
    """Compact JSON, the spelling in which models write their arguments."""
    try:
        return _encode(value).decode()
    except UnicodeEncodeError:
        return json.dumps(detach(value), ensure_ascii=False, separators=(",", ":"))


def encode(value: Any) -> bytes:
    """Compact JSON for the wire."""
    try:
        return _encode(value)
    except UnicodeEncodeError:
        return dump_bytes(detach(value))


def same_when_equal(value: Any) -> bytes:
    """Bytes to compare JSON values by, whatever the order of their keys, and whether 1 was written as 1.0."""
    try:
        text = _encode_sorted(value)
    except UnicodeEncodeError:
        return json.dumps(value, sort_keys=True).encode()
    return _encode_sorted(json.loads(text, parse_float=_number)) if _WHOLE_FLOAT.search(text) else text


def _number(text: str) -> int | float:
    return int(text[:-2]) if text.endswith(".0") else float(text)


def dump_bytes(value: Any, indent: int | None = None) -> bytes:
    """JSON for a file: readable UTF-8, in which a lone surrogate stays an escape."""
    return json.dumps(value, ensure_ascii=False, indent=indent).encode(errors="backslashreplace")


def digest(value: Any) -> str:
    """A hash that is the same in every process and release: ids on the wire are made of it."""
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()


def detach(value: Any) -> Any:
    """New containers around the same strings. Bytes become base64, and SDK objects their wire JSON."""
    try:
        return msgspec.to_builtins(value, enc_hook=_from_sdk)
    except TypeError as error:
        raise InputError(str(error)) from None
    except RecursionError:
        raise InputError(TOO_DEEP) from None


def convert(document: Any, kind: type[_Kind]) -> _Kind:
    """Parsed JSON as a typed value, or an error with the path of what does not fit."""
    try:
        return msgspec.convert(document, kind)
    except (msgspec.ValidationError, UnicodeEncodeError) as error:
        reason, found, path = str(error).replace("`NoneType`", "`null`").partition(" - at `")
        raise InputError(reason, path.rstrip("`") if found else "$") from None
    except RecursionError:
        raise InputError(TOO_DEEP) from None


def can_encode_utf8(text: str) -> bool:
    """Whether `text` is free of lone surrogates."""
    if text.isascii():  # a flag, where encoding would be a copy
        return True
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True

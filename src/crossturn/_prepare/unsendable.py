"""Lone surrogates, NaN and infinities, which UTF-8 JSON cannot carry: one quick check, and one repair if it fails."""

import json
import math
from typing import Any

import msgspec

from crossturn._json import can_encode_utf8
from crossturn._model.blocks import Content, File, Image, Text, Thinking, ToolCall
from crossturn._model.message import Message
from crossturn._model.options import Options
from crossturn._model.request import Request
from crossturn._model.residue import with_marks
from crossturn._prepare.context import Context
from crossturn._profile import rules
from crossturn._profile.report import Report

_pack = msgspec.msgpack.Encoder().encode
_FLOAT_TAG = 0xCB
_NOT_FINITE = frozenset(bytes((first, second)) for first in (0x7F, 0xFF) for second in range(0xF0, 0x100))
"""How a float begins whose exponent is all ones."""


def is_surely_sendable(context: Context) -> bool:
    """MessagePack is the quickest way to look at everything: it refuses surrogates, and shows NaN as its bits."""
    try:
        packed = _pack(_without_bulk(context) if context.bulky else context.request)
    except (UnicodeEncodeError, OverflowError, TypeError):
        return False
    at = packed.find(_FLOAT_TAG)
    while at >= 0:
        if packed[at + 1 : at + 3] in _NOT_FINITE:
            return False
        at = packed.find(_FLOAT_TAG, at + 1)
    return True


def _without_bulk(context: Context) -> Request:
    """All of a request but what is slow to copy and cannot matter.

    Inline data is ASCII. The body around an earlier reply is never sent.
    """
    messages = list(context.request.messages)
    for index in context.bulky:
        message = messages[index]
        residue = message.residue
        if residue is not None and message.role == "assistant" and not context.for_reply:
            residue = residue.replace(envelope=())
        blocks = list(map(_without_base64, message.content))
        messages[index] = message.replace(content=blocks, residue=residue)
    return context.request.replace(messages=messages)


def _without_base64(block: Content) -> object:
    if type(block) is Image or type(block) is File:
        has_plain_url = can_encode_utf8(block.url or "")
        return [has_plain_url or block.url, block.mime_type, block.file_id, block.filename, block.residue]
    return block


def made_sendable(request: Request, report: Report) -> Request:
    """`request` with surrogate pairs rejoined, lone halves as U+FFFD, and NaN and infinities as their names."""
    messages = tuple(_message(message, index, report) for index, message in enumerate(request.messages))
    settings = request.replace(messages=(), options=_without_nan_samplers(request.options, report), skipped=())
    if (repaired := _repaired(settings)) is not settings:
        report.add(rules.UNSENDABLE, "tools or options")
    return repaired.replace(messages=messages)  # type: ignore[no-any-return]


def _without_nan_samplers(options: Options, report: Report) -> Options:
    for name, value in msgspec.structs.asdict(options).items():
        if isinstance(value, float) and not math.isfinite(value):
            report.add(rules.OPTION, name, option=name)
            options = options.replace(**{name: None})
    return options


def _message(message: Message, index: int, report: Report) -> Message:
    blocks = []
    for position, block in enumerate(message.content):
        if (repaired := _repaired(block)) is not block:
            report.add_at(index, position, rules.UNSENDABLE)
            repaired = _without_broken_proof(block, repaired)
        blocks.append(repaired)
    rest = message.replace(content=(), changes=())
    if (repaired := _repaired(rest)) is not rest:
        report.add_at(index, None, rules.UNSENDABLE)
    return repaired.replace(content=tuple(blocks))  # type: ignore[no-any-return]


def _without_broken_proof(original: Any, repaired: Any) -> Any:
    if isinstance(repaired, Thinking) and repaired.signature:  # it signed other words, so nobody will take it back
        return repaired.replace(signature=None, issuer=None)
    if isinstance(repaired, Text | ToolCall) and repaired.signature != original.signature:
        repaired = repaired.replace(signature=None)
    if isinstance(repaired, ToolCall) and repaired.residue is not None:
        repaired = with_marks(repaired, arguments_text=None)
    return repaired


def _repaired(value: Any) -> Any:
    """The same object if there is nothing to repair in it."""
    if isinstance(value, str):
        return value if can_encode_utf8(value) else value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if isinstance(value, float):
        return value if math.isfinite(value) else json.dumps(value)
    if isinstance(value, dict):
        parts = [*value, *value.values()]
    elif isinstance(value, msgspec.Struct):
        parts = list(msgspec.structs.astuple(value))
    else:
        parts = list(value) if isinstance(value, list | tuple) else []
    repaired = list(map(_repaired, parts))
    if all(new is old for new, old in zip(repaired, parts, strict=True)):
        return value
    if isinstance(value, dict):
        return dict(zip(repaired[: len(value)], repaired[len(value) :], strict=True))
    if isinstance(value, msgspec.Struct):
        return type(value)(**dict(zip(value.__struct_fields__, repaired, strict=True)))
    return type(value)(repaired)

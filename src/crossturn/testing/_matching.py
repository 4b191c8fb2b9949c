"""Tells whether two requests are the same conversation, whichever providers they were written for."""

import difflib
import json
import re
from collections.abc import Callable, Iterable
from hashlib import sha256
from heapq import nsmallest
from typing import Any

from crossturn._json import Json, digest, same_when_equal
from crossturn._model.blocks import Text
from crossturn._model.gist import gist
from crossturn._model.message import Message
from crossturn._model.options import Options
from crossturn._model.request import Request, Tool
from crossturn._prepare.prepare import prepare
from crossturn._profile.groups.media import Support
from crossturn._profile.report import Report
from crossturn._secrets import REDACTED
from crossturn._wire.provider import Provider
from crossturn._wire.registry import formats

# Every repair that some provider needs. After them all, a request reads the same whichever it has already had.
_STRICTEST = Provider(
    "strictest",
    system_messages="leading",
    flags_errors=False,
    blank_text="none",
    results_in_call_order=True,
    must_start_with_user=True,
    media_types=(Support(("*",), ("data", "url")),),
)
_MOST_DIFFS = 5
_SERVER_CALL = re.compile(r"<server-tool\b[^<]*(?:<(?!/?server-tool)[^<]*)*</server-tool>\n?")


def without_labels(body: Json) -> Json:
    """Without what only says who asks, or which cache to look in."""
    labels = {key for each in formats() for key in each.serving.label_keys}
    return {key: value for key, value in body.items() if key not in labels}


def with_texts(value: Any, change: Callable[[str], str]) -> Any:
    if type(value) is str:
        return change(value)
    if type(value) is dict:
        return {key: with_texts(item, change) for key, item in value.items()}
    return [with_texts(item, change) for item in value] if type(value) is list else value


def meaning(request: Request) -> Json:
    """The turns and tool names of a request. Options are left out: they do not survive translation."""
    messages = tuple(_as_relayed(each) if each.role == "assistant" else each for each in request.messages)
    common = prepare(request.replace(messages=messages, options=Options()), _STRICTEST, Report())
    turns: list[Json] = []
    for turn in map(gist, common.messages):
        if not turns or turn["role"] == "tool" or turn["role"] != turns[-1]["role"]:
            turns.append(turn)
        else:
            turns[-1] |= {key: turns[-1].get(key, value[:0]) + value for key, value in turn.items() if key != "role"}
    return {"tools": [tool.name for tool in common.tools if type(tool) is Tool], "messages": turns}


def _as_relayed(reply: Message) -> Message:
    """A reply without what only some providers' histories keep of it: server tools, and the images that it made."""
    calls = reply.tool_calls
    text = _SERVER_CALL.sub("", reply.text)
    return Message("assistant", (Text(text), *calls) if text.strip() or not calls else tuple(calls))


def meaning_key(meant: Json) -> str:
    """Formats join neighbouring texts in their own ways, so whitespace is not compared."""
    turns = [turn | {"text": "".join(turn.get("text", "").split())} for turn in meant["messages"]]
    return body_key(meant | {"messages": turns})


def matches_redacted(recorded: Any, asked: Any) -> bool:
    """Whether two bodies are equal, but for what was redacted from the recorded one."""
    if isinstance(recorded, dict) and isinstance(asked, dict):
        return recorded.keys() == asked.keys() and all(matches_redacted(recorded[key], asked[key]) for key in asked)
    if isinstance(recorded, list) and isinstance(asked, list):
        return len(recorded) == len(asked) and all(map(matches_redacted, recorded, asked))
    if recorded == asked or not (isinstance(recorded, str) and isinstance(asked, str) and REDACTED in recorded):
        return bool(recorded == asked)
    first, *middle, last = map(re.escape, recorded.split(REDACTED))
    pattern = first + "".join(rf"(?>\S+?{each})" for each in middle) + rf"\S+{last}"
    return recorded == REDACTED or re.fullmatch(pattern, asked) is not None


def body_key(body: Any) -> str:
    return sha256(same_when_equal(body)).hexdigest()


def lines_of(value: Any) -> list[str]:
    """A value as lines to compare. Long strings, such as base64, are cut to their start and a hash."""
    lines = json.dumps(value, indent=1, sort_keys=True, ensure_ascii=False).split("\n")
    return [
        line if len(line) < 400 else f"{line[:120]}… ({len(line)} characters, {digest(line)[:8]})" for line in lines
    ]


def diff(expected: Any, actual: Any, labels: tuple[str, str]) -> str:
    return "\n".join(difflib.unified_diff(lines_of(expected), lines_of(actual), *labels, lineterm=""))


def nearest_diff(pairs: Iterable[tuple[Any, Any]]) -> str:
    """The shortest of the differences between a recorded request and this one."""
    likeliest = nsmallest(_MOST_DIFFS, pairs, key=lambda pair: len(_pieces(pair[0]) ^ _pieces(pair[1])))
    diffs = (diff(*pair, ("recorded", "requested")) for pair in likeliest)
    return min(diffs, key=len, default="(the cassette has no request of this kind)")


def _pieces(body: Json) -> set[tuple[str, bytes]]:
    rows = ((key, value if type(value) is list else [value]) for key, value in body.items())
    return {(key, same_when_equal(item)) for key, row in rows for item in row}

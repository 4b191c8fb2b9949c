"""One row of a data set. Hugging Face's and ShareGPT's spell a turn differently, and share all the rest."""

import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, zip_longest
from typing import Any, Literal

from crossturn import Content, InputError, Message, Text, Thinking, Tool, ToolCall
from crossturn.adapter import Found, Json, dump, inner, maybe, mismatch, need, objects, parse, parse_object
from crossturn_adapters._shared.arguments import as_text, from_text
from crossturn_adapters.sources._shared.call_ids import paired
from crossturn_adapters.sources._shared.content import media
from crossturn_adapters.sources._shared.history import transcript
from crossturn_adapters.sources._shared.left_out import UNKNOWN_PARTS, LeftOut
from crossturn_adapters.sources._shared.records import first_string
from crossturn_adapters.sources._shared.tools import function_tool

_SPEAKERS: dict[Literal["system", "user", "assistant", "tool"], tuple[str, ...]] = {
    "system": ("system", "developer"),
    "user": ("user", "human"),
    "assistant": ("assistant", "gpt", "chatgpt", "bard", "bing", "model", "function_call", "tool_call"),
    "tool": ("tool", "observation", "function", "function_response", "tool_response", "ipython"),
}
ROLES = {speaker: role for role, speakers in _SPEAKERS.items() for speaker in speakers}
_THINKING_KEYS = ("thinking", "reasoning_content", "reasoning")
TURN_KEYS = frozenset(
    {"role", "from", "content", "value", "name", "tool_name", "tool_calls", "tool_call_id", *_THINKING_KEYS}
)
MEDIA_KINDS = ("image", "audio", "video")


def listed(value: Any) -> Any:
    """A column's list, which is often saved as JSON text because its entries differ in shape."""
    if type(value) is str and value.lstrip().startswith("["):
        with suppress(InputError):
            return parse(value)
    return value


def turns_in(row: Json, column: str) -> list[Json]:
    """The objects in a column, or none if it holds anything else."""
    value = listed(row.get(column))
    turns = value if type(value) is list else [value]
    return turns if all(type(turn) is dict for turn in turns) else []


def read_row(row: Json, columns: tuple[str, ...]) -> Found:
    """The conversation whose turns are in those columns, one after another."""
    return _Row(row).read(columns)


class _Row:
    def __init__(self, row: Json) -> None:
        self.row = dict(row)
        """The columns that have not been used."""
        self.left_out = LeftOut()
        self.media = {kind: deque(self._take_media(kind)) for kind in MEDIA_KINDS}
        self.is_null_filled = False

    def read(self, columns: tuple[str, ...]) -> Found:
        turns = self._take_turns(columns)
        # `datasets` gives every object in a column the keys of all of them, even the arguments of different tools.
        self.is_null_filled = any(turn.get("tool_calls", ()) is None for turn in turns)
        messages = self._with_other_media([self._message(turn) for turn in turns])
        if self.row.get("system") and not (messages and messages[0].role == "system"):
            messages.insert(0, Message("system", tuple(self._content(self.row, "system"))))
            del self.row["system"]
        tools = self._take_tools()
        if others := [f"{name:.40}" for name, value in self.row.items() if value not in (None, "", [])]:
            self.left_out.note(f"columns beside the conversation: {', '.join(others)}")
        return transcript(paired(_without_template(messages)), self.left_out, tools=tools)

    def _take_turns(self, columns: tuple[str, ...]) -> list[Json]:
        turns: list[Json] = []
        for column in columns:
            more = turns_in(self.row, column)
            if not more and type(self.row[column]) is str:
                more = [{"role": "user" if column == "prompt" else "assistant", "content": self.row[column]}]
            elif not more:
                more = objects(self.row, column, required=True)
            # An answer's column may repeat the prompt.
            turns = more if more[: len(turns)] == turns else turns + more
            del self.row[column]
        return turns

    def _message(self, turn: Json) -> Message:
        speaker_key = "role" if turn.get("from") is None else "from"
        speaker = need(turn, speaker_key, str).lower()
        if (role := ROLES.get(speaker)) is None:
            raise mismatch(turn, speaker_key, f"one of {', '.join(ROLES)}")
        for key in turn:
            if turn[key] is not None and (key not in TURN_KEYS or (key == "name" and role != "tool")):
                self.left_out.kind(key, "fields of messages")
        key = "content" if turn.get("value") is None else "value"
        if role == "tool":
            name = maybe(turn, "name", str) or maybe(turn, "tool_name", str)
            blocks = self._content(turn, key) if _is_content(turn.get(key)) else [Text(dump(turn[key]))]
            return Message(role, tuple(blocks), maybe(turn, "tool_call_id", str), name)
        thoughts = [Thinking(text) for key in _THINKING_KEYS if (text := maybe(turn, key, str))][:1]
        blocks = _calls_in(as_text(turn.get(key) or "")) if speaker.endswith("_call") else self._content(turn, key)
        if listed(turn.get("tool_calls")):
            blocks += map(self._call, turns_in(turn, "tool_calls") or objects(turn, "tool_calls"))
        return Message(role, (*thoughts, *blocks))

    def _call(self, wire: Json) -> ToolCall:
        call = _call(wire)
        if self.is_null_filled and type((inner(wire, "function") or wire).get("arguments")) is dict:
            return call.replace(arguments=_without_nulls(call.arguments))
        return call

    def _content(self, holder: Json, key: str) -> list[Content]:
        if type(content := holder.get(key)) is str:
            return list(self._text(content))
        if content is not None and type(content) is not list:
            raise mismatch(holder, key, "a string or a list")
        return [block for part in objects(holder, key) for block in self._part(part)]

    def _part(self, part: Json) -> Iterator[Content]:
        kind = need(part, "type", str).removesuffix("_url")
        key = next((key for key in ("value", "text", kind, f"{kind}_url", "url", "path") if part.get(key)), None)
        if kind in MEDIA_KINDS:
            yield self._media(kind, part[key]) if key else self._next_media(kind)
        elif kind not in ("text", "reasoning", "thinking", "tool_call"):
            self.left_out.kind(kind, UNKNOWN_PARTS)
        elif key and kind == "text":
            yield from self._text(need(part, key, str))
        elif key and kind == "tool_call":
            yield from _calls_in(as_text(part[key]))
        elif key:
            yield Thinking(need(part, key, str))

    def _text(self, text: str) -> Iterator[Content]:
        """`<image>` and its kin stand for the next entry of their column."""
        kinds = "|".join(kind for kind, entries in self.media.items() if entries)
        for index, piece in enumerate(re.split(f"<({kinds})>", text) if kinds else [text]):
            if index % 2:
                yield self._next_media(piece)
            elif piece:
                yield Text(piece)

    def _take_media(self, kind: str) -> list[Any]:
        entries = self.row.pop(f"{kind}s", None) or self.row.pop(kind, None) or []
        return entries if type(entries) is list else [entries]

    def _next_media(self, kind: str) -> Content:
        return self._media(kind, self.media[kind].popleft()) if self.media[kind] else Text(f"<{kind}>")

    def _media(self, kind: str, entry: Any) -> Content:
        """Media that is not in the file leaves its mark in the text."""
        # `datasets` saves media as its bytes and the path that it came from.
        source = first_string(entry, "bytes", "url") if type(entry) is dict else entry
        block = media(self.left_out, source if type(source) is str else None, is_image=kind == "image")
        return block or Text(f"<{kind}>")

    def _with_other_media(self, messages: list[Message]) -> list[Message]:
        """What nothing in the text stands for opens the first user turn, where trainers put it."""
        blocks = [self._media(kind, entry) for kind, entries in self.media.items() for entry in entries]
        first = next((index for index, each in enumerate(messages) if each.role == "user"), None)
        if blocks and first is not None:
            present = [block for block in blocks if type(block) is not Text]
            messages[first] = messages[first].replace(content=(*present, *messages[first].content))
        return messages

    def _take_tools(self) -> list[Tool]:
        given = self.row.get("tools")
        entries = listed(given) or []
        if type(entries) is list:
            wires: list[Any] = [parse_object(each) if type(each) is str else each for each in entries]
            if all(type(wire) is dict for wire in wires):
                self.row.pop("tools", None)
                functions = [inner(wire, "function") or wire for wire in wires]
                self.left_out.count("tools that have no name", sum(not each.get("name") for each in functions))
                return [_tool(each, type(given) is list) for each in functions if each.get("name")]
        raise mismatch(self.row, "tools", "a list of functions, or its JSON")


def _is_content(value: Any) -> bool:
    """A result may also be any JSON at all."""
    if type(value) is list:
        return all(type(part) is dict and part.get("type") in ("text", "image_url", *MEDIA_KINDS) for part in value)
    return value is None or type(value) is str


def _tool(function: Json, may_be_null_filled: bool) -> Tool:
    if type(text := function.get("parameters")) is str:
        function["parameters"] = from_text(text or "{}")
    tool = function_tool(function)
    return tool.replace(parameters=_without_nulls(tool.parameters)) if may_be_null_filled else tool


def _without_nulls(value: Any) -> Any:
    if type(value) is dict:
        return {key: _without_nulls(each) for key, each in value.items() if each is not None}
    return list(map(_without_nulls, value)) if type(value) is list else value


def _call(wire: Json) -> ToolCall:
    function = inner(wire, "function") or wire
    given = function.get("arguments") or function.get("parameters") or {}
    arguments = given if type(given) is dict else from_text(as_text(given))
    return ToolCall(maybe(wire, "id", str) or "", need(function, "name", str), arguments)


def _calls_in(text: str) -> list[Content]:
    """A call as JSON, a list of them or each in a `<tool_call>` tag, maybe after a thought. All else stays text."""
    thought, closed, rest = text.partition("</think>") if text.lstrip().startswith("<think>") else ("", "", text)
    blocks: list[Content] = [Thinking(thought.lstrip().removeprefix("<think>").strip())] if closed else []
    for piece in filter(str.strip, re.split("</?tool_call>", rest if closed else text)):
        wires = turns_in({"calls": parse_object(piece) or piece}, "calls")
        if wires and all(type((inner(wire, "function") or wire).get("name")) is str for wire in wires):
            blocks += map(_call, wires)
        else:
            blocks.append(Text(piece))
    return blocks


def _without_template(messages: list[Message]) -> Iterator[Message]:
    """Undoes a chat template's forms: calls as tags in the text before a result, and one turn for several results."""
    calls = 0
    for message, following in zip_longest(messages, messages[1:]):
        precedes_result = following is not None and following.role == "tool"
        if message.role == "assistant" and precedes_result and not message.tool_calls and "<tool_call>" in message.text:
            parts = (_calls_in(block.text) if type(block) is Text else [block] for block in message.content)
            yield (message := message.replace(content=tuple(chain.from_iterable(parts))))
        elif message.role == "tool" and not precedes_result and 1 < calls == len(results := _results_in(message)):
            yield from (Message("tool", (Text(text),)) for text in results)
        else:
            yield message
        calls = calls + len(message.tool_calls) if message.role == "assistant" else 0


def _results_in(message: Message) -> list[str]:
    if message.tool_call_id or any(type(block) is not Text for block in message.content):
        return []
    if type(values := listed(message.text)) is list:
        return list(map(as_text, values))
    return [text.strip() for text in re.split("</?tool_response>", message.text) if text.strip()]

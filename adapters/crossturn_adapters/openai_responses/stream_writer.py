"""Writes a Responses stream."""

from collections.abc import Iterator
from typing import Any

from crossturn.adapter import Json, StreamWriter, objects, unique_id
from crossturn_adapters.openai_responses.reply import ID_PREFIXES

_SUMMARY = "reasoning_summary_text"
_STREAMED = {"function_call": "function_call_arguments", "custom_tool_call": "custom_tool_call_input"}


class ResponseWriter(StreamWriter):
    """A part is an output item. Its deltas are those of its first content part, or of its first summary."""

    def __init__(self) -> None:
        self._sequence = -1
        self._opening: Json = {}
        self._items: list[Json] = []
        self._item_ids: set[str] = set()
        self._event = ""
        """What the open item's deltas are called, if it has any."""

    def parts(self, reply: Json) -> list[Json]:
        return objects(reply, "output")

    def begin(self, reply: Json) -> Iterator[Json]:
        self._opening = reply | {"status": "in_progress", "output": [], "usage": None, "incomplete_details": None}
        yield self._numbered("created", response=self._opening)
        yield self._numbered("in_progress", response=self._opening)

    def open(self, part: Json) -> Iterator[Json]:
        # Written live, each part of a message is an item, and a client would take two with one id for the same.
        if part.get("id") in self._item_ids and part["type"] in ID_PREFIXES:
            part = part | {"id": unique_id(ID_PREFIXES[part["type"]])}
        if isinstance(part.get("id"), str):
            self._item_ids.add(part["id"])
        self._items.append(part)
        self._event = _STREAMED.get(part["type"], "")
        if part["type"] == "message" and type(part["content"]) is list and part["content"]:
            yield self._about_item("output_item.added", item=part | {"status": "in_progress", "content": []})
            yield from self._open_content(part["content"][0], 0)
        elif part["type"] == "reasoning" and part.get("summary"):
            yield self._about_item("output_item.added", item=part | {"summary": []})
            yield self._open_summary(0)
        else:
            emptied = {key: "" for key in ("arguments", "input") if self._event and key in part}
            yield self._about_item("output_item.added", item=part | emptied)

    def text_of(self, part: Json) -> str:
        if self._event in ("output_text", "refusal"):
            return _text_in(part["content"][0])
        if self._event == _SUMMARY:
            return "".join(map(_text_in, objects(part, "summary")[:1]))
        return str(part.get("arguments") or part.get("input") or "") if self._event else ""

    def delta(self, text: str, position: int = 0) -> Iterator[Json]:
        if self._event in ("output_text", "refusal"):
            yield self._about_item(f"{self._event}.delta", delta=text, content_index=position, logprobs=[])
        elif self._event == _SUMMARY:
            yield self._about_item(f"{_SUMMARY}.delta", delta=text, summary_index=position)
        elif self._event:
            yield self._about_item(f"{self._event}.delta", delta=text)

    def close(self, part: Json) -> Iterator[Json]:
        # The item keeps the id that it was announced with.
        part = self._items[-1] = part | {key: value for key, value in self._items[-1].items() if key == "id"}
        if self._event in ("output_text", "refusal"):
            for position, content in enumerate(part["content"]):
                if position:
                    yield from self._open_content(content, position)
                    yield from self.delta(_text_in(content), position)
                said = {"refusal" if self._event == "refusal" else "text": _text_in(content)}
                yield self._about_item(f"{self._event}.done", content_index=position, logprobs=[], **said)
                yield self._about_item("content_part.done", content_index=position, part=content)
        elif self._event == _SUMMARY:
            for position, summary in enumerate(objects(part, "summary")):
                if position:
                    yield self._open_summary(position)
                    yield from self.delta(_text_in(summary), position)
                yield self._about_item(f"{_SUMMARY}.done", summary_index=position, text=_text_in(summary))
                yield self._about_item("reasoning_summary_part.done", summary_index=position, part=summary)
        elif self._event:
            yield self._about_item(
                f"{self._event}.done", **{key: part[key] for key in ("name", "arguments", "input") if key in part}
            )
        yield self._about_item("output_item.done", item=part)

    def end(self, reply: Json) -> Iterator[Json]:
        ending = "incomplete" if reply.get("status") == "incomplete" else "completed"
        yield self._numbered(ending, response=reply | {"id": self._opening.get("id"), "output": self._items})

    def fail(self, error: Json) -> Iterator[Json]:
        """The SDKs raise for the first event, and Codex reads the second."""
        fields = {key: error["error"][key] for key in ("code", "message")}
        yield self._numbered("", **fields, param=None) | {"type": "error"} | error
        yield self._numbered("failed", response=self._opening | {"status": "failed", "error": fields})

    def _open_summary(self, position: int) -> Json:
        self._event = _SUMMARY
        empty = {"type": "summary_text", "text": ""}
        return self._about_item("reasoning_summary_part.added", summary_index=position, part=empty)

    def _open_content(self, content: Json, position: int) -> Iterator[Json]:
        self._event = "refusal" if content.get("type") == "refusal" else "output_text"
        empty: Json = {"refusal": ""} if self._event == "refusal" else {"text": "", "annotations": []}
        yield self._about_item("content_part.added", content_index=position, part=content | empty)

    def _about_item(self, kind: str, **fields: Any) -> Json:
        item = self._items[-1]
        named = {} if "item" in fields else {"item_id": item.get("id") or item.get("call_id")}
        return self._numbered(kind, output_index=len(self._items) - 1, **named, **fields)

    def _numbered(self, kind: str, **fields: Any) -> Json:
        self._sequence += 1
        return {"type": f"response.{kind}", "sequence_number": self._sequence, **fields}


def _text_in(content: Json) -> str:
    return str(content.get("text") or content.get("refusal") or "")

"""ConverseStream's events, both ways."""

from collections.abc import Iterator
from typing import Any

from crossturn.adapter import Assembler, Json, StreamWriter, inner, need, objects
from crossturn_adapters._shared.arguments import as_text, from_text
from crossturn_adapters._shared.aws_frames import exception_event
from crossturn_adapters._shared.failures import provider_error

_TEXTS = ("text", "input", "thought", "signature")  # a `thought` is the text of reasoning
_FRAGMENT_TYPES: dict[str, type] = dict.fromkeys(_TEXTS, str) | {"image": dict, "citation": dict}


class _Block:
    def __init__(self, start: Json) -> None:
        self.start = start
        self.fragments: dict[str, list[Any]] = {}

    def built(self) -> Json:
        said = {key: "".join(each) for key, each in self.fragments.items() if key in _TEXTS}
        if "toolUse" in self.start:
            arguments = from_text(said.get("input", "").strip() or "{}")
            return {"toolUse": inner(self.start, "toolUse") | {"input": arguments}}
        if "toolResult" in self.start:
            return {"toolResult": inner(self.start, "toolResult") | {"content": self.fragments.get("toolResult", [])}}
        if "image" in self.start:
            return {"image": inner(self.start, "image") | self.fragments.get("image", [{}])[-1]}
        if "redactedContent" in self.fragments:
            return {"reasoningContent": {"redactedContent": self.fragments["redactedContent"][-1]}}
        if "thought" in said or "signature" in said:
            signed = {"signature": said["signature"]} if "signature" in said else {}
            return {"reasoningContent": {"reasoningText": {"text": said.get("thought", ""), **signed}}}
        wire = {"text": said.get("text", "")}
        if "citation" in self.fragments:
            return {"citationsContent": {"content": [wire], "citations": self.fragments["citation"]}}
        return wire


class ConverseAssembler(Assembler):
    def begin(self) -> None:
        self._started: dict[int, _Block] = {}
        self._closing: Json = {}

    def feed(self, event: Json) -> None:
        for kind in event:
            if kind.startswith("contentBlock"):
                self._feed_block(kind, need(event, kind, dict))
            elif kind in ("messageStop", "metadata"):
                fields = need(event, kind, dict)
                self._closing |= {key: value for key, value in fields.items() if key != "p"}  # padding
                self.done |= kind == "messageStop"
            elif kind.endswith("Exception"):
                raise provider_error({"code": kind, "message": inner(event, kind).get("message") or kind}, event)
            elif kind == "message" and type(event[kind]) is str:
                raise provider_error({"code": event.get("__type"), "message": event[kind]}, event)

    def _feed_block(self, kind: str, fields: Json) -> None:
        index = need(fields, "contentBlockIndex", int)
        if kind == "contentBlockDelta":
            self._add(index, need(fields, "delta", dict))
        elif kind == "contentBlockStart" and (start := inner(fields, "start")):
            block = self._started[index] = _Block(start)
            self.start(index, block.built())
        elif kind == "contentBlockStop" and index in self._started:
            self.end(index, self.part(index))

    def _add(self, index: int, delta: Json) -> None:
        is_new = index not in self._started  # text and reasoning have no starting event
        if is_new:
            self._started[index] = _Block({})
        block, is_reasoning = self._started[index], "reasoningContent" in delta
        if is_reasoning or "toolUse" in delta:
            delta = need(delta, "reasoningContent" if is_reasoning else "toolUse", dict)
        for key in delta:
            fragments = block.fragments.setdefault("thought" if is_reasoning and key == "text" else key, [])
            if key == "toolResult":
                fragments += objects(delta, key)
            else:
                fragments.append(need(delta, key, _FRAGMENT_TYPES[key]) if key in _FRAGMENT_TYPES else delta[key])
        if self.live:
            if is_new:
                self.start(index, block.built())
            self.grow(index, delta.get("text") or delta.get("input") or "")

    def part(self, index: int) -> Json:
        return self._started[index].built()

    def reply(self) -> Json:
        return self.reply_of([block.built() for _, block in sorted(self._started.items())]) | self._closing

    def reply_of(self, parts: list[Json]) -> Json:
        return {"output": {"message": {"role": "assistant", "content": parts}}}


class ConverseWriter(StreamWriter):
    def __init__(self) -> None:
        self._index, self._kind = -1, ""

    def parts(self, reply: Json) -> list[Json]:
        return objects(reply["output"]["message"], "content")

    def begin(self, reply: Json) -> Iterator[Json]:
        yield {"messageStart": {"role": "assistant"}}

    def open(self, part: Json) -> Iterator[Json]:
        self._index += 1
        self._kind = next(
            (kind for kind in ("toolUse", "toolResult", "image", "reasoningContent") if kind in part), "text"
        )
        if self._kind in ("toolUse", "toolResult", "image"):
            start = {key: value for key, value in part[self._kind].items() if key not in ("input", "content", "source")}
            yield {"contentBlockStart": {"contentBlockIndex": self._index, "start": {self._kind: start}}}

    def text_of(self, part: Json) -> str:
        if self._kind == "toolUse":
            return as_text(part["toolUse"]["input"])
        holders = [
            part,
            inner(inner(part, "reasoningContent"), "reasoningText"),
            *objects(inner(part, "citationsContent"), "content"),
        ]
        return "".join(each.get("text", "") for each in holders)

    def delta(self, text: str) -> Iterator[Json]:
        if self._kind == "text":
            yield self._delta({"text": text})
        else:
            yield self._delta({self._kind: {"input" if self._kind == "toolUse" else "text": text}})

    def close(self, part: Json) -> Iterator[Json]:
        reasoning = inner(part, "reasoningContent")
        for key, holder in (("signature", inner(reasoning, "reasoningText")), ("redactedContent", reasoning)):
            if key in holder:
                yield self._delta({"reasoningContent": {key: holder[key]}})
        yield from (self._delta({"citation": each}) for each in objects(inner(part, "citationsContent"), "citations"))
        if self._kind == "toolResult":
            yield self._delta({"toolResult": part["toolResult"]["content"]})
        elif self._kind == "image":
            yield self._delta({"image": {"source": part["image"]["source"]}})
        yield {"contentBlockStop": {"contentBlockIndex": self._index}}

    def end(self, reply: Json) -> Iterator[Json]:
        stopping = ("stopReason", "additionalModelResponseFields")
        yield {"messageStop": {key: reply[key] for key in stopping if key in reply}}
        yield {"metadata": {key: value for key, value in reply.items() if key not in (*stopping, "output")}}

    def fail(self, error: Json) -> Iterator[Json]:
        yield exception_event(error["__type"], error["message"])

    def _delta(self, delta: Json) -> Json:
        return {"contentBlockDelta": {"contentBlockIndex": self._index, "delta": delta}}

"""ConverseStream's events, both ways."""

from collections.abc import Iterator
from typing import Any

from crossturn import ProviderError
from crossturn.adapter import Assembler, Json, Provider, StreamWriter, detach, inner, need, objects
from crossturn_adapters._shared.arguments import as_text, from_text


class _Block:
    def __init__(self, start: Json) -> None:
        self.start = start
        self.fragments: dict[str, list[Any]] = {}

    def built(self) -> Json:
        said = {
            key: "".join(each)
            for key, each in self.fragments.items()
            if key in ("text", "input", "thought", "signature")
        }
        if "toolUse" in self.start:
            arguments = from_text(said.get("input", "").strip() or "{}")
            return {"toolUse": self.start["toolUse"] | {"input": arguments}}
        if "toolResult" in self.start:
            return {"toolResult": self.start["toolResult"] | {"content": self.fragments.get("toolResult", [])}}
        if "image" in self.start:
            return {"image": self.start["image"] | self.fragments.get("image", [{}])[-1]}
        if "redactedContent" in self.fragments:
            return {"reasoningContent": {"redactedContent": detach(self.fragments["redactedContent"][-1])}}
        if "thought" in said or "signature" in said:
            signed = {"signature": said["signature"]} if "signature" in said else {}
            return {"reasoningContent": {"reasoningText": {"text": said.get("thought", ""), **signed}}}
        wire = {"text": said.get("text", "")}
        return (
            {"citationsContent": {"content": [wire], "citations": cited}}
            if (cited := self.fragments.get("citation"))
            else wire
        )


class ConverseAssembler(Assembler):
    def __init__(self, provider: Provider) -> None:
        super().__init__(provider)
        self._started: dict[int, _Block] = {}
        self._closing: Json = {}

    def feed(self, event: Json) -> None:
        for kind, fields in event.items():
            if kind == "contentBlockDelta":
                self._add(need(fields, "contentBlockIndex", int), fields["delta"])
            elif kind == "contentBlockStart" and (start := inner(fields, "start")):
                block = self._started[index := need(fields, "contentBlockIndex", int)] = _Block(start)
                self.start(index, block.built())
            elif kind == "contentBlockStop" and (index := need(fields, "contentBlockIndex", int)) in self._started:
                self.end(index, self.part(index))
            elif kind in ("messageStop", "metadata"):
                self._closing |= {key: value for key, value in fields.items() if key != "p"}  # padding
                self.done |= kind == "messageStop"
            elif kind.endswith("Exception"):
                raise ProviderError(str(fields.get("message") or kind), kind, event)
            elif kind == "message" and type(fields) is str:
                raise ProviderError(fields, None, event)

    def _add(self, index: int, delta: Json) -> None:
        is_new = index not in self._started
        block = self._started[index] = _Block({}) if is_new else self._started[index]
        if "reasoningContent" in delta:
            delta = {"thought" if key == "text" else key: value for key, value in delta["reasoningContent"].items()}
        elif "toolUse" in delta:
            delta = delta["toolUse"]
        for key, value in delta.items():
            block.fragments.setdefault(key, []).extend(value if key == "toolResult" else (value,))
            if self.live:
                if is_new:
                    self.start(index, block.built())
                self.grow(index, value if key in ("text", "input", "thought") else "")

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
        yield self._delta(
            {"text": text}
            if self._kind == "text"
            else {self._kind: {"input" if self._kind == "toolUse" else "text": text}}
        )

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

    def _delta(self, delta: Json) -> Json:
        return {"contentBlockDelta": {"contentBlockIndex": self._index, "delta": delta}}

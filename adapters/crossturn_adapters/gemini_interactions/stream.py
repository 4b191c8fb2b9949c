"""Interaction streams, both ways."""

from collections.abc import Iterator

from crossturn.adapter import Assembler, Json, Malformed, StreamWriter, maybe, need, objects, started_index
from crossturn_adapters._shared.arguments import as_text, from_text
from crossturn_adapters._shared.failures import provider_error
from crossturn_adapters.gemini_interactions.contents import MEDIA


class _Step:
    def __init__(self, wire: Json) -> None:
        self.wire = {key: value for key, value in wire.items() if key not in ("content", "summary")}
        if self.wire.get("signature") == "":
            del self.wire["signature"]
        self.key = "summary" if wire.get("type") == "thought" else "content"
        self.contents: list[tuple[Json, list[str]]] = [(dict(each), []) for each in objects(wire, self.key)]
        self.arguments: list[str] = []

    def built(self) -> Json:
        step = dict(self.wire)
        if self.contents:
            step[self.key] = [
                wire | {"text": (maybe(wire, "text", str) or "") + "".join(fragments)} if fragments else wire
                for wire, fragments in self.contents
            ]
        if (text := "".join(self.arguments)).strip():
            step["arguments"] = from_text(text)
        return step


class InteractionAssembler(Assembler):
    def begin(self) -> None:
        self._interaction: Json = {"status": "in_progress"}
        self._steps: dict[int, _Step] = {}

    def feed(self, event: Json) -> None:
        match event.get("event_type"):
            case "step.delta":
                self._add(started_index(event, "index", self._steps), need(event, "delta", dict))
            case "step.start":
                index = need(event, "index", int)
                step = self._steps[index] = _Step(need(event, "step", dict))
                if step.wire.get("type") in ("thought", "function_call"):
                    self.start(index, step.built())
            case "step.stop":
                index = started_index(event, "index", self._steps)
                self.end(index, self.part(index))
            case "interaction.created" | "interaction.completed" as kind:
                if self.done:
                    raise Malformed("a second reply starts in the same stream", event)
                self._interaction |= need(event, "interaction", dict)
                if self._interaction["status"] == "failed":
                    raise provider_error("the interaction failed", event)
                self.done = kind == "interaction.completed"
            case "interaction.status_update" if event.get("continuation_token"):
                self._interaction["continuation_token"] = event["continuation_token"]
            case kind if kind == "error" or event.get("error"):
                raise provider_error(event.get("error"), event)

    def opens_reply(self, event: Json) -> bool:
        return event.get("event_type") == "interaction.created"

    def _add(self, index: int, delta: Json) -> None:
        step, kind = self._steps[index], need(delta, "type", str)
        if kind == "thought_summary":
            self._add(index, need(delta, "content", dict))
        elif kind == "text":
            if not step.contents or step.contents[-1][0].get("type") != "text":
                step.contents.append(({"type": "text", "text": ""}, []))
                if step.key == "content" and len(step.contents) == 1:
                    self.start(index, step.built())
            step.contents[-1][1].append(need(delta, "text", str))
            if self.live and (len(step.contents) == 1 or step.key == "summary"):
                self.grow(index, delta["text"])
        elif kind == "arguments_delta":
            step.arguments.append(maybe(delta, "arguments", str) or "")
            self.grow(index, step.arguments[-1])
        elif kind.endswith("_annotation_delta"):
            if not step.contents:
                raise Malformed("annotations come before any content", delta)
            content = step.contents[-1][0]
            content["annotations"] = [*objects(content, "annotations"), *objects(delta, "annotations")]
        elif kind in MEDIA:
            step.contents.append((dict(delta), []))
        else:  # a signature, or a server tool's fields
            step.wire |= {key: value for key, value in delta.items() if key != "type"}

    def part(self, index: int) -> Json:
        return self._steps[index].built()

    def reply(self) -> Json:
        return self._interaction | {
            "steps": self._interaction.get("steps") or [step.built() for step in self._steps.values()]
        }

    def reply_of(self, parts: list[Json]) -> Json:
        return {"status": "in_progress", "steps": parts}


class InteractionWriter(StreamWriter):
    def __init__(self) -> None:
        self._index, self._kind, self._id = -1, "", ""

    def parts(self, reply: Json) -> list[Json]:
        return objects(reply, "steps")

    def begin(self, reply: Json) -> Iterator[Json]:
        self._id = reply.get("id") or ""
        opening = {"id": self._id, "object": "interaction", "model": reply.get("model"), "status": "in_progress"}
        yield {"event_type": "interaction.created", "interaction": opening}

    def open(self, part: Json) -> Iterator[Json]:
        self._index, self._kind = self._index + 1, part["type"]
        opening: dict[str, Json] = {
            "thought": {"type": "thought"},
            "model_output": {"type": "model_output"},
            "function_call": part | {"arguments": {}},
        }
        yield self._event("step.start", step=opening.get(self._kind, part))

    def text_of(self, part: Json) -> str:
        if self._kind == "function_call":
            return as_text(part["arguments"])
        return str(next(iter(_contents(part)), {}).get("text") or "")

    def delta(self, text: str) -> Iterator[Json]:
        if self._kind == "function_call":
            yield self._content({"type": "arguments_delta", "arguments": text})
        else:
            yield self._content({"type": "text", "text": text})

    def close(self, part: Json) -> Iterator[Json]:
        for position, content in enumerate(_contents(part)):
            if position or not content.get("text"):
                yield self._content({key: value for key, value in content.items() if key != "annotations"})
            if annotations := content.get("annotations"):
                yield self._event(
                    "step.delta", delta={"type": f"{content['type']}_annotation_delta", "annotations": annotations}
                )
        if self._kind == "thought" and part.get("signature"):
            yield self._event("step.delta", delta={"type": "thought_signature", "signature": part["signature"]})
        yield self._event("step.stop")

    def end(self, reply: Json) -> Iterator[Json]:
        closing = {key: value for key, value in reply.items() if key != "steps"}
        yield {"event_type": "interaction.completed", "interaction": closing | {"id": self._id}}

    def fail(self, error: Json) -> Iterator[Json]:
        yield {"event_type": "error", "error": {"code": error["error"]["status"], "message": error["error"]["message"]}}

    def _content(self, delta: Json) -> Json:
        return self._event(
            "step.delta", delta={"type": "thought_summary", "content": delta} if self._kind == "thought" else delta
        )

    def _event(self, kind: str, **fields: Json) -> Json:
        return {"event_type": kind, "index": self._index, **fields}


def _contents(step: Json) -> list[Json]:
    key = {"thought": "summary", "model_output": "content"}.get(step["type"])
    return objects(step, key) if key else []

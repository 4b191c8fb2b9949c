"""Messages streams, both ways."""

from collections.abc import Iterator

from crossturn.adapter import Assembler, Json, Malformed, Provider, StreamWriter, inner, need, objects
from crossturn_adapters._shared.arguments import as_text, from_text
from crossturn_adapters._shared.replies import provider_error

# Each kind of delta: where its fragment is, and which field of the block it adds to.
_DELTAS = {
    "text_delta": ("text", "text"),
    "thinking_delta": ("thinking", "thinking"),
    "input_json_delta": ("partial_json", "input"),
    "signature_delta": ("signature", "signature"),
    "compaction_delta": ("content", "content"),
}
_STREAMED = {"text": "text_delta", "thinking": "thinking_delta"} | dict.fromkeys(
    ("tool_use", "server_tool_use", "mcp_tool_use"), "input_json_delta"
)


class MessageAssembler(Assembler):
    def __init__(self, provider: Provider) -> None:
        super().__init__(provider)
        self._message: Json = {}
        self._started: dict[int, Json] = {}
        self._fragments: dict[int, dict[str, list[str]]] = {}

    def feed(self, event: Json) -> None:
        kind = event.get("type")
        if kind == "content_block_delta":
            index, delta = event["index"], event["delta"]
            if route := _DELTAS.get(delta["type"]):
                text = delta[route[0]] or ""
                self._fragments[index].setdefault(route[1], []).append(text)
                if self.live and route[1] != "signature":
                    self.grow(index, text)
            elif delta["type"] == "citations_delta":
                self._started[index]["citations"].append(need(delta, "citation", dict))
        elif kind == "content_block_start":
            self._start_block(need(event, "index", int), need(event, "content_block", dict))
        elif kind == "content_block_stop":
            index = need(event, "index", int)
            self.end(index, self.part(index))
        elif kind == "message_start":
            if self._message:
                raise Malformed("a second reply starts in the same stream", event)
            self._message = dict(need(event, "message", dict))
            for index, block in enumerate(objects(self._message, "content")):
                self._start_block(index, block)
                self.end(index, block)
        elif kind == "message_delta":
            # Counts are running totals, and a later one may correct the input too.
            counts = {key: value for key, value in inner(event, "usage").items() if value is not None}
            rest = {key: value for key, value in event.items() if key not in ("type", "delta")}
            self._message |= rest | inner(event, "delta") | {"usage": inner(self._message, "usage") | counts}
        elif kind == "message_stop":
            self.done = True
        elif kind == "error":
            raise provider_error(event.get("error"), event)

    def opens_reply(self, event: Json) -> bool:
        return event.get("type") == "message_start"

    def _start_block(self, index: int, block: Json) -> None:
        self._started[index] = block | {"citations": [*objects(block, "citations")]}
        self._fragments[index] = {}
        self.start(index, block)
        self.grow(index, block.get("text") or block.get("thinking") or "")

    def part(self, index: int) -> Json:
        block = dict(self._started[index])
        if not block["citations"]:
            del block["citations"]
        for key, fragments in self._fragments[index].items():
            text = "".join(fragments)
            if key != "input":
                block[key] = (block.get(key) or "") + text
            elif text.strip():
                block[key] = from_text(text)
        return block

    def reply(self) -> Json:
        return self._message | self.reply_of([self.part(index) for index in self._started])

    def reply_of(self, parts: list[Json]) -> Json:
        return {"content": parts}


class MessageWriter(StreamWriter):
    def __init__(self) -> None:
        self._index, self._delta = -1, ""

    def parts(self, reply: Json) -> list[Json]:
        return objects(reply, "content")

    def begin(self, reply: Json) -> Iterator[Json]:
        usage = inner(reply, "usage") | {"output_tokens": 0}
        yield {"type": "message_start", "message": reply | {"content": [], "stop_reason": None, "usage": usage}}

    def open(self, part: Json) -> Iterator[Json]:
        self._index += 1
        self._delta = _STREAMED.get(part["type"], "")
        empty: Json = {"text": "", "thinking": "", "signature": "", "input": {}, "citations": []}
        block = {key: empty.get(key, value) for key, value in part.items()} if self._delta else part
        yield {"type": "content_block_start", "index": self._index, "content_block": block}

    def text_of(self, part: Json) -> str:
        return as_text(part[_DELTAS[self._delta][1]]) if self._delta else ""

    def delta(self, text: str) -> Iterator[Json]:
        yield self._event({"type": self._delta, _DELTAS[self._delta][0]: text})

    def close(self, part: Json) -> Iterator[Json]:
        if self._delta:
            yield from (
                self._event({"type": "citations_delta", "citation": each}) for each in objects(part, "citations")
            )
            if part.get("signature"):
                yield self._event({"type": "signature_delta", "signature": part["signature"]})
        yield {"type": "content_block_stop", "index": self._index}

    def end(self, reply: Json) -> Iterator[Json]:
        delta = {
            key: reply[key] for key in ("stop_reason", "stop_sequence", "stop_details", "container") if key in reply
        }
        yield {"type": "message_delta", "delta": delta, "usage": inner(reply, "usage")}
        yield {"type": "message_stop"}

    def _event(self, delta: Json) -> Json:
        return {"type": "content_block_delta", "index": self._index, "delta": delta}

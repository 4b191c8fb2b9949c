"""Writes a Chat Completions stream."""

from collections.abc import Iterator

from crossturn.adapter import Json, StreamWriter, inner, maybe, objects
from crossturn_adapters._shared.arguments import as_text
from crossturn_adapters.openai_chat.fragments import TEXT_KEYS, thinking_chunk, thinking_text
from crossturn_adapters.openai_chat.tags import split


def _chunk_part(chunk: Json) -> Json:
    if chunk.get("type") == "thinking":
        return {"thinking": thinking_text(chunk)}
    return {"content": chunk.get("text", "")}


def _is_text(part: Json) -> bool:
    return all(isinstance(value, str) for value in part.values())


class ChunkWriter(StreamWriter):
    """A part is one key of the message, or one call. What is neither text nor a call goes at the end, whole."""

    def __init__(self) -> None:
        self._shared: Json = {}
        self._key, self._calls = "", -1
        self._is_sent_at_the_end = False
        self._call_type, self._arguments_key = "function", "arguments"
        self._sent: int | None = None
        """How much has gone out of a content that starts with tags. Deltas bring only what is between them."""

    def parts(self, reply: Json) -> list[Json]:
        message = reply["choices"][0]["message"]
        parts: list[Json] = []
        for key in dict.fromkeys((*TEXT_KEYS, *message)):
            if key == "content" and type(message[key]) is list:
                parts += map(_chunk_part, message[key])
            elif message.get(key) and key not in ("role", "tool_calls"):
                parts.append({key: message[key]})
        return parts + [{"tool_calls": call} for call in objects(message, "tool_calls")]

    def begin(self, reply: Json) -> Iterator[Json]:
        self._share(reply)
        yield self._chunk({"role": "assistant"})

    def open(self, part: Json) -> Iterator[Json]:
        ((self._key, value),) = part.items()
        self._is_sent_at_the_end = not _is_text(part)
        self._sent = None
        if self._key == "content" and (tagged := split(value)):
            # A block that has yet to grow holds one space, which is not the tag's.
            opening = tagged.opening if tagged.thought else tagged.opening.removesuffix(" ")
            self._sent = len(opening)
            yield self._chunk({"content": opening})
        elif self._key == "tool_calls":
            self._calls += 1
            kind, key = ("custom", "input") if "custom" in value else ("function", "arguments")
            self._call_type, self._arguments_key = kind, key
            call = {"type": kind, **value, kind: inner(value, kind) | {key: ""}, "index": self._calls}
            yield self._chunk({"tool_calls": [call]})

    def text_of(self, part: Json) -> str:
        if "tool_calls" in part:
            return as_text(inner(part["tool_calls"], self._call_type).get(self._arguments_key, ""))
        return value[self._sent :] if isinstance(value := part.get(self._key), str) else ""

    def delta(self, text: str) -> Iterator[Json]:
        if self._key == "tool_calls":
            yield self._chunk({"tool_calls": [{"index": self._calls, self._call_type: {self._arguments_key: text}}]})
        elif self._key == "thinking":
            yield self._chunk({"content": [thinking_chunk(text)]})
        elif not self._is_sent_at_the_end:
            if self._sent is not None:
                self._sent += len(text)
            yield self._chunk({self._key: text})

    def close(self, part: Json) -> Iterator[Json]:
        if self._sent is not None and (rest := self.text_of(part)):
            yield self._chunk({"content": rest})

    def end(self, reply: Json) -> Iterator[Json]:
        self._share(reply)
        choice = reply["choices"][0]
        yield from (self._chunk(part) for part in self.parts(reply) if "tool_calls" not in part and not _is_text(part))
        yield self._chunk({}, maybe(choice, "finish_reason", str) or "stop")
        if usage := reply.get("usage"):
            yield self._shared | {"choices": [], "usage": usage}

    def _share(self, reply: Json) -> None:
        shared = {key: value for key, value in reply.items() if key not in ("choices", "usage")}
        self._shared = (
            shared | {"object": "chat.completion.chunk"} | ({"id": self._shared["id"]} if "id" in self._shared else {})
        )

    def _chunk(self, delta: Json, reason: str | None = None) -> Json:
        return self._shared | {"choices": [{"index": 0, "delta": delta, "finish_reason": reason}]}

"""Writes a Chat Completions stream."""

from collections.abc import Iterator

from crossturn.adapter import Json, StreamWriter, inner, maybe, objects
from crossturn_adapters._shared.arguments import as_text
from crossturn_adapters.openai_chat.fragments import TEXT_KEYS, thinking_chunk


def _chunk_part(chunk: Json) -> Json:
    if chunk.get("type") == "thinking":
        return {"thinking": "".join(each.get("text", "") for each in objects(chunk, "thinking"))}
    return {"content": chunk.get("text", "")}


def _is_text(part: Json) -> bool:
    return all(isinstance(value, str) for value in part.values())


class ChunkWriter(StreamWriter):
    """A part is one key of the message, or one call. What is neither text nor a call goes at the end, whole."""

    def __init__(self) -> None:
        self._shared: Json = {}
        self._key, self._calls = "", -1

    def parts(self, reply: Json) -> list[Json]:
        message = reply["choices"][0]["message"]
        keys = [
            key
            for key in dict.fromkeys((*TEXT_KEYS, *message))
            if message.get(key) and key not in ("role", "tool_calls")
        ]
        fields = [
            part
            for key in keys
            for part in (
                map(_chunk_part, message[key])
                if key == "content" and type(message[key]) is list
                else [{key: message[key]}]
            )
        ]
        return fields + [{"tool_calls": call} for call in objects(message, "tool_calls")]

    def begin(self, reply: Json) -> Iterator[Json]:
        self._share(reply)
        yield self._chunk({"role": "assistant"})

    def open(self, part: Json) -> Iterator[Json]:
        ((self._key, value),) = part.items()
        if self._key == "tool_calls":
            self._calls += 1
            function = {"function": value["function"] | {"arguments": ""}} if "function" in value else {}
            yield self._chunk({"tool_calls": [{"type": "function", **value, **function, "index": self._calls}]})

    def text_of(self, part: Json) -> str:
        if "tool_calls" in part:
            return as_text(inner(part["tool_calls"], "function").get("arguments", ""))
        return value if isinstance(value := part[self._key], str) else ""

    def delta(self, text: str) -> Iterator[Json]:
        calls = [{"index": self._calls, "function": {"arguments": text}}]
        spelled: dict[str, Json] = {
            "tool_calls": {"tool_calls": calls},
            "thinking": {"content": [thinking_chunk(text)]},
        }
        yield self._chunk(spelled.get(self._key) or {self._key: text})

    def close(self, part: Json) -> Iterator[Json]:
        return iter(())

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

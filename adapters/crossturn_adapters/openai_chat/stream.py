"""Chat Completions streams, both ways."""

from collections.abc import Iterator
from typing import Any

from crossturn.adapter import Assembler, Json, Provider, StreamWriter, dump, inner, maybe, need, objects
from crossturn_adapters._shared.replies import raise_if_error

_TEXT_KEYS = ("reasoning_content", "reasoning", "content", "refusal")
_GROWING_KEYS = frozenset({"text", "summary", "signature", "data", "transcript", "arguments"})


class _Call:
    def __init__(self, call_id: str) -> None:
        self.wire: Json = {"id": call_id, "type": "function"}
        self.name = ""
        self.fragments: list[str] = []

    def built(self) -> Json:
        text = "".join(self.fragments)
        # Some servers close a call by sending all of its arguments again.
        if len(self.fragments) > 1 and text == self.fragments[-1] * 2 and text.startswith("{"):
            text = self.fragments[-1]
        kind, key = ("custom", "input") if self.wire["type"] == "custom" else ("function", "arguments")
        return self.wire | {kind: {"name": self.name, key: text}}


class _Pieces:
    """Objects that arrive in fragments, whose long strings grow and whose other fields are replaced."""

    def __init__(self) -> None:
        self.fields: Json = {}
        self.grown: dict[str, list[str]] = {}

    def add(self, fragment: Json) -> None:
        for key, value in fragment.items():
            if key in _GROWING_KEYS and type(value) is str:
                self.grown.setdefault(key, []).append(value)
            elif value or key not in self.fields:
                self.fields[key] = value

    def built(self) -> Json:
        return self.fields | {key: "".join(fragments) for key, fragments in self.grown.items()}


class ChunkAssembler(Assembler):
    def __init__(self, provider: Provider) -> None:
        super().__init__(provider)
        self._first: Json | None = None
        self._last: Json = {}
        self._usage: Json = {}
        self._choice: Json = {}
        self._message: Json = {"role": "assistant", "content": None}
        self._texts: dict[str, list[str]] = {}
        self._writing: str | None = None
        self._written = 0
        self._calls: list[_Call] = []
        self._by_index: dict[Any, _Call] = {}
        self._pieces: dict[tuple[Any, ...], _Pieces] = {}
        self._others: dict[int, ChunkAssembler] = {}

    def feed(self, event: Json) -> None:
        if "error" in event:
            raise_if_error(event)
        self._first, self._last = self._first or event, event
        if usage := event.get("usage"):
            self._usage = usage
        for choice in event.get("choices") or ():
            if choice.get("index"):
                self._other(need(choice, "index", int))._feed_choice(choice)
            else:
                self._feed_choice(choice)

    def _other(self, index: int) -> "ChunkAssembler":
        if index not in self._others:
            self._others[index] = ChunkAssembler(self.provider)
            self._others[index].live = False
        return self._others[index]

    def _feed_choice(self, choice: Json) -> None:
        for key, value in (choice.get("delta") or {}).items():
            if type(value) is str and key in _TEXT_KEYS:
                self._add_text(key, value)
            elif value and key != "role":
                self._add_field(key, value)
        if logprobs := choice.get("logprobs"):
            self._choice.setdefault("logprobs", {"content": []})["content"] += logprobs.get("content") or ()
        if choice.get("finish_reason"):
            raise_if_error(choice)
            self._choice |= {key: value for key, value in choice.items() if key.endswith("_reason")}
            self.done = True

    def _add_text(self, key: str, text: str) -> None:
        if not text:
            return
        self._texts.setdefault(key, []).append(text)
        if self.live and not (key == "reasoning" and "reasoning_content" in self._texts):  # some servers send both
            if key != self._writing:
                self._end_text()
                self._writing, self._written = key, len(self._texts[key]) - 1
                self.start(key, self._text_part(key, text))
            self.grow(key, text)

    def _add_field(self, key: str, value: Any) -> None:
        if key == "tool_calls":
            for fragment in value:
                self._add_call(fragment)
        elif key == "content":  # Mistral's list of text and thinking chunks
            for chunk in value:
                if chunk["type"] == "thinking":
                    self._add_text("thinking", "".join(each["text"] for each in chunk["thinking"]))
                elif chunk["type"] == "text":
                    self._add_text("content", chunk["text"])
        elif key == "reasoning_details":
            for detail in value:
                self._pieces.setdefault((key, detail.get("type"), detail.get("index")), _Pieces()).add(detail)
        elif key in ("audio", "function_call"):
            self._pieces.setdefault((key,), _Pieces()).add(value)
        elif key == "executed_tools":  # each is sent again, whole, once it has its output
            self._message[key] = [
                *{each.get("index"): each for each in (*objects(self._message, key), *value)}.values()
            ]
        elif type(value) is list:
            self._message.setdefault(key, []).extend(value)
        elif key not in ("index", "token_id", "channel"):  # these describe the delta, not the message
            self._message[key] = value

    def _add_call(self, fragment: Json) -> None:
        # A new id starts a call even at an old index: some servers send every call at index 0, or at none.
        call_id, index = fragment.get("id"), fragment.get("index")
        fields = fragment.get("function") or fragment.get("custom") or {}
        call = self._by_index.get(("id", call_id, index) if call_id else index)
        if call is None and not call_id and self._calls and not fields.get("name"):
            call = self._calls[-1]
        if call is None or (index is None and not call_id and fields.get("name")):
            self._end_text()
            self._calls.append(call := _Call(call_id or ""))
        if len(fragment) > 2 or call_id or not call.name:
            self._by_index[index] = self._by_index["id", call_id, index] = call
            call.wire |= {
                key: value for key, value in fragment.items() if value and key not in ("index", "function", "custom")
            }
            if not call.name and fields.get("name"):
                call.name = fields["name"]
                self.start(call, {"tool_calls": [call.built()]})
        if text := fields.get("arguments") or fields.get("input"):
            call.fragments.append(text if type(text) is str else dump(text))
            if self.live:
                self.grow(call, call.fragments[-1])

    def _text_part(self, key: str, text: str) -> Json:
        return {"content": [_thinking_chunk(text)]} if key == "thinking" else {key: text}

    def _end_text(self) -> None:
        if key := self._writing:
            self._writing = None
            self.end(key, self._text_part(key, "".join(self._texts[key][self._written :])))

    def end_all(self) -> None:
        self._end_text()
        for call in self._calls:
            self.end(call, {"tool_calls": [call.built()]})

    def _built_choice(self, index: int) -> Json:
        message = self._message | {key: "".join(fragments) for key, fragments in self._texts.items()}
        if thinking := message.pop("thinking", None):
            said = [{"type": "text", "text": message["content"]}] if message["content"] else []
            message["content"] = [_thinking_chunk(thinking), *said]
        for (key, *place), pieces in self._pieces.items():
            message[key] = [*message.get(key, ()), pieces.built()] if place else pieces.built()
        if self._calls:
            message["tool_calls"] = [call.built() for call in self._calls]
        return {"index": index, "message": message, **self._choice}

    def reply(self) -> Json:
        shared = {
            key: value
            for chunk in (self._first or {}, self._last)
            for key, value in chunk.items()
            if value or key == "created"
        }
        shared.pop("obfuscation", None)
        choices = [each._built_choice(index) for index, each in sorted({0: self, **self._others}.items())]
        return (
            shared | {"object": "chat.completion", "choices": choices} | ({"usage": self._usage} if self._usage else {})
        )

    def reply_of(self, parts: list[Json]) -> Json:
        return {"choices": [{"message": {"role": "assistant", "content": None, **parts[0]}}]}


def _thinking_chunk(text: str) -> Json:
    return {"type": "thinking", "thinking": [{"type": "text", "text": text}]}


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
            for key in dict.fromkeys((*_TEXT_KEYS, *message))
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
        value = inner(part["tool_calls"], "function").get("arguments", "") if "tool_calls" in part else part[self._key]
        return value if isinstance(value, str) else dump(value) if "tool_calls" in part else ""

    def delta(self, text: str) -> Iterator[Json]:
        calls = [{"index": self._calls, "function": {"arguments": text}}]
        spelled: dict[str, Json] = {
            "tool_calls": {"tool_calls": calls},
            "thinking": {"content": [_thinking_chunk(text)]},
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

"""Reads a Chat Completions stream."""

from typing import Any

from crossturn.adapter import Assembler, Json, Provider, dump, need, objects
from crossturn_adapters._shared.replies import raise_if_error
from crossturn_adapters.openai_chat.fragments import TEXT_KEYS, CallFragments, Pieces, thinking_chunk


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
        self._calls: list[CallFragments] = []
        self._by_index: dict[Any, CallFragments] = {}
        self._pieces: dict[tuple[Any, ...], Pieces] = {}

    def feed(self, event: Json) -> None:
        if "error" in event:
            raise_if_error(event)
        self._first, self._last = self._first or event, event
        if usage := event.get("usage"):
            self._usage = usage
        for choice in event.get("choices") or ():
            if choice.get("index"):
                self.alternative(need(choice, "index", int))._feed_choice(choice)
            else:
                self._feed_choice(choice)

    def _feed_choice(self, choice: Json) -> None:
        # A server that ignores `stream` sends the whole message, which folds like one large delta.
        for key, value in (choice.get("delta") or choice.get("message") or {}).items():
            if type(value) is str and key in TEXT_KEYS:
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
                self._pieces.setdefault((key, detail.get("type"), detail.get("index")), Pieces()).add(detail)
        elif key in ("audio", "function_call"):
            self._pieces.setdefault((key,), Pieces()).add(value)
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
            self._calls.append(call := CallFragments(call_id or ""))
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
        return {"content": [thinking_chunk(text)]} if key == "thinking" else {key: text}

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
            message["content"] = [thinking_chunk(thinking), *said]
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
        choices = [self._built_choice(0), *(each._built_choice(at) for at, each in sorted(self.alternatives.items()))]
        return (
            shared | {"object": "chat.completion", "choices": choices} | ({"usage": self._usage} if self._usage else {})
        )

    def reply_of(self, parts: list[Json]) -> Json:
        return {"choices": [{"message": {"role": "assistant", "content": None, **parts[0]}}]}

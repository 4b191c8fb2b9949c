"""One call to a model, without the I/O. It can take several requests: a provider may pause a long reply."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal, TypedDict

from msgspec.structs import replace

from crossturn._errors import IncompleteStream
from crossturn._json import Json
from crossturn._mapping import encode_request
from crossturn._model.events import BlockStart, Event, Finish
from crossturn._model.message import Message, Usage
from crossturn._model.request import Effort, Request, ServerTool, Tool, with_options
from crossturn._prepare.names import OriginalNames
from crossturn._streams.decoder import StreamDecoder
from crossturn._wire.folding import joined
from crossturn._wire.provider import Provider

MAX_CONTINUATIONS = 8


class CallOptions(TypedDict, total=False):
    tools: Iterable[Tool | ServerTool]
    strict: bool
    extra_body: Json
    """Laid over the encoded body, for what only one provider has."""
    max_continuations: int
    max_tokens: int | None
    temperature: float | None
    top_p: float | None
    top_k: int | None
    seed: int | None
    stop: Iterable[str] | None
    tool_choice: Literal["auto", "required", "none"] | None
    allowed_tools: Iterable[str] | None
    parallel_calls: bool | None
    thinking: Effort | int | None
    show_thinking: bool | None
    response_schema: Json | None
    strict_schema: bool | None
    cache: Literal["5m", "1h"] | None
    foreign_thinking: Literal["drop", "text"] | None


class Call:
    """Send `body` and `take` the reply, until `body` is `None`."""

    def __init__(
        self,
        request: Request,
        provider: Provider,
        model: str,
        *,
        tools: Iterable[Tool | ServerTool] | None = None,
        strict: bool = False,
        extra_body: Json | None = None,
        max_continuations: int = MAX_CONTINUATIONS,
        **options: Any,
    ) -> None:
        settings = with_options(request.options, options | {"stream": None})
        self._request = replace(request, tools=request.tools if tools is None else tuple(tools), options=settings)
        self._provider, self._extra, self._continuations = provider, extra_body or {}, max_continuations
        self._reply: Message | None = None
        self._blocks = self._offset = 0
        body, changes = encode_request(self._request, provider, model=model, strict=strict)
        self.model, self.changes = model, tuple(changes)
        self.body: Json | None = body | self._extra

    def take(self, reply: Message) -> None:
        whole = self._reply = reply if self._reply is None else _continued(self._reply, reply)
        if reply.stop_reason not in ("pause_turn", "continuation"):
            self.body = None
            return
        body = self._provider.continuation(self.body or {}, reply)
        if body is None and reply.stop_reason == "pause_turn":
            request = replace(self._request, messages=(*self._request.messages, whole))
            body = encode_request(request, self._provider, model=self.model).body | self._extra
        if body is None or self._continuations <= 0:
            raise IncompleteStream(
                f"the reply is unfinished ({reply.stop_reason}), and was not resumed further", self.result()
            )
        self.body, self._continuations = body, self._continuations - 1

    def result(self) -> Message:
        assert self._reply is not None
        message = OriginalNames(self._request.tools, self._provider).message(self._reply)
        message.__dict__["changes"] = self.changes
        return message

    def decoder(self) -> StreamDecoder:
        self._offset = self._blocks
        return StreamDecoder(self._provider, tools=self._request.tools)

    def numbered(self, events: list[Event]) -> Iterator[Event]:
        """One request's events as part of the whole call's: only the last request's Finish is a finish."""
        for event in events:
            if isinstance(event, Finish):
                self.take(event.message)
                yield from [Finish(self.result())] if self.body is None else ()
            else:
                self._blocks += isinstance(event, BlockStart)
                yield replace(event, index=event.index + self._offset) if self._offset else event


def _continued(earlier: Message, later: Message) -> Message:
    both = joined(earlier, later)
    residue = both.residue and replace(both.residue, envelope=later.residue.envelope if later.residue else ())
    usage = (earlier.usage or Usage()) + (later.usage or Usage())
    return replace(later, content=both.content, usage=usage, residue=residue or later.residue)

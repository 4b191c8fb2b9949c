"""What the fake provider and a cassette both say to a client: a message, the start of one, or an error."""

from collections.abc import Iterator

from crossturn._bridge.answers import Answer, as_json, error_body, refusal, server_at, stream_piece
from crossturn._bridge.model_request import ModelRequest
from crossturn._mapping.stream_encoder import StreamEncoder
from crossturn._model.blocks import Text, ToolCall
from crossturn._model.errors import ProviderError
from crossturn._model.events import BlockEnd, BlockStart, Event, Finish, TextDelta
from crossturn._model.message import Message
from crossturn._model.request import Request, Tool
from crossturn._prepare.wording import tool_name
from crossturn.testing._traffic import BodyPart, PlayedAnswer


def with_names_of(request: Request | None, message: Message) -> Message:
    """`message`, calling tools by the names that the request gave them."""
    declared = {tool.name for tool in (request.tools if request else ()) if isinstance(tool, Tool)}
    blocks = list(message.content)
    for index, block in enumerate(blocks):
        if isinstance(block, ToolCall) and tool_name(block.name) in declared:
            blocks[index] = block.replace(name=tool_name(block.name))
    return message.replace(content=tuple(blocks))


def with_status(asked: ModelRequest, status: int, reason: str) -> Answer:
    return as_json(status, server_at(asked.url, {}, asked.provider).write_error(status, reason))


def refused(asked: ModelRequest, error: ProviderError) -> PlayedAnswer:
    if error.status is None and error.kind in ("connection", "timeout"):  # no server says these
        return PlayedAnswer(0, [], ["timeout" if error.kind == "timeout" else "disconnect"])
    return PlayedAnswer.of(refusal(server_at(asked.url, {}, asked.provider), error))


def cut_short(
    asked: ModelRequest, start: Message, cut: BodyPart | ProviderError, rest: str | None = None
) -> PlayedAnswer:
    """A reply that gets as far as `start`, and meets `cut`. With `rest`, its text then goes on to a proper end."""
    last = start.content[-1] if start.content else None
    *before, text = start.content if isinstance(last, Text) else (*start.content, Text(""))
    assert isinstance(text, Text)
    ending = [text.replace(text=text.text + (rest or ""))] if text.text or rest else []
    whole = start.replace(content=(*before, *ending))
    if not asked.stream:
        if isinstance(cut, ProviderError):
            return refused(asked, cut)
        status, headers, body, _ = asked.reply(whole)
        return PlayedAnswer(status, list(headers.items()), [body[:1], cut, *([body[1:]] if rest is not None else [])])

    framing, encoder = asked.framing(), StreamEncoder(asked.provider, start.model or asked.model)

    def written(*events: Event) -> Iterator[dict[str, object]]:
        return (wire for event in events for wire in encoder.feed(event))

    index = len(before)
    opening = [*encoder.begin(), *written(*(BlockEnd(at, block) for at, block in enumerate(before)))]
    if ending:
        opening += written(BlockStart(index, Text("")), TextDelta(index, text.text))
    first = PlayedAnswer.of(stream_piece(framing, opening))
    if isinstance(cut, ProviderError):
        cut = stream_piece(framing, encoder.fail(error_body(asked.provider, cut))).body
    if rest is None:
        return first._replace(body=[*first.body, cut])
    closing = list(written(TextDelta(index, rest), BlockEnd(index, ending[0]))) if ending else []
    closing += asked.wanted(written(Finish(whole)))
    return first._replace(body=[*first.body, cut, stream_piece(framing, closing, closes=True).body])

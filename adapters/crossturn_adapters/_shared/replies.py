"""The parts of a reply that every format has in some form: errors, stop reasons, usage and an id."""

from collections.abc import Callable

from msgspec.structs import replace

from crossturn import Message, ProviderError, Usage
from crossturn.adapter import Json, Piece, Provider, Reader, Unknown, digest, dump
from crossturn_adapters._shared.turns import message_of


def provider_error(error: object, body: Json) -> ProviderError:
    if not isinstance(error, dict):
        return ProviderError(str(error), None, body)
    codes = (error.get(key) for key in ("status", "code", "type"))
    code = next((code for code in codes if isinstance(code, str) and code != "error"), error.get("code"))
    return ProviderError(str(error.get("message") or dump(error)), None if code is None else str(code), body)


def raise_if_error(body: Json) -> None:
    if error := body.get("error"):
        raise provider_error(error, body)


def read_stop(provider: Provider, reason: str | None, message: Message) -> str | None:
    neutral = provider.stop_reasons.get(reason, reason) if reason else None
    return "tool_calls" if neutral == "stop" and message.tool_calls else neutral


def write_stop(provider: Provider, message: Message) -> str | None:
    words = (word for word, neutral in provider.stop_reasons.items() if neutral == message.stop_reason)
    return next(words, message.stop_reason)


def write_usage(message: Message, read: Callable[[Json], Usage], write: Callable[[Usage], Json]) -> Json:
    """The provider's own counts while they still say the same, and otherwise ours in its terms."""
    usage = message.usage or Usage()
    return usage.raw if usage.raw is not None and read(usage.raw) == usage else write(usage)


def reply_id(prefix: str, message: Message) -> str:
    """The reply's own id, or one that follows from what it says."""
    return message.id or prefix + digest([message.text, [call.id for call in message.tool_calls]])[:24]


def assistant_of(reader: Reader, wires: list[Json], read: Callable[[Json], Piece | Message]) -> Message:
    """The turn that a reply's blocks make. One that belongs in somebody else's turn is kept as unknown."""
    pieces = [
        Unknown(f"{piece.role} content", wire) if type(piece := read(wire)) is Message else piece for wire in wires
    ]
    return message_of(reader, "assistant", pieces)


def as_reply(
    message: Message, provider: Provider, *, id: str | None, model: str | None, stop: str | None, usage: Usage | None
) -> Message:
    return replace(message, id=id, model=model, stop_reason=read_stop(provider, stop, message), usage=usage)

"""What a decoder carries while it reads one body."""

from __future__ import annotations

from collections.abc import Set
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec import UNSET
from msgspec.structs import replace

from crossturn._errors import ContentPartError
from crossturn._json import Json, dump, parse_object
from crossturn._model import media
from crossturn._model.blocks import Citation, File, Image, Text, Thinking, ToolCall
from crossturn._model.message import Message
from crossturn._model.request import Request, ServerTool, Tool
from crossturn._model.residue import Edit, Residue
from crossturn._wire.edits import differences, hint
from crossturn._wire.shape import Malformed

if TYPE_CHECKING:
    from crossturn._wire.provider import Provider

_Held = TypeVar(
    "_Held", bound=Text | Thinking | Image | File | ToolCall | Citation | Message | Tool | ServerTool | Request
)
_Media = TypeVar("_Media", bound=Image | File)
_EMPTY: tuple[Any, ...] = (None, "", [], {})


class Reader:
    """Makes residue for one provider, and remembers where in the body each message was."""

    __slots__ = ("exact", "issuer", "places", "provider", "transient")

    def __init__(self, provider: Provider, target: Provider | None = None) -> None:
        self.provider, self.issuer = provider, provider.name
        self.transient = target is not None
        """What is read goes straight to `target`, and no user will see it."""
        self.exact = target is None or target.name == provider.name
        """Spelling is wanted. For another provider it would be wasted work."""
        self.places: list[int] = []
        """For each message, its index in the body's list, or -1 for the system prompt."""

    def hints(self, **hints: Any) -> Residue:
        """Residue with these notes for the encoder; those that are `None` or `False` are left out."""
        return Residue(self.issuer, {k: v for k, v in hints.items() if v is not None and v is not False} or None)

    def hinted(self, value: _Held, **hints: Any) -> _Held:
        """`value` with more notes."""
        residue = value.residue or Residue(self.issuer)
        return replace(value, residue=replace(residue, hints={**(residue.hints or {}), **hints}))

    def skims(self, wire: Json, keys: Set[str]) -> bool:
        """Whether `keep` can be skipped: spelling is not wanted, and all of `wire`'s keys are known."""
        return not self.exact and wire.keys() <= keys

    def keep(self, value: _Held, theirs: Json, ours: Json) -> _Held:
        """`value` with residue for every difference between the provider's JSON and ours for that value."""
        unmapped: list[Edit] = []
        spelling: list[Edit] = []
        for edit in self._edits(theirs, ours):
            (unmapped if self._matters(str(edit.path[-1]), edit.theirs, edit.ours) else spelling).append(edit)
        residue = value.residue
        if not (unmapped or (spelling and self.exact)):
            return value
        residue = replace(residue or Residue(self.issuer), unmapped=tuple(unmapped), spelling=tuple(spelling))
        return replace(value, residue=residue)

    def _edits(self, theirs: Json, ours: Json) -> list[Edit]:
        """In an order that the order of keys has no say in. A key is renamed only after the edits inside it."""
        edits = differences(theirs, ours, self.provider.aliases)
        return sorted(edits, key=lambda edit: (-len(edit.path), str(edit.path))) if self.exact and edits[1:] else edits

    def _matters(self, key: str, theirs: Any, ours: Any = UNSET) -> bool:
        if theirs is UNSET or theirs in _EMPTY:
            return False
        if (usual := self.provider.bookkeeping.get(key, UNSET)) is not UNSET:
            return usual is not ... and usual != theirs
        if ours is UNSET and type(theirs) is dict and "type" not in theirs:
            return any(self._matters(*item) for item in theirs.items())
        return ours is UNSET

    def keep_envelope(self, message: Message, theirs: Json, ours: Json) -> Message:
        """Like `keep`, for the object around a message."""
        if not (edits := self._edits(theirs, ours)):
            return message
        return replace(message, residue=replace(message.residue or Residue(self.issuer), envelope=tuple(edits)))

    def call(self, call_id: str, name: str, text: str) -> ToolCall:
        """A call whose arguments came as text. `arguments_text` gives that text back."""
        if (arguments := parse_object(text)) is None:
            if text.strip():
                return ToolCall(call_id, name, text)
            arguments = {}
        if self.exact and dump(arguments) != text:
            return ToolCall(call_id, name, arguments, residue=Residue(self.issuer, {"arguments": text}))
        return ToolCall(call_id, name, arguments)

    def media(self, kind: type[_Media], wire: Json, **fields: Any) -> _Media:
        """An Image or File that `wire` describes, marked as this provider's own."""
        url = fields.get("url")
        if url and self.transient and (mime_type := media.plain_data_url(url)) in media.URL_TYPES:
            fields["mime_type"] = mime_type  # `prepare` cuts the base64 out, for the targets that need that
        elif url and (inline := media.split_data_url(url)):
            fields |= {"url": None, "data": inline[1], "mime_type": inline[0] or "application/octet-stream"}
        elif url and kind is File and not fields.get("mime_type"):
            fields["mime_type"] = media.MIME_TYPES.get(media.extension(media.last_segment(url)))
        elif fields.get("file_id") is not None:
            fields["issuer"] = self.issuer
        try:
            return kind(**{"residue": Residue(self.issuer), **fields})
        except ContentPartError as error:
            raise Malformed(error.reason, wire) from None


def arguments_text(call: ToolCall) -> str:
    """A call's arguments as JSON text: the model's own, while that still says the same."""
    if isinstance(call.arguments, str):
        return call.arguments
    text = dump(call.arguments)
    if call.residue is not None and type(original := hint(call, "arguments")) is str:
        return original if dump(parse_object(original) or {}) == text else text
    return text

"""What a format carries while it reads one body."""

from typing import Any, TypeVar

from msgspec import UNSET, Struct, to_builtins

from crossturn._errors import ContentPartError
from crossturn._json import Json, dump, parse_object
from crossturn._model import media
from crossturn._model.blocks import File, Image, ToolCall
from crossturn._model.residue import Edit, Held, Marks, Residue
from crossturn._wire.edits import differences
from crossturn._wire.keys import Keys
from crossturn._wire.notes import Notes
from crossturn._wire.shape import Malformed

_Media = TypeVar("_Media", bound=Image | File)
_EMPTY: tuple[Any, ...] = (None, "", [], {})


class Reader(Struct):
    """Makes residue for one provider, and remembers where in the body each value was.

    A format reads in one way, whatever the result is for. The work that a purpose does not need is saved here.
    """

    issuer: str
    keys: Keys
    exact: bool = True
    """The result may go back to the issuer. For another provider, its spelling would be thrown away."""
    keeps_data_urls: bool = False
    """No user will see the result, so a `data:` URL is only split, and so copied, if the target needs that."""
    origins: dict[int, tuple[object, Json]] | None = None
    """By a value's `id`, the wire object that it was read from. Holding the value keeps its `id` in use."""
    places: list[int] = []
    """For each message, its index in the body's list, or -1 for the system prompt."""

    def keep(self, value: Held, theirs: Json, ours: Json) -> Held:
        """`value` with residue for every difference between the provider's JSON and ours for that value."""
        if theirs != ours and (self.exact or not self._adds_only_bookkeeping(theirs, ours)):
            value = self._with_edits(value, self._edits(theirs, ours))
        if self.origins is not None:
            self.origins[id(value)] = value, theirs
        return value

    def keep_envelope(self, value: Held, theirs: Json, ours: Json) -> Held:
        """Like `keep`, for the object around a value: a reply, or the turn or step that the value opens."""
        if theirs == ours:
            return value
        residue = value.residue or Residue(self.issuer)
        return self._with_residue(value, residue.replace(envelope=tuple(self._edits(theirs, ours))))

    def marked(self, value: Held, **marks: Any) -> Held:
        """`value` with these fields of Marks set."""
        residue = value.residue or Residue(self.issuer)
        return self._with_residue(value, residue.replace(marks=residue.marks.replace(**marks)))

    def noted(self, value: Held, notes: Notes) -> Held:
        """`value` with more notes for the format's writer."""
        residue, added = value.residue or Residue(self.issuer), to_builtins(notes)
        return self._with_residue(
            value, residue.replace(notes=residue.notes | added if residue.notes else added or None)
        )

    def spelled(self, value: Held, notes: Notes) -> Held:
        """Like `noted`, for notes that only serve to give the issuer its own spelling back."""
        return self.noted(value, notes) if self.exact else value

    def changed(self, value: Held, **fields: Any) -> Held:
        """Like `value.replace`, for a value that has been through `keep`: it stays at its place in the body."""
        result = value.replace(**fields)
        if self.origins is not None and id(value) in self.origins:
            self.origins[id(result)] = result, self.origins[id(value)][1]
        return result

    def origin(self, value: object) -> Json | None:
        """The wire object that a value was read from."""
        found = (self.origins or {}).get(id(value))
        return found and found[1]

    def residue(self, **marks: Any) -> Residue:
        """Residue that says that a value is this provider's own."""
        return Residue(self.issuer, Marks(**marks)) if marks else Residue(self.issuer)

    def call(self, call_id: str, name: str, text: str) -> ToolCall:
        """A call whose arguments came as text. `arguments_text` gives that text back."""
        arguments = parse_object(text)
        if arguments is None:
            if text.strip():
                return ToolCall(call_id, name, text)
            arguments = {}
        if self.exact and dump(arguments) != text:
            return ToolCall(call_id, name, arguments, residue=Residue(self.issuer, Marks(arguments_text=text)))
        return ToolCall(call_id, name, arguments)

    def server_call(self, call_id: str, name: str, arguments: Json | str, server_type: str) -> ToolCall:
        """A call that this provider ran, so far without its result."""
        return ToolCall(
            call_id, name, arguments, server=True, server_type=server_type, issuer=self.issuer, residue=self.residue()
        )

    def media(self, kind: type[_Media], wire: Json, **fields: Any) -> _Media:
        """An Image or File that `wire` describes, marked as this provider's own."""
        url = fields.get("url")
        if url and self.keeps_data_urls and (mime_type := media.plain_data_url(url)) in media.URL_TYPES:
            fields["mime_type"] = mime_type
        elif url and (inline := media.split_data_url(url)):
            fields |= {"url": None, "data": inline[1], "mime_type": inline[0] or "application/octet-stream"}
        elif url and kind is File and not fields.get("mime_type"):
            fields["mime_type"] = media.MIME_TYPES.get(media.extension(media.last_segment(url)))
        elif fields.get("file_id") is not None:
            fields["issuer"] = self.issuer
        try:
            return kind(residue=self.residue(), **fields)
        except ContentPartError as error:
            raise Malformed(error.reason, wire) from None

    def _with_edits(self, value: Held, edits: list[Edit]) -> Held:
        unmapped, spelling = [], []
        for edit in edits:
            if self._matters(edit.path[-1], edit.theirs, edit.ours):
                unmapped.append(edit)
            elif self.exact:
                spelling.append(edit)
        if not (unmapped or spelling):
            return value
        residue = value.residue or Residue(self.issuer)
        return self._with_residue(value, residue.replace(unmapped=tuple(unmapped), spelling=tuple(spelling)))

    def _with_residue(self, value: Held, residue: Residue) -> Held:
        return value.replace(residue=residue) if self.origins is None else self.changed(value, residue=residue)

    def _adds_only_bookkeeping(self, theirs: Json, ours: Json) -> bool:
        """A quick test for the commonest difference, such as an item's id and status."""
        bookkeeping = self.keys.bookkeeping
        for key in theirs:
            if key not in ours and bookkeeping.get(key) is not ...:
                return False
        return ours.items() <= theirs.items()

    def _edits(self, theirs: Json, ours: Json) -> list[Edit]:
        """In an order that the order of keys has no say in. A key is renamed only after the edits inside it."""
        edits = differences(theirs, ours, self.keys.aliases)
        if self.exact and len(edits) > 1:
            edits.sort(key=lambda edit: (-len(edit.path), str(edit.path)))
        return edits

    def _matters(self, key: Any, theirs: Any, ours: Any = UNSET) -> bool:
        """Whether a difference says something that the neutral fields do not."""
        usual = self.keys.bookkeeping.get(key, UNSET)
        if usual is ... or theirs is UNSET or theirs in _EMPTY:
            return False
        if usual is not UNSET:
            return bool(usual != theirs)
        if ours is UNSET and type(theirs) is dict and "type" not in theirs:  # a group of settings
            return any(self._matters(*item) for item in theirs.items())
        return ours is UNSET


def arguments_text(call: ToolCall) -> str:
    """A call's arguments as JSON text, in the model's own spelling where that is known."""
    if isinstance(call.arguments, str):
        return call.arguments
    if call.residue is not None and call.residue.marks.arguments_text is not None:
        return call.residue.marks.arguments_text
    return dump(call.arguments)

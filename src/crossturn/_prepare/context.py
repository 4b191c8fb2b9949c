"""What every step of the pass works with."""

from collections.abc import Sequence

from msgspec import UNSET

from crossturn._model.blocks import ToolCall
from crossturn._model.message import Message
from crossturn._model.request import Request
from crossturn._model.residue import NO_MARKS, Edit, Held, Holder, Marks, Residue
from crossturn._prepare.cache_markers import CacheMarkers
from crossturn._profile import rules
from crossturn._profile.report import Report
from crossturn._wire.provider import Provider


class Context:
    __slots__ = (
        "_markers",
        "bulky",
        "for_reply",
        "is_home",
        "name",
        "profile",
        "provider",
        "repairs",
        "report",
        "request",
    )

    def __init__(self, request: Request, provider: Provider, report: Report, for_reply: bool = False) -> None:
        self.request, self.provider, self.report = request, provider, report
        self.name, self.profile = provider.name, provider.profile
        self.for_reply = for_reply
        """A client will read the result, so the rules for what a model accepts do not apply."""
        self.is_home = request.provider == provider.name
        """The request was read from the target's own wire."""
        self.repairs = provider.repairs(request, report, self.is_home)
        self.bulky: set[int] = set()
        """The messages in which the pass met media, or the rest of a reply's body."""
        self._markers: CacheMarkers | None = None

    def is_own(self, value: Holder) -> bool:
        return value.residue is not None and value.residue.issuer == self.name

    def settle_residue(self, value: Held, message: Message | None = None) -> Held | None:
        """`value` after the format's own repairs or, if its residue is another's, with only the marks that cross."""
        residue = value.residue
        if residue is None:
            return value
        marks, is_own = residue.marks, residue.issuer == self.name
        if marks.cache and not self.for_reply:
            self._markers = self._markers or CacheMarkers(self.profile, self.request.options, self.report)
            marks = marks.replace(cache=self._markers.admit(marks.cache, is_own))
        if not is_own:
            self.report_left_behind(residue)
            if residue.envelope and getattr(value, "role", None) != "assistant":  # a reply's is only its metadata
                self._report_unmapped([edit for edit in residue.envelope if edit.ours is UNSET and edit.theirs])
            return value.replace(residue=None if marks is NO_MARKS else _portable(marks, value))
        if marks is not residue.marks:
            value = value.replace(residue=residue.replace(marks=marks))
        return value if self.for_reply else self.repairs.own_value(value, message)

    def report_left_behind(self, residue: Residue) -> None:
        if residue.unmapped:
            self._report_unmapped(residue.unmapped)
        if residue.marks.other_answers and self.for_reply:
            self.report.add(rules.OTHER_ANSWERS)
        for unknown in residue.unknown:
            if unknown.text:
                self.report.add(rules.UNKNOWN_TEXT, unknown.kind)
            elif unknown.only_tools:
                self.report.add(rules.ADDED_TOOLS)
            else:
                self.report.add(rules.HISTORY if unknown.history else rules.UNKNOWN, unknown.kind)

    def _report_unmapped(self, edits: Sequence[Edit]) -> None:
        if edits:
            self.report.add(rules.UNMAPPED, ", ".join(".".join(map(str, edit.path)) for edit in edits))


def _portable(marks: Marks, value: object) -> Residue | None:
    """The marks that any format's writer understands, as residue that is nobody's own."""
    is_built_in = marks.built_in and type(value) is ToolCall
    if marks.cache or marks.free_text or is_built_in:
        return Residue("", Marks(cache=marks.cache, free_text=marks.free_text, built_in=is_built_in))
    return None

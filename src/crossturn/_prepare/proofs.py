"""Some models demand proof of their own reasoning in each turn. For a turn that has none, a placeholder stands in."""

from msgspec.structs import replace

from crossturn._model.blocks import Thinking, ToolCall
from crossturn._model.message import Message
from crossturn._prepare import rules
from crossturn._prepare.names import Call
from crossturn._wire.profile import Profile
from crossturn._wire.report import Report


class Proofs:
    __slots__ = ("owed", "profile", "report", "sent")

    def __init__(self, sent: list[Message], profile: Profile, report: Report) -> None:
        self.sent, self.profile, self.report = sent, profile, report
        self.owed: list[tuple[int, Call]] = []
        """Turns of the current tool loop that were left as the provider once accepted them."""

    def note(self, message: Message, own: bool, first: Call | None) -> None:
        """See to the turn that was just sent. `first` is its first call."""
        if not (own and message.model is None and message.stop_reason is None):
            self._prove(len(self.sent) - 1, self.report.message, first)
        elif first:  # it came in a request, and a provider checks only the current turn
            self.owed.append((len(self.sent) - 1, first))

    def settle(self) -> None:
        for index, call in self.owed:
            self._prove(index, call.message, call)

    def _prove(self, index: int, origin: int | None, first: Call | None) -> None:
        profile, blocks = self.profile, self.sent[index].content
        if profile.thinking_placeholder is not None and Thinking not in map(type, blocks):
            self.report.add_at(origin, None, rules.PLACEHOLDER_THINKING)
            blocks = (Thinking(profile.thinking_placeholder, issuer=profile.name), *blocks)
        if first and profile.signature_placeholder:
            for position, block in enumerate(blocks):
                if type(block) is ToolCall and not block.server:
                    if block.signature is None:
                        self.report.add_at(origin, first.block, rules.PLACEHOLDER_SIGNATURE)
                        signed = replace(block, signature=profile.signature_placeholder)
                        blocks = (*blocks[:position], signed, *blocks[position + 1 :])
                    break
        if blocks is not self.sent[index].content:
            self.sent[index] = replace(self.sent[index], content=blocks)

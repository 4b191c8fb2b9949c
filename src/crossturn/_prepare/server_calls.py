"""For a provider that refuses a server tool's call without its result, or the result without its call."""

from msgspec.structs import replace

from crossturn._model.blocks import Content, Text, ToolCall
from crossturn._model.message import Message
from crossturn._prepare import rules, wording
from crossturn._wire.edits import hint
from crossturn._wire.report import Report


class ServerCalls:
    __slots__ = ("_abandoned", "_since", "issuer", "open", "report", "sent")

    def __init__(self, sent: list[Message], issuer: str, report: Report) -> None:
        self.sent, self.issuer, self.report = sent, issuer, report
        self.open: dict[str, tuple[int | None, int]] = {}
        """Where the caller has each call that awaits its result."""
        self._abandoned: set[str] = set()
        self._since = 0

    def pair(self, message: Message, on_server: bool) -> Message:
        blocks, report = list(message.content), self.report
        for position, block in enumerate(blocks):
            if type(block) is not ToolCall or not block.server or block.issuer != self.issuer:
                continue
            if block.output is None:
                if not self.open:
                    self._since = max(len(self.sent) - 1, 0)  # this turn may yet be merged into the last
                self.open[block.id] = report.message, position
            elif hint(block, "result_only") and not self.open.pop(block.id, None) and not on_server:
                if message.stop_reason and block.id not in self._abandoned:  # a reply returns to its issuer whole
                    report.add_at(report.message, position, rules.ORPHAN_SERVER_RESULT)
                else:
                    report.add_at(report.message, position, rules.UNPAIRED_SERVER_CALL)
                    blocks[position] = Text(wording.described_call(block))
        return replace(message, content=tuple(blocks))

    def abandon(self) -> None:
        """A user has spoken, so the calls that are still open will never get their results."""
        for place in self.open.values():
            self.report.add_at(*place, rules.UNPAIRED_SERVER_CALL)
        turns = self.sent[self._since :]
        self.sent[self._since :] = [replace(each, content=tuple(map(self._settled, each.content))) for each in turns]
        self._abandoned.update(self.open)
        self.open.clear()

    def _settled(self, block: Content) -> Content:
        if type(block) is ToolCall and block.server and block.output is None and block.id in self.open:
            return Text(wording.described_call(block))
        return block

"""The messages that will be sent, in an order of roles that the target takes."""

from msgspec import Struct

from crossturn._model.blocks import Content, Text
from crossturn._model.message import Message, Role
from crossturn._model.pieces import joined
from crossturn._model.residue import marks_of
from crossturn._prepare import wording
from crossturn._profile import rules
from crossturn._profile.groups.turns import TurnRules
from crossturn._profile.report import Report


class Outgoing(Struct, gc=False):
    turns: TurnRules
    report: Report
    messages: list[Message] = []
    role: Role = "system"
    """The role of the last turn, leaving aside system messages. It is `system` until there is one."""
    _merged: Message | None = None
    _merged_blocks: list[Content] = []
    """The content of `_merged`: a list, so that a long run of turns is not copied again for each."""

    def add_turn(self, message: Message) -> None:
        """Add a user's or an assistant's message."""
        role = message.role
        if role == self.role:
            # Bedrock: "A conversation must alternate between user and assistant roles"
            if self.turns.must_alternate and role == self.messages[-1].role and not marks_of(message).own_turn:
                self.merge(message)
                return
        elif self.role == "tool" and role == "user" and not self.turns.supports_user_after_results:
            self.bridge("assistant")  # Mistral: "Unexpected role 'user' after role 'tool'"
        self.messages.append(message)
        self.role = role

    def merge(self, message: Message) -> None:
        """Add a message's content to the last one."""
        self.report.add(rules.MERGED_TURN)
        if self.messages[-1] is self._merged and message.residue is None:
            self._merged_blocks += message.content
        else:
            both = joined(self.messages[-1], message)
            self._merged_blocks = list(both.content)
            self._merged = self.messages[-1] = both.replace(content=self._merged_blocks)

    def bridge(self, role: Role) -> None:
        self.report.add(rules.BRIDGE_TURN)
        self.messages.append(Message(role, (Text(wording.BRIDGE[role]),)))
        self.role = role

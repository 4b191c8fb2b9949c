"""Some models demand proof of their own reasoning in each turn. For a turn that has none, a placeholder stands in."""

from msgspec import Struct

from crossturn._model.blocks import Content, Thinking
from crossturn._model.message import Message
from crossturn._model.pieces import prepended
from crossturn._model.residue import marks_of
from crossturn._prepare.context import Context
from crossturn._prepare.open_calls import OpenCall
from crossturn._profile import rules


def demands_thinking(context: Context) -> bool:
    """Whether every turn needs reasoning. A signature is demanded only of calls."""
    if context.profile.content.thinking_placeholder is None:
        return False
    return context.request.options.thinking != "none" or "none" not in context.profile.options.efforts


class Proofs(Struct):
    """A provider checks only the tool loop that is still open, which began after the user last spoke.

    A turn from elsewhere gets its placeholder at once, so that later messages do not change it. A turn from one of
    the provider's own requests was accepted as it is: it is `owed` one, which it only gets if the loop stays open.
    """

    context: Context
    sent: list[Message]
    demands_thinking: bool
    owed: list[tuple[int, OpenCall]] = []
    """Each turn's index in `sent`, with its first call."""

    def note(self, message: Message, is_own: bool, first_call: OpenCall | None) -> None:
        """See to the turn that was just sent."""
        came_in_a_request = is_own and message.model is None and message.stop_reason is None
        if not came_in_a_request:
            self._prove(len(self.sent) - 1, self.context.report.message, first_call)
        elif first_call:
            self.owed.append((len(self.sent) - 1, first_call))

    def end_loop(self) -> None:
        self.owed.clear()

    def settle(self) -> None:
        for index, call in self.owed:
            self._prove(index, call.message, call)

    def _prove(self, index: int, origin: int | None, first_call: OpenCall | None) -> None:
        demands, report, message = self.context.profile.content, self.context.report, self.sent[index]
        # DeepSeek: "The `reasoning_content` in the thinking mode must be passed back to the API"
        if self.demands_thinking and not any(map(_is_proof, message.content)):
            report.add_at(origin, None, rules.PLACEHOLDER_THINKING)
            message = prepended(Thinking(demands.thinking_placeholder or "", issuer=self.context.name), message)
        # Gemini: "Function call is missing a thought_signature in functionCall parts"
        if first_call and demands.signature_placeholder and (call := message.tool_calls[0]).signature is None:
            report.add_at(origin, first_call.block, rules.PLACEHOLDER_SIGNATURE)
            blocks = list(message.content)
            blocks[blocks.index(call)] = call.replace(signature=demands.signature_placeholder)
            message = message.replace(content=tuple(blocks))
        self.sent[index] = message


def _is_proof(block: Content) -> bool:
    return type(block) is Thinking and not marks_of(block).in_text

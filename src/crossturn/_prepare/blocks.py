"""What becomes of a text, a call or reasoning. After this, all that is opaque in them is the target's own."""

from typing import Any, TypeVar

from crossturn._model.blocks import Citation, Text, Thinking, ToolCall
from crossturn._model.message import Message
from crossturn._model.residue import marks_of
from crossturn._prepare import wording
from crossturn._prepare.context import Context
from crossturn._profile import rules

_Signed = TypeVar("_Signed", Text, Thinking, ToolCall)

_LARGEST_EXACT_FLOAT = 2**53


def without_foreign_parts(context: Context, block: _Signed, message: Message) -> _Signed:
    """`block` without a signature or residue that is another provider's."""
    if block.signature is not None and block.issuer != context.name:
        context.report.add(rules.SIGNATURE)
        block = block.replace(signature=None, issuer=None)
    return context.settle_residue(block, message) or block


def is_refused_as_blank(context: Context, block: Text, message: Message) -> bool:
    """For a text with nothing to read. Anthropic: "text content blocks must contain non-whitespace text"."""
    takes = context.profile.content.blank_text
    if takes == "any" or context.for_reply or block.signature is not None:
        return False
    if takes == "none" and block.text and message.provider == context.name:
        # It writes the gap between two cited sentences as a block, and takes that back.
        index = context.report.block or 0
        neighbours = message.content[max(index - 1, 0) : index + 2]
        return not any(type(each) is Text and each.text.strip() for each in neighbours)
    return takes == "none" or not (block.text or block.residue)


def usable_citations(context: Context, block: Text) -> tuple[Citation, ...]:
    kept: list[Citation] = []
    for citation in block.citations:
        if context.is_own(citation) and (context.for_reply or context.profile.content.supports_citations):
            kept.append(citation)
        elif context.for_reply and context.profile.replies.replies_cite_urls and citation.url:
            kept.append(citation.replace(residue=None))
    return tuple(kept)


def prepare_thinking(context: Context, block: Thinking, message: Message) -> Thinking | Text | None:
    if block.issuer != context.name or message.role != "assistant":
        return _foreign_thinking(context, block, message)
    takes = "own" if context.for_reply or marks_of(block).in_text else context.profile.content.thinking
    if takes == "never":  # Groq: "property 'reasoning' is unsupported"
        context.report.add(rules.REFUSED_THINKING)
        return None
    if takes == "signed" and not block.signature:  # Anthropic: "Invalid `signature` in `thinking` block"
        context.report.add(rules.UNSIGNED_THINKING)
        return None
    return context.settle_residue(block, message)


def _foreign_thinking(context: Context, block: Thinking, message: Message) -> Thinking | Text | None:
    if block.text and context.for_reply and context.profile.replies.replies_show_foreign_thinking:
        shown = without_foreign_parts(context, block.replace(redacted=False), message)
        return shown.replace(signature=context.profile.replies.stand_in_signature)
    if block.text and context.request.options.foreign_thinking == "text":
        context.report.add(rules.THINKING_TEXT)
        return Text(wording.wrap("thinking", block.text))
    context.report.add(rules.THINKING)
    return None


def prepare_call(context: Context, call: ToolCall, message: Message) -> ToolCall | Text:
    if message.role != "assistant":
        context.report.add(rules.MISPLACED_CALL, call.name)
        return Text(wording.described_call(call))
    if type(call.arguments) is not dict and not marks_of(call).free_text:
        call = _with_raw_arguments(context, call, message)
    elif context.profile.content.rounds_integers and message.provider != context.name:
        if type(call.arguments) is dict and _has_big_integer(call.arguments):
            context.report.add(rules.BIG_INTEGER)
    if call.residue is not None or call.signature is not None:
        call = without_foreign_parts(context, call, message)
    return call


def _with_raw_arguments(context: Context, call: ToolCall, message: Message) -> ToolCall:
    takes = context.profile.content.raw_arguments
    if message.provider == context.name or context.is_own(call):
        stays_raw = takes != "never" or context.for_reply
    else:
        stays_raw = takes == "any"
    if stays_raw:
        return call
    context.report.add(rules.ARGUMENTS)  # Anthropic: "tool_use.input: Input should be a valid dictionary"
    return call.replace(arguments={wording.RAW_ARGUMENTS: call.arguments})


def _has_big_integer(container: Any) -> bool:
    for value in container.values() if isinstance(container, dict) else container:
        kind = type(value)
        if kind is int and abs(value) > _LARGEST_EXACT_FLOAT:
            return True
        if kind is not str and kind in (dict, list, tuple) and _has_big_integer(value):
            return True
    return False


def prepare_server_call(context: Context, call: ToolCall, message: Message) -> ToolCall | Text | None:
    if context.is_own(call) and message.role == "assistant" and (call.output is None or call.output.raw is not None):
        if marks_of(call).report_only and not context.for_reply:
            context.report.add(rules.REPORTED_CALL, call.name)
            return None
        if settled := context.settle_residue(call, message):
            return settled
    context.report.add(rules.SERVER_CALL, call.name)
    return Text(wording.described_call(call))

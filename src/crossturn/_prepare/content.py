"""What becomes of one message's blocks. After this, all that is opaque in a message is the target's own."""

import re
from typing import Any, TypeVar

from msgspec.structs import replace

from crossturn._errors import InputError
from crossturn._json import dump, is_sendable, is_whole, sendable
from crossturn._model.blocks import Citation, Content, File, Image, Reminder, Text, Thinking, ToolCall
from crossturn._model.message import Message
from crossturn._model.request import Request
from crossturn._model.residue import Residue
from crossturn._prepare import rules, wording
from crossturn._prepare.media import admit
from crossturn._wire.edits import hint
from crossturn._wire.profile import HomeRules, Profile
from crossturn._wire.report import Report
from crossturn._wire.shape import find

_Held = TypeVar("_Held")
_MANY_DIGITS = re.compile(r"[:,\[]-?\d{16}").search


class ContentPass:
    """Lowers messages one at a time, for a request or, with `reply` set, for a reply."""

    __slots__ = ("_home", "_joins", "_skipped", "carried", "name", "profile", "reply", "report", "request")

    def __init__(self, request: Request, profile: Profile, report: Report, reply: bool = False) -> None:
        self.request, self.profile, self.report, self.reply = request, profile, report, reply
        self.name = profile.name
        self.carried: list[Content] = []
        """Media that has to wait for a user turn."""
        self._home: HomeRules | None = None
        self._joins = False
        self._skipped = wording.EMPTY

    def lower(self, message: Message) -> Message:
        """`message` as the target takes it. Most are ordinary text and calls, and come back after one look."""
        if message.residue is not None or not message.content:
            return self._rebuild(message)
        for block in message.content:
            if type(block) is Text:
                text = block.text
                if block.citations or not text or text.isspace() or not (text.isascii() or is_whole(text)):
                    return self._rebuild(message)
            elif type(block) is not ToolCall or block.server:
                return self._rebuild(message)
            if block.residue is not None or block.signature is not None:
                return self._rebuild(message)
            if type(block) is ToolCall and not self._takes_call(block, message):
                return self._rebuild(message)
        return message

    def _takes_call(self, call: ToolCall, message: Message) -> bool:
        arguments = call.arguments
        if message.role != "assistant" or type(arguments) is not dict or not is_sendable(arguments):
            return False
        return not (self.profile.rounds_integers and _MANY_DIGITS(dump(arguments)))

    def _rebuild(self, message: Message) -> Message:
        report, lowered = self.report, []
        changed = self._joins = False
        self._skipped = wording.EMPTY
        for report.block, block in enumerate(message.content):
            new = self._block(block, message)
            if new is not block:
                changed = True
            if new is not None:
                lowered.append(new)
        report.block = None
        if self._joins:
            lowered = _joined(lowered)
        if message.residue is not None:
            message, changed = self._message_residue(message, lowered), True
        if not lowered and not self.reply and self._needs_placeholder(message):
            report.add(rules.EMPTIED_TURN if message.content else rules.EMPTY_TURN)
            lowered, changed = [Text(self._skipped)], True
        if self.profile.captions_files and message.role == "user" and {*map(type, lowered)} & {File, Text} == {File}:
            if not any(block.residue for block in lowered if type(block) is File):
                report.add(rules.EMPTIED_TURN)
                lowered, changed = [Text(wording.MOVED), *lowered], True
        return replace(message, content=tuple(lowered)) if changed else message

    def settled(self, value: _Held, message: Message | None) -> _Held | None:
        """`value` with its residue mended if that is the target's own, and otherwise without it."""
        held: Any = value
        residue: Residue | None = held.residue
        if residue is None:
            return value
        if residue.issuer != self.name:
            self.report_left_behind(residue)
            return replace(held, residue=None)  # type: ignore[no-any-return]
        if self.reply:
            return value
        if not is_sendable(residue):
            self.report.add(rules.UNSENDABLE)
            held = replace(held, residue=sendable(residue))
        self._home = self._home or self.profile.home_rules(self.request, self.report)
        return self._home.mend(held, message)

    def report_left_behind(self, residue: Residue) -> None:
        if residue.unmapped:
            self.report.add(rules.UNMAPPED, ", ".join(".".join(map(str, edit.path)) for edit in residue.unmapped))
        for each in residue.unknown:
            rule = rules.UNKNOWN_TEXT if each.text else rules.HISTORY if each.history else rules.UNKNOWN
            self.report.add(rule, each.kind)

    def _block(self, block: Content, message: Message) -> Content | None:
        if type(block) is Text:
            return self._text(block, message)
        if type(block) is ToolCall:
            is_ours_to_run = not block.server and message.role == "assistant"
            return self._call(block, message) if is_ours_to_run else self._server_call(block, message)
        if type(block) is Thinking:
            return self._thinking(block, message)
        if type(block) is Reminder:
            if not is_whole(block.text):
                self.report.add(rules.UNSENDABLE)
            return Text(wording.reminder(block.text))
        if isinstance(block, Image | File):
            return self._media(block, message)
        place = f"$.messages[{self.report.message}].content[{self.report.block}]"
        raise InputError(f"expected a content block, got {type(block).__name__}; user() and its kin make them", place)

    def _unsigned(self, block: _Held) -> _Held:
        signed: Any = block
        if signed.signature is None or (signed.issuer == self.name and is_whole(signed.signature)):
            return block
        self.report.add(rules.UNSENDABLE if signed.issuer == self.name else rules.SIGNATURE)
        return replace(signed, signature=None, issuer=None)  # type: ignore[no-any-return]

    def _text(self, block: Text, message: Message) -> Text | None:
        if block.residue is not None or block.signature is not None:
            block = self.settled(self._unsigned(block), message) or block
            if not block.text and block.residue is None and block.signature is None:  # it only carried those
                return None
        if block.citations and len(kept := tuple(self._citations(block))) != len(block.citations):
            self.report.add(rules.CITATIONS)
            block, self._joins = replace(block, citations=kept), True
        elif block.citations:
            block = replace(block, citations=kept)
        text, takes = block.text, self.profile.blank_text
        if not is_whole(text):
            self.report.add(rules.UNSENDABLE)
            block = replace(block, text=sendable(text))
        if (text and not text.isspace()) or takes == "any" or block.signature is not None or self.reply:
            return block
        if takes == "spaces" and (text or block.residue is not None):
            return block
        if text and self._joins:  # the gap between two cited sentences
            return block
        self.report.add(rules.BLANK_TEXT)
        return None

    def _citations(self, block: Text) -> list[Citation]:
        kept = []
        for each in block.citations:
            if each.residue is not None and each.residue.issuer == self.name:
                kept.append(each if is_sendable(each) else sendable(each))
            elif self.reply and self.profile.replies_cite and each.url:
                kept.append(replace(each, residue=None))
        return kept

    def _thinking(self, block: Thinking, message: Message) -> Content | None:
        takes = self.profile.thinking
        if block.issuer != self.name or message.role != "assistant":
            if self.reply and self.profile.replies_unsigned and block.text:
                return self.settled(replace(self._unsigned(block), redacted=False), message)
            if self.request.options.foreign_thinking == "text" and block.text:
                self.report.add(rules.THINKING_TEXT)
                return Text(wording.wrap("thinking", block.text))
            self.report.add(rules.THINKING)
            return None
        if not self.reply and (takes == "never" or (takes == "signed" and not block.signature)):
            self.report.add(rules.REFUSED_THINKING if takes == "never" else rules.UNSIGNED_THINKING)
            return None
        if not (is_whole(block.text) and is_whole(block.signature or "")):
            # Mending would break the signature, and the block cannot be sent as it is.
            self.report.add(rules.UNSENDABLE)
            if block.signature:
                return None
            block = replace(block, text=sendable(block.text))
        return self.settled(block, message)

    def _call(self, call: ToolCall, message: Message) -> ToolCall:
        call = self._unsigned(call)
        if call.residue is not None:
            call = self.settled(call, message) or call
        if self._takes_call(call, message):
            return call
        if not is_sendable(call.arguments):
            self.report.add(rules.UNSENDABLE)
            call = replace(call, arguments=sendable(call.arguments))
        own, takes_raw = message.provider == self.name, self.profile.raw_arguments
        if type(call.arguments) is not dict:
            if takes_raw != "any" and not (own and (takes_raw == "own" or self.reply)):
                self.report.add(rules.ARGUMENTS)
                call = replace(call, arguments={wording.RAW_ARGUMENTS: call.arguments})
        elif self.profile.rounds_integers and not own:
            if next(find(call.arguments, lambda value: type(value) is int and abs(value) > 2**53), None):
                self.report.add(rules.BIG_INTEGER)
        return call

    def _server_call(self, call: ToolCall, message: Message) -> Content | None:
        own = call.residue is not None and call.residue.issuer == self.name
        if not (own and call.server and message.role == "assistant"):
            self.report.add(rules.SERVER_CALL if call.server else rules.MISPLACED_CALL, call.name)
            return Text(wording.described_call(call))
        if not is_sendable(call):
            self.report.add(rules.UNSENDABLE)
            call = sendable(call)
        return self.settled(call, message)

    def _media(self, block: Image | File, message: Message) -> Content | None:
        own = block.residue is not None and block.residue.issuer == self.name
        try:
            admitted, places = admit(block, own, self.profile, self.report)
        except InputError as error:
            raise type(error)(error.reason, f"$.messages[{self.report.message}].content[{self.report.block}]") from None
        if message.role in places:
            return self.settled(admitted, message)
        self._skipped = wording.omitted(block)
        if "user" in places and not self.reply:
            self.report.add(rules.MEDIA_PLACE)
            self._skipped = wording.MOVED
            if not self.carried:
                self.carried.append(Text(wording.moved_media(message.role)))
            self.carried.append(self.settled(admitted, message) or admitted)
        elif places:
            self.report.add(rules.MEDIA, f"{block.mime_type} in a reply")
        return None

    def _message_residue(self, message: Message, lowered: list[Content]) -> Message:
        assert message.residue is not None
        if message.residue.issuer != self.name:
            for each in message.residue.unknown:
                if each.text:
                    lowered.insert(each.position, Text(sendable(each.text)))
        if hint(message, "before_results"):
            self.report.add(rules.AFTER_RESULTS)
        return self.settled(message, message) or message

    def _needs_placeholder(self, message: Message) -> bool:
        if message.role == "system":
            return False
        if message.residue is not None and (message.residue.unknown or hint(message, "empty")):
            return False
        if message.role == "tool":
            return self._skipped != wording.EMPTY or (message.is_error and self.profile.blank_text == "none")
        return True


def _joined(blocks: list[Content]) -> list[Content]:
    """Neighbouring texts as one: a cited answer was only cut up to carry its citations."""
    runs: list[list[Any]] = []
    for block in blocks:
        if runs and _is_plain(block) and _is_plain(runs[-1][0]):
            runs[-1].append(block)
        else:
            runs.append([block])
    merged = (run[0] if len(run) == 1 else Text("".join(each.text for each in run)) for run in runs)
    return [block for block in merged if not _is_plain(block) or block.text.strip()]


def _is_plain(block: Content) -> bool:
    return type(block) is Text and block.signature is None and block.residue is None and not block.citations

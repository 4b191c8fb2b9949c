"""What becomes of one message's content."""

from itertools import groupby
from typing import TypeGuard

from msgspec import Struct

from crossturn._errors import InputError
from crossturn._model.blocks import Content, File, Image, Reminder, Text, Thinking, ToolCall
from crossturn._model.message import Message
from crossturn._model.pieces import Piece, pieces_of, prepended, with_pieces
from crossturn._model.residue import Unknown
from crossturn._prepare import wording
from crossturn._prepare.blocks import (
    is_refused_as_blank,
    prepare_call,
    prepare_server_call,
    prepare_thinking,
    usable_citations,
    without_foreign_parts,
)
from crossturn._prepare.cache_markers import with_marker_on_a_block
from crossturn._prepare.context import Context
from crossturn._prepare.media import admit
from crossturn._prepare.text_files import in_a_form_that_is_taken
from crossturn._profile import rules
from crossturn._profile.report import Report


def is_only_words(message: Message) -> bool:
    """Whether a message is one text and nothing else. Most are, and no rule about content applies to them."""
    if len(message.content) != 1 or message.residue is not None:
        return False
    block = message.content[0]
    if type(block) is not Text or block.residue is not None or block.signature is not None or block.citations:
        return False
    return block.text != "" and not block.text.isspace()


class ContentPass(Struct, gc=False):
    """Takes messages one at a time."""

    context: Context
    report: Report
    carried: list[Content] = []
    """What could not stay where it was, and waits for a user turn."""
    _placeholder: str = wording.EMPTY
    """What stands in for this message's content, should nothing be left of it."""
    _joins_texts: bool = False
    """This message loses citations. A cited answer was only cut into fragments to carry them."""
    _lost_search: bool = False
    """One of the target's own server calls went as text, so its own citations may point at nothing."""

    def prepare(self, message: Message) -> Message:
        """`message` as the target takes it. It is the same object if nothing had to change."""
        context, report = self.context, self.report
        self._placeholder, self._joins_texts = wording.EMPTY, False
        if message.residue is not None and message.residue.marks.cache and not context.is_own(message):
            message = with_marker_on_a_block(message)
        replaced: dict[int, Content | None] = {}
        for index, block in enumerate(message.content):
            report.block = index
            if type(block) is Text:
                prepared = self._text(block, message)
            elif type(block) is ToolCall:
                prepared = self._server_call(block, message) if block.server else prepare_call(context, block, message)
            else:
                prepared = self._other(block, message)
            if prepared is not block:
                replaced[index] = prepared
        report.block = None
        if replaced or message.residue is not None:
            message = self._rebuilt(message, replaced)
        if not message.content:
            return self._filled(message, was_emptied=bool(replaced))
        return self._captioned(message) if context.profile.media.files_need_text else message

    def carry(self, block: Content, role: str) -> None:
        if not self.carried:
            self.carried.append(Text(wording.moved_from(role)))
        self.carried.append(block)

    def _text(self, block: Text, message: Message) -> Content | None:
        if block.residue is not None or block.signature is not None:
            block = without_foreign_parts(self.context, block, message)
            if not block.text and block.residue is None and block.signature is None:  # it was only there to carry those
                return None
        if block.citations:
            block = self._cited(block)
        if (block.text and not block.text.isspace()) or not is_refused_as_blank(self.context, block, message):
            return block
        if block.text and self._joins_texts:  # the gap between two cited sentences
            return block
        self.report.add(rules.BLANK_TEXT)
        return None

    def _cited(self, block: Text) -> Text:
        kept = () if self._lost_search else usable_citations(self.context, block)
        if len(kept) < len(block.citations):
            self.report.add(rules.CITATIONS)
            self._joins_texts = True
        return block.replace(citations=kept)

    def _server_call(self, call: ToolCall, message: Message) -> Content | None:
        prepared = prepare_server_call(self.context, call, message)
        if type(prepared) is Text and call.issuer == self.context.name:
            self._lost_search = not self.context.for_reply
        return prepared

    def _other(self, block: Content, message: Message) -> Content | None:
        if type(block) is Thinking:
            return prepare_thinking(self.context, block, message)
        if type(block) is Reminder:
            return Text(wording.reminder(block.text))
        if isinstance(block, Image | File):
            try:
                return self._media(block, message)
            except InputError as error:
                raise type(error)(error.reason, self._at()) from None
        raise InputError(
            f"expected a content block, got {type(block).__name__}; user() and its kin make them", self._at()
        )

    def _media(self, block: Image | File, message: Message) -> Content | None:
        context = self.context
        context.bulky.add(self.report.message or 0)
        taken = in_a_form_that_is_taken(context, block) if type(block) is File else block
        if isinstance(taken, Text):
            return self._text(taken, message)
        block = taken
        admitted, places = admit(context, block)
        if message.role in places:
            return context.settle_residue(admitted, message)
        if "user" in places and not context.for_reply:  # OpenAI: "Image URLs are only allowed for ... role 'user'"
            self.report.add(rules.MEDIA_PLACE)
            self.carry(context.settle_residue(admitted, message) or admitted, message.role)
            self._placeholder = wording.MOVED
            return None
        if places:
            self.report.add(rules.MEDIA, f"{block.mime_type} in a message of the role {message.role}")
        self._placeholder = wording.omitted(block)
        return None

    def _rebuilt(self, message: Message, replaced: dict[int, Content | None]) -> Message:
        context, residue = self.context, message.residue
        is_own = context.is_own(message)
        if residue is not None:
            if residue.marks.before_results:
                self.report.add(rules.AFTER_RESULTS)
            if residue.envelope:
                context.bulky.add(self.report.message or 0)
        settled = context.settle_residue(message, message) or message
        if not replaced and (is_own or residue is None or not residue.unknown):
            return settled
        pieces: list[Piece] = []
        index = 0
        for piece in pieces_of(settled if is_own else message):
            if not isinstance(piece, Unknown):
                if (block := replaced.get(index, piece)) is not None:
                    pieces.append(block)
                index += 1
            elif is_own:
                pieces.append(piece)
            elif piece.text:
                pieces.append(Text(piece.text))
        return with_pieces(settled, _joined_texts(pieces) if self._joins_texts else pieces)

    def _filled(self, message: Message, was_emptied: bool) -> Message:
        """Anthropic: "all messages must have non-empty content"."""
        residue = message.residue
        if self.context.for_reply or message.role == "system" or (residue and (residue.unknown or residue.marks.empty)):
            return message
        if message.role == "tool" and self._placeholder == wording.EMPTY:
            # A result may be empty, but Anthropic says: "content cannot be empty if `is_error` is true".
            if not (message.is_error and self.context.profile.content.blank_text == "none"):
                return message
        self.report.add(rules.EMPTIED_TURN if was_emptied else rules.EMPTY_TURN)
        return message.replace(content=(Text(self._placeholder),))

    def _captioned(self, message: Message) -> Message:
        """Bedrock: "A text block must be included when using documents"."""
        if message.role != "user":
            return message
        files = [block for block in message.content if type(block) is File]
        if not files or Text in map(type, message.content) or any(map(self.context.is_own, files)):
            return message
        self.report.add(rules.EMPTIED_TURN)
        return prepended(Text(wording.MOVED), message)

    def _at(self) -> str:
        return f"$.messages[{self.report.message}].content[{self.report.block}]"


def _joined_texts(pieces: list[Piece]) -> list[Piece]:
    joined: list[Piece] = []
    for is_plain, run in groupby(pieces, _is_plain):
        if not is_plain:
            joined += run
        elif (text := "".join(each.text for each in run if _is_plain(each))).strip():
            joined.append(Text(text))
    return joined


def _is_plain(piece: Piece) -> TypeGuard[Text]:
    return type(piece) is Text and piece.signature is None and piece.residue is None and not piece.citations

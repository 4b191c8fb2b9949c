"""Edits show: what only repeats a value's old words goes when the value is edited.

Providers say things twice, in logprobs, a second reasoning key, a citation's quote or a tool's raw result. When a
value is read, `mark_echoes` finds such repeats and notes a hash of what the value says, its `basis`. Before it is
sent or stored, `without_stale_echoes` compares the hash. So an edit is noticed however it was made, even in place.
A model's own spelling of its arguments needs no hash: it is read again, and compared.
"""

from collections.abc import Callable, Iterable, Set
from functools import partial
from hashlib import sha256
from typing import Any, TypeVar

from crossturn._json import dump, encode, parse_object
from crossturn._model.blocks import Citation, File, Image, Text, Thinking, ToolCall
from crossturn._model.message import Message
from crossturn._model.request import Request, ServerTool, Tool
from crossturn._model.residue import Edit, Residue, with_marks

_Whole = TypeVar("_Whole", Request, Message)

# Shorter strings than these may stand inside one another by chance.
_SHORTEST_TEXT = 4
_SHORTEST_EXCERPT = 16
_WIRE_JSON = frozenset((dict, list))
"""A note of these types is the provider's own JSON, and may repeat anything."""


def mark_echoes(whole: _Whole, echo_keys: Set[str]) -> _Whole:
    """`whole` with a basis wherever residue repeats it. Whatever is under one of `echo_keys` is taken to."""
    return map_holders(whole, partial(_marked, echo_keys))


def without_stale_echoes(whole: _Whole) -> _Whole:
    return map_holders(whole, _refreshed)


def map_holders(whole: _Whole, change: Callable[[Any, Any], Any]) -> _Whole:
    """`whole` with `change(value, parent)` made to each value that has residue. It is the same object if none is."""
    if isinstance(whole, Message):
        return _map_messages((whole,), change)[0]  # type: ignore[return-value]
    tools = tuple([tool if tool.residue is None else change(tool, whole) for tool in whole.tools])
    request = whole.replace(messages=_map_messages(whole.messages, change), tools=tools)
    return request if request.residue is None else change(request, None)


def _map_messages(messages: Iterable[Message], change: Callable[[Any, Any], Any]) -> tuple[Message, ...]:
    mapped = []
    for message in messages:
        for block in message.content:
            if getattr(block, "residue", None) is not None or (type(block) is Text and block.citations):
                message = _map_blocks(message, change)
                break
        mapped.append(message if message.residue is None else change(message, None))
    return tuple(mapped)


def _map_blocks(message: Message, change: Callable[[Any, Any], Any]) -> Message:
    blocks, is_changed = [], False
    for old in message.content:
        block: Any = _map_citations(old, change) if type(old) is Text and old.citations else old
        if getattr(block, "residue", None) is not None:
            block = change(block, message)
        blocks.append(block)
        is_changed |= block is not old
    return message.replace(content=tuple(blocks)) if is_changed else message


def _map_citations(block: Text, change: Callable[[Any, Any], Any]) -> Text:
    citations = (each if each.residue is None else change(each, block) for each in block.citations)
    return block.replace(citations=tuple(citations))


def _said(value: Any) -> list[Any]:
    """The neutral fields of a value that its residue could repeat. Their hash is stored, so this list is fixed."""
    kind = type(value)
    if kind is ToolCall:
        if (output := value.output) is None:
            return [value.arguments]
        return [value.arguments, output.content, "failed" if output.is_error else None]
    if kind is Text or kind is Thinking:
        return [value.text]
    if kind is Message:
        return [each for block in value.content for each in _said(block)]
    if kind is Image or kind is File:
        return [value.data, value.url, value.file_id, value.filename]
    if kind is Tool:
        return [value.name, value.description, value.parameters, value.grammar and value.grammar.definition]
    if kind is ServerTool:
        return [*(value.allowed_domains or ()), *(value.blocked_domains or ())]
    if kind is Request:
        options, tools = value.options, [each for tool in value.tools for each in _said(tool)]
        settings = [options.tool_choice, options.response_schema]
        return [*tools, *(options.stop or ()), *(options.allowed_tools or ()), settings]
    return []


def _basis(value: Any, residue: Residue, parent: Any) -> str:
    said = _said(value)
    if residue.marks.quotes_message or type(value) is Citation:
        said.append(getattr(parent, "text", None))  # a damaged file may have the mark on any value
    return sha256(encode(said)).hexdigest()[:16]


def _marked(echo_keys: Set[str], value: Any, parent: Any) -> Any:
    residue: Residue = value.residue
    repeats = type(value) is Citation
    if residue.notes and not _WIRE_JSON.isdisjoint(map(type, residue.notes.values())):
        repeats = True
    if type(value) is ToolCall and value.output is not None:
        repeats = True
        if isinstance(value.output.raw, dict) and not echo_keys.isdisjoint(value.output.raw):
            residue = residue.replace(marks=residue.marks.replace(quotes_message=True))
    if residue.unmapped or residue.spelling or residue.envelope:
        if (marked := _with_echoes(value, residue, echo_keys)) is not residue:
            residue, repeats = marked, True
    return value.replace(residue=residue.replace(basis=_basis(value, residue, parent))) if repeats else value


def _with_echoes(value: Any, residue: Residue, echo_keys: Set[str]) -> Residue:
    """`residue` with the edits that repeat `value` marked. It is the same object if none does."""
    texts: list[str] = []  # made only if an edit has strings to compare: a request's are all its tools
    for group in ("unmapped", "spelling", "envelope"):
        edits: tuple[Edit, ...] = getattr(residue, group)
        # A request's other settings may name a tool, and still hold when the tools change.
        may_quote = group != "unmapped" or type(value) is not Request
        marked, has_echo = [], False
        for edit in edits:
            is_echo = edit.echo or (edit.theirs and not echo_keys.isdisjoint(edit.path))
            if not is_echo and may_quote and (strings := _strings(edit)):
                texts = texts or _texts(value)
                is_echo = _overlap(texts, strings)
            if is_echo:
                edit, has_echo = edit.replace(echo=True), True
            marked.append(edit)
        if has_echo:
            residue = residue.replace(**{group: tuple(marked)})
    return residue


def _texts(value: Any) -> list[str]:
    return [each if type(each) is str else dump(each) for each in _said(value) if each]


def _strings(edit: Edit) -> list[str]:
    """Every string that is a value, on either side."""
    strings, values = [], [edit.theirs, edit.ours]
    for value in values:  # it grows as we go
        if type(value) is str:
            strings.append(value)
        elif type(value) is dict:
            values += value.values()
        elif type(value) is list or type(value) is tuple:
            values += value
    return strings


def _overlap(texts: list[str], strings: list[str]) -> bool:
    for text in texts:
        for string in strings:
            if len(string) < len(text):
                if len(string) >= _SHORTEST_EXCERPT and string in text:
                    return True
            elif text == string or (len(text) >= _SHORTEST_TEXT and text in string):
                return True
    return False


def _spells(text: str, arguments: object) -> bool:
    return encode(parse_object(text) or {}) == encode(arguments)


def _refreshed(value: Any, parent: Any) -> Any:
    text = value.residue.marks.arguments_text
    if text is not None and type(value) is ToolCall and not _spells(text, value.arguments):
        value = with_marks(value, arguments_text=None)
    residue: Residue = value.residue
    if residue.basis is None or residue.basis == _basis(value, residue, parent):
        return value
    if isinstance(value, Citation):  # the source stays, but its span and quote were for other words
        return Citation(value.title, value.url)
    if isinstance(value, ToolCall) and value.output is not None:
        return value.replace(output=value.output.replace(raw=None), residue=None)
    residue = residue.replace(
        marks=residue.marks.replace(other_answers=False),
        notes={name: note for name, note in (residue.notes or {}).items() if type(note) not in _WIRE_JSON} or None,
        unmapped=tuple(edit for edit in residue.unmapped if not edit.echo),
        spelling=tuple(edit for edit in residue.spelling if not edit.echo),
        envelope=tuple(edit for edit in residue.envelope if not edit.echo),
        basis=None,
    )
    return value.replace(residue=residue)

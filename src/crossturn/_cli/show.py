"""`crossturn show`."""

import argparse
from collections.abc import Iterator
from itertools import groupby
from typing import assert_never

from rich.console import Console
from rich.style import Style

from crossturn._cli.terminal import note_skipped, open_input, tokens
from crossturn._files.harmless import harmless, one_line
from crossturn._json import dump
from crossturn._model.blocks import Content, File, Image, Reminder, Text, Thinking, ToolCall
from crossturn._model.media import decoded_size
from crossturn._model.message import Message
from crossturn._model.request import Request

_COLOURS = {"system": "magenta", "user": "green", "assistant": "blue", "tool": "yellow"}


def run(arguments: argparse.Namespace) -> int:
    console = Console()
    coloured = console.color_system is not None and not console.no_color
    with open_input(arguments) as contents:
        for number, found in enumerate(contents.each(), 1):
            if number > 1:
                print(f"{'=' * 20} conversation {number}\n")
            # Plain printing: laying out a long transcript would take many times longer, and rewrap its code.
            for style, text in _paragraphs(found.request, arguments.all):
                print(Style.parse(style).render(text) if coloured and style else text)
            note_skipped([found])
    return 0


def _paragraphs(request: Request, everything: bool) -> Iterator[tuple[str, str]]:
    names: dict[str | None, str] = {}
    hidden = 0
    for message in request.messages:
        names |= {call.id: call.name for call in message.tool_calls}
        blocks = [block for block in message.content if everything or type(block) is not Reminder]
        if not everything and (message.injected or (message.content and not blocks)):
            hidden += 1
            continue
        hidden += len(message.content) - len(blocks)
        yield f"bold {'red' if message.is_error else _COLOURS[message.role]}", one_line(_heading(message, names))
        unknown = (
            ("dim", f"[{each.kind}] {each.text}") for each in (message.residue.unknown if message.residue else ())
        )
        # Content is indented, so that it cannot pass for a heading.
        for style, text in (*(line for block in _whole_texts(blocks) for line in _lines(block)), *unknown):
            yield style, "  " + harmless(text.rstrip()).replace("\n", "\n  ")
        yield "", ""
    if hidden:
        yield "dim", f"({hidden} reminders and injected messages hidden; --all shows them)"


def _whole_texts(blocks: list[Content]) -> Iterator[Content]:
    """A cited answer comes in fragments, which read as one text."""
    for is_text, group in groupby(blocks, lambda block: type(block) is Text):
        run = list(group)
        texts = [block for block in run if type(block) is Text]
        if is_text and (citations := tuple(each for text in texts for each in text.citations)):
            yield Text("".join(text.text for text in texts), citations=citations)
        else:
            yield from run


def _heading(message: Message, names: dict[str | None, str]) -> str:
    usage = message.usage
    details = (
        message.tool_name or names.get(message.tool_call_id),
        message.is_error and "error",
        message.injected and "injected",
        message.model,
        message.stop_reason not in (None, "stop", "tool_calls") and message.stop_reason,
        usage and tokens(usage),
    )
    return " · ".join([message.role, *(str(each) for each in details if each)])


def _lines(block: Content) -> Iterator[tuple[str, str]]:
    match block:
        case Text():
            yield "", block.text
            sources = (" — ".join(filter(None, (each.title, each.url))) for each in block.citations)
            yield from (("dim", f"[cites {source}]") for source in dict.fromkeys(sources) if source)
        case Reminder():
            yield "dim magenta", f"[reminder] {block.text}"
        case Thinking():
            yield "dim italic", f"[thinking] {block.text or '(not shown by the provider)'}"
        case Image() | File():
            source = block.url or block.file_id or f"{decoded_size(block.data or ''):,} bytes"
            yield (
                "cyan",
                f"[{', '.join(filter(None, (type(block).__name__.lower(), block.filename, block.mime_type, source)))}]",
            )
        case ToolCall():
            yield "cyan", f"[{'server call' if block.server else 'call'}] {block.name} {dump(block.arguments)}"
            if block.output and block.output.content:
                yield "red" if block.output.is_error else "dim", block.output.content
        case _:
            assert_never(block)

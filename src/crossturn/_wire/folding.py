"""Between a wire list and a message's blocks: server results fold into their calls, unknown blocks keep their place."""

from collections.abc import Callable, Iterable, Sequence
from heapq import heappop, heappush
from typing import Any, TypeAlias

from msgspec.structs import replace

from crossturn._json import Json
from crossturn._model.blocks import Content, ServerToolOutput, ToolCall
from crossturn._model.message import Message
from crossturn._model.residue import Residue, Unknown
from crossturn._wire.edits import hint
from crossturn._wire.reader import Reader

Piece: TypeAlias = Content | Unknown | list[Content]
"""What one wire block decodes to."""


def server_result(reader: Reader, call_id: str, server_type: str, output: ServerToolOutput) -> ToolCall:
    """A server tool's result by itself. `fold` joins it to its call, if that is in the same message."""
    residue = reader.hints(result_only=True)
    return ToolCall(call_id, server_type, {}, True, server_type, output, None, reader.issuer, residue)


def fold(reader: Reader, pieces: list[Any]) -> tuple[tuple[Any, ...], Residue | None]:
    """The blocks (or tools) of a wire list, and residue for what was unknown in it."""
    for piece in pieces:
        if (kind := type(piece)) is Unknown or kind is list or (kind is ToolCall and piece.server):
            return _folded(reader, pieces)
    return tuple(pieces), None


def _folded(reader: Reader, pieces: list[Any]) -> tuple[tuple[Any, ...], Residue | None]:
    blocks: list[Any] = []
    unknown: list[Unknown] = []
    pending: dict[str, tuple[int, int]] = {}
    for position, piece in enumerate(pieces):
        kind = type(piece)
        if kind is Unknown:
            unknown.append(replace(piece, position=position))
        elif kind is list:
            blocks += piece
        elif kind is not ToolCall or not piece.server:
            blocks.append(piece)
        elif not hint(piece, "result_only"):
            if piece.output is None:
                pending[piece.id] = len(blocks), position
            blocks.append(piece)
        elif pending and (piece.id in pending or not piece.id):  # a result with no id answers the latest call
            index, called_at = pending.pop(piece.id) if piece.id else pending.popitem()[1]
            blocks[index] = reader.hinted(replace(blocks[index], output=piece.output), gap=position - called_at - 1)
        else:
            blocks.append(piece)
    return tuple(blocks), Residue(reader.issuer, unknown=tuple(unknown)) if unknown else None


def unfold(blocks: Sequence[Any], residue: Residue | None, write: Callable[[Any], Json | None]) -> list[Json]:
    """The inverse of `fold`. `write` gives `None` for a block that has no wire block of its own."""
    if residue is not None:
        return _unfolded(blocks, residue, write)
    wires: list[Json] = []
    for block in blocks:
        if type(block) is ToolCall and block.server:
            return wires + _unfolded(blocks[blocks.index(block) :], None, write)
        if (wire := write(block)) is not None:
            wires.append(wire)
    return wires


def _unfolded(blocks: Sequence[Any], residue: Residue | None, write: Callable[[Any], Json | None]) -> list[Json]:
    wires: list[Json] = []
    due: list[tuple[int, int, Json]] = []
    if residue is not None:
        due = sorted((each.position, -order, each.wire) for order, each in enumerate(residue.unknown, 1))
    for order, block in enumerate(blocks):
        served = type(block) is ToolCall and block.output is not None
        wire = block.output.raw if served and hint(block, "result_only") else write(block)
        if wire is None:
            continue
        while due and due[0][0] <= len(wires):
            wires.append(heappop(due)[2])
        wires.append(wire)
        if served and (gap := hint(block, "gap")) is not None:
            heappush(due, (len(wires) + gap, order, block.output.raw))
    while due:
        wires.append(heappop(due)[2])
    return wires


def joined(first: Message, second: Message) -> Message:
    """One message with the content of two."""
    residue = first.residue
    if second.residue is not None and second.residue.unknown:
        results = sum(type(block) is ToolCall and hint(block, "gap") is not None for block in first.content)
        residue = residue or Residue(second.residue.issuer)
        offset = len(first.content) + results + len(residue.unknown)
        moved = (replace(each, position=each.position + offset) for each in second.residue.unknown)
        residue = replace(residue, unknown=(*residue.unknown, *moved))
    return replace(first, content=(*first.content, *second.content), residue=residue)


def search_lines(results: Iterable[tuple[Any, Any]]) -> str:
    """The readable form of search results, from each one's title and URL."""
    labels = (" — ".join(str(part) for part in result if part) for result in results)
    return "\n".join(f"{number}. {label}" for number, label in enumerate(labels, 1))


def output_lines(*parts: Any) -> str:
    """The readable form of a program's output, such as its stdout and stderr."""
    return "\n".join(str(part).rstrip("\n") for part in parts if part)

"""Between a wire list and a message's blocks: server results fold into their calls, unknown blocks keep their place."""

from collections.abc import Callable, Iterable, Sequence
from heapq import heappop, heappush
from typing import Any, TypeAlias

from crossturn._json import Json
from crossturn._model.blocks import Content, ServerToolOutput, ToolCall
from crossturn._model.residue import Marks, Residue, Unknown, marks_of
from crossturn._wire.reader import Reader
from crossturn._wire.shape import need

Decoded: TypeAlias = Content | Unknown | list[Content]
"""What one wire block is read as."""


def server_result(reader: Reader, call_id: str, server_type: str, output: ServerToolOutput, wire: Json) -> ToolCall:
    """A server tool's result by itself. `fold` joins it to its call, if that is in the same message."""
    result = reader.server_call(call_id, server_type, {}, server_type).replace(output=output)
    return reader.keep(result.replace(residue=Residue(reader.issuer, Marks(result_only=True))), wire, wire)


def fold(reader: Reader, decoded: list[Any]) -> tuple[tuple[Any, ...], Residue | None]:
    """The blocks (or tools) of a wire list, and residue for what was unknown in it."""
    for each in decoded:
        kind = type(each)
        if kind is Unknown or kind is list or (kind is ToolCall and each.server):
            return _fold_mixed(reader, decoded)
    return tuple(decoded), None


def _fold_mixed(reader: Reader, decoded: list[Any]) -> tuple[tuple[Any, ...], Residue | None]:
    blocks: list[Any] = []
    unknown: list[Unknown] = []
    pending: dict[str, tuple[int, int]] = {}  # for each server call with no result yet, its index here and on the wire
    for position, each in enumerate(decoded):
        if type(each) is Unknown:
            unknown.append(each.replace(position=position))
        elif type(each) is list:
            blocks += each
        elif marks_of(each).result_only and pending and (each.id in pending or not each.id):
            # A result with no id answers the latest call.
            index, called_at = pending.pop(each.id) if each.id else pending.popitem()[1]
            answered = reader.changed(blocks[index], output=each.output)
            blocks[index] = reader.marked(answered, result_gap=position - called_at - 1)
        else:
            if type(each) is ToolCall and each.server and each.output is None:
                pending[each.id] = len(blocks), position
            blocks.append(each)
    return tuple(blocks), Residue(reader.issuer, unknown=tuple(unknown)) if unknown else None


def unfold(blocks: Sequence[Any], residue: Residue | None, write: Callable[[Any], Json | None]) -> list[Json]:
    """The inverse of `fold`. `write` gives `None` for a block that has no wire block of its own."""
    wires: list[Json] = []
    due: list[tuple[int, int, Json]] = []  # a heap of the unknown blocks and results to come, by their positions
    if residue is not None:
        due = sorted((each.position, -order, each.wire) for order, each in enumerate(residue.unknown, 1))
    for block in blocks:
        if due or (type(block) is ToolCall and block.output is not None):
            _add_in_turn(block, write, wires, due)
        elif (wire := write(block)) is not None:
            wires.append(wire)
    while due:
        wires.append(heappop(due)[2])
    return wires


def _add_in_turn(
    block: Any, write: Callable[[Any], Json | None], wires: list[Json], due: list[tuple[int, int, Json]]
) -> None:
    """Add a block after whatever is due before it, and make its result due."""
    has_result = type(block) is ToolCall and block.output is not None
    wire = _result_of(block) if has_result and marks_of(block).result_only else write(block)
    if wire is None:
        return
    while due and due[0][0] <= len(wires):
        wires.append(heappop(due)[2])
    wires.append(wire)
    if has_result and (gap := marks_of(block).result_gap) is not None:
        heappush(due, (len(wires) + gap, len(wires), _result_of(block)))


def _result_of(call: Any) -> Json:
    return need({"raw": call.output.raw}, "raw", dict)


def search_lines(results: Iterable[tuple[Any, Any]]) -> str:
    """The readable form of search results, from each one's title and URL."""
    labels = (" — ".join(str(part) for part in result if part) for result in results)
    return "\n".join(f"{number}. {label}" for number, label in enumerate(labels, 1))


def output_lines(*parts: Any) -> str:
    """The readable form of a program's output, such as its stdout and stderr."""
    return "\n".join(str(part).rstrip("\n") for part in parts if part)

"""Everything that an adapter for a wire format is built from. The built-in adapters import nothing else."""

from crossturn._json import Json, detach, digest, dump, parse, parse_object
from crossturn._model.media import is_url_safe, standard_base64, to_base64
from crossturn._model.residue import Residue, Unknown
from crossturn._prepare import rules
from crossturn._prepare.schemas import map_schema
from crossturn._streams.assembler import Assembler
from crossturn._streams.framing import Framing, ServerSentEvents, refuse_oversize_event
from crossturn._streams.writer import StreamWriter
from crossturn._wire.edits import hint, leftover, restore, restore_envelope, without
from crossturn._wire.folding import Piece, fold, output_lines, search_lines, server_result, unfold
from crossturn._wire.profile import Held, HomeRules, Support
from crossturn._wire.provider import Batch, Provider, Route, Transport
from crossturn._wire.reader import Reader, arguments_text
from crossturn._wire.report import Report
from crossturn._wire.shape import (
    NUMBER,
    Fields,
    Malformed,
    arguments_in,
    count,
    inner,
    maybe,
    mismatch,
    need,
    objects,
    strings,
)

__all__ = [
    "NUMBER",
    "Assembler",
    "Batch",
    "Fields",
    "Framing",
    "Held",
    "HomeRules",
    "Json",
    "Malformed",
    "Piece",
    "Provider",
    "Reader",
    "Report",
    "Residue",
    "Route",
    "ServerSentEvents",
    "StreamWriter",
    "Support",
    "Transport",
    "Unknown",
    "arguments_in",
    "arguments_text",
    "count",
    "detach",
    "digest",
    "dump",
    "fold",
    "hint",
    "inner",
    "is_url_safe",
    "leftover",
    "map_schema",
    "maybe",
    "mismatch",
    "need",
    "objects",
    "output_lines",
    "parse",
    "parse_object",
    "refuse_oversize_event",
    "restore",
    "restore_envelope",
    "rules",
    "search_lines",
    "server_result",
    "standard_base64",
    "strings",
    "to_base64",
    "unfold",
    "without",
]

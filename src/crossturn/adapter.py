"""Everything that a format or a source is built from. The built-in ones import nothing else of the core."""

from crossturn._errors import import_extra
from crossturn._files.recordings import Capture, conversations
from crossturn._files.source import Found, Reading, Source
from crossturn._json import (
    TOO_DEEP,
    Json,
    can_encode_utf8,
    detach,
    digest,
    dump,
    encode,
    parse,
    parse_object,
    refuse_oversize,
)
from crossturn._model.media import is_url_safe, to_base64
from crossturn._model.pieces import pieces_of, with_pieces
from crossturn._model.residue import Held, Marks, Residue, Unknown, marks_of
from crossturn._model.value import Value
from crossturn._prepare.prepare import unique_id
from crossturn._prepare.schemas.edits import map_schema
from crossturn._profile import rules
from crossturn._profile.groups.media import Support
from crossturn._profile.profile import Profile
from crossturn._profile.repairs import OptionsDraft, Repairs, ResultForm
from crossturn._profile.report import Report, Rule
from crossturn._wire.assembler import Assembler
from crossturn._wire.edits import leftover, restore, restore_envelope, without
from crossturn._wire.endpoint import CallSettings, Endpoint, Route, Transport
from crossturn._wire.folding import Decoded, fold, output_lines, search_lines, server_result, unfold
from crossturn._wire.format import Format
from crossturn._wire.framing import Framing, ServerSentEvents, refuse_oversize_event
from crossturn._wire.keys import Batch, Detection, Keys, OptionKeys, ServerToolKind, ServerToolKinds
from crossturn._wire.notes import Notes
from crossturn._wire.origin import with_lost_prefix
from crossturn._wire.provider import Provider
from crossturn._wire.reader import Reader, arguments_text
from crossturn._wire.serving import Serving, SideCall
from crossturn._wire.shape import (
    Fields,
    Malformed,
    arguments_in,
    count,
    inner,
    maybe,
    mismatch,
    need,
    objects,
    started_index,
    strings,
)
from crossturn._wire.stream_writer import StreamWriter

__all__ = [
    "TOO_DEEP",
    "Assembler",
    "Batch",
    "CallSettings",
    "Capture",
    "Decoded",
    "Detection",
    "Endpoint",
    "Fields",
    "Format",
    "Found",
    "Framing",
    "Held",
    "Json",
    "Keys",
    "Malformed",
    "Marks",
    "Notes",
    "OptionKeys",
    "OptionsDraft",
    "Profile",
    "Provider",
    "Reader",
    "Reading",
    "Repairs",
    "Report",
    "Residue",
    "ResultForm",
    "Route",
    "Rule",
    "ServerSentEvents",
    "ServerToolKind",
    "ServerToolKinds",
    "Serving",
    "SideCall",
    "Source",
    "StreamWriter",
    "Support",
    "Transport",
    "Unknown",
    "Value",
    "arguments_in",
    "arguments_text",
    "can_encode_utf8",
    "conversations",
    "count",
    "detach",
    "digest",
    "dump",
    "encode",
    "fold",
    "import_extra",
    "inner",
    "is_url_safe",
    "leftover",
    "map_schema",
    "marks_of",
    "maybe",
    "mismatch",
    "need",
    "objects",
    "output_lines",
    "parse",
    "parse_object",
    "pieces_of",
    "refuse_oversize",
    "refuse_oversize_event",
    "restore",
    "restore_envelope",
    "rules",
    "search_lines",
    "server_result",
    "started_index",
    "strings",
    "to_base64",
    "unfold",
    "unique_id",
    "with_lost_prefix",
    "with_pieces",
    "without",
]

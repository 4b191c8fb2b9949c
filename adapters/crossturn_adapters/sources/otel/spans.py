"""Spans in each exporter's form, as one plain one."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from crossturn.adapter import Json, inner, need, objects
from crossturn_adapters.sources._shared.records import first_string, records_of

INPUT, OUTPUT = "gen_ai.input.messages", "gen_ai.output.messages"

# How OTLP nests its records, as JSON and as protobuf's own field names.
_NESTINGS = (
    ("resourceSpans", "scopeSpans", "spans"),
    ("resourceLogs", "scopeLogs", "logRecords"),
    ("resource_spans", "scope_spans", "spans"),
    ("resource_logs", "scope_logs", "log_records"),
)
_STARTS = ("startTimeUnixNano", "start_time_unix_nano", "timeUnixNano", "time_unix_nano", "start_time", "timestamp")


class Span(NamedTuple):
    wire: Json
    attributes: Json
    trace: str | None


def holds_spans(document: Any) -> bool:
    return any(map(_is_export_or_span, records_of(document)))


def spans_in(document: Any) -> list[Span]:
    """In the order in which they began. An exporter writes them as they end."""
    wires = [wire for record in records_of(document) for wire in _unnested(record)]
    return [_span(wire) for wire in sorted(wires, key=_start)]


def _is_export_or_span(record: Json) -> bool:
    if INPUT in record or OUTPUT in record or any(outermost in record for outermost, _, _ in _NESTINGS):
        return True
    attributes, context = record.get("attributes"), record.get("context")
    if not isinstance(attributes, dict | list):
        return False
    has_ids = "traceId" in record or (isinstance(context, dict) and "span_id" in context)
    return has_ids or INPUT in attributes or OUTPUT in attributes


def _unnested(record: Json) -> Iterator[Json]:
    nestings = [nesting for nesting in _NESTINGS if nesting[0] in record]
    if not nestings:
        yield record
    for resources, scopes, spans in nestings:
        for resource in objects(record, resources):
            for scope in objects(resource, scopes):
                yield from objects(scope, spans)


def _start(wire: Json) -> str:
    """Nanoseconds or an ISO time, either of which sorts as text once it is padded."""
    return next((str(wire[key]) for key in _STARTS if isinstance(wire.get(key), str | int)), "").zfill(32)


def _span(wire: Json) -> Span:
    attributes = _attributes(wire) if "attributes" in wire else dict(wire)
    for event in objects(wire, "events"):  # the messages may be on an event, to keep the span itself small
        attributes = _attributes(event) | attributes
    trace = first_string(inner(wire, "context") | wire, "traceId", "trace_id")
    return Span(wire, attributes, trace)


def _attributes(wire: Json, key: str = "attributes") -> Json:
    if not isinstance(wire.get(key), list):
        return inner(wire, key)
    return {need(each, "key", str): _value(inner(each, "value")) for each in objects(wire, key)}


def _value(tagged: Json) -> Any:
    """OTLP's AnyValue, whose one key names its type."""
    for key, value in tagged.items():
        if key.startswith("array"):
            return [_value(each) for each in objects(inner(tagged, key), "values")]
        if key.startswith("kvlist"):
            return _attributes(inner(tagged, key), "values")
        is_integer = key.startswith("int") and isinstance(value, str) and value.removeprefix("-").isdecimal()
        return int(value[:20]) if is_integer else value
    return None

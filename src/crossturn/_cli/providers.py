"""`crossturn providers`."""

import argparse
import json
from collections.abc import Iterator

from rich.console import Console
from rich.table import Table
from rich.text import Text

from crossturn._files.source import sources
from crossturn._json import detach
from crossturn._wire.provider import Provider
from crossturn._wire.registry import all_providers

COLUMNS = {
    "Image": "image/png",
    "PDF": "application/pdf",
    "Text file": "text/plain",
    "Other file": "text/csv",
    "Audio": "audio/wav",
    "Video": "video/mp4",
}
LEGEND = "own id: only a file that this provider holds. *: also inside a tool result; other media moves to a user turn."

_SOURCES = {"data": "data", "url": "URL", "file_id": "id", "own_file_id": "own id"}


def rows() -> Iterator[list[str]]:
    for provider in all_providers():
        yield [provider.name, provider.format, *(_cell(provider, mime_type) for mime_type in COLUMNS.values())]


def _cell(provider: Provider, mime_type: str) -> str:
    row = provider.profile.media.support(mime_type)
    if row is None or not row.sources:
        return "—"
    return ", ".join(_SOURCES[source] for source in row.sources) + " *" * ("tool" in row.places)


def run(arguments: argparse.Namespace) -> int:
    if arguments.json:
        described = [
            {
                "name": each.name,
                "format": each.format,
                "media": detach(each.profile.media.media_types),
                "server_tools": list(each.profile.tools.server_tools),
                "options": sorted(each.option_keys.paths.keys() - each.profile.options.unsupported_options),
            }
            for each in all_providers()
        ]
        print(json.dumps(described, indent=2))
        return 0
    table = Table("Provider", "Format", *COLUMNS, caption=LEGEND, box=None)
    table.columns[0].no_wrap = True
    for row in rows():
        table.add_row(*map(Text, row))
    console = Console()
    if not console.is_terminal:
        console.width = 170
    console.print(table)
    kinds = Table("Source", "Opens", caption="Each is detected, and --from takes its name.", box=None)
    for name, source in sources().items():
        kinds.add_row(Text(name), Text(source.description))
    console.print("", kinds)
    return 0

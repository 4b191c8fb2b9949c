"""ShareGPT data sets, as LLaMA-Factory and Axolotl train on them: `conversations` of `from` and `value`."""

from collections.abc import Iterator
from typing import Any

from crossturn.adapter import Found, Json, Reading, Source
from crossturn_adapters.sources._shared.data_sets import read_row, turns_in


class ShareGpt(Source):
    description = "ShareGPT data sets"

    def stands_alone(self, record: Json) -> bool:
        return self.recognises(record)

    def recognises(self, document: Any) -> bool:
        return isinstance(document, dict) and _column_of(document) is not None

    def read(self, document: Json, reading: Reading) -> Iterator[Found]:
        column = _column_of(document)
        assert column is not None
        yield read_row(document, (column, "chosen") if document.get("chosen") else (column,))


def _column_of(row: Json) -> str | None:
    for column in ("conversations", "conversation", "messages", "items"):
        for turn in turns_in(row, column)[:2]:
            # Many sets have had their turns respelled, and kept the column's name.
            is_respelled = column.startswith("conversation") and turn.keys() >= {"role", "content"}
            if is_respelled or turn.keys() >= {"from", "value"}:
                return column
    return "conversations" if row.get("conversations") == [] else None

"""The door for other tools' files. A kind of file is one Source, found through the `crossturn.sources` entry points."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, ClassVar, NamedTuple

from crossturn._errors import unknown_name
from crossturn._json import Json
from crossturn._model.request import Request
from crossturn._wire.provider import Provider
from crossturn._wire.registry import ProviderLike, get_provider, plug_ins, providers

_GROUP = "crossturn.sources"


class Found(NamedTuple):
    """A conversation, with what is known of where it came from."""

    request: Request
    provider: Provider | None = None
    """With `body`, the request as it was written, where the file has one."""
    body: Json | None = None
    places: list[int] | None = None
    """For each message, its index in the body."""
    batch_id: Any = None
    skipped: tuple[str, ...] = ()
    """In words, what the file held that the conversation does not."""


class Reading(NamedTuple):
    """What the caller of `load` asked for."""

    provider: Provider | None = None
    full_history: bool = False
    source: str | None = None
    """The name of the source that is to read the file."""


class Source:
    """A subclass recognises one kind of file and reads it. A document is parsed JSON, or a list of JSON lines."""

    description: ClassVar[str]
    """What such a file is, for `crossturn providers`."""

    def parse(self, text: str) -> Any:
        """The document in a text that is not JSON, or `None` if it is not of this kind."""
        return None

    def from_archive(self, files: Mapping[str, bytes]) -> Any:
        """The document in a zip's files, or `None` if it is not of this kind."""
        return None

    def from_objects(self, value: Any) -> Any:
        """The document for a library's own objects that were passed to `load`, or `None` if `value` holds none."""
        return None

    def stands_alone(self, record: Json) -> bool:
        """Whether a file or list that starts with this record has a document in each, to be read one at a time."""
        return False

    def recognises(self, document: Any) -> bool:
        raise NotImplementedError

    def can_read(self, document: Any) -> bool:
        """Whether to read a document when the caller names this source, even one that could be another's."""
        return self.recognises(document)

    def read(self, document: Any, reading: Reading) -> Iterable[Found]:
        """Its conversations. Read fields with `need` and its kin, so that a wrong one is an error with its path."""
        raise NotImplementedError


@cache
def sources() -> dict[str, Source]:
    return {name: point.load()() for name, point in sorted(plug_ins(_GROUP).items())}


def sources_for(reading: Reading) -> Iterable[Source]:
    return [sources()[reading.source]] if reading.source else sources().values()


def source_of(document: Any, reading: Reading) -> Source | None:
    if reading.source:
        named = sources()[reading.source]
        return named if named.can_read(document) else None
    return next((source for source in sources().values() if source.recognises(document)), None)


def reading_as(name: ProviderLike | None, full_history: bool = False) -> Reading:
    """The reading that `--from` or `provider=` asks for, with the name of a provider or of a source."""
    if isinstance(name, str) and name and name.partition("@")[0] not in providers():
        if name not in plug_ins(_GROUP):
            raise unknown_name("provider", name, [*providers(), *plug_ins(_GROUP)])
        return Reading(None, full_history, name)
    return Reading(get_provider(name) if name else None, full_history)

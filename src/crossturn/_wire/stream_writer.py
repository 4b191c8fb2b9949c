"""The base of each format's stream writer."""

from collections.abc import Iterable

from crossturn._json import Json


class StreamWriter:
    """A format's events for a reply, part by part. Each method returns wire events; one part is open at a time."""

    def parts(self, reply: Json) -> list[Json]:
        """A reply's wire blocks."""
        raise NotImplementedError

    def begin(self, reply: Json) -> Iterable[Json]:
        """Open the stream. When it is written live, `reply` has no content yet."""
        raise NotImplementedError

    def open(self, part: Json) -> Iterable[Json]:
        """Announce a part, without the text that deltas will carry."""
        raise NotImplementedError

    def text_of(self, part: Json) -> str:
        """The text that deltas carry for a part."""
        raise NotImplementedError

    def delta(self, text: str) -> Iterable[Json]:
        """Send more of the open part's text."""
        raise NotImplementedError

    def close(self, part: Json) -> Iterable[Json]:
        """Send the rest of a part that is now whole, such as its signature."""
        raise NotImplementedError

    def end(self, reply: Json) -> Iterable[Json]:
        """Close the stream, with what only the whole reply tells."""
        raise NotImplementedError

    def fail(self, error: Json) -> Iterable[Json]:
        """Break the stream off, at any point after `begin`. `error` is the body that would have been sent whole."""
        return [error]

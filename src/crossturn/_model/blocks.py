"""The six content blocks."""

from typing import Any, TypeAlias, TypeVar, final

from msgspec.structs import force_setattr

from crossturn._errors import ContentPartError
from crossturn._model import media
from crossturn._model.residue import Residue
from crossturn._model.value import Value


class Citation(Value, frozen=True):
    """A source for part of a Text."""

    title: str | None = None
    url: str | None = None
    start: int | None = None
    """The cited span is `text[start:end]`, counted in characters."""
    end: int | None = None
    quote: str | None = None
    """The source's own words, where the provider gives them."""
    residue: Residue | None = None


class ServerToolOutput(Value, frozen=True):
    """The result of a tool that the provider ran."""

    content: str = ""
    """Readable text: numbered `Title — URL` lines for a search, stdout then stderr for code."""
    raw: Any = None
    """The provider's own JSON. This goes back to the provider, until the call or `content` is edited."""
    is_error: bool = False

    def __repr__(self) -> str:  # `raw` can hold base64
        return f"ServerToolOutput(content={self.content!r}, is_error={self.is_error})"


class _Sealed(Value, frozen=True, gc=False, tag_field="type"):
    def __init_subclass__(cls) -> None:
        if cls.__module__ != __name__:
            raise TypeError(f"Content is sealed: {cls.__name__} cannot be a seventh kind of block")


@final
class Text(_Sealed, frozen=True, tag="text"):
    """Plain text."""

    text: str
    signature: str | None = None
    """An opaque proof that `issuer` wrote the text."""
    issuer: str | None = None
    citations: tuple[Citation, ...] = ()
    residue: Residue | None = None


@final
class Reminder(_Sealed, frozen=True, tag="reminder"):
    """Text for the model and not for the reader. It is sent in place, inside `<system-reminder>` tags."""

    text: str
    origin: str | None = None
    """Whatever the injector wants to know it by. Stored, and never read or sent."""


@final
class Thinking(_Sealed, frozen=True, tag="thinking"):
    """A model's reasoning, which goes back to `issuer` alone."""

    text: str = ""
    signature: str | None = None
    """The signature or ciphertext that stands for the full reasoning."""
    issuer: str | None = None
    redacted: bool = False
    """The provider withheld the text, and `signature` is all there is."""
    residue: Residue | None = None


def _shown(value: str) -> str:
    return repr(value.partition(",")[0] + ",…" if value[:5].lower() == "data:" else value[:200])


class _Media(_Sealed, frozen=True):
    data: str | None = None
    """Standard padded base64. Exactly one of `data`, `url` and `file_id` is set."""
    mime_type: str | None = None
    url: str | None = None
    file_id: str | None = None
    filename: str | None = None
    issuer: str | None = None
    """The provider that holds `file_id`."""
    residue: Residue | None = None

    def __post_init__(self) -> None:
        match self.data, self.url, self.file_id:
            case (str(), None, None) | (None, str(), None) | (None, None, str()):
                pass
            case _:
                raise self._bad_source()
        if self.data is not None:
            if not self.mime_type:
                raise ContentPartError(f"{type(self).__name__} needs a mime_type for its data")
            if not media.looks_standard(self.data):
                force_setattr(self, "data", media.standard_base64(self.data))

    def _bad_source(self) -> ContentPartError:
        kind = type(self).__name__
        given = [name for name in ("data", "url", "file_id") if getattr(self, name) is not None]
        if len(given) != 1:
            return ContentPartError(f"{kind} takes exactly one of data, url and file_id, got {given or 'none'}")
        return ContentPartError(f"{kind}.{given[0]} is a string, got {type(getattr(self, given[0])).__name__}")

    @property
    def as_url(self) -> str | None:
        """The URL, or the data as a `data:` URL."""
        return self.url if self.data is None else f"data:{self.mime_type};base64,{self.data}"

    def __repr__(self) -> str:
        names = ("mime_type", "url", "file_id", "filename", "issuer")
        shown = [f"{name}={_shown(value)}" for name in names if (value := getattr(self, name))]
        size = [] if self.data is None else [f"data=<{media.decoded_size(self.data)} bytes>"]
        return f"{type(self).__name__}({', '.join(size + shown)})"

    __rich_repr__ = None  # type: ignore[assignment]


@final
class Image(_Media, frozen=True, tag="image"):
    """A picture, from the user, a tool or the model."""


@final
class File(_Media, frozen=True, tag="file"):
    """A document. Audio and video are files of that media type."""


@final
class ToolCall(_Sealed, frozen=True, tag="tool_call"):
    """A call for you to run or, with `server` set, one that the provider ran."""

    id: str
    name: str
    arguments: dict[str, Any] | str = {}
    """The raw string where the model did not write a JSON object."""
    server: bool = False
    server_type: str | None = None
    """`web_search`, `web_fetch`, `code_execution`, `file_search`, `mcp`, `tool_search`, `image_generation`,
    or the provider's own word."""
    output: ServerToolOutput | None = None
    """A server call's result; `None` while it is pending."""
    signature: str | None = None
    issuer: str | None = None
    """The provider that signed or ran the call."""
    residue: Residue | None = None
    namespace: str | None = None
    """The name of its tool's namespace."""


Content: TypeAlias = Text | Reminder | Thinking | Image | File | ToolCall

_Block = TypeVar("_Block", bound=Content)


def as_content(value: object, kind: type[_Block]) -> _Block | None:
    """`value` if it is a block of that kind, and otherwise `None`."""
    return value if isinstance(value, kind) else None

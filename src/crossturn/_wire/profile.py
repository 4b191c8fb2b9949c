"""A provider's rules, as data. `prepare` reads them; the defaults describe a lenient server."""

import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
from typing import Any, Literal, Self, TypeAlias, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from crossturn._errors import unknown_name
from crossturn._json import Json
from crossturn._model.message import Message
from crossturn._model.request import Request
from crossturn._wire.report import Report

Source: TypeAlias = Literal["data", "url", "file_id", "own_file_id"]
Place: TypeAlias = Literal["user", "tool", "assistant", "system"]

Held = TypeVar("Held")


class Support(Struct, frozen=True):
    """One row of a media matrix. `own_file_id` is an id that the provider issued; `file_id` adds unmarked ones."""

    types: tuple[str, ...]
    """Media types, with `*` as a wildcard."""
    sources: tuple[Source, ...]
    places: tuple[Place, ...] = ("user",)


class HomeRules:
    """Repairs that need a format's own wire keys. `prepare` shows it each value that carries the provider's residue."""

    def __init__(self, request: Request, report: Report) -> None:
        self.request, self.report = request, report

    def mend(self, value: Held, message: Message | None) -> Held | None:
        """The tool, message or block to send in place of `value`; for a block, `None` leaves it out."""
        return value


class Profile(Struct, frozen=True, kw_only=True, eq=False, dict=True):
    """What a provider accepts. "Own" is what came from this provider's wire, where the recording is the evidence."""

    name: str
    """Also the issuer of whatever is decoded with this profile."""
    models: tuple[tuple[str, dict[str, Any]], ...] = ()
    """Patterns for model names, each with the rules that differ. Every match applies, in order."""

    # Ids and names
    call_ids: str = r"[A-Za-z0-9_-]{1,64}"
    own_call_ids: str | None = None
    """A wider pattern for the ids in its own messages."""
    id_template: str = "{clean:.24}_{hash:.8}"
    """Makes a refused id anew, from `clean`, `hash`, the tool's `name` and the call's running `index`."""
    unique_ids: bool = False
    tool_names: str = r"[A-Za-z0-9_-]{1,64}"

    # Turns
    roles: tuple[str, ...] = ("system", "user", "assistant", "tool")
    system: Literal["anywhere", "own", "leading", "once", "never"] = "anywhere"
    """Where a system message may stand; `own` is `leading`, and its own where they are; `once` merges them."""
    user_first: bool = False
    alternates: bool = False
    """Neighbouring turns of one role must be merged."""
    bridges_results: bool = False
    """A user turn may not follow a tool result."""
    splits_turns: bool = False
    """Its own assistant messages may follow one another while calls await their results."""
    orders_results: bool = False
    prefills: bool = True
    """A request may end with an assistant turn."""
    pairs_server_calls: bool = False

    # Content
    blank_text: Literal["any", "spaces", "none"] = "any"
    """Which blank texts it takes; `spaces` refuses only the empty string."""
    flags_errors: bool = True
    raw_arguments: Literal["any", "own", "never"] = "never"
    """Whose arguments may be something other than a JSON object."""
    rounds_integers: bool = False
    thinking: Literal["signed", "own", "never"] = "own"
    """Which of its own Thinking it takes back."""
    replies_unsigned: bool = True
    """Its replies can show reasoning that it did not sign."""
    replies_cite: bool = False
    """Its replies can cite a URL that it did not find."""
    thinking_placeholder: str | None = None
    signature_placeholder: str | None = None
    media: tuple[Support, ...] = ()
    """The first row that matches a media type decides."""
    captions_files: bool = False
    """A user turn with a file must also have text."""
    trusts_own_media: bool = False
    data_urls: bool = False
    """It takes inline images and documents as `data:` URLs."""
    decodes_text: bool = False
    """It takes a plain text file as text, and so only as UTF-8."""
    url_schemes: tuple[str, ...] = ("https://", "http://")
    shares_files_with: tuple[str, ...] = ()
    max_image_base64: int | None = None

    # Tools
    declares_tools: bool = True
    """A request can carry tool definitions."""
    server_tools: dict[str, Json] = {}
    """The wire definition of each ServerTool that it offers."""
    schemas: frozenset[Literal["object-root", "plain-root", "array-items", "closed", "strict-subset", "typed"]] = (
        frozenset()
    )
    """What it demands of a JSON Schema. Only `plain-root`, no combinator at the top, is held against its own."""
    mixes_tools: bool = True
    """Server tools and functions may be in one request."""
    strict_tools: bool = True
    declares_called_tools: bool = False
    """A history with calls needs a tool list."""

    # Options
    options: frozenset[str] = frozenset()
    """The fields of Options that it takes."""
    efforts: tuple[str, ...] = ()
    budgets: tuple[int, int] | None = None
    """The least and most thinking tokens, where it takes a budget."""
    claude_budgets: bool = False
    """A budget must fit inside `max_tokens`, and rules out forced tools and unsigned tool loops."""
    samples: bool = True
    """It takes `temperature`, `top_p` and `top_k` other than their defaults."""
    samples_while_thinking: bool = True
    mixes_samplers: bool = True
    max_temperature: float = 2
    max_stops: int | None = None
    default_max_tokens: int | None = None
    forces_tools: bool = True
    forbids_tools: bool = True
    narrows_tools: bool = True
    """`allowed_tools` may be more than one forced tool."""
    any_json: bool = True
    """It can be asked for JSON without a schema."""
    stop_reasons: dict[str, str] = {}
    """Its words for why a reply ended, with ours. The first for each of ours is the one written."""

    def derive(self, name: str | None = None, **rules: Any) -> Self:
        """This profile with some rules changed. A new name makes it a new issuer."""
        for rule in rules:
            if rule not in self.__struct_fields__:
                raise unknown_name("rule", rule, self.__struct_fields__)
        return replace(self, name=name or self.name, **rules)

    def for_model(self, model: str | None) -> Self:
        """The rules for one model. An unknown model gets the profile's own, which are the newest family's."""
        return _for_model(self, model) if model and self.models else self  # type: ignore[return-value]

    def support(self, mime_type: str) -> Support | None:
        return next((row for row in self.media if any(fnmatchcase(mime_type, each) for each in row.types)), None)

    def home_rules(self, request: Request, report: Report) -> HomeRules:
        return HomeRules(request, report)

    @cached_property
    def patterns(self) -> tuple[Callable[[str], object], ...]:
        """Tests for a call id, an own call id and a tool name."""
        sources = self.call_ids, self.own_call_ids or self.call_ids, self.tool_names
        return tuple(re.compile(source, re.DOTALL).fullmatch for source in sources)

    def __repr__(self) -> str:
        return f"<provider {self.name}>"


@lru_cache(maxsize=512)
def _for_model(profile: Profile, model: str) -> Profile:
    for pattern, rules in profile.models:
        if re.search(pattern, model, re.IGNORECASE):
            profile = profile.derive(**rules)
    return profile

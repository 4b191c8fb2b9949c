"""The rules for call ids and tool names."""

from crossturn._model.value import Value
from crossturn._profile.groups.checks import check_pattern


class IdRules(Value, frozen=True, cache_hash=True):
    """Call ids and tool names."""

    call_ids: str = r"[A-Za-z0-9_-]{1,64}"
    """A pattern for the call ids that it takes."""
    own_call_ids: str | None = None
    """A wider pattern for the ids in its own messages."""
    id_template: str = "{clean:.24}_{hash:.8}"
    """Makes a refused id anew, from its `clean` characters, its `hash`, the tool's `name` and the call's `index`."""
    unique_ids: bool = False
    """An id may be used only once in a conversation, and not just once in a turn."""
    tool_names: str = r"[A-Za-z0-9_-]{1,64}"
    """A pattern for the tool names that it takes."""

    def __post_init__(self) -> None:
        for pattern in (self.call_ids, self.own_call_ids or "", self.tool_names):
            check_pattern(pattern)
        try:
            made = {self.id_template.format(clean="a", hash=digit * 64, name="a", index=int(digit)) for digit in "12"}
        except (LookupError, AttributeError, ValueError) as error:
            raise ValueError(f"the template can only use clean, hash, name and index ({error})") from None
        if len(made) == 1:
            raise ValueError("the template needs hash or index, to keep ids apart")

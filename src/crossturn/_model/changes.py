"""The account of what encoding did."""

from typing import Any, Literal, NamedTuple, TypeAlias

from crossturn._model.value import Value

Action: TypeAlias = Literal["drop", "downgrade", "move", "rename", "insert", "keep"]


class Change(Value, frozen=True, gc=False):
    """One way in which the wire body differs from the conversation."""

    action: Action
    """`drop` and `downgrade` lose something. `keep` marks what was left for the caller to settle."""
    code: str
    message: int | None
    """An index into the conversation's messages; `None` for tools and options."""
    block: int | None
    detail: str
    path: str | None = None
    """The JSON path of that message, when the input was a wire body."""

    @property
    def is_loss(self) -> bool:
        return self.action in ("drop", "downgrade")

    def __str__(self) -> str:
        place = "request" if self.message is None else f"message {self.message}"
        place += "" if self.block is None else f", block {self.block}"
        return f"{self.action} {self.code} at {self.path or place}: {self.detail}"


class Problem(Value, frozen=True):
    """Something that a provider would refuse."""

    code: str
    path: str
    reason: str
    mend: str

    def __str__(self) -> str:
        return f"{self.path}: {self.reason}; {self.mend}"


class Encoded(NamedTuple):
    """A wire body, and what it took to make it."""

    body: dict[str, Any]
    changes: list[Change]

    def __repr__(self) -> str:  # the body can hold base64
        return f"Encoded(body=<{', '.join(self.body)}>, changes={self.changes!r})"

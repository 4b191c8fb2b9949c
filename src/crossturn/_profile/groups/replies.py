"""The rules for the replies that we write."""

from crossturn._model.value import Value


class ReplyRules(Value, frozen=True):
    """What a reply that we write in its format can hold."""

    replies_show_foreign_thinking: bool = True
    """Reasoning that it did not sign."""
    stand_in_signature: str | None = None
    """What such reasoning is signed with, for clients that take unsigned reasoning for another model's."""
    replies_cite_urls: bool = False
    """A citation of a URL that it did not find."""

"""The way in which Gemini's two hosts differ, beyond their rules."""

from crossturn.adapter import Provider


class Host(Provider, frozen=True, kw_only=True, eq=False):
    vertex: bool = False

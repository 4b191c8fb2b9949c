"""Builds HTML in which every string is text, unless it was made here."""

from collections.abc import Iterable
from html import escape
from typing import TypeAlias

from crossturn._files.harmless import harmless


class Html(str):
    """Markup that is safe as it stands."""


Child: TypeAlias = "str | Iterable[Child] | None"


def join(*children: Child) -> Html:
    return Html("".join(map(_markup, children)))


def tag(name: str, /, *children: Child, **attributes: object) -> Html:
    """`class_` is `class` and `data_x` is `data-x`. An attribute that is `None` is left out."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{escape(str(value))}"'
        for key, value in attributes.items()
        if value is not None
    )
    end = "" if name == "input" else f"</{name}>"
    return Html(f"<{name}{written}>{join(*children)}{end}")


def _markup(child: Child) -> str:
    if isinstance(child, Html):
        return child
    if isinstance(child, str):
        return escape(harmless(child), quote=False)
    return "" if child is None else join(*child)

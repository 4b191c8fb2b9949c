"""Builds HTML in which every string is text, unless it was made here."""

from collections.abc import Iterable
from html import escape
from typing import TypeAlias

# Control characters, and the marks that reorder text, would hide what a transcript really says.
_UNSEEN = (
    *range(0x09),
    0x0B,
    0x0C,
    *range(0x0E, 0x20),
    *range(0x7F, 0xA0),
    *range(0x202A, 0x202F),
    *range(0x2066, 0x206A),
)
_SPELLED_OUT = {code: ascii(chr(code))[1:-1] for code in _UNSEEN}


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
        return escape(child, quote=False).translate(_SPELLED_OUT)
    return "" if child is None else join(*child)

"""Where a format adds the repairs that a profile cannot describe."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from crossturn._json import detach
from crossturn._model.blocks import Content, File, Image, ToolCall
from crossturn._model.message import Message
from crossturn._model.options import Options
from crossturn._model.request import Request, ServerTool, Tool
from crossturn._model.residue import Held
from crossturn._profile import rules
from crossturn._profile.report import Report


class OptionsDraft(dict[str, Any]):
    """The options that are set, on their way to the wire. `pop` is for one whose absence says the same."""

    __slots__ = ("_report",)

    def __init__(self, options: Options, report: Report) -> None:
        self.update(detach(options))
        self._report = report

    def drop(self, name: str) -> None:
        if self.pop(name, None) is not None:
            self._report.add(rules.OPTION, name, option=name)

    def change(self, name: str, value: Any) -> None:
        if value != self[name]:
            self._report.add(rules.OPTION_VALUE, f"{name} is sent as {value!a}", option=name)
            self[name] = value


class ResultForm(NamedTuple):
    """A tool's result that is not the format's ordinary one."""

    flags_errors: bool
    holds: Callable[[Content, Sequence[Content]], bool]
    """Whether it can hold a block, after those that it already holds. The rest moves to a user turn."""


class Repairs:
    """`prepare` makes one for each request, and calls it in the order of the request. The defaults change nothing."""

    def __init__(self, request: Request, report: Report, is_home: bool) -> None:
        self.request, self.report = request, report
        self.is_home = is_home
        """The request was read from this provider's own wire."""

    def own_value(self, value: Held, message: Message | None) -> Held | None:
        """What to send for a value that carries the provider's own residue.

        For a block, `None` leaves it out; a server tool's call then goes as text.
        """
        return value

    def media(self, block: Image | File) -> Image | File:
        """What to send for an image or file that the profile admits."""
        return block

    def result_form(self, origin: ToolCall | Message) -> ResultForm | None:
        """The special form of a result, if it has one. `origin` is its call, or the result itself, and is own."""
        return None

    def options(self, draft: OptionsDraft, messages: Sequence[Message], tools: Sequence[Tool | ServerTool]) -> None:
        """Change options that do not go with one another, or with the messages and tools that will be sent."""

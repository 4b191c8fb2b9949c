"""What the rest of the pass asks about schemas."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from crossturn._json import Json, encode
from crossturn._model.message import Message
from crossturn._model.request import Tool
from crossturn._prepare.context import Context
from crossturn._prepare.schemas.dialect import Dialect, dialect_of
from crossturn._prepare.schemas.memory import remembered
from crossturn._profile.profile import Profile
from crossturn._profile.repairs import OptionsDraft

# Most requests need no repair, so the modules that do it are imported when one does.
if TYPE_CHECKING:
    from crossturn._prepare.schemas.arguments import Arguments
    from crossturn._prepare.schemas.decisions import Decisions

_NO_ARGUMENTS = encode({"type": "object", "properties": {}})


class SchemaPass:
    """One for each request. It takes the tools in order, and then the response schema."""

    _decisions: "Decisions | None" = None

    def __init__(self, context: Context) -> None:
        self.context, self._dialect = context, dialect_of(context.profile.schemas, False)

    def tool(self, tool: Tool) -> Tool:
        """`tool` with a schema and strictness that the target takes. It is the same object if nothing changes."""
        if tool.parameters is None and not tool.strict:
            return tool
        text = _NO_ARGUMENTS if tool.parameters is None else encode(tool.parameters)
        if not tool.strict and _needs_nothing(text, self._dialect):
            return tool
        return self._decide().tool(tool, text)

    def response(self, draft: OptionsDraft, messages: list[Message]) -> None:
        """Repair the draft's `response_schema`. `messages` are those that will be sent, and may be added to."""
        self._decide().response(draft, messages)

    def _decide(self) -> "Decisions":
        if self._decisions is None:
            from crossturn._prepare.schemas.decisions import Decisions

            self._decisions = Decisions(self.context, self._dialect)
        return self._decisions


@remembered
def _needs_nothing(text: bytes, dialect: Dialect) -> bool:
    if dialect.plainly_takes(text.decode()):
        return True
    from crossturn._prepare.schemas.repair import repair

    return not repair(text, dialect, "tool").changes


def arguments_restorer(tool: Tool, profile: Profile) -> Callable[[Json], Json] | None:
    """What turns a reply's arguments into those of the schema that the caller declared, if they can differ."""
    arguments = _arguments(tool, profile, with_nulls=True)
    return arguments.restore if arguments else None


def arguments_sender(tool: Tool, profile: Profile) -> Callable[[Json], Json] | None:
    """What turns an earlier call's arguments into those of the schema that is sent, if they can differ."""
    # A target that lets its own schemas keep optional properties must get its own calls back without nulls.
    arguments = _arguments(tool, profile, with_nulls="optional_property" in profile.schemas.own_faults)
    return arguments.send if arguments else None


def _arguments(tool: Tool, profile: Profile, with_nulls: bool) -> "Arguments | None":
    rules, schema = profile.schemas, tool.parameters
    may_add_nulls = tool.strict and with_nulls and rules.strict_needs_all_required
    if not schema or not (may_add_nulls or rules.property_names):
        return None
    text, dialect = encode(schema), dialect_of(rules, may_add_nulls and profile.tools.supports_strict_tools)
    if not may_add_nulls and _needs_nothing(text, dialect):
        return None
    from crossturn._prepare.schemas.arguments import arguments_for

    return arguments_for(text, dialect)

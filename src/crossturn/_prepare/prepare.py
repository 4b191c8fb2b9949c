"""The pass itself, for requests and for replies."""

from msgspec.structs import replace

from crossturn._json import sendable
from crossturn._model.message import Message
from crossturn._model.request import Request
from crossturn._prepare import rules
from crossturn._prepare.content import ContentPass
from crossturn._prepare.names import Names
from crossturn._prepare.options import OptionsPass
from crossturn._prepare.tools import prepare_tools, stub_tools
from crossturn._prepare.turns import Turns
from crossturn._wire.edits import hint
from crossturn._wire.profile import Profile
from crossturn._wire.report import Report

_NEAREST_STOP = {
    "stop_sequence": "stop",
    "refusal": "content_filter",
    "content_filter": "refusal",
    "tool_calls": "stop",
}


def prepare(request: Request, profile: Profile, report: Report) -> Request:
    """`request` with nothing in it that the target would refuse, or that is another provider's to read."""
    content, names = ContentPass(request, profile, report), Names(profile, report)
    on_server, residue = False, request.residue
    if residue is not None:
        if hint(request, "history") and not (on_server := residue.issuer == profile.name):
            report.add(rules.HISTORY)
        residue = (content.settled(request, None) or request).residue
    tools = prepare_tools(content, names) if request.tools else ()
    messages = Turns(content, names, on_server).fold(request.messages)
    has_tools = bool(tools or (residue and residue.unknown))
    options = OptionsPass(content, names).prepare(tools, has_tools, messages)
    if profile.declares_called_tools and not has_tools and (tools := stub_tools(messages)):
        report.add(rules.STUB_TOOLS)
    return Request(tuple(messages), tools, options, sendable(request.model), profile.name, residue)


def prepare_reply(message: Message, profile: Profile, report: Report) -> Message:
    report.message = 0
    own, reason = message.provider == profile.name, message.stop_reason
    if reason is None and not (own and message.usage):
        reason = "tool_calls" if message.tool_calls else "stop"
    elif reason is not None and reason not in profile.stop_reasons.values() and not own:
        nearest = _NEAREST_STOP.get(reason)
        if nearest not in profile.stop_reasons.values():
            # Whatever else ended a reply, it must not pass for a finished answer.
            report.add(rules.STOP_REASON, ascii(reason))
            nearest = "length"
        reason = nearest or reason
    lowered = ContentPass(Request(), profile, report, reply=True).lower(message)
    usage = message.usage and (message.usage if own else replace(message.usage, raw=None))
    return replace(
        lowered, stop_reason=reason, usage=usage, id=message.id if own else None, model=sendable(message.model)
    )

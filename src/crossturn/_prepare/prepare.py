"""The pass itself, for requests and for replies."""

import os
from collections.abc import Callable

from crossturn._model.blocks import ToolCall
from crossturn._model.message import Message
from crossturn._model.request import Request, Tool
from crossturn._model.residue import Residue, marks_of
from crossturn._prepare import wording
from crossturn._prepare.content import ContentPass
from crossturn._prepare.context import Context
from crossturn._prepare.names import Names
from crossturn._prepare.options import OptionsPass
from crossturn._prepare.restrictions import Permissions
from crossturn._prepare.schemas.schema_pass import SchemaPass
from crossturn._prepare.tool_forms import ToolForms
from crossturn._prepare.tools import prepare_tools, stub_tools, without_forbidden_unknown
from crossturn._prepare.turns import Turns
from crossturn._prepare.unsendable import is_surely_sendable, made_sendable
from crossturn._profile import rules
from crossturn._profile.report import Report
from crossturn._wire.provider import Provider

_NEAREST_STOP = {
    "stop_sequence": "stop",
    "refusal": "content_filter",
    "content_filter": "refusal",
    "tool_calls": "stop",
}


def prepare(request: Request, provider: Provider, report: Report) -> Request:
    """`request` with nothing in it that the target would refuse, or that is another provider's to read."""
    return _sendable(_request, Context(request, provider, report))


def prepare_reply(message: Message, provider: Provider, report: Report) -> Message:
    """`message` with nothing in it that a client of the target would refuse, or that is another provider's."""
    return _sendable(_reply, Context(Request((message,)), provider, report, for_reply=True)).messages[0]


def unique_id(prefix: str) -> str:
    """For a reply that we write, or an item in one. Clients take two with the same id for one."""
    return prefix + os.urandom(12).hex()


def _sendable(run: Callable[[Context], Request], context: Context) -> Request:
    """The check comes second because the pass finds out what there is to step around. It seldom fails."""
    prepared = run(context)
    if is_surely_sendable(context):
        return prepared
    context.report.clear()
    repaired = made_sendable(context.request, context.report)
    return run(Context(repaired, context.provider, context.report, context.for_reply))


def _request(context: Context) -> Request:
    request, report = context.request, context.report
    names, permissions = Names(context.profile.ids, report), Permissions(context)
    residue = request.residue and _request_residue(context, permissions)
    schemas, forms = SchemaPass(context), ToolForms(context)
    tools = prepare_tools(forms, names, permissions, schemas)
    messages = Turns(context, names, forms).fold(request.messages)

    has_tools = bool(tools or (residue and residue.unknown))
    options = OptionsPass(context)
    if permissions.choice or permissions.restricts or request.options.parallel_calls is not None:
        if forms.special and request.options.allowed_tools:
            options.draft["allowed_tools"] = forms.allowed_names(request.options.allowed_tools)
        # Gemini: "Function calling config is set without function_declarations"
        chooses_among_all = context.profile.tools.tool_choice_covers_server_tools
        options.choose_tools(permissions, names, has_tools if chooses_among_all else Tool in map(type, tools))
    settings = options.finish(messages, tools, schemas)
    # Bedrock: "The toolConfig field must be defined when using toolUse and toolResult content blocks"
    if context.profile.tools.calls_need_tool_list and not has_tools and (tools := stub_tools(messages)):
        report.add(rules.STUB_TOOLS)
        if permissions.hides_tools:
            tools = (wording.NO_TOOL,)
    return Request(tuple(messages), tools, settings, model=request.model, provider=context.name, residue=residue)


def _request_residue(context: Context, permissions: Permissions) -> Residue | None:
    request = context.request
    if marks_of(request).history and not context.is_own(request):
        context.report.add(rules.HISTORY)
    residue = (context.settle_residue(request) or request).residue
    if residue is not None and permissions.hides_tools:
        return without_forbidden_unknown(context, residue, permissions)
    return residue


def _reply(context: Context) -> Request:
    (message,) = context.request.messages
    context.report.message = 0
    is_own = message.provider == context.name
    forms = ToolForms(context)
    blocks = (forms.call(each) if type(each) is ToolCall and not each.server else each for each in message.content)
    message = message.replace(content=tuple(blocks))
    reply = ContentPass(context, context.report).prepare(message).replace(stop_reason=_stop_reason(context, message))
    if not is_own:
        usage = message.usage and message.usage.replace(raw=None)
        reply = _with_call_ids(context, reply).replace(id=None, usage=usage)
    return Request((reply.replace(id=reply.id or unique_id(context.provider.reply_id_prefix)),))


def _with_call_ids(context: Context, reply: Message) -> Message:
    """Some servers give a call no id, and a client could not answer it."""
    blocks = list(reply.content)
    for position, block in enumerate(blocks):
        if type(block) is ToolCall and not block.id and not block.server:
            context.report.add(rules.CALL_ID)
            blocks[position] = block.replace(id=unique_id("call_"))
    return reply.replace(content=tuple(blocks))


def _stop_reason(context: Context, message: Message) -> str | None:
    reason, is_own, known = (
        message.stop_reason,
        message.provider == context.name,
        context.provider.stop_reasons.values(),
    )
    if reason is None:
        if is_own and message.usage:  # the provider itself gave none
            return None
        return "tool_calls" if message.tool_calls else "stop"
    if is_own or reason in known:
        return reason
    if _NEAREST_STOP.get(reason) in known:
        return _NEAREST_STOP[reason]
    context.report.add(rules.STOP_REASON, ascii(reason))
    return "length"  # whatever else ended a reply, it must not pass for a finished answer

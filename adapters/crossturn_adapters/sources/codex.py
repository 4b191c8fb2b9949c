"""Codex's rollouts: a log of Responses API items among events, some of which take earlier items back.

Where: `~/.codex/sessions/YEAR/MONTH/DAY/rollout-*.jsonl`.
Carries: the instructions, messages, images, calls and results, encrypted reasoning, models and usage. Tools are there
only if an item declares them.
Left out: turns that were rolled back, events (which repeat the items), and records and items of unknown types.

What a `model_provider` called NAME wrote belongs to "openai-responses@NAME", unless that is a provider of ours.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from crossturn import Content, Message, ServerTool, Tool, ToolCall, Usage, get_provider, system
from crossturn.adapter import Found, Json, Reading, Source, count, inner, maybe, need, objects
from crossturn_adapters.sources._shared.history import transcript
from crossturn_adapters.sources._shared.issuers import Author, issuer_of
from crossturn_adapters.sources._shared.left_out import ABANDONED, COMPACTED, LeftOut
from crossturn_adapters.sources._shared.records import decoded, records_of

_MODEL_ITEMS = frozenset(
    """reasoning function_call custom_tool_call local_shell_call tool_search_call web_search_call
    image_generation_call""".split()
)
_OUTPUTS = frozenset({"function_call_output", "custom_tool_call_output", "tool_search_output"})
_CIPHERTEXTS = frozenset({"compaction", "compaction_summary", "context_compaction"})
_ITEMS = _MODEL_ITEMS | _OUTPUTS | _CIPHERTEXTS | {"message", "agent_message", "additional_tools"}
_METADATA = "internal_chat_message_metadata_passthrough"
_NOT_OF_THE_API = frozenset({_METADATA, "metadata", "end_turn"})
_CONTEXT_TAGS = """environment_context user_instructions skill user_shell_command turn_aborted subagent_notification
    recommended_plugins codex_internal_context goal_context hook_prompt""".split()
# How the user messages begin that Codex itself writes.
_CONTEXT = ("# AGENTS.md instructions", *(f"<{tag}{end}" for tag in _CONTEXT_TAGS for end in "> "))


class Codex(Source):
    description = "Codex's rollouts"

    def recognises(self, document: Any) -> bool:
        return any(
            (record.get("type") in ("session_meta", "response_item") and "payload" in record)
            or record.get("record_type") == "state"
            for record in records_of(document)
        )

    def read(self, document: Any, reading: Reading) -> Iterator[Found]:
        log = _Log()
        for record in records_of(document):
            log.add(record)
        messages, tools = _read(_context(log.items, reading.full_history, log.left_out))
        if log.instructions and not any(each.role == "system" and each.text == log.instructions for each in messages):
            messages.insert(0, system(log.instructions))
        yield transcript(messages, log.left_out, tools=tools, provider=log.author.provider, model=log.author.model)


@dataclass
class _Item:
    kind: str
    """The item's type, or "compacted"."""
    wire: Json
    author: Author
    usage: Usage | None = None
    is_summary: bool = False

    @property
    def is_models(self) -> bool:
        return self.kind in _MODEL_ITEMS or (self.kind == "message" and self.wire.get("role") == "assistant")

    @property
    def is_context(self) -> bool:
        """Whether it is a message that Codex wrote, and not the user."""
        if self.kind != "message" or self.wire.get("role") != "user":
            return self.kind == "agent_message" or self.wire.get("role") == "developer"
        kinds = [str(kind) for kind in maybe(inner(self.wire, _METADATA), "content_item_kinds", list) or ()]
        if kinds and "unknown" not in kinds:
            return not any(kind.startswith("user.") for kind in kinds)
        return self.is_summary or any(text.lstrip().startswith(_CONTEXT) for text in _texts(self.wire))

    @property
    def begins_turn(self) -> bool:
        return self.kind == "agent_message" or (self.wire.get("role") == "user" and not self.is_context)


class _Log:
    """The items that no rollback took back. A compaction is among them, because a rollback can undo it too."""

    def __init__(self) -> None:
        self.items: list[_Item] = []
        self.left_out = LeftOut()
        self.instructions: str | None = None
        self.author = Author("openai-responses", None)
        self._turns: list[int] = []
        self._reply: _Item | None = None
        """The first item of the latest reply."""
        self._early_usage: Usage | None = None
        self._total_usage: Json = {}

    def add(self, record: Json) -> None:
        kind = str(record.get("type", "state"))
        if "payload" not in record and kind in _ITEMS:  # the first versions wrote bare items
            self._add_item(record)
        elif kind == "response_item":
            self._add_item(need(record, "payload", dict))
        elif kind == "compacted":
            self.items.append(_Item(kind, need(record, "payload", dict), self.author))
        else:
            self.left_out.kind(kind)
            if kind in ("session_meta", "turn_context", "event_msg"):
                self._follow(kind, inner(record, "payload"))

    def _add_item(self, wire: Json) -> None:
        if (item := _known(wire, self.author, self.left_out)) is None:
            return
        if item.begins_turn:
            self._turns.append(len(self.items))
        elif item.is_models and not (self.items and self.items[-1].is_models):
            self._reply, item.usage, self._early_usage = item, self._early_usage, None
        self.items.append(item)

    def _follow(self, kind: str, payload: Json) -> None:
        if kind == "session_meta" and not self.items:  # a fork repeats its parent's later
            self._use(maybe(payload, "model_provider", str), None)
            given = payload.get("base_instructions")
            self.instructions = given if type(given) is str else maybe(inner(payload, "base_instructions"), "text", str)
        elif kind == "turn_context":
            self._use(None, maybe(payload, "model", str))
            self._early_usage = None
        elif payload.get("type") == "thread_settings_applied":
            self._use(maybe(inner(payload, "thread_settings"), "model_provider_id", str), None)
        elif payload.get("type") == "thread_rolled_back":
            self._roll_back(count(payload, "num_turns"))
        elif payload.get("type") == "token_count":
            self._count(inner(payload, "info"))

    def _use(self, name: str | None, model: str | None) -> None:
        provider = self.author.provider
        if name:
            provider = issuer_of(name, api="responses") or get_provider("openai-responses").at(name).name
        self.author = Author(provider, model or self.author.model)

    def _roll_back(self, turns: int) -> None:
        if turns <= 0 or not self._turns:
            return
        end = self._turns[-turns:][0]
        del self._turns[-turns:]
        while self._turns and self.items[end - 1].is_context and not self.items[end - 1].begins_turn:
            end -= 1  # what Codex told the model for that turn goes with it
        self.left_out.count(ABANDONED, len(self.items) - end)
        del self.items[end:]

    def _count(self, info: Json) -> None:
        """The counts are repeated until they change, and some versions write them before the reply."""
        total, last = inner(info, "total_token_usage"), inner(info, "last_token_usage")
        if not last or total == self._total_usage:
            return
        self._total_usage = total
        usage = Usage(
            input_tokens=count(last, "input_tokens"),
            output_tokens=count(last, "output_tokens"),
            cache_read_tokens=count(last, "cached_input_tokens"),
            cache_write_tokens=count(last, "cache_write_input_tokens"),
            reasoning_tokens=count(last, "reasoning_output_tokens"),
        )
        if self._reply and self._reply.usage is None:
            self._reply.usage = usage
        else:
            self._early_usage = usage


def _known(wire: Json, author: Author, left_out: LeftOut) -> _Item | None:
    kind = maybe(wire, "type", str) or "message"
    if kind in _ITEMS and (kind not in _CIPHERTEXTS or wire.get("encrypted_content")):
        return _Item(kind, wire, author)
    left_out.kind(kind, "items of other types")
    return None


def _context(items: list[_Item], full_history: bool, left_out: LeftOut) -> list[_Item]:
    """The items with each compaction carried out or, for the full history, reduced to its summary."""
    places = [at for at, item in enumerate(items) if item.kind == "compacted"]
    if places and (not full_history or places[0] == 0):  # a fork may have nothing from before its compaction
        at = 0 if full_history else places[-1]
        earlier = [item for item in items[:at] if item.kind != "compacted"]
        left_out.count(COMPACTED, len(earlier))
        tools = [item for item in earlier if item.kind == "additional_tools"]
        items = [*tools, *_replacement(items[at], earlier, left_out), *items[at + 1 :]]
    return [each for item in items for each in (_summary(item) if item.kind == "compacted" else [item])]


def _replacement(compaction: _Item, earlier: list[_Item], left_out: LeftOut) -> list[_Item]:
    if compaction.wire.get("replacement_history") is None:  # older versions keep what the user said
        return [*(item for item in earlier if item.begins_turn), *_summary(compaction)]
    known = (_known(wire, compaction.author, left_out) for wire in objects(compaction.wire, "replacement_history"))
    items = [item for item in known if item]
    for item in items:
        item.is_summary = item.kind == "message" and _texts(item.wire) == [compaction.wire.get("message")]
    return items


def _summary(compaction: _Item) -> list[_Item]:
    text = maybe(compaction.wire, "message", str)
    return [_Item("message", {"role": "user", "content": text}, compaction.author, is_summary=True)] if text else []


def _read(items: list[_Item]) -> tuple[list[Message], list[Tool | ServerTool]]:
    messages: list[Message] = []
    tools: dict[object, Tool | ServerTool] = {}
    for group in _by_message(items):
        first = group[0]
        if first.kind == "additional_tools":
            body = {"input": [], "tools": objects(first.wire, "tools")}
        else:
            body = {"input": [_as_sent(item) for item in group]}
        request = decoded(body, first.author.provider or "", first.wire)
        for tool in request.tools:  # a later definition replaces an earlier one
            key = (tool.namespace and tool.namespace.name, tool.name) if isinstance(tool, Tool) else tool.type
            tools[key] = tool
        for message in request.messages:
            if message.role == "assistant":
                content = tuple(map(_sendable, message.content))
                message = message.replace(content=content, model=first.author.model, usage=first.usage)
            messages.append(message.replace(injected=message.role == "user" and first.is_context))
    return messages, [*tools.values()]


def _by_message(items: list[_Item]) -> Iterator[list[_Item]]:
    """A reply is a run of the model's items, among which are the results of searches that the server ran."""
    for is_reply, group in groupby(items, lambda item: item.is_models or item.wire.get("execution") == "server"):
        run = list(group)
        yield from [run] if is_reply else ([item] for item in run)


def _as_sent(item: _Item) -> Json:
    """The item as the API describes it. Codex adds keys of its own, and omits some that the API has."""
    wire = {key: value for key, value in item.wire.items() if value is not None and key not in _NOT_OF_THE_API}
    if item.kind in _CIPHERTEXTS:
        return wire | {"type": "compaction"}
    if item.kind == "agent_message":
        return {"role": "user", "content": "\n".join(_texts(item.wire))}
    if item.kind == "custom_tool_call":
        wire.pop("status", None)
    if item.is_models:
        return _output_message(wire, "".join(_texts(item.wire))) if item.kind == "message" else wire
    wire.pop("id", None)  # which Codex made up, and no server knows
    if type(wire.get("output")) is dict:
        wire["output"] = wire["output"].get("content", "")
    for key in ("content", "output"):
        if type(wire.get(key)) is list:
            wire[key] = [_with_detail(part) for part in objects(wire, key)]
    return wire


def _output_message(wire: Json, text: str) -> Json:
    """The API takes a list of output parts only in an item that is complete, with its id and status."""
    if "id" in wire:
        return {"status": "completed"} | wire | {"content": [{"type": "output_text", "text": text, "annotations": []}]}
    return {key: value for key, value in wire.items() if key != "status"} | {"content": text}


def _with_detail(part: Json) -> Json:
    return part | {"detail": part.get("detail") or "auto"} if part.get("type") == "input_image" else part


def _sendable(block: Content) -> Content:
    """Older versions drop a search's id, without which the API has no item for it. It is told in words instead."""
    if isinstance(block, ToolCall) and block.server and not block.id:
        return block.replace(issuer=None, residue=None)
    return block


def _texts(message: Json) -> list[str]:
    if type(content := message.get("content")) is str:
        return [content]
    return [text for part in objects(message, "content") if (text := maybe(part, "text", str))]

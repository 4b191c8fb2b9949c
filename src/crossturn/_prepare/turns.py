"""The left fold over a conversation: it pairs calls with results, and puts roles in an order that the target takes."""

from collections.abc import Iterable
from typing import get_args

from msgspec.structs import replace

from crossturn._errors import InputError, unknown_name
from crossturn._json import sendable
from crossturn._model.blocks import Content, Reminder, Text, ToolCall
from crossturn._model.message import Message, Role
from crossturn._prepare import rules, wording
from crossturn._prepare.content import ContentPass
from crossturn._prepare.names import Call, Names
from crossturn._prepare.proofs import Proofs
from crossturn._prepare.server_calls import ServerCalls
from crossturn._wire.edits import hint
from crossturn._wire.folding import joined
from crossturn._wire.report import Rule


class Turns:
    """Takes messages one at a time. Once no call awaits its result, what is in `sent` no longer changes."""

    def __init__(self, content: ContentPass, names: Names, on_server: bool) -> None:
        self.content, self.names, self.profile, self.report = content, names, content.profile, content.report
        self.on_server = on_server
        """The conversation began on the target's server, so a result may answer a call that is not here."""
        self.sent: list[Message] = []
        self.role = "system"
        """The role of the last turn, leaving aside system messages."""
        self.turn = 0
        self.awaited: dict[str, list[Call]] = {}
        self.answered: list[Call] = []
        self.held: list[tuple[int | None, Message]] = []
        """Messages that wait for a run of results to end."""
        self._merged: Message | None = None
        self._blocks: list[Content] = []
        self.server_calls = ServerCalls(self.sent, self.profile.name, self.report)
        self.proofs = Proofs(self.sent, self.profile, self.report)

    def fold(self, messages: Iterable[Message]) -> list[Message]:
        report, carried, roles = self.report, self.content.carried, self.profile.roles
        for report.message, message in enumerate(messages):
            role = message.role if type(message) is Message else None
            if role not in roles:
                self._skip(message)
            elif role == "assistant":
                self._assistant(message)
            elif role == "tool":
                self._result(message)
            elif role == "user":
                self._user(message)
            else:
                self._system(message)
            if (carried or self.held) and not self.awaited and self.role != "system":
                self._release()
        self._end()
        report.message = None
        return self.sent

    def _skip(self, message: Message) -> None:
        place = f"$.messages[{self.report.message}]"
        if type(message) is not Message:
            raise InputError(f"expected a Message, got {type(message).__name__}", place)
        if message.role not in get_args(Role):
            raise unknown_name("role", message.role, get_args(Role), f"{place}.role")
        self.report.add(rules.ROLE, message.role)

    def _system(self, message: Message) -> None:
        allowed, own = self.profile.system, self._is_own(message)
        if message.residue is not None and hint(message, "aside"):  # unknown items that belong to no turn
            lowered = self.content.lower(message)
            if own:
                self.sent.append(lowered)
            return
        in_place = allowed == "anywhere" or (allowed == "own" and own and hint(message, "in_place"))
        if allowed == "never" or not (in_place or self.role == "system"):
            self.report.add(rules.LATE_SYSTEM)
            if message.residue is not None:
                self.content.report_left_behind(message.residue)
            blocks = tuple(Reminder(each.text) if type(each) is Text else each for each in message.content)
            self._user(Message("user", blocks, injected=True))
            return
        message = self.content.lower(message)
        if not (message.content or own):
            return
        if self.awaited:
            self._hold(message)
        elif allowed == "once" and self.sent:
            self._merge(message)
        else:
            self.sent.append(message)

    def _user(self, message: Message) -> None:
        if self.awaited:
            if message.injected or {type(block) for block in message.content} == {Reminder}:
                return self._hold(self.content.lower(message))
            self._stub_results()
        if self.server_calls.open and not hint(message, "joined"):
            self.server_calls.abandon()
        self._append(self.content.lower(message))

    def _assistant(self, message: Message) -> None:
        profile, own = self.profile, message.provider == self.profile.name
        if self.awaited and (self.answered or self.held):
            self._stub_results()
        continues = bool(self.awaited)
        self.turn += not continues
        first = None
        for block in message.content:
            if type(block) is ToolCall:
                message, first = self._note_calls(message, own)
                break
        message = self.content.lower(message)
        if self.role == "system" and profile.user_first and not self.on_server and (first or not own):
            self._bridge("user")
        if continues and not (own and profile.splits_turns):
            return self._merge(message)  # the turn that it joins has its proofs already
        self._append(message)
        if profile.thinking_placeholder is not None or (first and profile.signature_placeholder):
            self.proofs.note(message, own, first)

    def _note_calls(self, message: Message, own: bool) -> tuple[Message, Call | None]:
        """The message with ids and names that the target takes, and its first call."""
        report, first, served = self.report, None, False
        blocks: list[Content] | None = None
        for report.block, block in enumerate(message.content):
            if type(block) is not ToolCall:
                continue
            if block.server:
                served = True
                continue
            named = self.names.call(block, self.turn, own)
            call = Call(report.message or 0, report.block, named.id, named.name)
            self.awaited.setdefault(block.id, []).append(call)
            if named is not block:
                blocks = blocks or list(message.content)
                blocks[report.block] = named
            first = first or call
        report.block = None
        if blocks:
            message = replace(message, content=tuple(blocks))
        if served and self.profile.pairs_server_calls:
            message = self.server_calls.pair(message, self.on_server)
        return message, first

    def _result(self, message: Message) -> None:
        calls = self.awaited.get(message.tool_call_id)  # type: ignore[arg-type]
        if not calls:
            if (self._is_own(message) and hint(message, "follows_up")) or (self.on_server and not self.turn):
                message = replace(
                    message, tool_call_id=sendable(message.tool_call_id), tool_name=sendable(message.tool_name)
                )
                return self._append(self._flagged(self.content.lower(message)))
            return self._orphan(message)
        call = calls.pop(0)
        if not calls:
            del self.awaited[message.tool_call_id]  # type: ignore[arg-type]
        if call.id != message.tool_call_id:
            message = replace(message, tool_call_id=call.id)
        message = self.content.lower(message)
        self._answer(call, self._flagged(message) if message.is_error else message)

    def _answer(self, call: Call, result: Message) -> None:
        self.sent.append(result)
        self.role = "tool"
        if self.awaited:
            self.answered.append(call)
        elif self.answered:
            calls, self.answered = [*self.answered, call], []
            results = self.sent[-len(calls) :]
            # Without ids, order is all that pairs a result with its call.
            if self.profile.orders_results and calls != sorted(calls) and not any(map(self._is_own, results)):
                self.report.add(rules.RESULT_ORDER)
                self.sent[-len(calls) :] = [each for _, each in sorted(zip(calls, results, strict=True))]

    def _flagged(self, result: Message) -> Message:
        if not result.is_error or self.profile.flags_errors:
            return result
        self.report.add(rules.ERROR_FLAG)
        match result.content:
            case (Text() as first, *rest):
                content = (replace(first, text=wording.ERROR_PREFIX + first.text), *rest)
            case rest:
                content = (Text(wording.ERROR_PREFIX + wording.EMPTY), *rest)
        return replace(result, content=content, is_error=False)

    def _stub_results(self) -> None:
        waiting = sorted(call for calls in self.awaited.values() for call in calls)
        for call in waiting:
            self.report.add_at(call.message, call.block, rules.MISSING_RESULT, ascii(call.id))
            if call is waiting[-1]:
                self.awaited.clear()
            flagged = self.profile.flags_errors
            text = wording.MISSING_RESULT if flagged else wording.ERROR_PREFIX + wording.MISSING_RESULT
            self._answer(call, Message("tool", (Text(text),), call.id, call.name, flagged))
        self._release()

    def _orphan(self, result: Message) -> None:
        self.report.add(rules.ORPHAN_RESULT, ascii(result.tool_call_id))
        if result.residue is not None:
            self.content.report_left_behind(result.residue)
        lowered = self.content.lower(Message("user", result.content or (Text(wording.EMPTY),)))
        texts = "\n\n".join(block.text for block in lowered.content if type(block) is Text)
        label = wording.wrap("tool-result", texts, name=result.tool_name, error="true" if result.is_error else None)
        message = Message("user", (Text(label), *(block for block in lowered.content if type(block) is not Text)))
        self.held.append((self.report.message, message)) if self.awaited else self._append(message)

    def _hold(self, message: Message) -> None:
        self.report.add(rules.AFTER_RESULTS)
        self.held.append((self.report.message, message))

    def _release(self) -> None:
        now, held, self.held = self.report.message, self.held, []
        if carried := self.content.carried:
            held.insert(0, (now, Message("user", tuple(carried))))
            carried.clear()
        for self.report.message, message in held:
            self.sent.append(message) if message.role == "system" else self._append(message)
        self.report.message = now

    def _append(self, message: Message) -> None:
        role = message.role
        if role == self.role:
            if self.profile.alternates and role == self.sent[-1].role != "tool" and not hint(message, "split"):
                return self._merge(message)
        elif role == "user":
            if self.role == "tool" and self.profile.bridges_results:
                self._bridge("assistant")
            if self.proofs.owed and not hint(message, "joined"):
                self.proofs.owed.clear()
        self.sent.append(message)
        self.role = role

    def _merge(self, message: Message) -> None:
        self.report.add(rules.MERGED_TURN)
        if self.sent[-1] is not self._merged or message.residue is not None:
            both = joined(self.sent[-1], message)
            self._blocks = list(both.content)  # a list, so that a long run of turns is not copied again for each
            self._merged = self.sent[-1] = replace(both, content=self._blocks)
        else:
            self._blocks += message.content

    def _bridge(self, role: str) -> None:
        self.report.add(rules.BRIDGE_TURN)
        self.sent.append(Message(role, (Text(wording.BRIDGE[role]),)))  # type: ignore[arg-type]
        self.role = role

    def _end(self) -> None:
        if self.held:  # something did follow the calls
            self._stub_results()
        elif self.content.carried:
            self._release()
        if self.role == "system" and not self.on_server and (self.profile.user_first or not self._is_home()):
            self._bridge("user")
        if self.content.request.model:
            self.proofs.settle()
        if self.awaited:
            for call in sorted(call for calls in self.awaited.values() for call in calls):
                self.report.add_at(call.message, call.block, rules.PENDING_CALL, ascii(call.id))
        elif self.sent and self.sent[-1].role == "assistant":
            self.report.add(self._trailing_rule(self.sent[-1]))

    def _trailing_rule(self, last: Message) -> Rule:
        if self.server_calls.open or last.stop_reason in ("pause_turn", "continuation") or hint(last, "prefill"):
            return rules.TRAILING_TURN
        if not self.profile.prefills:
            return rules.PREFILL
        tail = last.content[-1] if last.content else None
        if self.profile.blank_text == "none" and type(tail) is Text and tail.text[-1:].isspace():
            self.report.add(rules.PREFILL_SPACE)
            self.sent[-1] = replace(last, content=(*last.content[:-1], replace(tail, text=tail.text.rstrip())))
        return rules.TRAILING_TURN

    def _is_own(self, message: Message) -> bool:
        return message.residue is not None and message.residue.issuer == self.profile.name

    def _is_home(self) -> bool:
        return self.content.request.provider == self.profile.name

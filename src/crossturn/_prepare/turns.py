"""The left fold over a conversation: it pairs calls with results, and decides where each message goes."""

from collections.abc import Iterable
from typing import get_args

from crossturn._errors import InputError, unknown_name
from crossturn._model.blocks import Content, Reminder, Text, ToolCall
from crossturn._model.message import Message, Role
from crossturn._model.residue import marks_of
from crossturn._prepare.content import ContentPass, is_only_words
from crossturn._prepare.context import Context
from crossturn._prepare.names import Names
from crossturn._prepare.open_calls import OpenCall, OpenCalls
from crossturn._prepare.outgoing import Outgoing
from crossturn._prepare.proofs import Proofs, demands_thinking
from crossturn._prepare.results import missing_result, orphan_as_user_turn, prepare_result
from crossturn._prepare.server_calls import ServerCalls
from crossturn._prepare.system_messages import as_reminders, may_stand_here, without_line
from crossturn._prepare.tool_forms import ToolForms
from crossturn._profile import rules
from crossturn._profile.report import Rule

# After each role, the one that every provider expects next.
_EXPECTED = {"system": "user", "user": "assistant", "assistant": "user", "tool": "assistant"}


class Turns:
    """Takes messages one at a time, and never looks ahead. It is in one of two states.

    *Settled*: `open` is empty. So are `answered` and `held`, and every call that was sent is followed by its result.

    *Waiting*: the last assistant turn has calls in `open`, and only results may be sent. Those that have come are
    the last messages sent, and their calls are in `answered`. A harness's message, which interrupts nothing, goes
    to `held`. The wait ends with the last result or, when a user or the model speaks first, with a made-up error
    result for each open call. Then `held` is sent, after whatever the results could not hold.

    What was sent before the wait does not change, apart from the exceptions that the manual lists under law 6.
    """

    def __init__(self, context: Context, names: Names, forms: ToolForms) -> None:
        self.forms = forms
        self.context, self.names, self.report, self.rules = context, names, context.report, context.profile.turns
        self.on_server = context.is_own(context.request) and bool(marks_of(context.request).history)
        """The conversation began on the target's server, so a result may answer a call that is not here."""
        self.content, self.sent = ContentPass(context, self.report), Outgoing(self.rules, self.report)
        self.server_calls = ServerCalls(context, self.sent.messages)
        self.proofs = Proofs(context, self.sent.messages, demands_thinking(context))
        self.turn = 0
        """Counts the model's turns."""
        self.open = OpenCalls()
        self.answered: list[OpenCall] = []
        self.held: list[tuple[int | None, Message]] = []
        """Each with its index in the caller's conversation."""

    def fold(self, messages: Iterable[Message]) -> list[Message]:
        report, sent, carried, roles = self.report, self.sent, self.content.carried, self.rules.roles
        # While any of these holds, even a turn of plain words has rules to go through.
        pending = self.open, self.server_calls.open, self.proofs.owed, self.proofs.demands_thinking
        for index, message in enumerate(messages):
            report.message = index
            role = message.role if type(message) is Message else None
            if role not in roles:
                self._skip(message)
            elif role == "tool":
                self._result(message)
            elif role == _EXPECTED[sent.role] and not any(pending) and is_only_words(message):
                if role == "assistant":
                    self.turn += 1
                sent.messages.append(message)
                sent.role = role
            elif role == "assistant":
                self._assistant(message, index)
            elif role == "user":
                self._user(message)
            else:
                self._system(message)
            if (carried or self.held) and not self.open and sent.role != "system":
                self._release()
        self._end()
        report.message = None
        return self.sent.messages

    def _skip(self, message: Message) -> None:
        place = f"$.messages[{self.report.message}]"
        if type(message) is not Message:
            raise InputError(f"expected a Message, got {type(message).__name__}", place)
        if message.role not in get_args(Role):
            raise unknown_name("role", message.role, get_args(Role), f"{place}.role")
        self.report.add(rules.ROLE, message.role)

    def _system(self, message: Message) -> None:
        is_own, is_aside = self.context.is_own(message), marks_of(message).aside
        if (line := marks_of(message).tracking_line) and not is_own:
            message = without_line(self.report, message, line)
        if not is_aside and not may_stand_here(self.context, message, is_leading=self.sent.role == "system"):
            self._demote(message)
            return
        if not is_only_words(message):
            message = self.content.prepare(message)
        if is_aside and message.content:  # all that is left of it abroad is what its unknown items say
            self._system(message)
        elif not (message.content or is_own):
            return
        elif self.open and not is_aside:
            self._hold(message)
        elif self.rules.system_messages == "once" and self.sent.messages and not is_aside:
            self.sent.merge(message)  # a chat template: "System message must be at the beginning"
        else:
            self.sent.messages.append(message)

    def _demote(self, message: Message) -> None:
        self.report.add(rules.LATE_SYSTEM)
        self._user(as_reminders(message))

    def _user(self, message: Message) -> None:
        if self.open:
            if message.injected or {type(block) for block in message.content} == {Reminder}:
                self._hold(self.content.prepare(message))
                return
            self._answer_with_errors()
        if self.server_calls.open and not marks_of(message).with_results:
            self.server_calls.abandon()
        self._add_user_turn(self.content.prepare(message))

    def _add_user_turn(self, message: Message) -> None:
        if self.proofs.owed and self.sent.role != "user" and not marks_of(message).with_results:
            self.proofs.end_loop()
        self.sent.add_turn(message)

    def _assistant(self, message: Message, index: int) -> None:
        if self.open and (self.answered or self.held):
            self._answer_with_errors()
        is_own, continues_turn = message.provider == self.context.name, bool(self.open)
        if not continues_turn:
            self.turn += 1
        message, first_call = self._open_calls(message, index, is_own)
        message = self.content.prepare(message)
        if self.sent.role == "system" and self.rules.must_start_with_user and not self.on_server:
            # Gemini: "function call turn comes immediately after a user turn"
            if not is_own or (first_call and not self.rules.own_calls_may_open):
                self.sent.bridge("user")
        if continues_turn and not (is_own and self.rules.supports_split_turns):
            self.sent.merge(message)  # the turn that it joins has its proofs already
            return
        self.sent.add_turn(message)
        if self.proofs.demands_thinking or (first_call and self.context.profile.content.signature_placeholder):
            self.proofs.note(message, is_own, first_call)

    def _open_calls(self, message: Message, index: int, is_own: bool) -> tuple[Message, OpenCall | None]:
        """The message with ids and names that the target takes, and its first call."""
        first, has_server_calls = None, False
        renamed: list[Content] | None = None
        for position, block in enumerate(message.content):
            if type(block) is not ToolCall:
                continue
            if block.server:
                has_server_calls = True
                continue
            self.report.block = position
            is_plain = block.residue is None and block.namespace is None and not self.forms.special
            sent = block if is_plain and block.name not in self.forms.repaired else self.forms.call(block)
            call = OpenCall(index, position, self.names.call(sent, self.turn, is_own))
            self.open.setdefault(block.id, []).append(call)
            first = first or call
            if call.sent is not block:
                renamed = renamed or list(message.content)
                renamed[position] = call.sent
        if renamed:
            message = message.replace(content=tuple(renamed))
        if has_server_calls and self.rules.server_calls_need_results:
            message = self.server_calls.pair(message, self.on_server)
        return message, first

    def _result(self, message: Message) -> None:
        if call := self.open.answer(message.tool_call_id):
            if call.sent.id != message.tool_call_id:
                message = message.replace(tool_call_id=call.sent.id)
            self._answer(call, prepare_result(self.content, message, call.sent))
        elif (self.context.is_own(message) and marks_of(message).follows_up) or (self.on_server and not self.turn):
            self.sent.messages.append(prepare_result(self.content, message, None))
            self.sent.role = "tool"
        elif self.open:
            self.held.append((self.report.message, orphan_as_user_turn(self.content, message)))
        else:
            self._add_user_turn(orphan_as_user_turn(self.content, message))

    def _answer(self, call: OpenCall, result: Message) -> None:
        self.sent.messages.append(result)
        self.sent.role = "tool"
        if self.open:
            self.answered.append(call)
        elif self.answered:
            calls, self.answered = [*self.answered, call], []
            if self.rules.results_in_call_order:
                self._order_results(calls)

    def _order_results(self, calls: list[OpenCall]) -> None:
        """Without ids, order is all that pairs a result with its call."""
        results = self.sent.messages[-len(calls) :]
        order = sorted(range(len(calls)), key=lambda index: calls[index].place())
        if order != sorted(order) and not any(map(self.context.is_own, results)):
            self.report.add(rules.RESULT_ORDER)
            self.sent.messages[-len(calls) :] = [results[index] for index in order]

    def _answer_with_errors(self) -> None:
        waiting = self.open.in_order()
        for call in waiting:
            self.report.add_at(call.message, call.block, rules.MISSING_RESULT, ascii(call.sent.id))
            if call is waiting[-1]:
                self.open.clear()
            self._answer(call, missing_result(self.content, call.sent))
        self._release()

    def _hold(self, message: Message) -> None:
        self.report.add(rules.AFTER_RESULTS)
        self.held.append((self.report.message, message))

    def _release(self) -> None:
        current, held, self.held = self.report.message, self.held, []
        if self.content.carried:
            self._add_user_turn(Message("user", tuple(self.content.carried)))
            self.content.carried.clear()
        for index, message in held:
            self.report.message = index
            if message.role == "system":
                self.sent.messages.append(message)
            else:
                self._add_user_turn(message)
        self.report.message = current

    def _end(self) -> None:
        if self.held:  # something did follow the calls
            self._answer_with_errors()
        elif self.content.carried:
            self._release()
        if self.sent.role == "system" and not self.on_server:
            if self.rules.must_start_with_user or not self.context.is_home:  # "at least one message is required"
                self.sent.bridge("user")
        if self.proofs.owed and self.context.request.model:
            self.proofs.settle()
        if self.open:
            for call in self.open.in_order():
                self.report.add_at(call.message, call.block, rules.PENDING_CALL, ascii(call.sent.id))
        elif self.sent.messages and self.sent.messages[-1].role == "assistant":
            self.report.add(self._end_with_assistant(self.sent.messages[-1]))

    def _end_with_assistant(self, last: Message) -> Rule:
        if self.server_calls.open or last.stop_reason in ("pause_turn", "continuation") or marks_of(last).prefill:
            return rules.TRAILING_TURN
        if last.stop_reason is None and any(type(each) is ToolCall and each.server for each in last.content):
            return rules.TRAILING_TURN  # on the wire, this is all that shows that a turn was paused
        if not self.rules.supports_prefill:  # Anthropic: "This model does not support assistant message prefill"
            return rules.PREFILL
        tail = last.content[-1] if last.content else None
        if self.context.profile.content.blank_text == "none" and type(tail) is Text and tail.text[-1:].isspace():
            self.report.add(rules.PREFILL_SPACE)  # "final assistant content cannot end with trailing whitespace"
            self.sent.messages[-1] = last.replace(content=(*last.content[:-1], tail.replace(text=tail.text.rstrip())))
        return rules.TRAILING_TURN

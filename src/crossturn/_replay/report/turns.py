"""One recorded turn on the page: what led to it, and each answer beside the recorded one."""

import json
from contextlib import suppress
from itertools import groupby
from typing import Any

from crossturn._model.blocks import File, Image, Thinking, ToolCall
from crossturn._model.message import Message
from crossturn._replay.comparing import AGREEING, ReplayedTurn, canonical
from crossturn._replay.prices import counted
from crossturn._replay.report.differences import differing, paired, words_of
from crossturn._replay.report.markup import Child, Html, join, tag
from crossturn._replay.tables import dollars, duration, figure, in_words, plural

_LONGEST_ANSWER = 20_000
_LONGEST_CONTEXT = 3_000
"""In characters. A tool's output can be megabytes, and the page has to stay small enough to open."""
_FOLD_LINES = 8
_FOLD_CHARACTERS = 500


class _Passage:
    """A text, and which of its words differ from another's."""

    def __init__(self, text: str, longest: int = _LONGEST_ANSWER) -> None:
        self.text, self._longest = text, longest
        self._marked: set[int] = set()

    def mark_all(self) -> None:
        self._marked = set(range(len(self._words())))

    def compare(self, new: "_Passage", is_prose: bool = False) -> None:
        if self.text == new.text:
            return
        if found := differing(self._words(), new._words()):
            self._marked |= found[0]
            new._marked |= found[1]
        elif not is_prose:  # two answers in other words are the rule, and need no marks
            self.mark_all()
            new.mark_all()

    def _words(self) -> list[str]:
        return words_of(self.text[: self._longest])

    def html(self, mark: str = "ins") -> Html:
        shown = self.text[: self._longest]
        pieces: list[Child] = [shown]
        unmarked = shown
        if self._marked:
            runs = groupby(enumerate(self._words()), lambda pair: pair[0] in self._marked)
            texts = [(is_marked, "".join(word for _, word in run)) for is_marked, run in runs]
            pieces = [tag(mark, text) if is_marked else text for is_marked, text in texts]
            unmarked = "" if texts[0][0] else texts[0][1]
        if rest := len(self.text) - len(shown):
            pieces.append(tag("i", f"\nand {plural(rest, 'more character')}"))
        body = tag("div", pieces, class_="text")
        if not _is_long(shown):
            return body
        hint = " (it differs further down)" if self._marked and _is_long(unmarked, 0.5) else ""
        return tag("div", body, tag("label", tag("input", type="checkbox"), f"Show all{hint}"), class_="fold")


def _is_long(text: str, scale: float = 1) -> bool:
    return len(text) > _FOLD_CHARACTERS * scale or text.count("\n") >= _FOLD_LINES * scale


class _Call:
    def __init__(self, call: ToolCall) -> None:
        self._name = call.name
        self._values: dict[str, Any] = call.arguments if isinstance(call.arguments, dict) else {"": call.arguments}
        self._arguments = {name: _Passage(_shown(value)) for name, value in self._values.items()}
        self._lacking: list[str] = []
        self.has_no_match = False

    def compare(self, new: "_Call") -> None:
        for name, passage in self._arguments.items():
            if name in new._arguments:
                passage.compare(new._arguments[name])
            else:
                passage.mark_all()
                new._lacking.append(name)
        for name in new._arguments.keys() - self._arguments.keys():
            new._arguments[name].mark_all()
        new._arguments = {
            name: new._arguments[name] for name in self._arguments if name in new._values
        } | new._arguments

    def html(self, mark: str) -> Html:
        rows = [(name, passage.html(mark)) for name, passage in self._arguments.items()]
        rows += [(name, tag("i", "not given")) for name in self._lacking]
        arguments = tag("dl", (tag("div", tag("dt", name), tag("dd", value)) for name, value in rows)) if rows else None
        return tag(
            "div", tag("b", tag(mark, self._name) if self.has_no_match else self._name), arguments, class_="call"
        )


def _shown(value: Any) -> str:
    """A string stands without its quotes, unless it could then be taken for another value."""
    if isinstance(value, str) and value.strip():
        with suppress(ValueError, RecursionError):
            json.loads(value)
            return canonical(value)
        return value
    return line if len(line := canonical(value)) <= 60 else canonical(value, indent=2)


class _Reply:
    def __init__(self, message: Message) -> None:
        self._message = message
        self._text = _Passage(message.text.strip())
        self._calls = [_Call(call) for call in message.tool_calls]

    def compare(self, new: "_Reply") -> None:
        """Marks add up, so the recording shows what any of the models changed."""
        self._text.compare(new._text, is_prose=True)
        pairs = paired(self._message.tool_calls, new._message.tool_calls)
        for index, call in enumerate(new._calls):
            if index in pairs:
                self._calls[pairs[index]].compare(call)
            else:
                call.has_no_match = True
        for index in set(range(len(self._calls))).difference(pairs.values()):
            self._calls[index].has_no_match = True

    def html(self, mark: str) -> Html:
        thoughts = "\n\n".join(each.text for each in self._message.content if type(each) is Thinking and each.text)
        thinking = thoughts and tag("details", tag("summary", "Thinking"), _context(thoughts))
        said = join(
            _others(self._message), self._text.text and self._text.html(mark), (c.html(mark) for c in self._calls)
        )
        return join(thinking, said or tag("p", tag("i", "No text and no call")))


def _context(text: str) -> Html:
    return _Passage(text, _LONGEST_CONTEXT).html()


def _others(message: Message) -> Html:
    """Media is named and never shown: its address would be fetched, and its data would swell the page."""
    names = []
    for block in message.content:
        if isinstance(block, Image | File):
            names.append(f"{type(block).__name__}: {block.filename or block.mime_type or 'by reference'}")
        elif isinstance(block, ToolCall) and block.server:
            names.append(f"The provider ran {block.name}")
    return join(tag("p", tag("i", name)) for name in names)


def _speaker(message: Message) -> str:
    if message.role != "tool":
        return message.role.capitalize()
    return ("Error" if message.is_error else "Result") + (f" of {message.tool_name}" if message.tool_name else "")


def _prompt(messages: tuple[Message, ...]) -> Html | None:
    messages = tuple(each for each in messages if not each.injected) or messages
    if not messages:
        return None
    preview = " ".join(messages[-1].text[:400].split())[:200]
    whole = (join(tag("h4", _speaker(each)), _others(each), _context(each.text.strip())) for each in messages)
    return tag(
        "details", tag("summary", tag("b", _speaker(messages[-1])), " ", tag("span", preview)), whole, class_="prompt"
    )


def _facts(message: Message | None, cost: float | None, *more: str) -> Html:
    usage = counted(message)
    facts = [f"{usage.input_tokens:,} in, {usage.output_tokens:,} out"] if usage else []
    facts += [dollars(cost)] if cost is not None else []
    return tag("footer", (tag("span", fact) for fact in (*facts, *more)))


def _answer(turn: ReplayedTurn, reply: _Reply | None, label: str) -> Html:
    more = [] if turn.seconds is None else [duration(turn.seconds)]
    more += [f"{name}: {figure(score)}" for name, score in turn.scores.items()]
    more += [f"lost: {', '.join(turn.losses)}"] if turn.losses else []
    return tag(
        "section",
        tag("header", tag("h4", label), tag("span", in_words(turn.verdict), class_=f"badge {turn.verdict}")),
        reply.html("ins") if reply else _context(turn.error or ""),
        _facts(turn.replayed, turn.cost, *more),
        data_model=label,
        data_verdict=turn.verdict,
        data_agrees="" if turn.verdict in AGREEING else None,
    )


def turn_html(answers: list[ReplayedTurn], labels: dict[tuple[str, str], str], order: int) -> Html:
    first = answers[0]
    recorded = _Reply(first.recorded)
    columns = []
    for turn in answers:
        reply = _Reply(turn.replayed) if turn.replayed else None
        if reply:
            recorded.compare(reply)
        columns.append(_answer(turn, reply, labels[turn.provider, turn.model]))
    heading = tag("header", tag("h4", "Recorded"), tag("small", first.recorded.model))
    original = tag("section", heading, recorded.html("del"), _facts(first.recorded, first.recorded_cost))
    return tag(
        "article",
        tag("h3", f"Turn {first.number} ", tag("small", f"of conversation {first.conversation}")),
        _prompt(first.prompt),
        tag("div", original, columns, class_="sides"),
        data_order=order,
    )

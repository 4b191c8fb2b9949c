"""From recorded exchanges to conversations. Each request repeats the history, so a later one supersedes an earlier."""

import binascii
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from crossturn._errors import InputError
from crossturn._files.archives import unpacked_body
from crossturn._files.cassettes import Exchange, events_in
from crossturn._files.detect import found_in_request
from crossturn._files.source import Found, Reading
from crossturn._json import digest, parse_object, refuse_oversize
from crossturn._mapping.steps import as_body, read_reply
from crossturn._mapping.stream_decoder import decode_stream
from crossturn._model.errors import IncompleteStream, ProviderError
from crossturn._model.gist import gist
from crossturn._model.message import Message
from crossturn._model.residue import marks_of
from crossturn._wire.provider import Provider
from crossturn._wire.registry import host_of, route


class Capture(NamedTuple):
    """An HTTP exchange whose bodies are text, bytes or already parsed."""

    url: str
    request: Any
    status: int
    response: Any

    @staticmethod
    def decoded(base64: str) -> bytes | str:
        """A body that was saved in base64. One that was scrubbed or cut stays as it is, and fails by itself."""
        try:
            return binascii.a2b_base64(base64)
        except ValueError:
            return base64


def conversations(recorded: Iterable[Capture | Exchange], reading: Reading) -> Iterator[Found]:
    """The conversations in a recording of HTTP traffic."""
    threads, others, faults = _Threads(), Counter[str](), []
    for number, each in enumerate(_unpacked(recorded), 1):
        try:
            exchange = _read(each, reading.provider)
        except InputError as error:  # another service at the same path, or a test of a request that is refused
            faults.append(InputError(f"{error.reason} (in exchange {number})", error.path))
            continue
        if exchange:
            threads.add(*exchange)
        else:
            others[host_of(each.url)] += 1
    if not threads.all:
        raise faults[0] if faults else InputError("the recording has no request to a model")
    notes = [f"a request that cannot be read: {fault}" for fault in faults]
    if others:
        hosts = ", ".join(f"{times} at {host}" for host, times in others.items())
        notes.append(f"exchanges that are not with a model: {hosts}")
    first, *rest = (thread.whole() for thread in threads.all)
    yield from (first._replace(skipped=(*first.skipped, *notes)), *rest)


def _unpacked(recorded: Iterable[Capture | Exchange]) -> Iterator[Capture | Exchange]:
    """The limit is for all bodies together, as it is when they are not packed."""
    size = 0
    for each in recorded:
        if isinstance(each, Capture):
            bodies = {"request": each.request, "response": each.response}
            unpacked: Any = {half: unpacked_body(body) for half, body in bodies.items() if isinstance(body, bytes)}
            refuse_oversize(size := size + sum(map(len, unpacked.values())))
            each = each._replace(**unpacked)
        yield each


def _read(recorded: Capture | Exchange, given: Provider | None) -> tuple[Found, Message | None] | None:
    if not recorded.request or not (routed := route(recorded.url)):
        return None
    provider = given if given and given.format == routed[0].format else routed[0]
    found = found_in_request(as_body(recorded.request), provider, routed[1].model)
    if not found.request.messages and not found.request.model:  # such as a survey's `/responses`
        return None
    if recorded.status >= 300 or not (recorded.response or getattr(recorded, "events", None)):
        note = f"a request has no reply (status {recorded.status}): {_error_text(recorded, provider)}"
        return found._replace(skipped=(note,)), None
    try:
        return found, _reply(recorded, provider)
    except (ProviderError, IncompleteStream) as error:
        return found._replace(skipped=(f"a reply that did not complete: {error}",)), None
    except InputError as error:
        return found._replace(skipped=(f"a reply that cannot be read: {error}",)), None


def _reply(recorded: Capture | Exchange, provider: Provider) -> Message:
    if isinstance(recorded, Exchange):
        return recorded.reply(provider)
    content: Any = recorded.response
    if isinstance(content, str | bytes):
        text = content if isinstance(content, str) else content.decode(errors="replace")
        content = parse_object(text) or events_in(content, provider)
        if not content:
            raise InputError("it is neither JSON nor events, and may have been recorded in Brotli or cut short")
    return decode_stream(content, provider) if isinstance(content, list) else read_reply(as_body(content), provider)


def _error_text(recorded: Capture | Exchange, provider: Provider) -> str:
    try:
        _reply(recorded, provider)
    except ProviderError as error:
        return str(error)
    except (InputError, IncompleteStream):
        pass
    return "no error message"


class _Thread:
    """A conversation so far. Adding to it costs only what is added."""

    def __init__(self, found: Found) -> None:
        self.has_reply = False
        self._begin(found)

    def _begin(self, found: Found) -> None:
        self._latest = found
        self._messages, self._skipped = list(found.request.messages), list(found.skipped)
        self._prompts = _system_prompts(found)

    def whole(self) -> Found:
        request = self._latest.request.replace(messages=tuple(self._messages))
        return self._latest._replace(request=request, skipped=tuple(self._skipped))

    def repeat(self, later: Found) -> None:
        """Go on with a request that has the whole history."""
        self._begin(_with_replies(self.whole(), later))

    def extend(self, later: Found) -> None:
        """Go on with a request that only points at the history."""
        request, residue = later.request, later.request.residue
        assert residue is not None
        unmapped = tuple(edit for edit in residue.unmapped if edit.theirs != residue.marks.history)
        residue = residue.replace(unmapped=unmapped, marks=marks_of(self._latest.request))
        self._latest = later._replace(request=request.replace(residue=residue), places=None)
        self._messages += (each for each in request.messages if each.role != "system" or each.text not in self._prompts)
        self._skipped += later.skipped
        self._prompts |= _system_prompts(later)

    def answer(self, reply: Message | None) -> None:
        self.has_reply = reply is not None
        if reply is not None:
            self._messages.append(reply)
            self._latest = self._latest._replace(places=None)


class _Threads:
    """Groups exchanges into conversations, in the order in which they began."""

    def __init__(self) -> None:
        self.all: list[_Thread] = []
        self._by_history: dict[str, _Thread] = {}
        """By the hash of its last request's messages."""
        self._by_reply: dict[object, _Thread] = {}

    def add(self, found: Found, reply: Message | None) -> None:
        messages = found.request.messages
        hashes = [""]
        for message in messages:  # a system prompt is often rewritten as a conversation goes on
            hashes.append(hashes[-1] if message.role == "system" else digest([hashes[-1], gist(message)]))
        if thread := self._by_reply.pop(marks_of(found.request).history, None):
            thread.extend(found)
        elif thread := self._repeated(hashes, messages):
            thread.repeat(found)
        else:
            self.all.append(thread := _Thread(found))
        thread.answer(reply)
        if reply is not None and reply.id:
            self._by_reply[reply.id] = thread
        self._by_history[hashes[-1]] = thread

    def _repeated(self, hashes: list[str], messages: Sequence[Message]) -> _Thread | None:
        for length in range(len(messages), 0, -1):
            if thread := self._by_history.get(hashes[length]):
                is_retry = length == len(messages) and not thread.has_reply
                if is_retry or (length < len(messages) and messages[length].role == "assistant"):
                    return self._by_history.pop(hashes[length])
        return None


def _with_replies(earlier: Found, later: Found) -> Found:
    """A recorded reply has what its copy in a later request lacks: usage, and often the reasoning."""
    before = (each for each in earlier.request.messages if each.role == "assistant")
    messages, skipped = list(later.request.messages), [*earlier.skipped, *later.skipped]
    copies = ((index, each) for index, each in enumerate(messages) if each.role == "assistant")
    for (index, copy), recorded in zip(copies, before, strict=False):
        if gist(copy) == gist(recorded) and [c.id for c in copy.tool_calls] == [c.id for c in recorded.tool_calls]:
            messages[index] = recorded
        elif gist(copy) == gist(recorded):
            messages[index] = copy.replace(model=recorded.model, usage=recorded.usage)
        else:
            skipped.append(f"message {index} is as it was sent back, which differs from the recorded reply")
    if not _system_prompts(earlier) <= _system_prompts(later):
        skipped.append("an earlier request had another system prompt")
    return later._replace(request=later.request.replace(messages=tuple(messages)), skipped=tuple(skipped))


def _system_prompts(found: Found) -> set[str]:
    return {message.text for message in found.request.messages if message.role == "system"}

"""The calls that await their results."""

from msgspec import Struct

from crossturn._model.blocks import ToolCall


class OpenCall(Struct, gc=False):
    message: int
    """With `block`, where the caller has the call."""
    block: int
    sent: ToolCall
    """The call with the id and name that the target gets."""

    def place(self) -> tuple[int, int]:
        return self.message, self.block


class OpenCalls(dict[str | None, list[OpenCall]]):
    """By the id that the caller knows them by. Calls that share an id are answered in order; no list is empty."""

    __slots__ = ()

    def answer(self, call_id: str | None) -> OpenCall | None:
        calls = self.get(call_id)
        if calls is None:
            return None
        if len(calls) == 1:
            del self[call_id]
        return calls.pop(0)

    def in_order(self) -> list[OpenCall]:
        return sorted((call for calls in self.values() for call in calls), key=OpenCall.place)

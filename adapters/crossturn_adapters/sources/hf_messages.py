"""Hugging Face's conversational data sets, as TRL and LLaMA-Factory train on them.

They look much like Chat Completions requests. A row that could be one is left to that format, which keeps it exactly.
"""

from collections.abc import Iterator
from typing import Any

from crossturn.adapter import Found, Json, Reading, Source
from crossturn_adapters.sources._shared.data_sets import MEDIA_KINDS, TURN_KEYS, read_row, turns_in

_TRAINING_KEYS = frozenset({"weight", "loss", "loss_weight", "train", "training", "channel", "recipient", "refusal"})
_PART_TYPES = ("text", "reasoning", "thinking", "tool_call", *MEDIA_KINDS, *(f"{kind}_url" for kind in MEDIA_KINDS))


class HfMessages(Source):
    description = "Hugging Face data sets of messages, prompts and completions, or preferences"

    def stands_alone(self, record: Json) -> bool:
        return self.can_read(record)

    def can_read(self, document: Any) -> bool:
        return isinstance(document, dict) and bool(_columns_of(document))

    def recognises(self, document: Any) -> bool:
        if not isinstance(document, dict) or not (columns := _columns_of(document)):
            return False
        if columns != ("messages",):  # plain texts are as often the halves of a sentence as a question and its answer
            return any(turns_in(document, column) for column in columns)
        if "model" in document or "max_tokens" in document:
            return False
        turns = turns_in(document, "messages")
        return _differs_from_chat(document, turns) and all(map(_is_familiar, turns))

    def read(self, document: Json, reading: Reading) -> Iterator[Found]:
        yield read_row(document, _columns_of(document))


def _columns_of(row: Json) -> tuple[str, ...]:
    """Those that hold the conversation. Of a preference, that is the answer which was chosen."""
    answer = next((column for column in ("completion", "chosen") if row.get(column)), None)
    if _has_messages(row, "messages"):
        is_answered = turns_in(row, "messages")[-1]["role"] == "assistant"
        return ("messages", answer) if answer and not is_answered and _has_messages(row, answer) else ("messages",)
    if answer and not (_has_messages(row, answer) or type(row[answer]) is str):
        return ()
    if _has_messages(row, "prompt"):
        return ("prompt", answer) if answer else ("prompt",)
    if answer and _has_messages(row, answer) and turns_in(row, answer)[0]["role"] != "assistant":
        return (answer,)
    return ("prompt", answer) if answer and type(row.get("prompt")) is str else ()


def _has_messages(row: Json, column: str) -> bool:
    turns = turns_in(row, column)
    return bool(turns) and all("role" in turn for turn in turns)


def _differs_from_chat(row: Json, turns: list[Json]) -> bool:
    if type(row["messages"]) is str or type(row.get("tools")) is str:
        return True
    if any(row.get(kind) or row.get(f"{kind}s") for kind in MEDIA_KINDS):
        return True
    if any("parameters" in tool and "type" not in tool for tool in turns_in(row, "tools")):
        return True
    calls = [call for turn in turns for call in turns_in(turn, "tool_calls")]
    is_null_filled = any(turn.get("tool_calls", ()) is None for turn in turns)
    if any(not call.get("id") or (is_null_filled and _has_object_arguments(call)) for call in calls):
        return True
    return any(_is_no_chat_message(turn, bool(calls)) for turn in turns)


def _has_object_arguments(call: Json) -> bool:
    return any(type(function.get("arguments")) is dict for function in turns_in(call, "function"))


def _is_no_chat_message(turn: Json, has_calls: bool) -> bool:
    if turn["role"] in ("function_call", "tool_call", "observation", "tool_response", "ipython", "human", "gpt"):
        return True
    if turn["role"] == "tool" and has_calls and not turn.get("tool_call_id"):
        return True
    if type(turn.get("thinking")) is str or type(turn.get("tool_calls")) is str:
        return True
    return any("value" in part or (part.get("type") in MEDIA_KINDS and "source" not in part) for part in _parts(turn))


def _is_familiar(turn: Json) -> bool:
    """Whether it has nothing of another library's, which would be lost."""
    keys = {key for key, value in turn.items() if value is not None}
    has_known_parts = turn["role"] == "tool" or all(part.get("type") in _PART_TYPES for part in _parts(turn))
    return has_known_parts and keys <= TURN_KEYS | _TRAINING_KEYS


def _parts(turn: Json) -> list[Json]:
    return turns_in(turn, "content") if type(turn.get("content")) is list else []

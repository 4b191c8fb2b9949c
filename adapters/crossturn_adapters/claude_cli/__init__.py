"""The Claude CLI: user text goes in as stream-json, and its output and transcripts hold Anthropic's messages."""

from collections import Counter

from crossturn import Message, Request, Text, get_provider
from crossturn.adapter import Json, Provider, Reader, hint, mismatch, need, restore
from crossturn_adapters.anthropic.blocks import read_content
from crossturn_adapters.claude_cli import stream, tree
from crossturn_adapters.claude_cli.records import read_messages

_RECORD_KEYS = frozenset({"sessionId", "session_id", "parentUuid", "leafUuid", "messageId"})
_INPUT_DEFAULTS = {"type": "user", "parent_tool_use_id": None, "session_id": ""}


class ClaudeCli(Provider, frozen=True, kw_only=True, eq=False):
    format = "claude-cli"
    messages_key = "message"
    bookkeeping = {"uuid": ..., "session_id": ...}
    assembler_class = stream.RunAssembler

    def read_request(self, body: Json, reader: Reader) -> Request:
        if body.get("type") != "user":
            raise mismatch(body, "type", "one of user")
        wire = need(body, "message", dict)
        reader.places.append(0)
        message = read_content(reader, wire, "content", "user")
        if type(wire.get("content")) is str:
            message = reader.hinted(message, string=True)
        # Whatever the original said, what we write is client-composed.
        theirs = {key: value for key, value in body.items() if key != "client_composed"}
        return reader.keep(Request((message,)), theirs, _INPUT_DEFAULTS | {"message": wire})

    def write_request(self, request: Request) -> Json:
        texts = [block.text for message in request.messages for block in message.content if type(block) is Text]
        is_string = len(texts) == 1 and hint(request.messages[0], "string")
        message = {
            "role": "user",
            "content": texts[0] if is_string else [{"type": "text", "text": text} for text in texts],
        }
        # Without `client_composed`, an @path in the text reads that file, and a leading slash runs a command.
        return restore(_INPUT_DEFAULTS | {"message": message}, request.residue) | {"client_composed": True}

    def read_reply(self, body: Json, reader: Reader) -> Message:
        if body.get("type") == "result":
            stream.raise_if_failed(body)
            return Message("assistant", (Text(need(body, "result", str)),), stop_reason="stop")
        if body.get("type") != "assistant":
            raise mismatch(body, "type", "one of assistant, result")
        anthropic = get_provider("anthropic")
        return anthropic.read_reply(need(body, "message", dict), Reader(anthropic))

    def read_records(self, records: list[Json], full_history: bool, skipped: list[str]) -> Request | None:
        if not any("type" in record and not record.keys().isdisjoint(_RECORD_KEYS) for record in records):
            return None
        if any("parentUuid" in record for record in records):
            chosen = tree.Tree(records, skipped).conversation(full_history)
        else:
            chosen = _main_thread(records, full_history, skipped)
        others = Counter(str(record.get("type")) for record in records if not tree.is_message(record))
        if others:
            skipped.append(
                "records that are not messages: " + ", ".join(f"{n} {kind:.40}" for kind, n in others.items())
            )
        messages = read_messages(chosen)
        model = next((each.model for each in reversed(messages) if each.model and not each.injected), None)
        return Request(tuple(messages), model=model, provider="anthropic")


def _main_thread(records: list[Json], full_history: bool, skipped: list[str]) -> list[Json]:
    """The conversation in the CLI's output, which is already in order."""
    chosen: list[Json] = []
    subagents = 0
    for record in records:
        if record.get("parent_tool_use_id"):
            subagents += tree.is_message(record)
        elif tree.is_message(record):
            chosen.append(record)
        elif tree.is_boundary(record) and not full_history:
            skipped.append(f"{len(chosen)} records from before a compaction, which the full history has")
            chosen = []
        elif record.get("type") == "result" and record.get("is_error"):
            skipped.append(f"the run failed: {record.get('result') or record.get('subtype')!s:.200}")
    skipped += [f"{subagents} records of subagents"] * bool(subagents)
    return chosen


CLAUDE_CLI = ClaudeCli(
    name="claude-cli", model_key=None, roles=("user",), declares_tools=False, user_first=True, blank_text="none"
)

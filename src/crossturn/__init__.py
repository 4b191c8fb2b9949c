"""One LLM conversation, any provider: exact at home, valid abroad, and every change accounted for."""

import typing as _typing

from crossturn._errors import ContentPartError, CrossturnError, InputError
from crossturn._files import fields as _fields  # noqa: F401 (makes every value a pydantic field)
from crossturn._files.storage import dumps, loads
from crossturn._mapping.calls import decode_request, decode_response, encode_request, encode_response, translate
from crossturn._mapping.check import check
from crossturn._mapping.redacting import redact
from crossturn._mapping.stream_decoder import StreamDecoder, decode_stream
from crossturn._mapping.stream_encoder import encode_stream
from crossturn._model.blocks import (
    Citation,
    Content,
    File,
    Image,
    Reminder,
    ServerToolOutput,
    Text,
    Thinking,
    ToolCall,
    as_content,
)
from crossturn._model.builders import assistant, system, tool_result, user
from crossturn._model.changes import Change, Encoded, Problem
from crossturn._model.errors import ErrorKind, IncompleteStream, LossError, ProviderError
from crossturn._model.events import ArgumentsDelta, BlockEnd, BlockStart, Event, Finish, TextDelta, ThinkingDelta
from crossturn._model.message import Message, ParseError, Usage
from crossturn._model.options import Options
from crossturn._model.pieces import drop_thinking
from crossturn._model.request import Conversation, Grammar, Namespace, Request, ServerTool, Tool
from crossturn._model.tool_definitions import Tools, tool
from crossturn._model.trimming import trim
from crossturn._wire.registry import get_provider, providers, register
from crossturn.content import ContentPart, audio, estimate_tokens, file, image, part, set_max_part_bytes, text

if _typing.TYPE_CHECKING:
    from crossturn._bridge.bridge import Bridge
    from crossturn._files.loading import load, load_all
    from crossturn._replay.api import Replay, replay
    from crossturn._replay.comparing import ReplayedTurn
    from crossturn._sending.connection import Connection, connect
    from crossturn._sending.streams import AsyncStream, Stream
else:
    # A program seldom uses all of these, so each module is imported on first use.
    _LAZY = {
        "Bridge": "_bridge.bridge",
        **dict.fromkeys(("load", "load_all"), "_files.loading"),
        **dict.fromkeys(("Connection", "connect"), "_sending.connection"),
        **dict.fromkeys(("AsyncStream", "Stream"), "_sending.streams"),
        **dict.fromkeys(("Replay", "replay"), "_replay.api"),
        "ReplayedTurn": "_replay.comparing",
    }

    def __getattr__(name):
        from importlib import import_module

        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return globals().setdefault(name, getattr(import_module(f"{__name__}.{_LAZY[name]}"), name))

    def __dir__():
        return {*globals(), *_LAZY}


__all__ = [
    "ArgumentsDelta",
    "AsyncStream",
    "BlockEnd",
    "BlockStart",
    "Bridge",
    "Change",
    "Citation",
    "Connection",
    "Content",
    "ContentPart",
    "ContentPartError",
    "Conversation",
    "CrossturnError",
    "Encoded",
    "ErrorKind",
    "Event",
    "File",
    "Finish",
    "Grammar",
    "Image",
    "IncompleteStream",
    "InputError",
    "LossError",
    "Message",
    "Namespace",
    "Options",
    "ParseError",
    "Problem",
    "ProviderError",
    "Reminder",
    "Replay",
    "ReplayedTurn",
    "Request",
    "ServerTool",
    "ServerToolOutput",
    "Stream",
    "StreamDecoder",
    "Text",
    "TextDelta",
    "Thinking",
    "ThinkingDelta",
    "Tool",
    "ToolCall",
    "Tools",
    "Usage",
    "as_content",
    "assistant",
    "audio",
    "check",
    "connect",
    "decode_request",
    "decode_response",
    "decode_stream",
    "drop_thinking",
    "dumps",
    "encode_request",
    "encode_response",
    "encode_stream",
    "estimate_tokens",
    "file",
    "get_provider",
    "image",
    "load",
    "load_all",
    "loads",
    "part",
    "providers",
    "redact",
    "register",
    "replay",
    "set_max_part_bytes",
    "system",
    "text",
    "tool",
    "tool_result",
    "translate",
    "trim",
    "user",
]

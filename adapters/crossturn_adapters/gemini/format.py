"""The generateContent format."""

from typing import Any

from crossturn import Message, ServerTool, ToolCall
from crossturn.adapter import Batch, Detection, Framing, Keys
from crossturn_adapters._shared import google
from crossturn_adapters._shared.tools import upgraded_server_tool
from crossturn_adapters.gemini import reply, request, spelling, stream, tools
from crossturn_adapters.gemini.dialect import WithDialect
from crossturn_adapters.gemini.grounding import GroundingNotes
from crossturn_adapters.gemini.serving import CandidateEvents, GeminiServing


class Gemini(WithDialect):
    format = "gemini"
    messages_key = "contents"
    system_key = "systemInstruction"
    keys = Keys(
        aliases=spelling.ALIASES,
        bookkeeping={
            "role": ...,
            "id": ...,
            "thought": False,
            "responseModalities": ["TEXT"],
            "includeServerSideToolInvocations": ...,
        },
        echoes=frozenset({"logprobsResult", "groundingSupports"}),
        opaque=frozenset({"thoughtSignature", "thought_signature"}),
        enumerated=frozenset("role mimeType mime_type outcome toolType category threshold mode level".split()),
        fields={
            "tool_call_id": ("id", "functionResponse"),
            "reasoning": ("text",),
            "arguments": ("args", "response"),
            "parameters": ("parametersJsonSchema", "parameters"),
            "mime_type": ("mimeType",),
        },
    )
    option_keys = request.OPTIONS
    server_tool_kinds = tools.KINDS
    stop_reasons = reply.STOP_REASONS
    detection = Detection(
        usual="parts role user model text",
        settings="cacheControl cachedContent contents continuationToken generationConfig generationOutputConfig labels "
        "model modelArmorConfig safetySettings safety_settings serviceTier store systemInstruction toolConfig tools",
        message_keys="role parts",
        content_keys="audioMetadata audioTranscription codeExecutionResult documentMetadata executableCode fileData "
        "functionCall functionResponse imageMetadata inlineData mediaProcessing mediaResolution media_resolution "
        "partMetadata speechMetadata spreadsheetMetadata text thought thoughtSignature toolCall toolResponse "
        "videoMetadata video_metadata",
        batch=Batch("key", "request", ("response",)),
    )

    read_request = request.read_request
    write_request = request.write_request
    read_reply = reply.read_reply
    write_reply = reply.write_reply
    write_error = google.write_error
    serving = GeminiServing()
    assembler_class = stream.CandidateAssembler
    stream_writer_class = stream.CandidateWriter

    def framing(self) -> Framing:
        return CandidateEvents()

    def upgraded(self, value: Any) -> Any:
        if isinstance(value, ServerTool):
            return upgraded_server_tool(self, value, tools.KINDS.definitions().get(value.type, {}))
        if isinstance(value, ToolCall) and GroundingNotes.of(value).metadata:
            return self.reader().marked(value, report_only=True, shares_item=True)
        if isinstance(value, Message) and reply.ReplyNotes.of(value).candidates:
            return self.reader().marked(value, other_answers=True)
        return value

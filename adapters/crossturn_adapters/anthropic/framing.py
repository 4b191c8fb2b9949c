"""Messages events travel as server-sent events, except through Bedrock's InvokeModel, which puts each in a frame."""

import binascii
from typing import Any

from crossturn import InputError
from crossturn.adapter import Json, ServerSentEvents, dump, inner, parse, to_base64
from crossturn_adapters._shared.aws_frames import EventFrames, exception_event

# In mid-stream, Bedrock sends its own exceptions in place of Claude's errors.
_EXCEPTIONS = {
    "invalid_request_error": "ValidationException",
    "request_too_large": "ValidationException",
    "authentication_error": "AccessDeniedException",
    "billing_error": "AccessDeniedException",
    "permission_error": "AccessDeniedException",
    "not_found_error": "ResourceNotFoundException",
    "rate_limit_error": "ThrottlingException",
    "timeout_error": "modelTimeoutException",
    "overloaded_error": "ServiceUnavailableException",
}


class InvokeFrames(EventFrames):
    """Reads either form, and writes frames."""

    def feed(self, chunk: bytes | str) -> list[Any]:
        events = super().feed(chunk)
        return events if self.is_text else list(map(_unwrapped, events))

    def frame(self, event: Json) -> bytes:
        if event.get("type") == "error":
            return super().frame(_as_exception(inner(event, "error")))
        return super().frame({"chunk": {"bytes": to_base64(dump(event).encode(errors="backslashreplace"))}})


class MessageEvents(InvokeFrames):
    """Reads either form, and writes server-sent events."""

    media_type = ServerSentEvents.media_type

    def frame(self, event: Json) -> bytes:
        return ServerSentEvents(name_key="type").frame(event)


def _as_exception(error: Json) -> Json:
    kind = str(error.get("type"))
    name = kind if kind.endswith("Exception") else _EXCEPTIONS.get(kind, "InternalServerException")
    return exception_event(name, str(error.get("message")))


def _unwrapped(frame: Json) -> Any:
    ((name, payload),) = frame.items()
    fields = payload if type(payload) is dict else {}
    if name.endswith("Exception"):
        return {"type": "error", "error": {"type": name, "message": fields.get("message") or name}}
    if name != "chunk":
        return {"type": name}
    try:
        return parse(binascii.a2b_base64(fields["bytes"]))
    except (KeyError, TypeError, ValueError):
        raise InputError("an event frame does not hold JSON in base64") from None

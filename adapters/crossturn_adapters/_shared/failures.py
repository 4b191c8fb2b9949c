"""What kind of failure a provider's error is, and the same for an exception of any of the SDKs."""

import json
import re
import time
from collections.abc import Mapping
from contextlib import AbstractAsyncContextManager, suppress
from math import isfinite
from traceback import walk_tb
from typing import Any

from crossturn import ErrorKind, ProviderError
from crossturn.adapter import Endpoint, Json, Transport, dump, parse_object

_BY_STATUS: dict[int, ErrorKind] = {
    **dict.fromkeys((401, 402, 403, 407), "auth"),
    404: "not_found",
    408: "timeout",
    429: "rate_limit",
    503: "overloaded",
    504: "timeout",
    529: "overloaded",
}
# Providers report these as a plain 400, so only their words tell. The first match decides.
_BY_WORDS: dict[ErrorKind, str] = {
    "auth": r"api[ _-]?key[ _](is )?(not valid|invalid|expired)|(incorrect|invalid|missing)[ _](x-)?api[ _-]?key",
    "context_length": r"context[ _](length|size|window|limit)|(prompt|input|messages?) (is |are )?too (long|large)"
    r"|too[ _]many[ _](input|prompt|total text)|token count .{0,40}exceeds|input tokens exceed|maximum prompt length"
    r"|exceeded model token limit|max(imum)?[ _]model[ _]len",
    "not_found": r"model[ _]not[ _]found|\bmodel\b.{0,120} (does not exist|(is |was )?not found)|invalid[ _]model\b"
    r"|not a valid model|model identifier is invalid|supported api model names|unknown model|deploymentnotfound",
    "content_filter": r"content[ _](filter|policy|management policy|exists risk)|usage policy|safety system",
}
# An error in mid-stream has no status, only a code.
_BY_CODE: dict[ErrorKind, str] = {
    "auth": r"authenticat|permission|accessdenied|unauthorized",
    "rate_limit": r"rate_?limit|throttl|exhausted|quota|too_many_requests",
    "overloaded": r"overload|unavailable|slow_down",
    "timeout": r"time_?out|deadline",
    "not_found": r"not_?found",
    "invalid_request": r"invalid|validation|bad_?request|too_large",
}
_NEEDS_MONEY = r"insufficient_quota|billing_(hard_limit|not_active)"

_SDK_PACKAGES = "anthropic openai google botocore httpx httpx2 httpcore httpcore2 aiohttp requests urllib3".split()
_BOTO3_PARSERS = ("botocore.parsers", "botocore.model")  # they trust a reply to have the right types
# For an exception with no answer in it, by the names of its classes.
_BY_CLASS: dict[ErrorKind, str] = {
    "timeout": r"Timeout",
    "auth": r"Credential|NoAuthToken|RefreshError|TokenRetrieval",
    "invalid_request": r"ParamValidation",
    "connection": r"Connect|Transport|Protocol|HTTPClient|Payload|Disconnected|Streaming|IncompleteRead|OSError",
}


def provider_error(error: object, body: Any, status: int | None = None, headers: Any = None) -> ProviderError:
    """`error` is the part of `body` that describes it: an object with a message, or just that."""
    fields: Json = error if isinstance(error, dict) else {"message": str(error)}
    codes = (fields.get(key) for key in ("status", "code", "type"))
    code = next((code for code in codes if isinstance(code, str) and code != "error"), fields.get("code"))
    reason = str(fields.get("message") or dump(error))
    told = f"{fields.get('code')} {fields.get('type')} {fields.get('status')}"
    own_status = fields["code"] if type(fields.get("code")) is int and 400 <= fields["code"] < 600 else None
    headers = {str(name).lower(): value for name, value in headers.items()} if isinstance(headers, Mapping) else {}
    retryable = {"true": True, "false": False}.get(headers.get("x-should-retry", ""))
    wait = _retry_after(headers, fields)
    return ProviderError(
        reason,
        None if code is None else str(code),
        body,
        kind=_kind(status or own_status, told, reason[:2000]),
        status=status,
        retry_after=wait if wait is not None and isfinite(wait * 1000) else None,
        retryable=False if re.search(_NEEDS_MONEY, told) else retryable,
    )


def needs_money(error: ProviderError) -> bool:
    return error.status == 402 or (error.kind == "rate_limit" and not error.retryable)


def _kind(status: int | None, code: str, reason: str) -> ErrorKind:
    if status in _BY_STATUS:
        return _BY_STATUS[status]
    if status is not None and status >= 500:
        return "overloaded" if "overloaded" in f"{code} {reason}".lower() else "server"
    if status is None and _first_match(_BY_CODE, code) == "rate_limit":  # its words may well be about tokens
        return "rate_limit"
    by_words = _first_match(_BY_WORDS, f"{code} {reason}")
    return by_words or ("invalid_request" if status else _first_match(_BY_CODE, code) or "server")


def _first_match(patterns: dict[ErrorKind, str], text: str) -> ErrorKind | None:
    return next((kind for kind, pattern in patterns.items() if re.search(pattern, text, re.IGNORECASE)), None)


def _retry_after(headers: Json, fields: Json) -> float | None:
    from email.utils import parsedate_to_datetime

    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    found = re.search(r'"retryDelay":"(\d+(?:\.\d+)?)s"', dump(fields.get("details")))  # Google's
    return float(found[1]) if found else None


class SdkEndpoint(Endpoint, frozen=True):
    """One that is reached through the anthropic, openai, google-genai or boto3 SDK."""

    def failure(self, error: Exception) -> ProviderError | None:
        packages = {kind.__module__.partition(".")[0] for kind in type(error).__mro__}
        if packages.isdisjoint(_SDK_PACKAGES):
            return _other_failure(error)
        response = getattr(error, "response", None) or getattr(error, "raw_response", None)
        if "botocore" in packages and isinstance(response, dict):
            return _aws_failure(response)
        status = getattr(error, "status_code", None) or getattr(error, "code", None)
        body = getattr(error, "body", None) or getattr(error, "details", None)
        if type(status) is not int and not isinstance(body, dict):
            names = " ".join(kind.__name__ for kind in type(error).__mro__)
            return ProviderError(str(error) or type(error).__name__, kind=_first_match(_BY_CLASS, names) or "server")
        # An error in mid-stream comes under the status of the stream.
        failed = status if type(status) is int and status >= 300 else None
        return refusal_in(body, failed, getattr(response, "headers", None), str(error))

    def for_server(self, transport: Transport) -> AbstractAsyncContextManager[Transport]:
        return transport.for_server() if hasattr(transport, "for_server") else super().for_server(transport)


def refusal_in(body: Any, status: int | None, headers: Any, otherwise: str = "no reason was given") -> ProviderError:
    body = (parse_object(body) or body) if isinstance(body, str) else body
    return provider_error(_described(body) or otherwise, body, status, headers)


def _described(body: Any) -> Any:
    if isinstance(body, list) and body:  # Google's, where it speaks Chat
        return _described(body[0])
    if isinstance(body, dict) and not body.get("message"):
        return body.get("error") or body.get("detail") or body
    return body


def _aws_failure(response: Json) -> ProviderError:
    error, metadata = response.get("Error", {}), response.get("ResponseMetadata", {})
    fields = {"code": error.get("Code"), "message": error.get("Message")}
    status = metadata.get("HTTPStatusCode")
    if status == 424:  # the model behind Bedrock failed
        return ProviderError(str(fields["message"]), fields["code"], fields, status=status)
    return provider_error(fields, fields, status if status and status >= 300 else None, metadata.get("HTTPHeaders"))


def _other_failure(error: Exception) -> ProviderError | None:
    """What an SDK lets through from below it. Anything else is a bug, and should be seen as one."""
    if isinstance(error, OSError):
        return ProviderError(
            str(error) or type(error).__name__, kind="timeout" if isinstance(error, TimeoutError) else "connection"
        )
    if isinstance(error, json.JSONDecodeError | UnicodeDecodeError):
        return ProviderError(f"the reply cannot be read: {error}")
    if any(frame.f_globals.get("__name__") in _BOTO3_PARSERS for frame, _ in walk_tb(error.__traceback__)):
        return ProviderError("the reply cannot be read: a field is not of the type that boto3 expects")
    if isinstance(error, TypeError | RuntimeError) and re.search("resolve (authentication|credentials)", str(error)):
        return ProviderError(str(error), kind="auth")
    return None

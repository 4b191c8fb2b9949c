"""What Bedrock's clients expect of a server."""

import re
from collections.abc import Mapping

from crossturn import ErrorKind, ProviderError
from crossturn.adapter import Json, Provider, Serving
from crossturn_adapters._shared.serving import saying

_PATH = re.compile(r"/model/.+/(converse(-stream)?|invoke(-with-response-stream)?|count-tokens)$")
_STATUSES: dict[ErrorKind, int] = {"auth": 403, "timeout": 408}
# boto3 picks an exception's class, and whether to try again, by these names.
_EXCEPTIONS = {
    401: "UnrecognizedClientException",
    402: "AccessDeniedException",
    403: "AccessDeniedException",
    404: "ResourceNotFoundException",
    408: "ModelTimeoutException",
    424: "ModelErrorException",
    429: "ThrottlingException",
    503: "ServiceUnavailableException",
    504: "ModelTimeoutException",
    529: "ServiceUnavailableException",
}


def write_error(provider: Provider, status: int, reason: str) -> Json:
    name = _EXCEPTIONS.get(status, "ValidationException" if status < 500 else "InternalServerException")
    return {"message": reason, "__type": name}


class BedrockServing(Serving):
    label_keys = ("requestMetadata",)
    carries_other_formats = True  # InvokeModel

    def claim(self, path: str, headers: Mapping[str, str]) -> int:
        return 4 if _PATH.search(path) else 0  # above Anthropic's, whose client for Bedrock sends its own headers

    def status_of(self, error: ProviderError) -> int:
        return _STATUSES.get(error.kind) or super().status_of(error)

    def explained(self, body: Json, error: ProviderError) -> Json:
        if error.kind == "context_length":  # it is a ValidationException like any other, but for these words
            body["message"] = saying("Input is too long for requested model", error.reason)
        return body

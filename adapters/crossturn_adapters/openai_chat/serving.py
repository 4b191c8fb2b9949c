"""What clients of Chat Completions expect of a server."""

from crossturn.adapter import Json
from crossturn_adapters._shared.serving import OpenAIServing


class ChatServing(OpenAIServing):
    def is_wanted(self, event: Json, body: Json) -> bool:
        """The usage chunk has no choices, which breaks the many loops that read `chunk.choices[0]`."""
        options = body.get("stream_options")
        return event.get("choices") != [] or (isinstance(options, dict) and bool(options.get("include_usage")))

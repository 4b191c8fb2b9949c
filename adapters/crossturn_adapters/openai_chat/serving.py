"""What clients of Chat Completions expect of a server."""

from collections.abc import Mapping

from crossturn.adapter import Endpoint, Json, SideCall
from crossturn_adapters._shared.serving import OpenAIServing, model_call
from crossturn_adapters.openai_chat.endpoint import ChatEndpoint


class ChatServing(OpenAIServing):
    def claim(self, path: str, headers: Mapping[str, str]) -> int:
        return 1  # most clients speak this, so it answers those that nobody else knows

    def side_call(self, method: str, path: str) -> SideCall | None:
        return model_call(method, path)

    def write_models(self, names: list[str]) -> Json:
        return {"object": "list", "data": list(map(self.write_model, names))}

    def write_model(self, name: str) -> Json:
        return {"id": name, "object": "model", "created": 0, "owned_by": "crossturn"}

    def without_delivery(self, body: Json) -> Json:
        return {key: value for key, value in super().without_delivery(body).items() if key != "stream_options"}

    def set_time(self, written: list[Json], seconds: int) -> None:
        for each in written:
            if "created" in each:
                each["created"] = seconds

    def is_wanted(self, event: Json, body: Json, endpoint: Endpoint) -> bool:
        """The usage chunk has no choices, which breaks the many loops that read `chunk.choices[0]`."""
        if event.get("choices") != [] or (isinstance(endpoint, ChatEndpoint) and not endpoint.takes_stream_options):
            return True
        return isinstance(options := body.get("stream_options"), dict) and bool(options.get("include_usage"))

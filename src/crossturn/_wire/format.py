"""A wire format: how requests, replies and streams are read and written."""

from typing import Any, ClassVar

from crossturn._errors import InputError
from crossturn._json import Json
from crossturn._model.message import Message
from crossturn._model.request import Request
from crossturn._profile.repairs import Repairs
from crossturn._profile.report import Report
from crossturn._wire.assembler import Assembler
from crossturn._wire.framing import Framing, ServerSentEvents
from crossturn._wire.keys import Detection, Keys, OptionKeys, ServerToolKinds
from crossturn._wire.reader import Reader
from crossturn._wire.serving import Serving
from crossturn._wire.stream_writer import StreamWriter


class Format:
    """The first four methods make a working format, and each later one adds a feature.

    A `read_` method owns the body that it is given. A `write_` method gets values that `prepare` has made acceptable.
    """

    format: ClassVar[str] = ""
    """The name of the format's plainest provider, which detection picks."""
    messages_key: ClassVar[str] = "messages"
    """With `system_key`, where a body holds its conversation."""
    system_key: ClassVar[str] = "system"
    keys: ClassVar[Keys] = Keys()
    option_keys: ClassVar[OptionKeys] = OptionKeys({})
    server_tool_kinds: ClassVar[ServerToolKinds] = ServerToolKinds()
    stop_reasons: ClassVar[dict[str, str]] = {}
    """Its words for why a reply ended, with ours. The first for each of ours is the one written."""
    reply_id_prefix: ClassVar[str] = ""
    clients_expect_free_text: ClassVar[bool] = True
    """Its clients can read a free-text call in a reply, even if we do not know that they declared such a tool."""
    detection: ClassVar[Detection] = Detection()
    serving: ClassVar[Serving] = Serving()
    assembler_class: ClassVar[type[Assembler] | None] = None
    stream_writer_class: ClassVar[type[StreamWriter] | None] = None

    def read_request(self, body: Json, reader: Reader) -> Request:
        raise self.cannot("read requests")

    def write_request(self, request: Request) -> Json:
        raise self.cannot("write requests")

    def read_reply(self, body: Json, reader: Reader) -> Message:
        """The reply in a body. An error body raises ProviderError."""
        raise self.cannot("read replies")

    def write_reply(self, message: Message) -> Json:
        raise self.cannot("write replies")

    def write_error(self, status: int, reason: str) -> Json:
        raise self.cannot("write errors")

    def framing(self) -> Framing:
        """How a stream's events become bytes."""
        return ServerSentEvents()

    def repairs(self, request: Request, report: Report, is_home: bool) -> Repairs:
        return Repairs(request, report, is_home)

    def upgraded(self, value: Any) -> Any:
        """A request, message, tool or block that this format read for storage version 1, as it would read it today."""
        return value

    def cannot(self, ability: str) -> InputError:
        return InputError(f"the format {self.format!r} cannot {ability}")

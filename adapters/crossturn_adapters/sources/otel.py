from typing import Any

from crossturn.adapter import Source


class OpenTelemetry(Source):
    description = "otel"

    def recognises(self, document: Any) -> bool:
        return False

from typing import Any

from crossturn.adapter import Source


class AiSdk(Source):
    description = "ai-sdk"

    def recognises(self, document: Any) -> bool:
        return False

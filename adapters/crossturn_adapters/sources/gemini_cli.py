from typing import Any

from crossturn.adapter import Source


class GeminiCli(Source):
    description = "gemini-cli"

    def recognises(self, document: Any) -> bool:
        return False

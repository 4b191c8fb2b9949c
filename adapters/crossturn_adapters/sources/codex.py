from typing import Any

from crossturn.adapter import Source


class Codex(Source):
    description = "codex"

    def recognises(self, document: Any) -> bool:
        return False

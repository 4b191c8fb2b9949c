from typing import Any

from crossturn.adapter import Source


class Opencode(Source):
    description = "opencode"

    def recognises(self, document: Any) -> bool:
        return False

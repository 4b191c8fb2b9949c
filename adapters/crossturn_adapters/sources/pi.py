from typing import Any

from crossturn.adapter import Source


class Pi(Source):
    description = "pi"

    def recognises(self, document: Any) -> bool:
        return False

from typing import Any

from crossturn.adapter import Source


class Atif(Source):
    description = "atif"

    def recognises(self, document: Any) -> bool:
        return False

from typing import Any

from crossturn.adapter import Source


class Inspect(Source):
    description = "inspect"

    def recognises(self, document: Any) -> bool:
        return False

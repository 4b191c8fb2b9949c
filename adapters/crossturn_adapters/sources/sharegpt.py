from typing import Any

from crossturn.adapter import Source


class ShareGpt(Source):
    description = "sharegpt"

    def recognises(self, document: Any) -> bool:
        return False

from typing import Any

from crossturn.adapter import Source


class HfMessages(Source):
    description = "hf-messages"

    def recognises(self, document: Any) -> bool:
        return False

from typing import Any

from crossturn.adapter import Source


class PydanticAi(Source):
    description = "pydantic-ai"

    def recognises(self, document: Any) -> bool:
        return False

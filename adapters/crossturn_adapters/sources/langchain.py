from typing import Any

from crossturn.adapter import Source


class LangChain(Source):
    description = "langchain"

    def recognises(self, document: Any) -> bool:
        return False

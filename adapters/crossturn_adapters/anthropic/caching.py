"""Anthropic's limits on `cache_control` markers."""

from crossturn import Message, Request
from crossturn.adapter import Held, HomeRules, Report, leftover, rules, without

MAX_MARKERS = 4


class CacheMarkers(HomeRules):
    """Keeps the first markers that fit. Keeping the last would let a new turn change how the old ones encode."""

    def __init__(self, request: Request, report: Report) -> None:
        super().__init__(request, report)
        self.room = MAX_MARKERS - (request.options.cache is not None)
        self.short_lived = False

    def mend(self, value: Held, message: Message | None) -> Held:
        marker = leftover(value, "cache_control")
        if not isinstance(marker, dict) or isinstance(value, Request):
            return value
        long_lived = marker.get("ttl") == "1h"
        if not self.room or (long_lived and self.short_lived):
            self.report.add(rules.CACHE_MARKER)
            return without(value, "cache_control")
        self.room -= 1
        self.short_lived |= not long_lived
        return value

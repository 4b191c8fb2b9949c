"""Test LLM code and provider mappings offline. Needs the `testing` extra."""

from crossturn.testing._assertions import assert_nothing_lost, assert_round_trip, assert_valid
from crossturn.testing._cassette import Cassette
from crossturn.testing._fake import Broken, FakeProvider, Stalled
from crossturn.testing._laws import Laws

__all__ = [
    "Broken",
    "Cassette",
    "FakeProvider",
    "Laws",
    "Stalled",
    "assert_nothing_lost",
    "assert_round_trip",
    "assert_valid",
]

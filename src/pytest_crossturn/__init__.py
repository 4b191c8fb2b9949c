"""The pytest plugin. It stands outside the package so that pytest can load it without importing crossturn."""

from __future__ import annotations

import re
from collections.abc import Iterator
from types import ModuleType
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from crossturn.testing import Cassette, FakeProvider


def pytest_addoption(parser: pytest.Parser) -> None:
    summary = "send the selected tests' requests for real, and write their cassettes anew"
    parser.getgroup("crossturn").addoption("--crossturn-record", action="store_true", help=summary)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "cassette(path): the file for crossturn's fixture, relative to the test's folder"
    )


def _testing() -> ModuleType:
    try:
        from crossturn import testing
    except ImportError as error:
        pytest.fail(f"this fixture needs crossturn's `testing` extra ({error})", pytrace=False)
    return testing


@pytest.fixture
def cassette(request: pytest.FixtureRequest) -> Iterator[Cassette]:
    """Replays `cassettes/<module>/<test>.json` to any SDK, or records it under --crossturn-record."""
    marker = request.node.get_closest_marker("cassette")
    name = re.sub(r"[^\w.=-]+", "_", request.node.nodeid.partition("::")[2].replace("::", "."))
    path = request.path.parent / (marker.args[0] if marker else f"cassettes/{request.path.stem}/{name.strip('_')}.json")
    with _testing().Cassette(path, record=request.config.getoption("--crossturn-record")) as opened:
        yield opened


@pytest.fixture
def fake_provider() -> Iterator[FakeProvider]:
    """Answers any SDK with the messages given to its `script`."""
    with _testing().FakeProvider() as opened:
        yield opened

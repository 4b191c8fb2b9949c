"""The pytest plugin. It stands outside the package so that pytest can load it without importing crossturn."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Generator, Iterator
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, TypeVar

import pytest

from pytest_crossturn.unused import Unused, Use, attach

if TYPE_CHECKING:
    from crossturn.testing import Cassette, FakeProvider

_Kit = TypeVar("_Kit", "Cassette", "FakeProvider")

_OUTCOME = pytest.StashKey[pytest.TestReport]()
_USE = pytest.StashKey[Use]()
_MARKED_FILES = pytest.StashKey[dict[Path, set[str]]]()
_LONGEST_NAME = 100  # in bytes, well within what any file system takes


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("crossturn")
    summary = "send the selected tests' requests for real, and write their cassettes anew"
    group.addoption("--crossturn-record", action="store_true", help=summary)
    summary = "send only the requests that a cassette has no answer to, and add them to it"
    group.addoption("--crossturn-record-missing", action="store_true", help=summary)


def pytest_configure(config: pytest.Config) -> None:
    summary = "settings for crossturn's fixture; the path is relative to the test's folder"
    config.addinivalue_line("markers", f"cassette(path=None, normalize=None, keep_headers=()): {summary}")
    if config.getoption("--crossturn-record") and config.getoption("--crossturn-record-missing"):
        raise pytest.UsageError("give either --crossturn-record or --crossturn-record-missing")
    config.pluginmanager.register(Unused(config.rootpath), "crossturn-unused")


def _testing() -> ModuleType:
    try:
        from crossturn import testing
    except ImportError as error:
        pytest.fail(f"this fixture needs crossturn's `testing` extra ({error})", pytrace=False)
    return testing


def pytest_itemcollected(item: pytest.Item) -> None:
    if path := _marked_file(item):
        item.config.stash.setdefault(_MARKED_FILES, {}).setdefault(path.resolve(), set()).add(item.nodeid)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = item.stash[_OUTCOME] = yield
    if report.when == "teardown" and _USE in item.stash:
        attach(report, item.stash[_USE])
    return report


@pytest.fixture
def cassette(request: pytest.FixtureRequest) -> Iterator[Cassette]:
    """Replays `cassettes/<module>/<test>.json` to any SDK, or records it under --crossturn-record."""
    test, anew = request.node, request.config.getoption("--crossturn-record")
    record = "missing" if request.config.getoption("--crossturn-record-missing") else anew
    if path := _marked_file(test):
        kit = _testing().Cassette(path, record=record, shared=_shares_file(test, path), **_settings(test))
    else:
        kit = _testing().Cassette(_own_file(test, anew), record=record, **_settings(test))
    yield from _during(test, kit)
    if _has_passed(test):
        users = test.config.stash.get(_MARKED_FILES, {}).get(kit.path.resolve(), {test.nodeid})
        test.stash[_USE] = Use(file=str(kit.path.resolve()), users=len(users), unused=kit._player.unused())


@pytest.fixture
def fake_provider(request: pytest.FixtureRequest) -> Iterator[FakeProvider]:
    """Answers any SDK with the messages given to its `script`."""
    yield from _during(request.node, _testing().FakeProvider())


def _during(test: pytest.Item, kit: _Kit) -> Iterator[_Kit]:
    """Like `with kit`, but pytest does not raise a test's failure inside its fixtures, so the kit is told of it."""
    yield kit.__enter__()
    outcome = test.stash.get(_OUTCOME, None)
    if _has_passed(test):
        kit.__exit__(None)
        return
    kit.__exit__(pytest.fail.Exception)
    if outcome is not None and outcome.failed and kit.failures:
        if kit.failures[0].partition("\n")[0] not in outcome.longreprtext:  # swallowed, and the likely cause
            pytest.fail(kit.failures[0], pytrace=False)


def _has_passed(test: pytest.Item) -> bool:
    outcome = test.stash.get(_OUTCOME, None)
    return outcome is not None and outcome.when == "call" and outcome.passed


def _settings(test: pytest.Item) -> dict[str, Any]:
    """Of a test's, its class's and its module's markers, the closest that has a setting decides it."""
    markers = reversed(list(test.iter_markers("cassette")))
    settings = {name: value for marker in markers for name, value in marker.kwargs.items() if name != "path"}
    for name in settings.keys() - {"normalize", "keep_headers"}:
        pytest.fail(f"the cassette marker takes path, normalize and keep_headers, and not {name}", pytrace=False)
    return settings


def _path_in(marker: pytest.Mark) -> Any:
    return marker.args[0] if marker.args else marker.kwargs.get("path")


def _marked_file(test: pytest.Item) -> Path | None:
    marker = test.get_closest_marker("cassette")
    if marker is not None and marker.kwargs:  # one that only has settings leaves the file to those further out
        marker = next(filter(_path_in, test.iter_markers("cassette")), None)
    return test.path.parent / path if marker and (path := _path_in(marker)) else None


def _shares_file(test: pytest.Item, path: Path) -> bool:
    """Whether other tests name the same file, even if they are not in this run."""
    is_marked_itself = any(marker.name == "cassette" and _path_in(marker) for marker in test.own_markers)
    users = test.config.stash.get(_MARKED_FILES, {}).get(path.resolve(), ())
    return hasattr(test, "callspec") or not is_marked_itself or len(users) > 1


def _own_file(test: pytest.Item, record: bool) -> Path:
    folder, test_id = test.path.parent / "cassettes" / test.path.stem, test.nodeid.partition("::")[2]
    name = re.sub(r"[^\w.=-]+", "_", test_id.replace("::", ".")).strip("_")
    plain = folder / f"{name}.json"
    if not hasattr(test, "callspec") and len(name.encode()) <= _LONGEST_NAME:
        return plain
    # Parameters may differ only in punctuation, in case, or beyond the cut. The hash keeps them apart.
    start = name.encode()[:_LONGEST_NAME].decode(errors="ignore")
    hashed = folder / f"{start}-{hashlib.sha256(ascii(test_id).encode()).hexdigest()[:8]}.json"
    was_stored_plainly = not record and not hashed.exists() and os.path.exists(plain)  # as release 0.1 named it
    return plain if was_stored_plainly else hashed

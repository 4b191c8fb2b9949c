"""Each framework's tool loop is recorded from a real server, and replayed when that is gone."""

import os
from itertools import product

import aiohttp
import pytest

from crossturn.testing import Cassette
from tests.frameworks.loops import ANSWER, FORMATS, MANNERS, litellm, model
from tests.loopback import serving
from tests.support import KEY, ROOT

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # the frameworks' own, about their types and models

LOOPS = [pytest.param(loop, each, id=f"{loop.__name__}-{each}") for loop in FORMATS for each in FORMATS[loop]]


@pytest.mark.parametrize("manner", MANNERS)
@pytest.mark.parametrize(("loop", "provider"), LOOPS)
def test_a_tool_loop_is_recorded_and_replayed(loop, provider, manner, tmp_path):
    with serving(model) as server, Cassette(path := tmp_path / "tape.json", record=True):
        assert loop(provider, server.url, manner) == ANSWER
    assert len(server.visits) == 2
    assert "streamed" not in manner or all(visit.asked.stream for visit in server.visits)
    assert KEY not in path.read_text()
    with Cassette(path) as cassette:
        assert loop(provider, server.url, manner) == ANSWER
    assert cassette.unused == []


@pytest.mark.parametrize("loop", FORMATS)
def test_a_recording_answers_the_frameworks_other_providers(loop, tmp_path):
    first, *others = (each for each in FORMATS[loop] if each != "gemini")  # which wraps a result in an object
    with serving(model) as server, Cassette(path := tmp_path / "tape.json", record=True):
        loop(first, server.url, "sync")
    for provider in others:
        with Cassette(path):
            assert loop(provider, server.url, "async streamed") == ANSWER


def test_litellm_keeps_its_own_aiohttp(tmp_path, monkeypatch):
    sent, real = [], aiohttp.ClientRequest.send
    monkeypatch.setattr(aiohttp.ClientRequest, "send", lambda *given: sent.append(given) or real(*given))
    with serving(model) as server, Cassette(tmp_path / "tape.json", record=True):
        litellm("anthropic", server.url, "async")
    assert len(sent) == 2


SUITE = """
import pytest
from tests.conftest import offline
from tests.frameworks.loops import ANSWER, FORMATS, MANNERS

def case(folder, loop, manner):
    # Importing a framework takes seconds, so each is given to one worker.
    worker = pytest.mark.xdist_group("a" if loop.__name__ in ("langchain", "pydantic_ai") else "b")
    return pytest.param(loop, manner, marks=[worker, pytest.mark.cassette(f"{{folder}}/{{loop.__name__}} {{manner}}")])

CASES = [case(folder, loop, manner) for folder in ("old", "new") for loop in FORMATS for manner in MANNERS]

@pytest.mark.parametrize(("loop", "manner"), CASES)
def test_loop(cassette, loop, manner):
    assert loop("openai-chat", "{url}", manner) == ANSWER
"""


def test_xdists_workers_replay_and_record(pytester, monkeypatch):
    def run_here(folder, record):
        for loop, manner in product(FORMATS, MANNERS):
            with Cassette(pytester.path / folder / f"{loop.__name__} {manner}", record=record):
                assert loop("openai-chat", server.url, manner) == ANSWER

    pytest.importorskip("xdist")
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    options = ("-pxdist", "-ppytest_crossturn", "-n2", "--dist=loadgroup", "--crossturn-record-missing")
    with serving(model) as server:
        run_here("old", record=True)
        server.visits.clear()
        pytester.makepyfile(test_it=SUITE.format(url=server.url))
        pytester.runpytest_subprocess(*options).assert_outcomes(passed=32)
    assert len(server.visits) == 16 * 2  # only those that had no cassette
    run_here("new", record=False)

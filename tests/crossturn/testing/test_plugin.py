import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import crossturn as ct

TESTS = """
import httpx, pytest

def ask(question):
    body = {{"model": "m", "messages": [{{"role": "user", "content": question}}]}}
    return httpx.post("{url}/chat/completions", json=body).json()["choices"][0]["message"]["content"]

{marker}
@pytest.mark.parametrize("question", {questions})
def test_echo(cassette, question):
    assert ask(question) == question
"""
ALIKE = ["2+2", "2*2", "2 2", "a", "A", "é" * 300 + "1", "é" * 300 + "2"]


pytestmark = pytest.mark.usefixtures("few_plugins")


@pytest.fixture
def few_plugins(monkeypatch):
    """The others take seconds to load."""
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("PYTEST_PLUGINS", "pytest_crossturn")


@pytest.fixture
def echo():
    """A server on loopback that says the question back, until its key expires."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            reply = ct.encode_response(ct.assistant(body["messages"][0]["content"]), "openai-chat").body
            self.send_response(401 if server.expired else 200)
            self.end_headers()
            self.wfile.write(json.dumps({"error": "expired"} if server.expired else reply).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.expired, server.url = False, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def write(pytester, echo, questions, marker=""):
    pytester.makepyfile(test_it=TESTS.format(url=echo.url, questions=questions, marker=marker))


def test_each_parameter_gets_its_own_file_and_a_failed_recording_leaves_it(pytester, echo):
    write(pytester, echo, ALIKE)
    pytester.runpytest_subprocess("--crossturn-record").assert_outcomes(passed=7)
    assert len({path.name.lower() for path in pytester.path.glob("cassettes/test_it/*")}) == 7
    echo.expired = True
    pytester.runpytest_subprocess("--crossturn-record").assert_outcomes(failed=7)
    pytester.runpytest_subprocess().assert_outcomes(passed=7)


def test_tests_that_name_one_file_keep_each_others_answers(pytester, echo):
    write(pytester, echo, ["first", "second"], "@pytest.mark.cassette('both.json')")
    pytester.runpytest_subprocess("--crossturn-record").assert_outcomes(passed=2)
    pytester.runpytest_subprocess("--crossturn-record", "test_it.py::test_echo[first]").assert_outcomes(passed=1)
    echo.expired = True
    pytester.runpytest_subprocess().assert_outcomes(passed=2)
    assert len(json.loads((pytester.path / "both.json").read_text())["exchanges"]) == 2


def test_a_file_named_as_in_release_0_1_is_found(pytester, echo):
    write(pytester, echo, ["New York/north"])
    pytester.runpytest_subprocess("--crossturn-record").assert_outcomes(passed=1)
    (path,) = pytester.path.glob("cassettes/test_it/*")
    path.rename(path.with_name("test_echo_New_York_north.json"))
    pytester.runpytest_subprocess().assert_outcomes(passed=1)


def test_a_miss_is_reported_once(pytester, echo):
    write(pytester, echo, ["unrecorded"])
    pytester.runpytest_subprocess().assert_outcomes(failed=1, errors=0)


def test_only_what_is_missing_is_recorded_and_what_is_left_over_is_listed(pytester, echo):
    marker = "@pytest.mark.cassette('both.json')"
    write(pytester, echo, ["first", "second"], marker)
    assert "asked for" not in pytester.runpytest_subprocess("--crossturn-record-missing").stdout.str()
    write(pytester, echo, ["first", "third"], marker)
    result = pytester.runpytest_subprocess("--crossturn-record-missing")
    result.assert_outcomes(passed=2)
    result.stdout.fnmatch_lines(["*no test of this run asked for*", "both.json", "  POST * 'second'"], consecutive=True)
    assert result.stdout.str().count("POST") == 1
    assert len(json.loads((pytester.path / "both.json").read_text())["exchanges"]) == 3
    assert "asked for" not in pytester.runpytest_subprocess("-k", "first").stdout.str()


def test_workers_share_a_file_and_agree_on_what_is_left_over(pytester, echo):
    pytest.importorskip("xdist")
    questions, marker = [f"question {number}" for number in range(12)], "@pytest.mark.cassette('all.json')"
    write(pytester, echo, questions, marker)
    pytester.runpytest_subprocess("-pxdist", "-n2", "--crossturn-record-missing").assert_outcomes(passed=12)
    write(pytester, echo, questions[1:], marker)
    result = pytester.runpytest_subprocess("-pxdist", "-n2")
    result.stdout.fnmatch_lines(["all.json", "  POST * 'question 0'"], consecutive=True)
    assert result.stdout.str().count("POST") == 1


def test_a_modules_marker_normalizes_and_a_tests_names_the_file(pytester, echo):
    marker = "pytestmark = pytest.mark.cassette(normalize=str.lower)\n@pytest.mark.cassette('named.json')"
    write(pytester, echo, ["hi"], marker)
    pytester.runpytest_subprocess("--crossturn-record").assert_outcomes(passed=1)
    (path := pytester.path / "named.json").write_text(path.read_text().replace('"hi"', '"HI"', 1))
    pytester.runpytest_subprocess("--strict-markers").assert_outcomes(passed=1)


def test_a_misspelt_setting_is_named(pytester, echo):
    write(pytester, echo, ["hi"], "@pytest.mark.cassette(normalise=str.lower)")
    pytester.runpytest_subprocess().stdout.fnmatch_lines(["*and not normalise*"])

"""Which recorded answer a request gets, and what is recorded when there is none."""

import json
import re
import shutil

import httpx
import pytest

import crossturn as ct
from crossturn.testing import Cassette, FakeProvider
from tests.loopback import serving
from tests.support import DATA, FORMATS, LOOK, call, connection, loop
from tests.write_cassettes import ANSWER, tool_loop


def without_dates(text):
    return re.sub(r"\d{4}-\d\d-\d\d", "DATE", text)


def dated(day):
    return [ct.system(f"Today is {day}."), *loop(call(since=day), result=f"Nothing since {day}")]


@pytest.mark.parametrize("provider", FORMATS)
def test_normalize_is_applied_to_both_sides_in_any_format(provider, tmp_path):
    with Cassette(path := tmp_path / "tape.json", record=FakeProvider("None"), normalize=without_dates):
        connection("anthropic").send(dated("2030-01-01"), tools=[LOOK])
    assert "2030-01-01" in path.read_text()
    with Cassette(path, normalize=without_dates):
        assert connection(provider).send(dated("2031-02-02"), tools=[LOOK]).text == "None"
    with pytest.raises(pytest.fail.Exception, match="2031-02-02"), Cassette(path):
        connection(provider).send(dated("2031-02-02"), tools=[LOOK])


def test_of_requests_that_count_as_the_same_the_very_same_goes_first(tmp_path):
    model = connection("anthropic")
    with Cassette(path := tmp_path / "tape.json", record=FakeProvider("First", "Second")):
        for day in ("2030-01-01", "2030-01-02"):
            model.send(dated(day))
    with Cassette(path, normalize=without_dates):
        assert [model.send(dated(day)).text for day in ("2030-01-02", "2040-01-01")] == ["Second", "First"]


@pytest.mark.parametrize(("normalize", "words"), [(lambda text: None, "has to return a text"), (int, "ValueError")])
def test_a_faulty_normalize_is_named(normalize, words):
    with pytest.raises(pytest.fail.Exception, match=words), Cassette(DATA / "v1/cassette.json", normalize=normalize):
        tool_loop(connection("anthropic").send)


@pytest.mark.parametrize("settings", [{"record": "once"}, {"normalize": "DATE"}])
def test_a_bad_setting_is_refused(settings, tmp_path):
    with pytest.raises(ct.InputError, match=next(iter(settings))):
        Cassette(tmp_path / "tape.json", **settings)


LABELS = {
    "anthropic": lambda who: {"metadata": {"user_id": who}},
    "openai-chat": lambda who: {"user": who, "prompt_cache_key": who, "safety_identifier": who},
    "openai-responses": lambda who: {"metadata": {"run": who}, "prompt_cache_key": who},
    "gemini": lambda who: {"labels": {"run": who}},
    "bedrock": lambda who: {"requestMetadata": {"run": who}},
}


@pytest.mark.parametrize("provider", LABELS)
def test_labels_do_not_decide_a_match_and_options_do(provider, tmp_path):
    model, path = connection(provider), tmp_path / "tape.json"
    for record, labels in (
        (FakeProvider("Hello"), LABELS[provider]("ada")),
        (False, LABELS[provider]("bob")),
        (False, {}),
    ):
        with Cassette(path, record=record):
            assert model.send([ct.user("Hi")], extra_body=labels).text == "Hello"
    with pytest.raises(pytest.fail.Exception, match="4321"), Cassette(path):
        model.send([ct.user("Hi")], max_tokens=4321)


def ask(url, question, token="unused"):
    body = {"model": "m", "messages": [{"role": "user", "content": question}]}
    response = httpx.post(f"{url}/chat/completions", json=body, headers={"authorization": f"Bearer {token}"})
    return response.json()["choices"][0]["message"]["content"]


def test_only_what_is_missing_is_sent_and_the_rest_stays(tmp_path):
    path = tmp_path / "tape.json"
    with serving(lambda visit: visit.reply(f"Answer {len(server.visits)}")) as server:
        with Cassette(path, record="missing"):
            assert [ask(server.url, each) for each in "AAB"] == ["Answer 1", "Answer 2", "Answer 3"]
        before = json.loads(path.read_text())["exchanges"]
        with Cassette(path, record="missing") as cassette:
            assert [ask(server.url, each) for each in "ACA"] == ["Answer 1", "Answer 4", "Answer 2"]
    assert cassette.unused == [f"POST {server.url}/chat/completions 'B'"]
    assert json.loads(path.read_text())["exchanges"][:3] == before
    with Cassette(path):
        assert [ask(server.url, each) for each in "CB"] == ["Answer 4", "Answer 3"]


def test_what_is_missing_gets_a_real_token(tmp_path):
    def answer(visit):
        if visit.path == "/token":
            visit.say({"access_token": "planted-token-0123"})
        else:
            visit.reply(str("planted" in visit.headers["authorization"]))

    with serving(answer) as server:
        for question in "AB":
            with Cassette(path := tmp_path / "tape.json", record="missing"):
                assert ask(server.url, question, httpx.post(f"{server.url}/token").json()["access_token"]) == "True"
    assert (len(json.loads(path.read_text())["exchanges"]), "planted" in path.read_text()) == (3, False)


def test_a_version_1_cassette_is_rewritten_only_when_it_gains_something(tmp_path):
    path = shutil.copy(DATA / "v1/cassette.json", tmp_path / "tape.json")
    with Cassette(path, record="missing"):
        tool_loop(connection("gemini").send)
    assert path.read_bytes() == (DATA / "v1/cassette.json").read_bytes()
    with serving(lambda visit: visit.reply("Hello")) as server, Cassette(path, record="missing"):
        ask(server.url, "Hi")
    with Cassette(path):
        assert (tool_loop(connection("gemini").send)[-1].text, ask(server.url, "Hi")) == (ANSWER, "Hello")
    assert [json.loads(path.read_text())[key] for key in ("crossturn_cassette", "origin")] == [2, "written"]

"""The file: it grows with the conversation, gives every request back exactly, and opens in each version."""

import json

import httpx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import crossturn as ct
from crossturn._files.cassettes import Exchange, Tape, read_tape, write_tape
from crossturn.testing import Cassette, FakeProvider
from tests.support import DATA, FORMATS, connection
from tests.write_cassettes import ANSWER, FORECAST_URL, PICTURE, long_talk, tool_loop

URL = "https://api.anthropic.com/v1/messages"


def written(bodies):
    return write_tape(Tape("written", "a test", [Exchange(URL, body, 200, {}) for body in bodies]))


def turn(number):
    return {"role": "user", "content": f"{number} {'word ' * 80}"}


HISTORIES = {
    "growing": lambda n: [turn(each) for each in range(n)],
    "with a new system prompt each time": lambda n: [{"content": f"It is {n}"}, *map(turn, range(n))],
    "with a moving cache marker": lambda n: [*map(turn, range(n - 1)), turn(n - 1) | {"cache": True}],
    "trimmed": lambda n: [turn(each) for each in range(n // 2, n)],
    "of two conversations in turn": lambda n: [turn((n % 2, each)) for each in range(n // 2)],
    "that says the same again and again": lambda n: [turn(each % 2) for each in range(n)],
}


@pytest.mark.parametrize("history", HISTORIES)
def test_the_size_is_linear_for_a_history(history):
    bodies = [{"system": "Be brief. " * 500, "messages": HISTORIES[history](n)} for n in range(1, 201)]
    assert len(written(bodies)) < 2.2 * len(written(bodies[:100]))
    assert len(written(bodies)) < 200 * 1500
    assert [each.request for each in read_tape(json.loads(written(bodies))).exchanges] == bodies


ITEMS = st.sampled_from(
    [1, 1.0, True, None, [], ["a" * 999], "a" * 999, "b" * 600, "\ud800", {"$repeat": 1}, {"$literal": "c" * 999}]
)


@settings(max_examples=200)
@given(st.lists(st.dictionaries(st.sampled_from(["a", "b", "$repeat"]), ITEMS | st.lists(ITEMS, max_size=6))))
def test_any_requests_come_back_exactly(bodies):
    back = [each.request for each in read_tape(json.loads(written(bodies))).exchanges]
    assert json.dumps(back) == json.dumps(bodies)


def test_a_conversation_before_another_changes_nothing_in_it():
    first, second = ([{"messages": [turn((name, each)) for each in range(n)]} for n in range(1, 9)] for name in "AB")
    assert json.loads(written(first + second))["exchanges"][8:] == json.loads(written(second))["exchanges"]


def tape_of(*lists):
    exchanges = [{"url": URL, "request": {"messages": each}, "status": 200} for each in lists]
    return {"crossturn_cassette": 2, "origin": "written", "source": "a test", "exchanges": exchanges}


@pytest.mark.parametrize(
    ("document", "words"),
    [
        (tape_of([{"$repeat": 1}]), r"exchanges\[0\].request.messages: .* no earlier exchange"),
        (tape_of([1], [{"$repeat": 2}]), "no earlier exchange"),
        (tape_of([1], [{"$repeat": "1"}]), r"a bad \$repeat"),
        (tape_of([1, 2], {"$repeat": 2}), "has to be 1"),
        (tape_of([1], *([{"$repeat": 2**n}] * 2 for n in range(40))), "limit of 1,000,000 items"),
        (tape_of(["a" * 2**20], *([{"$repeat": 2**n}] * 2 for n in range(15))), "limit of 512 MiB"),
        (tape_of() | {"exchanges": [{"url": URL}]}, "needs an HTTP `status`"),
    ],
)
def test_a_damaged_file_is_refused_with_the_place(document, words):
    with pytest.raises(ct.InputError, match=words):
        read_tape(document)


@pytest.mark.parametrize("provider", FORMATS)
def test_the_golden_files_play(provider):
    with Cassette(DATA / "v1/cassette.json"):
        assert tool_loop(connection(provider).send)[-1].text == ANSWER
    with Cassette(DATA / "v2/cassette.json") as cassette:
        assert long_talk(connection(provider))[-1].text == ANSWER
        assert httpx.get(FORECAST_URL).content == PICTURE
    assert cassette.unused == []


def test_the_golden_files_load():
    assert '"$repeat"' in (DATA / "v2/cassette.json").read_text(encoding="utf-8")
    for version, length in (("v1", 6), ("v2", 6)):
        messages = ct.load(DATA / version / "cassette.json").messages
        assert (len(messages), messages[-1].text) == (length, ANSWER)


def test_the_fake_holds_one_copy_of_a_history():
    with FakeProvider("One", "Two") as fake:
        reply = connection("anthropic").send([ct.user("Hi")])
        connection("anthropic").send([ct.user("Hi"), reply, ct.user("More")])
    assert fake.requests[1].messages[0] is fake.requests[0].messages[0]

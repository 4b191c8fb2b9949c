import json
import shutil
import subprocess
import sys
import threading
import time

import pytest

import crossturn as ct
from crossturn._bridge.answers import as_json
from crossturn._replay import pacing
from crossturn.testing import FakeProvider
from tests.support import DATA, FORMATS, KEY, call, client, connection

RECORDED = [
    ct.user("How many?"),
    ct.assistant(call("a", item="pears", ripe=True)),
    ct.tool_result("a", "seven"),
    ct.assistant(call("b", item="plums")),
    ct.tool_result("b", "none"),
    ct.assistant("Seven pears."),
]
ANSWERS = {
    1: ct.assistant(call("x", ripe=True, item="pears")),
    3: ct.assistant(call("y", item="figs")),
    5: ct.assistant(call("z", "count")),
}


def by_length(request):
    return ANSWERS[len(request.messages)]


def test_each_turn_gets_the_recorded_history_and_is_compared():
    with FakeProvider(*[by_length] * 3) as fake:
        turns = ct.replay(RECORDED, connection("gemini"))
    assert [(turn.index, turn.same_tools, turn.same_arguments) for turn in turns] == [
        (1, True, True),
        (3, True, False),
        (5, False, False),
    ]
    longest = max(fake.requests, key=lambda request: len(request.messages))
    assert [each.arguments for message in longest.messages for each in message.tool_calls] == [
        {"item": "pears", "ripe": True},
        {"item": "plums"},
    ]
    assert longest.tools[0].parameters["properties"] == {"item": {"type": "string"}, "ripe": {"type": "boolean"}}


def test_concurrency_is_reached_and_not_passed():
    together, running, most = threading.Barrier(2, timeout=10), [], []

    def answer(request):
        running.append(request)
        most.append(len(running))
        together.wait()
        running.remove(request)
        return "Yes"

    conversation = [each for number in range(6) for each in (ct.user(str(number)), ct.assistant("No"))]
    with FakeProvider(*[answer] * 6):
        turns = ct.replay(conversation, connection("anthropic"), concurrency=2)
    assert ([turn.replayed.text for turn in turns], max(most)) == (["Yes"] * 6, 2)


def test_an_interrupted_run_resumes_without_paying_twice(tmp_path):
    def interrupt(turn):
        raise KeyboardInterrupt

    results, model = tmp_path / "results.jsonl", connection("openai-chat")
    with FakeProvider(*[by_length] * 3) as fake:
        with pytest.raises(KeyboardInterrupt):
            ct.replay(RECORDED, model, concurrency=1, results=results, on_turn=interrupt)
        with results.open("a") as file:
            file.write('{"key": "cut sh')
        turns = ct.replay(RECORDED, model, results=results)
        assert turns == ct.replay(RECORDED, model, results=results)
    assert sorted(len(request.messages) for request in fake.requests) == [1, 3, 5]
    assert [turn.replayed.tool_calls for turn in turns] == [each.tool_calls for each in ANSWERS.values()]


def test_a_failed_turn_is_kept_and_tried_again_and_another_model_starts_afresh(tmp_path):
    results = tmp_path / "results.jsonl"
    with FakeProvider(500, "Yes", "Oui"):
        (failed,) = ct.replay(RECORDED[:2], connection("anthropic"), results=results)
        texts = [
            ct.replay(RECORDED[:2], connection(each), results=results)[0].replayed.text
            for each in ("anthropic", "gemini")
        ]
    assert (failed.replayed, failed.same_tools, texts) == (None, False, ["Yes", "Oui"])
    assert "ProviderError: 500" in json.loads(results.read_text().splitlines()[0])["error"]


def test_another_kind_of_file_is_not_appended_to(tmp_path):
    (results := tmp_path / "notes.jsonl").write_text('{"messages": []}\n')
    with pytest.raises(ct.InputError, match="left alone"):
        ct.replay(RECORDED, connection("anthropic"), results=results)
    assert results.read_text() == '{"messages": []}\n'


class Answers(FakeProvider):
    """A pair in the script is a status and a body, which go out as they are."""

    def answer(self, asked, request):
        return (
            as_json(*self._script.popleft()) if isinstance(self._script[0], tuple) else super().answer(asked, request)
        )


@pytest.mark.parametrize("provider", FORMATS[:3])
def test_an_unreadable_reply_fails_its_turn_alone(provider):
    with Answers("Yes", (200, {"id": "x", "choices": [], "content": 7, "output": 7}), "Yes"):
        turns = ct.replay(RECORDED, connection(provider), concurrency=1)
    assert [turn.error and turn.error.partition(":")[0] for turn in turns] == [None, "ProviderError", None]


@pytest.mark.parametrize("provider", FORMATS)
def test_a_key_that_an_error_or_a_reply_echoes_is_not_written(provider, tmp_path):
    refusal = {"error": {"message": f"Bad key {KEY}"}, "message": f"Bad key {KEY}"}
    with Answers((400, refusal), f"Your key is {KEY}"):
        turns = ct.replay(RECORDED[:4], connection(provider), concurrency=1, results=tmp_path / "results.jsonl")
    assert "Bad key <redacted>" in turns[0].error
    turns.write_report(tmp_path / "report.html")
    assert [KEY in path.read_text() for path in tmp_path.iterdir()] == [False, False]


def test_a_turn_that_was_recorded_as_two_messages_is_judged_as_one():
    recorded = [RECORDED[0], ct.assistant("Let me look."), *RECORDED[1:3]]
    with FakeProvider(ANSWERS[1]):
        (turn,) = ct.replay(recorded, connection("anthropic"))
    assert (turn.index, turn.recorded.text, turn.same_arguments) == (1, "Let me look.", True)


def chat(turns, topic="Question"):
    return [each for number in range(turns) for each in (ct.user(f"{topic} {number + 1}"), ct.assistant("No"))]


def models(*names):
    return [ct.connect(client("openai-chat"), model=name, provider="openai-chat") for name in names]


def rows_in(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def echo(request):
    return f"{request.model}: {request.messages[-1].text}"


def test_every_row_names_its_conversation_turn_and_model(tmp_path):
    with FakeProvider(*[echo] * 6):
        conversations = {"fruit": chat(2, "Pear"), "nuts": chat(1, "Pecan")}
        turns = ct.replay(conversations, models("a", "b"), results=tmp_path / "r.jsonl")
    places = [("fruit", 1, "Pear 1"), ("fruit", 2, "Pear 2"), ("nuts", 1, "Pecan 1")]
    expected = [(name, number, model, f"{model}: {text}") for name, number, text in places for model in "ab"]
    assert [(turn.conversation, turn.number, turn.model, turn.replayed.text) for turn in turns] == expected
    rows = rows_in(tmp_path / "r.jsonl")
    stored = [(row["conversation"], row["turn"], row["model"], row["replayed"]["content"][0]["text"]) for row in rows]
    assert sorted(stored) == expected


def chosen(conversations, **choice):
    (estimate,) = ct.replay(conversations, models("a"), dry_run=True, **choice).estimates
    return [(int(name), number) for name, number, _ in estimate.requests]


def test_turns_are_chosen_by_range_and_limit_and_a_limit_ends_the_reading():
    conversations = iter([chat(4, "A"), chat(2, "B"), chat(3, "C")])
    assert chosen(conversations, turns=range(2, 4), limit=3) == [(1, 2), (1, 3), (2, 2)]
    assert next(conversations) == chat(3, "C")


def test_a_sample_depends_on_its_seed_alone_and_a_larger_one_holds_it():
    conversations = [chat(20, "A"), chat(20, "B")]
    small, large = chosen(conversations, sample=5), chosen(conversations, sample=15)
    assert small == sorted(small) == chosen(conversations, sample=5) != chosen(conversations, sample=5, sample_seed=1)
    assert (len(small), len(large), set(small) < set(large), {name for name, _ in large}) == (5, 15, True, {1, 2})


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"limit": 0}, "limit must be at least 1"),
        ({"sample": "5"}, "sample must be at least 1"),
        ({"turns": "1-3"}, "turns is a range"),
        ({"score": 3}, "score is a function"),
        ({"max_token": 3}, "max_tokens"),
        ({"connection": "gpt-5"}, "what `connect` gives"),
        ({"connection": models("a", "a")}, "given twice"),
        ({"conversation": "chat.json"}, "got str"),
        ({"conversation": [[{"role": "user"}]]}, "conversation 1: expected a Message"),
    ],
)
def test_bad_arguments_are_named(arguments, cause):
    with FakeProvider(), pytest.raises(ct.InputError, match=cause):
        ct.replay(**{"conversation": RECORDED, "connection": models("a")} | arguments)


@pytest.mark.parametrize(("status", "kind"), [(401, "auth"), (403, "auth"), (404, "not_found")])
def test_a_bad_key_or_model_stops_the_run_at_once_and_what_is_paid_for_stays(status, kind, tmp_path):
    with FakeProvider("Yes", status) as fake, pytest.raises(ct.ProviderError, match="b at openai-chat") as caught:
        ct.replay(chat(30), models("a", "b"), concurrency=1, results=tmp_path / "r.jsonl")
    assert (caught.value.kind, len(fake.requests), len(rows_in(tmp_path / "r.jsonl"))) == (kind, 2, 1)


def test_a_404_from_a_model_that_has_answered_fails_one_turn():
    with FakeProvider("Yes", 404, "Yes"):
        turns = ct.replay(chat(3), models("a"), concurrency=1)
    assert [turn.outcome for turn in turns] == ["answered", "failed", "answered"]


class Limited(FakeProvider):
    """Refuses the first request, and says when to come back."""

    def __init__(self, seconds, *script, code="rate_limit_exceeded"):
        super().__init__(*script)
        self.times, self._seconds, self._code = [], seconds, code

    def answer(self, asked, request):
        self.times.append(time.monotonic())
        if len(self.times) > 1:
            return super().answer(asked, request)
        refusal = as_json(429, {"error": {"message": "Slow down", "code": self._code}})
        refusal.headers["retry-after"] = str(self._seconds)
        return refusal


def test_a_rate_limit_is_waited_out_for_as_long_as_the_provider_says(monkeypatch):
    monkeypatch.setattr(pacing, "WAITS", (0,))
    with Limited(0.3, "Yes") as fake:
        (turn,) = ct.replay(chat(1), models("a"))
    assert turn.replayed.text == "Yes"
    assert fake.times[1] - fake.times[0] >= 0.3
    assert turn.seconds < time.monotonic() - fake.times[0] - 0.29


@pytest.mark.parametrize("fake", [Limited(86400), Limited(1, code="insufficient_quota")])
def test_a_limit_that_will_not_pass_stops_the_run(fake):
    with fake, pytest.raises(ct.ProviderError, match="replay stopped"):
        ct.replay(chat(9), models("a"), concurrency=1)
    assert len(fake.times) == 1


def test_a_turn_that_stays_limited_fails_and_five_in_a_row_stop_the_run(monkeypatch):
    monkeypatch.setattr(pacing, "WAITS", (0, 0))
    with FakeProvider(429, 529, "Yes", *[429] * 15) as fake, pytest.raises(ct.ProviderError, match="replay stopped"):
        ct.replay(chat(9), models("a"), concurrency=1)
    assert len(fake.requests) == 18


def test_scores_are_stored_and_a_new_function_scores_old_answers(tmp_path):
    def run(**options):
        return ct.replay(chat(2), models("a"), concurrency=1, results=tmp_path / "r.jsonl", **options)

    def named(recorded, replayed):
        return {"same": recorded.text == replayed.text, "long": len(replayed.text) if replayed.text != "No" else None}

    with FakeProvider("No", "Maybe"):
        assert [turn.scores for turn in run(score=lambda old, new: len(new.text))] == [{"score": 2}, {"score": 5}]
        assert run().summaries[0].scores["score"].mean == 3.5
        assert run(score=named) == run(score=named)
    stored = [row["scores"] for row in rows_in(tmp_path / "r.jsonl")]
    assert stored == [{"score": 2}, {"score": 5}, {"same": 1}, {"same": 0, "long": 5}]


@pytest.mark.parametrize("score", [lambda old, new: 1 / 0, lambda old, new: "good", lambda old, new: float("nan")])
def test_a_scoring_function_that_fails_stops_the_run_and_loses_no_answer(score, tmp_path):
    with FakeProvider("Yes"), pytest.raises(ct.InputError, match="a's answer to turn 1 of conversation 1"):
        ct.replay(chat(3), models("a"), concurrency=1, score=score, results=tmp_path / "r.jsonl")
    assert [row["outcome"] for row in rows_in(tmp_path / "r.jsonl")] == ["answered"]


def test_a_damaged_row_is_named(tmp_path):
    results = shutil.copy(DATA / "v1/trip.replay.jsonl", tmp_path)
    with open(results, "a") as file:
        file.write('{"key": "k", "replayed": {"role": "assistant"}, "seconds": "soon"}\n')
    with pytest.raises(ct.InputError, match=r"line 3 .*seconds"):
        ct.replay(RECORDED, models("a"), results=results)


def test_importing_the_package_does_not_import_replay():
    code = "import sys, crossturn; assert 'crossturn._replay' not in sys.modules; assert 'replay' in dir(crossturn)"
    subprocess.run([sys.executable, "-c", code], check=True)

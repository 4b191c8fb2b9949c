import json
import shutil

import pytest

import crossturn as ct
from crossturn._cli.main import main
from crossturn.testing import FakeProvider
from tests.support import CASSETTES, DATA, KEY

TRIP = CASSETTES / "trip.json"
GPT = "--to openai-chat --model gpt-5 --jobs 1"
BERGEN = ct.assistant(ct.ToolCall("x", "weather", {"city": "Bergen"})).replace(usage=ct.Usage(1000, 100))


@pytest.fixture
def replay(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY"):
        monkeypatch.setenv(name, KEY)

    def replay(flags, *files):
        try:
            status = main(["replay", *map(str, files or [TRIP]), *flags.split()])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return replay


def rows_in(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def write_chats(path, *topics, turns=1):
    path.parent.mkdir(exist_ok=True)
    chats = ([m for n in range(turns) for m in (ct.user(f"{topic}{n + 1}"), ct.assistant("Yes"))] for topic in topics)
    path.write_text("".join(ct.dumps(chat) + "\n" for chat in chats))
    return path


def test_the_summary_is_short_detail_is_on_request_and_a_second_run_sends_nothing(replay, tmp_path):
    flags = f"{GPT} --base-url http://127.0.0.1:9/v1"
    with FakeProvider(BERGEN, "[bold]Umbrella\x1b[2J"):
        _, estimate, said = replay(f"{flags} --dry-run")
        status, out, _ = replay(flags)
        assert replay(flags)[1] == out
        assert "0 requests" in replay(f"{flags} --dry-run")[2]
        detail = replay(f"{flags} --detail")[1]
    assert ("2 requests" in said, "trip.json, turn 2" in estimate, "$0.0" in estimate) == (True, True, True)
    assert (status, len(rows_in(tmp_path / "trip.replay.jsonl"))) == (0, 2)
    assert "gpt-5 1/1 100% 0/1 0% 1/1 100%" in " ".join(out.split())
    assert ("Bergen" in out, "Bergen" in detail, "[bold]Umbrella\\x1b[2J" in detail) == (False, True, True)


def test_a_dry_run_needs_no_key(replay):
    assert replay("--to groq --model m --dry-run")[0] == 0


def test_results_of_version_0_1_resume(replay, tmp_path):
    shutil.copy(DATA / "v1/trip.replay.jsonl", tmp_path)
    with FakeProvider():
        status, out, _ = replay(f"{GPT} --base-url http://127.0.0.1:9/v1 --max-tokens 500 --detail --report r.html")
    assert (status, "Take an umbrella." in out, "version 0.1 stored 2 answers" in out) == (0, True, True)
    assert (tmp_path / "trip.replay.jsonl").read_bytes() == (DATA / "v1/trip.replay.jsonl").read_bytes()


def test_each_model_goes_with_the_provider_before_it(replay):
    with FakeProvider(*["Yes"] * 3):
        out = replay("--model a --to openai-chat --model b --to anthropic --model a --limit 1 --json")[1]
    found = [(each["provider"], each["model"], each["turns"]) for each in json.loads(out)]
    assert found == [("openai-chat", "a", 1), ("openai-chat", "b", 1), ("anthropic", "a", 1)]


def test_many_files_are_named_a_shared_turn_is_paid_once_and_results_are_no_input(replay, tmp_path):
    files = [write_chats(tmp_path / "a.jsonl", "One", "Two"), write_chats(tmp_path / "b.jsonl", "One")]
    with FakeProvider("First", "Second"):
        replay(GPT, *files)
        assert replay(GPT, *sorted(tmp_path.glob("*.jsonl")))[0] == 0
    rows = rows_in(tmp_path / "all.replay.jsonl")
    found = {row["conversation"]: row["replayed"]["content"][0]["text"] for row in rows}
    assert (len(rows), found) == (3, {"a.jsonl#1": "First", "a.jsonl#2": "Second", "b.jsonl": "First"})


def test_ranges(replay, tmp_path):
    with FakeProvider(*["Yes"] * 5) as fake:
        replay(f"{GPT} --turns 1,3-4,8-", write_chats(tmp_path / "a.jsonl", "Q", turns=9))
    assert [each.messages[-1].text for each in fake.requests] == ["Q1", "Q3", "Q4", "Q8", "Q9"]


@pytest.mark.parametrize("reference", ["judge.py:length", "judge:length"])
def test_a_scoring_function_is_loaded_by_file_or_module(replay, tmp_path, reference):
    (tmp_path / "judge.py").write_text("SIZE = len\ndef length(recorded, replayed):\n    return SIZE(replayed.text)\n")
    with FakeProvider("No", "Maybe"):
        (summary,) = json.loads(replay(f"{GPT} --score {reference} --json")[1])
    assert summary["scores"] == {"score": {"mean": 3.5, "lowest": 2, "highest": 5, "turns": 2}}


def test_a_failed_turn_is_status_1_and_a_bad_key_is_one_line(replay):
    with FakeProvider(400, "Yes", 401):
        failed, refused = replay(GPT), replay(GPT)
    assert (failed[0], "asked for status 400" in failed[1]) == (1, True)
    assert (refused[:2], refused[2].count("\n"), "gpt-5 at openai-chat" in refused[2]) == ((2, ""), 1, True)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--turns 5-2", "ends before it begins"),
        ("--turns 0", "from 1 up"),
        ("--turns 7-", "no assistant turn"),
        ("--to anthropic", "needs a --model"),
        ("--model gpt-5", "given twice"),
        ("--score judge", "FILE.py:FUNCTION"),
        ("--score missing.py:judge", "cannot load"),
        ("--report missing/r.html", "cannot write the report"),
        ("--report trip.replay.jsonl", "would overwrite"),
    ],
)
def test_bad_arguments_are_one_line_and_cost_nothing(replay, flags, cause):
    with FakeProvider():
        status, out, err = replay(f"{GPT} {flags}")
    assert (status, out, err.count("\n"), cause in err) == (2, "", 1, True)

import io
import json
import sys

import pytest

import crossturn as ct
from crossturn._cli.main import main
from tests import samples
from tests.support import CASSETTES

TRIP = CASSETTES / "trip.json"
LINE = json.dumps({"messages": [{"role": "user", "content": "Hi"}]})


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        try:
            status = main([str(each) for each in arguments])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


def test_translate_puts_the_body_on_stdout_and_the_changes_on_stderr(run):
    status, out, err = run("translate", "-", "--to", "gemini", stdin=json.dumps(samples.ANTHROPIC_REQUEST))
    assert (status, json.loads(out)) == (0, ct.translate(samples.ANTHROPIC_REQUEST, "anthropic", "gemini").body)
    assert "drop thinking at $.messages[1]" in err


def test_the_claude_cli_gets_one_line(run):
    assert run("translate", TRIP, "--to", "claude-cli")[1].count("\n") == 1


@pytest.mark.parametrize(
    ("arguments", "stdin", "status", "cause"),
    [
        (["translate", "-", "--to", "gemini"], "{oops", 2, "not JSON"),
        (
            ["translate", "-", "--to", "gemini"],
            '{"messages": [{"role": "user", "content": 5}]}',
            2,
            "$.messages[0].content",
        ),
        (["translate", "-", "--to", "gemni"], LINE, 2, "did you mean 'gemini'"),
        (["translate", "absent.json", "--to", "gemini"], "", 2, "cannot read"),
        (["translate", "-", "--to", "gemini", "-o", "absent/out"], LINE, 2, "absent/out"),
        (["translate", TRIP, "--to", "gemini", "--strict"], "", 1, "would be lost"),
        (["translate", TRIP, "--to", "gemini", "--jobs", "0"], "", 2, "--jobs"),
        (["translate", TRIP], "", 2, "--to"),
        (["show", "-"], '{"error": {"message": "two\\nlines\\u001b[2J"}}', 2, "two\\nlines\\x1b[2J"),
        (["replay", TRIP, "--to", "groq", "--model", "m"], "", 2, "GROQ_API_KEY"),
    ],
)
def test_a_failure_is_one_line(run, arguments, stdin, status, cause):
    code, out, err = run(*arguments, stdin=stdin)
    assert (code, out, err.count("\n")) == (status, "", 1)
    assert cause in err


@pytest.mark.parametrize("jobs", [1, 2])
def test_lines_stay_in_order_and_a_bad_one_fails_the_run_unless_skipped(run, tmp_path, jobs):
    texts = [f"{number} {'x' * 900}" for number in range(700)]
    lines = [LINE.replace("Hi", text) for text in texts]
    (source := tmp_path / "in.jsonl").write_text("\n".join([*lines[:600], "{bad", *lines[600:]]))
    (output := tmp_path / "out.jsonl").write_text("earlier")
    arguments = ("translate", source, "--to", "gemini", "-o", output, "--jobs", jobs)
    status, _, err = run(*arguments)
    assert (status, "line 601" in err, output.read_text(), len(list(tmp_path.iterdir()))) == (2, True, "earlier", 2)
    status, _, err = run(*arguments, "--skip-bad")
    assert (status, "skipped line 601" in err) == (0, True)
    assert [each.messages[0].text for each in ct.load_all(output)] == texts


@pytest.mark.parametrize("position", [0, 1, 2])
def test_a_bad_line_can_be_skipped_wherever_it_is(run, position):
    lines = [LINE, LINE]
    lines.insert(position, "not JSON")
    status, out, err = run("translate", "-", "--to", "gemini", "--skip-bad", stdin="\n".join(lines))
    assert (status, out.count("\n"), f"line {position + 1}: not JSON" in err) == (0, 2, True)


def test_each_line_may_be_a_bare_list_of_messages(run):
    line = json.dumps(json.loads(LINE)["messages"])
    assert run("translate", "-", "--to", "gemini", stdin=f"{line}\n{line}")[1].count("Hi") == 2


def test_a_batch_file_keeps_its_ids(run):
    line = json.dumps({"custom_id": "r-1", "params": json.loads(LINE)})
    out = run("translate", "-", "--to", "openai-responses", "--model", "gpt-5", stdin=f"{line}\n{line}")[1]
    body = {"model": "gpt-5", "input": [{"role": "user", "content": "Hi"}]}
    body |= {"store": False, "include": ["reasoning.encrypted_content"]}
    assert json.loads(out.splitlines()[1]) == {
        "custom_id": "r-1",
        "method": "POST",
        "url": "/v1/responses",
        "body": body,
    }


def test_the_output_may_not_be_the_input(run, tmp_path):
    (source := tmp_path / "in.json").write_text(LINE)
    (link := tmp_path / "link.json").symlink_to(source)
    assert (run("translate", source, "--to", "gemini", "-o", link)[0], source.read_text()) == (2, LINE)


def test_show_hides_what_is_not_for_the_reader_and_summarises_media(run):
    stored = ct.dumps(
        [ct.user("Shown", ct.Reminder("Quiet"), ct.Image("AAAA", "image/png")), ct.user("Injected", injected=True)]
    )
    plain, full = (run("show", "-", *flags, stdin=stored)[1] for flags in ([], ["--all"]))
    assert (
        plain == "user\n  Shown\n  [image, image/png, 3 bytes]\n\n"
        "(2 reminders and injected messages hidden; --all shows them)\n"
    )
    assert "[reminder] Quiet" in full
    assert "user · injected\n  Injected" in full


def test_show_is_coloured_and_content_stays_text(run, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    out = run("show", "-", stdin=ct.dumps([ct.user("\x1b]0;title\x07\x9b[red]\r\u202e\ud83d\nassistant")]))[1]
    assert out == "\x1b[1;32muser\x1b[0m\n  \\x1b]0;title\\x07\\x9b[red]\\r\\u202e\\ud83d\n  assistant\n\n"


def test_check_has_a_status_for_each_outcome(run):
    orphan = json.dumps({"model": "gpt-5", "messages": [{"role": "tool", "tool_call_id": "a", "content": "7"}]})
    assert run("check", TRIP)[0] == 0
    assert run("check", "-", stdin="{oops")[0] == 2
    status, out, _ = run("check", "-", "--json", stdin=orphan)
    assert (status, [(each["code"], each["path"]) for each in json.loads(out)]) == (
        1,
        [("orphan-result", "$.messages[0].tool_call_id")],
    )
    assert run("check", "-", "--provider", "anthropic", stdin=orphan)[:2] == (
        1,
        "$.messages[0].role: expected one of user, assistant, system, got 'tool'; correct the field\n",
    )
    assert "$.messages[2]: a call in the current turn has no signature" in run("check", TRIP, "--provider", "gemini")[1]


def test_providers(run):
    assert [each["name"] for each in json.loads(run("providers", "--json")[1])] == ct.providers()
    assert all(name in run("providers")[1] for name in ct.providers())


def test_providers_lists_the_sources_and_from_takes_their_names(run):
    assert all(name in run("providers")[1] for name in ("sharegpt", "claude-code", "VCR cassettes"))
    rows = "".join(json.dumps({"prompt": f"Is {number} odd?", "completion": "Maybe."}) + "\n" for number in range(9))
    status, out, _ = run("translate", "-", "--from", "hf-messages", "--to", "anthropic", "--jobs", 2, stdin=rows)
    asked = [ct.decode_request(line, "anthropic").messages[0].text for line in out.splitlines()]
    assert (status, asked) == (0, [f"Is {number} odd?" for number in range(9)])

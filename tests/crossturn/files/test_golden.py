"""The current version of each format, byte for byte. If one of these fails, raise the version and add new files."""

import json
import re
import shutil

import pytest
from msgspec import Struct, structs

import crossturn as ct
from crossturn._files.storage import VERSION
from crossturn._model.residue import Edit, Marks, Residue, Unknown
from crossturn.testing import FakeProvider
from tests.support import DATA, LOOK, PDF, PNG, SIGNATURE, call, client, loop

GOLDEN = DATA / f"v{VERSION}"

EDIT = Edit(("content", 0), "theirs", "ours", within="text", renamed="words", echo=True)
UNKNOWN = Unknown("novelty", {"type": "novelty"}, text="New.", history=True, position=1, only_tools=True)
MARKS = Marks(
    history="resp_1",
    cache="1h",
    tracking_line="line",
    arguments_text="{ }",
    result_gap=1,
    declared_as="look",
    definition={"type": "search"},
    **dict.fromkeys("built_in in_place aside empty own_turn with_results before_results follows_up".split(), True),
    **dict.fromkeys("prefill other_answers shares_item in_text free_text as_declared result_only".split(), True),
    **dict.fromkeys("report_only quotes_message generated restricted".split(), True),
)
OWN = Residue("anthropic")
SIGNED = {"signature": SIGNATURE, "issuer": "anthropic", "residue": OWN}
CITATION = ct.Citation("Pears", "https://example.com/pears", 1, 5, "pears", OWN)
OUTPUT = ct.ServerToolOutput("No results.", {"error": "none"}, is_error=True)
ASKED = (
    ct.Reminder("Mind the rules.", "harness/rules"),
    ct.Image(PNG, "image/png", filename="pear.png", residue=OWN),
    ct.Image(url="https://example.com/pear.png"),
    ct.Image(file_id="file_1", issuer="anthropic"),
    ct.File(PDF, "application/pdf", filename="prices.pdf", residue=OWN),
    ct.File(url="https://example.com/prices.pdf"),
    ct.File(file_id="file_2", issuer="anthropic"),
)
ANSWERED = (
    ct.Thinking("Hm.", redacted=True, **SIGNED),
    ct.Text("Poires, 3 €.", citations=(CITATION,), **SIGNED),
    ct.ToolCall("s", "search", "{", server=True, server_type="web_search", output=OUTPUT, **SIGNED),
    ct.ToolCall("a", "look", {"item": "pear"}, namespace="shop"),
)
REPLY = {"provider": "anthropic", "model": "m", "id": "msg_1", "stop_reason": "tool_calls"}
EVERYTHING = ct.Request(
    messages=(
        ct.system("Be brief."),
        ct.Message("user", ASKED, injected=True),
        ct.Message("assistant", ANSWERED, usage=ct.Usage(9, 8, 3, 2, 1, {"searches": 1}), residue=OWN, **REPLY),
        ct.Message("tool", (ct.Text("Closed."),), "a", "look", is_error=True),
    ),
    tools=(
        LOOK.replace(strict=True, residue=OWN, namespace=ct.Namespace("shop", "The shop."), deferred=True),
        ct.Tool("run", free_text=True, grammar=ct.Grammar("regex", "[a-z]+")),
        ct.ServerTool("web_search", ("a.example",), ("b.example",), web_access=False, residue=OWN),
    ),
    options=ct.Options(
        max_tokens=99,
        temperature=0.5,
        top_p=0.9,
        top_k=5,
        seed=7,
        stop=("END",),
        tool_choice="auto",
        allowed_tools=("look",),
        parallel_calls=False,
        stream=True,
        thinking="low",
        show_thinking=True,
        foreign_thinking="text",
        verbosity="low",
        response_schema={"type": "object"},
        strict_schema=True,
        schema_name="order",
        schema_description="An order.",
        cache="5m",
        cache_key="shop",
        store=False,
        presence_penalty=0.1,
        frequency_penalty=0.2,
    ),
    model="m",
    provider="anthropic",
    residue=Residue("anthropic", MARKS, {"note": 1}, (EDIT,), (EDIT,), (UNKNOWN,), (EDIT,), basis="a354983d9888da5f"),
)


def values_in(value):
    if isinstance(value, Struct):
        yield value
        value = structs.astuple(value)
    for each in value if isinstance(value, tuple) else ():
        yield from values_in(each)


def test_the_golden_transcript_has_every_field():
    fields = [(value, field) for value in values_in(EVERYTHING) for field in structs.fields(value)]
    used = {(type(value), field.name) for value, field in fields if getattr(value, field.name) != field.default}
    unused = {(type(value), field.name) for value, field in fields} - used
    assert unused == {(ct.Request, "skipped"), (ct.Message, "changes")}  # which are not stored


def test_every_field_is_written_and_read_as_it_was():
    text = (GOLDEN / "everything.json").read_text()
    assert ct.loads(text) == EVERYTHING
    assert ct.dumps(EVERYTHING, indent=1) + "\n" == text


@pytest.mark.parametrize("path", sorted(GOLDEN.glob("*.transcript.json")), ids=lambda path: path.name)
def test_a_providers_transcript_is_written_as_it_was(path):
    assert ct.dumps(ct.load(path)) == path.read_text().rstrip()


ANSWERS = (ct.Message("assistant", (ct.Text("Looking."), call("b", item="pear")), id="chatcmpl-1"), 400)


def replay(results, *answers):
    recorded = [*loop(call(item="pear")), ct.assistant("Seven.")]
    model = ct.connect(client("openai-chat"), model="unpriced", provider="openai-chat")
    with FakeProvider(*answers):
        return ct.replay(recorded, model, concurrency=1, results=results, score=lambda old, new: len(new.text))


def test_results_are_written_as_they_were(tmp_path):
    def steady(path):
        return re.sub(r'"seconds": [\d.e-]+|"id": "chatcmpl-\w+"', "", path.read_text())

    replay(results := tmp_path / "results.jsonl", *ANSWERS)
    assert steady(results) == steady(GOLDEN / "results.jsonl")


def test_results_open_whole_and_only_the_failed_turn_is_asked_again(tmp_path):
    row = json.loads((GOLDEN / "results.jsonl").read_text().splitlines()[0])
    first, second = replay(shutil.copy(GOLDEN / "results.jsonl", tmp_path), "Seven.")
    assert json.loads(ct.dumps([first.replayed]))["messages"] == [row["replayed"]]
    assert (first.seconds, first.scores, first.same_arguments) == (row["seconds"], {"score": 8}, True)
    assert second.replayed.text == "Seven."


def test_results_of_a_later_version_are_refused_by_name(tmp_path):
    later = (GOLDEN / "results.jsonl").read_text().replace(f'"crossturn": {VERSION}', '"crossturn": 99')
    (results := tmp_path / "results.jsonl").write_text(later)
    with pytest.raises(ct.InputError, match=r"line 1 .* version 99"):
        replay(results)

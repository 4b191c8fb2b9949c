import pytest

import crossturn as ct
from crossturn._replay import prices, tables
from crossturn.testing import FakeProvider
from tests.support import call, client, connection

PEARS, TEXT = ct.assistant(call(item="pears", count=2)), ct.assistant("Seven.")


def turn(recorded, replayed, index=1, **fields):
    error = None if replayed else "ProviderError: 500"
    return ct.ReplayedTurn(index, recorded, replayed, error, **{"model": "m", "seconds": 1.0} | fields)


def replay_of(*pairs):
    return ct.Replay(turn(*pair, index) for index, pair in enumerate(pairs))


def used(message, *counts):
    return message.replace(usage=ct.Usage(*counts))


@pytest.mark.parametrize(
    ("recorded", "replayed", "verdict", "same_tools"),
    [
        (PEARS, ct.assistant(call("b", count=2.0, item="pears")), "same_calls", True),
        (PEARS, ct.assistant(call(item="pears", count="2")), "other_arguments", True),
        (PEARS, ct.assistant(*PEARS.content * 2), "other_tools", False),
        (PEARS, TEXT, "other_tools", False),
        (TEXT, PEARS, "other_tools", False),
        (TEXT, ct.assistant("Eight."), "both_text", True),
        (TEXT, ct.assistant(), "empty", False),
        (TEXT, ct.assistant(ct.Thinking("Hmm"), " \n"), "empty", False),
        (TEXT, TEXT.replace(stop_reason="length"), "cut_off", False),
        (PEARS, PEARS.replace(stop_reason="length"), "cut_off", False),
        (TEXT, TEXT.replace(stop_reason="refusal"), "refused", False),
        (TEXT, ct.assistant().replace(stop_reason="content_filter"), "refused", False),
        (TEXT, None, "failed", False),
    ],
)
def test_only_a_whole_answer_agrees(recorded, replayed, verdict, same_tools):
    found = turn(recorded, replayed)
    assert (found.verdict, found.same_tools) == (verdict, same_tools)
    assert found.same_arguments == (verdict in ("same_calls", "both_text"))


def test_agreement_is_over_the_turns_that_have_calls():
    figs, other = ct.assistant(call(item="figs")), ct.assistant(call(name="count"))
    calls = [(PEARS, each) for each in (PEARS, figs, other, ct.assistant(), None)]
    (summary,) = replay_of(*calls, (TEXT, TEXT), (TEXT, ct.assistant()), (TEXT, figs)).summaries
    shares = (summary.same_tools, summary.same_arguments, summary.text_for_text)
    assert [(share.count, share.of) for share in shares] == [(2, 4), (1, 4), (1, 3)]
    assert summary.outcomes == {"answered": 5, "empty": 2, "cut_off": 0, "refused": 0, "failed": 1}
    by_tool = {name: (t.same_tool.rate, t.same_arguments.rate, t.extra) for name, t in summary.by_tool.items()}
    assert by_tool == {"look": (0.5, 0.25, 1), "count": (None, None, 1)}


def test_tokens_are_summed_over_the_same_turns_on_both_sides():
    pairs = [(used(TEXT, 10, 1), used(TEXT, 20, 2)), (used(TEXT, 500, 5), None), (TEXT, used(TEXT, 700, 7))]
    (summary,) = replay_of(*pairs, (used(TEXT, 900, 9), used(TEXT, 0, 0))).summaries
    assert (summary.counted_turns, summary.recorded_usage, summary.usage) == (1, ct.Usage(10, 1), ct.Usage(20, 2))
    (summary,) = replay_of(pairs[2]).summaries
    assert (summary.recorded_usage, summary.usage) == (None, ct.Usage(700, 7))


def test_latency():
    (summary,) = ct.Replay(turn(TEXT, TEXT, index, seconds=index) for index in range(40, 0, -1)).summaries
    assert (summary.median_seconds, summary.p95_seconds) == (20.5, 38)


def test_cost_is_at_list_prices_with_the_cache_and_losses_are_counted():
    answer = ct.assistant(ct.Thinking("Hmm", "c2ln", "anthropic"), "Seven.")
    answer = used(answer, 100_000, 1_000, 80_000).replace(provider="anthropic", model="claude-haiku-4-5")
    with FakeProvider(*[used(TEXT, 200_000, 10_000)] * 2):
        replayed = ct.replay([ct.user("One?"), answer, ct.user("Two?"), answer], connection("openai-chat"))
    (summary,) = replayed.summaries
    assert summary.cost == pytest.approx(2 * (0.2 * 1.25 + 0.01 * 10))
    assert summary.recorded_cost == pytest.approx(2 * (0.02 * 1 + 0.08 * 0.1 + 0.001 * 5))
    assert summary.losses == {"thinking": 1}
    assert all(each in str(replayed) for each in ("$0.70", "$0.0660", "thinking (1 turn)"))


@pytest.mark.parametrize(
    ("provider", "model", "is_known"),
    [
        ("bedrock", "us.anthropic.claude-sonnet-4-5-20250929-v1:0", True),
        ("anthropic-bedrock", "us.anthropic.claude-sonnet-4-5-20250929-v1:0", True),
        ("azure-responses", "gpt-5", True),
        ("vertex", "gemini-2.5-flash", True),
        ("openrouter", "openai/gpt-5", True),
        ("openai-chat", "a-model-of-our-own", False),
        ("gemini", "gemma-3", False),
        ("ollama", "deepseek-r1", False),
        ("openai-compatible", "gpt-5", False),
    ],
)
def test_a_price_is_the_sellers_or_unknown_and_never_zero(provider, model, is_known):
    cost = prices.cost_of(ct.Usage(1000, 100), model, ct.get_provider(provider))
    assert cost > 0 if is_known else cost is None


def test_without_the_extra_cost_is_unknown_and_the_summary_says_what_to_install(monkeypatch):
    for module in (prices, tables):
        monkeypatch.setattr(module, "price_list", lambda: None)
    with FakeProvider(used(TEXT, 5, 5)):
        text = str(ct.replay([ct.user("One?"), TEXT], connection("openai-chat")))
    assert ("crossturn[prices]" in text, "$" in text) == (True, False)


def test_a_dry_run_prices_only_what_is_not_yet_answered(tmp_path):
    recorded = [ct.user("x" * 4000), used(TEXT, 1, 300), ct.user("y" * 4000), used(TEXT, 1, 900)]
    model = ct.connect(client("openai-chat"), model="gpt-5")
    options = {"results": tmp_path / "r.jsonl", "max_tokens": 500}
    with FakeProvider("Yes"):
        (whole,) = ct.replay(recorded, model, dry_run=True, **options).estimates
        assert not list(tmp_path.iterdir())
        ct.replay(recorded, model, limit=1, **options)
        (rest,) = ct.replay(recorded, model, dry_run=True, **options).estimates
    sizes = [ct.estimate_tokens(recorded[:end]) for end in (1, 3)]
    assert whole.usage == ct.Usage(sum(sizes), 300 + 500)
    assert whole.cost == pytest.approx((sum(sizes) * 1.25 + 800 * 10) / 1e6)
    assert (rest.requests, rest.reused) == ([("1", 2, sizes[1])], 1)


def test_the_summary_fits_80_columns_keeps_its_figures_and_sends_no_control_character():
    message = used(ct.assistant(call(name="mcp__a_long_server__a_long_tool\x1b[2J")), 1_234_567, 1_234)
    model = "us.anthropic.claude-sonnet-4-5-20250929-v1:0"
    turns = [turn(message, message, index, model=model, cost=1.0) for index in range(1500)]
    text = str(ct.Replay([*turns, turn(message, TEXT, 1500, model=model)]))
    assert max(map(len, text.splitlines())) <= 80
    assert len(text.splitlines()) < 40
    assert ("1,500/1,501  99%" in text, "1,851,850,500" in text, "\x1b" in text, "…" in text) == (
        True,
        True,
        False,
        False,
    )

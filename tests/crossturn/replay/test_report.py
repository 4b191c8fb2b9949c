import base64
import hashlib
import re
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

import crossturn as ct
from crossturn._replay.report.differences import differing, words_of
from tests.support import PNG, call

MARKUP = '</script></style><img src="x" onerror="alert(1)"><!-- $turns &amp;'


class Page(HTMLParser):
    def __init__(self, turns, folder):
        super().__init__()
        self.tags, self.texts = [], []
        ct.Replay(turns).write_report(folder / "report.html")
        self.source = (folder / "report.html").read_text(encoding="utf-8")
        self.feed(self.source)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.texts.append(data)

    def marked(self, tag):
        return re.findall(f"<{tag}>(.*?)</{tag}>", self.source.partition("<main>")[2], re.DOTALL)


def turn(recorded, replayed, number=1, **fields):
    return ct.ReplayedTurn(number, ct.assistant(*recorded), ct.assistant(*replayed), number=number, **fields)


def test_transcript_text_stays_text_and_nothing_is_fetched(tmp_path):
    said = [MARKUP, ct.Thinking(MARKUP), ct.ToolCall("a", MARKUP, {MARKUP: MARKUP}), ct.Image(url="https://a.test/b")]
    fields = {"conversation": MARKUP, "model": MARKUP, "scores": {MARKUP: 1}, "losses": {MARKUP: MARKUP}}
    prompt = (ct.user("\x1b \u202e \ud800", ct.Image(PNG, "image/png")),)
    failed = ct.ReplayedTurn(2, ct.assistant("Hi"), error=MARKUP, **fields)
    page = Page([turn(said, said, prompt=prompt, **fields), failed], tmp_path)
    names = [tag for tag, _ in page.tags]
    assert (names.count("script"), names.count("style"), names.count("img"), names.count("article")) == (1, 1, 0, 2)
    assert not {"src", "href", "style", "onerror"} & {name for _, attributes in page.tags for name in attributes}
    assert page.texts.count(MARKUP) > 8
    assert "\\x1b \\u202e \\ud800" in page.texts


def test_the_policy_allows_only_the_pages_own_style_and_script(tmp_path):
    page = Page([turn(["Yes"], ["No"])], tmp_path)
    (policy,) = (attributes["content"] for _, attributes in page.tags if "http-equiv" in attributes)
    assert policy.startswith("default-src 'none';")
    for tag in ("style", "script"):
        code = re.search(f"<{tag}>(.*?)</{tag}>", page.source, re.DOTALL)[1]
        assert f"{tag}-src 'sha256-{base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()}';" in policy


def test_disagreements_come_first(tmp_path):
    answers = [[call(item="pears")], [call(item="figs")], [], [call(name="count")]]
    page = Page([turn([call(item="pears")], each, number) for number, each in enumerate(answers, 1)], tmp_path)
    assert re.findall(r"<h3>Turn (\d)", page.source) == ["4", "3", "2", "1"]


@pytest.mark.parametrize(
    ("recorded", "replayed", "removed", "added"),
    [
        (["We have seven ripe pears."], ["We have eight ripe pears."], ["seven "], ["eight "]),
        (["We have seven ripe pears."], ["Nothing is in stock today"], [], []),
        ([call(item="a"), call(item="b")], [call(item="b"), call(item="c")], ["a"], ["c"]),
        ([call(item="a", ripe=True)], [call(item="a", size=2)], ["true"], ["2"]),
        ([call(count=2)], [call(count="2")], [], ['"', '"']),
        ([call(code="f(a, b) + 1")], [call(code="f(a,b) + 1")], [", "], [","]),
        ([call(name="look")], [call(name="count")], ["look"], ["count"]),
        ([ct.ToolCall("a", "patch", "add one line")], [ct.ToolCall("a", "patch", "add a line")], ["one "], ["a "]),
    ],
)
def test_differences_are_marked(recorded, replayed, removed, added, tmp_path):
    page = Page([turn(recorded, replayed)], tmp_path)
    assert (page.marked("del"), page.marked("ins")) == (removed, added)


def test_long_text_is_folded_and_a_changed_word_in_it_is_found(tmp_path):
    lines = [f"this is line {number}\n" for number in range(400)]
    edited = [*lines[:50], "new\n", *lines[50:350], "that is line 350\n", *lines[351:]]
    page = Page([turn(["".join(lines)], ["".join(edited)])], tmp_path)
    assert (page.marked("del"), page.marked("ins")) == (["this "], ["new\n", "that "])
    assert page.texts.count("Show all (it differs further down)") == 2


@given(*[st.text("ab \n,", max_size=30)] * 2)
def test_what_is_not_marked_is_the_same_on_both_sides(start, end):
    old, new = words_of(f"{start} x y z {end}"), words_of(f"{end} x y z {end}")
    assert "".join(old) == f"{start} x y z {end}"
    if marks := differing(old, new):
        kept = [
            [w.strip(" ") for at, w in enumerate(side) if at not in m]
            for side, m in zip((old, new), marks, strict=True)
        ]
        assert kept[0] == kept[1]


def test_the_page_grows_by_the_turn_and_a_huge_result_is_cut(tmp_path):
    def size(count):
        prompt = (ct.tool_result("a", "x" * 1_000_000),)
        return len(Page([turn(["Yes"], ["No"], number, prompt=prompt) for number in range(count)], tmp_path).source)

    assert size(40) - size(20) == pytest.approx(2 * (size(20) - size(10)), rel=0.01)
    assert size(40) < 250_000

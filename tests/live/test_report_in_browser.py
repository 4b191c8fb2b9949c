"""The report in a real browser: CROSSTURN_BROWSER=/usr/bin/chromium pytest tests/live/test_report_in_browser.py"""

import os

import pytest

import crossturn as ct
from tests.write_report_picture import replayed

BROWSER = os.environ.get("CROSSTURN_BROWSER")
pytestmark = pytest.mark.skipif(not BROWSER, reason="set CROSSTURN_BROWSER to the path of a Chromium")


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a report. The test fails if the page logs anything, as a breach of its policy does, or asks for a file."""
    events, report = [], tmp_path / "report.html"

    def show(turns, width=1300, **options):
        ct.Replay(turns).write_report(report)
        page = browser.new_page(viewport={"width": width, "height": 900}, offline=True, **options)
        for kind in ("console", "pageerror", "dialog"):
            page.on(kind, lambda event: events.append(event))
        page.on("request", lambda request: request.url == report.as_uri() or events.append(request.url))
        page.goto(report.as_uri())
        return page

    yield show
    assert events == []


def text_turn(recorded, answer, number=1):
    return ct.ReplayedTurn(number, ct.assistant(recorded), ct.assistant(answer), number=number, model="m")


def numbers(page):
    return [int(title.split()[1]) for title in page.locator("article h3").all_inner_texts()]


@pytest.mark.parametrize(("width", "is_beside"), [(1300, True), (360, False)])
def test_answers_are_side_by_side_or_stacked_and_nothing_overflows(show, width, is_beside):
    page = show([*replayed(), text_turn("x" * 900, "y" * 900, 99)], width)
    first, second = (page.locator("article section").nth(index).bounding_box() for index in (0, 1))
    assert (first["y"] == second["y"]) == is_beside
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert page.evaluate("[...document.querySelectorAll('.scroll')].every(box => box.scrollWidth <= box.clientWidth)")


def test_light_and_dark(show):
    pages = [show(replayed(), color_scheme=scheme) for scheme in ("light", "dark")]
    colours = [page.evaluate("getComputedStyle(document.body).backgroundColor") for page in pages]
    assert colours == ["rgb(246, 247, 249)", "rgb(17, 20, 25)"]


def test_filters(show):
    page = show(replayed())
    assert numbers(page) == [5, 7, 2, 6, 1, 3, 4, 8]
    page.select_option("#verdict", "disagree")
    page.select_option("#order", "recorded")
    assert numbers(page) == [2, 5, 6, 7]
    page.fill("#search", "GIT DIFF")
    assert numbers(page) == [7]
    page.fill("#search", "")
    page.select_option("#model", "large-model")
    assert (numbers(page), page.locator("article section:visible").count()) == ([5], 2)


def test_markup_is_shown_as_text(show):
    markup = "<img src=x onerror=alert(1)></script><script>alert(2)</script>"
    assert show([text_turn(markup, markup)]).locator("article .text").all_inner_texts() == [markup, markup]


def test_long_text_unfolds_even_without_scripts(show):
    page = show([text_turn("A line.\n" * 100, "Yes")], java_script_enabled=False)
    text = page.locator(".fold .text")
    folded = text.bounding_box()["height"]
    page.get_by_text("Show all").click()
    assert folded < 200 < 1500 < text.bounding_box()["height"]


def test_both_sides_unfold_together(show):
    page = show([text_turn("A line.\n" * 100, "A line.\n" * 100)])
    page.get_by_text("Show all").first.click()
    assert page.locator(".fold :checked").count() == 2


def test_thousands_of_turns_are_shown_in_batches_and_all_are_searched(show):
    page = show([text_turn("Yes", f"Answer {number}.", number) for number in range(1, 3001)])
    page.click("#more")
    assert numbers(page) == list(range(1, 101))
    page.fill("#search", "answer 2999.")
    assert numbers(page) == [2999]

"""Makes docs/report.png. The conversation is made up, and the models' replies and times are scripted.

python -m tests.write_report_picture [CHROMIUM]
"""

import shutil
import sys
import tempfile
from pathlib import Path

import crossturn as ct
from crossturn.testing import FakeProvider
from tests.support import ROOT, client


def calls(name, text=None, **arguments):
    return ct.assistant(*([text] if text else []), ct.ToolCall("call", name, arguments))


def edit(new):
    old = "return total - total * discount"
    return calls("edit", "The discount is a percentage, so it needs dividing.", path="shop/cart.py", old=old, new=new)


ANSWER = (
    "The discount was applied as a fraction, but it is stored as a percentage. I fixed that, and all 14 tests pass."
)
# What was recorded, what followed it, and where each model does something else.
STEPS = [
    (calls("run", command="pytest -q tests/test_cart.py"), "FAILED test_discount: assert -900 == 90", {}),
    (calls("search", pattern="def apply_discount"), "shop/cart.py:41", {"small": calls("search", pattern="discount")}),
    (calls("read", path="shop/cart.py"), "def apply_discount(total, discount): ...", {}),
    (calls("read", path="shop/coupons.py"), "discount: int  # in percent", {}),
    (
        edit("return total - total * discount / 100"),
        "Edited.",
        {
            "large": edit("return round(total - total * discount / 100, 2)"),
            "small": calls("read", "Let me look at the test first.", path="tests/test_cart.py"),
        },
    ),
    (calls("run", command="pytest -q"), "14 passed", {"small": calls("run", command="pytest -q tests/test_cart.py")}),
    (calls("run", command="git diff --stat"), "1 file changed", {"small": ct.assistant()}),
    (ct.assistant(ANSWER), None, {"large": ct.assistant(ANSWER.replace("I fixed that", "That is fixed"))}),
]
MODELS = {"gpt-5": "large", "gpt-5-mini": "small"}
SECONDS = {"large": 2.4, "small": 0.9}


def with_usage(message, history):
    return message.replace(usage=ct.Usage(2400 + 9 * ct.estimate_tokens(history), 4 * ct.estimate_tokens(message)))


def conversation():
    messages = [ct.user("The cart's discount test fails. Can you fix it?")]
    for number, (reply, result, _) in enumerate(STEPS):
        blocks = (each.replace(id=f"call_{number}") if each in reply.tool_calls else each for each in reply.content)
        reply = reply.replace(content=tuple(blocks), provider="anthropic", model="claude-sonnet-4-5")
        messages += [with_usage(reply, messages), *(ct.tool_result(call, result) for call in reply.tool_calls)]
    text = {"type": "object", "additionalProperties": {"type": "string"}}
    return ct.Request(
        tuple(messages), tuple(ct.Tool(name, parameters=text) for name in ("run", "search", "read", "edit"))
    )


def scripted(request):
    recorded, _, others = STEPS[len(request.messages) // 2]
    return with_usage(others.get(MODELS[request.model], recorded), request.messages)


def unnamed(turn):
    """Real names give the picture its prices, and must not be shown with replies that are not theirs."""
    size = MODELS[turn.model]
    recorded = turn.recorded.replace(model="current-model")
    return turn.replace(model=f"{size}-model", recorded=recorded, seconds=SECONDS[size] + turn.number / 10)


def replayed():
    with FakeProvider(*[scripted] * len(STEPS) * len(MODELS)):
        models = [ct.connect(client("openai-responses"), model=name) for name in MODELS]
        turns = ct.replay({"fix-discount": conversation()}, models)
    return ct.Replay(map(unnamed, turns))


if __name__ == "__main__":
    from playwright.sync_api import sync_playwright

    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        replayed().write_report(report := Path(folder, "report.html"))
        chromium = sys.argv[1] if sys.argv[1:] else shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-lcd-text"])
        page = browser.new_page(viewport={"width": 1200, "height": 800})
        page.goto(report.as_uri())
        first = page.locator("article").first.bounding_box()
        clip = {"x": 0, "y": 0, "width": 1200, "height": first["y"] + first["height"] + 10}
        page.screenshot(path=ROOT / "docs/report.png", full_page=True, clip=clip)

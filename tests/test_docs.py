"""The manual's examples run, and its tables say what the code does."""

import ast
import inspect
import re
import shlex
import shutil
import subprocess
import sys
from importlib import import_module
from itertools import pairwise
from pkgutil import walk_packages

import pytest
from msgspec.structs import fields

import crossturn as ct
import crossturn_adapters
from crossturn import _prepare, _sending, content, testing
from crossturn._cli import providers
from crossturn._cli.main import main
from crossturn._profile import profile, rules
from crossturn._profile.report import Rule
from crossturn._wire import registry
from crossturn.testing import FakeProvider
from tests.support import KEY, ROOT

PAGES = {path.name: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}


def examples(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page], re.DOTALL | re.MULTILINE)


def any_model(request):
    if any(isinstance(tool, ct.Tool) for tool in request.tools) and request.messages[-1].role == "user":
        return ct.assistant(ct.ToolCall("call_1", "weather", {"city": "Oslo"}))
    return "It is raining."


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """A folder with the files that the examples name, and dummy keys."""
    for folder in ("cassettes", "tests/data"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    for name in ("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(name, KEY)
    monkeypatch.setenv("AWS_DEFAULT_REGION", "us-east-1")
    monkeypatch.setattr(registry, "_loaded", dict(registry._loaded))  # an example registers a profile
    yield tmp_path
    registry.formats.cache_clear()


@pytest.mark.parametrize(
    "page", [each for each in PAGES if examples(each, "python") and each not in ("testing.md", "adapters.md")]
)
def test_python_examples(page, clone):
    with FakeProvider(*[any_model] * 50):
        exec(compile("\n".join(examples(page, "python")), page, "exec"), {})


@pytest.mark.parametrize("page", [each for each in PAGES if examples(each, "console")])
def test_commands(page, clone):
    with FakeProvider(*[any_model] * 50):
        for line in "".join(examples(page, "console")).splitlines():
            assert main(shlex.split(line.removeprefix("$ crossturn"))) == 0, line


def test_the_readmes_command(clone, capsys):
    assert main(shlex.split(examples("README.md", "sh")[0].splitlines()[0].partition("uv run crossturn")[2])) == 0
    assert "input_file" in capsys.readouterr().out


def test_the_testing_guide(clone):
    (clone / "test_guide.py").write_text("\n".join(examples("testing.md", "python")), encoding="utf-8")
    assert "4 passed" in subprocess.check_output([sys.executable, "-m", "pytest", "-q"], text=True)


def test_the_adapter_guide_shows_the_package_that_is_tested():
    files = ("crossturn_telegraph.py", "test_telegraph.py", "crossturn_quiz.py")
    assert examples("adapters.md", "python") == [(ROOT / "tests/example_adapter" / name).read_text() for name in files]


def table(*rows):
    return "\n".join("| " + " | ".join(row) + " |" for row in (rows[0], ["---"] * len(rows[0]), *rows[1:]))


def matrix():
    rows = (
        [f"`{name}`", f"`{wire}`", *(cell.replace("*", "\\*") for cell in cells)]
        for name, wire, *cells in providers.rows()
    )
    return table(["Provider", "Format", *providers.COLUMNS], *rows)


def codes():
    packages = (_prepare, _sending, crossturn_adapters)
    inner = (each.name for package in packages for each in walk_packages(package.__path__, f"{package.__name__}."))
    modules = [rules, *map(import_module, inner)]
    found = [rule for module in modules for rule in vars(module).values() if isinstance(rule, Rule)]
    every = {rule.code: rule for rule in reversed(found)}
    rows = (
        [f"`{rule.code}`", rule.action, rule.detail.replace("*", "\\*"), rule.refusal or ""]
        for _, rule in sorted(every.items())
    )
    return table(["Code", "Action", "What is done", "Refusal"], *rows)


def profile_rules():
    """Each group's fields, with the docstrings that follow them."""
    sections = []
    for group in (each for each in fields(profile.Profile) if each.name != "models"):
        nodes = ast.parse(inspect.getsource(group.type)).body[0].body
        rows = (
            [f"`{field.target.id}`", f"`{ast.unparse(field.value)}`", choices(field) + said.value.value]
            for field, said in pairwise(nodes)
            if isinstance(field, ast.AnnAssign)
        )
        sections.append(f"### {group.name}\n\n{group.type.__doc__}\n\n{table(['Rule', 'Default', 'Meaning'], *rows)}")
    return "\n\n".join(sections)


def choices(field):
    words = re.findall(r"'(\w+)'", ast.unparse(field.annotation))
    return f"Of {', '.join(f'`{word}`' for word in words)}. " if words else ""


@pytest.mark.parametrize(
    ("page", "render"), [("providers.md", matrix), ("changes.md", codes), ("profiles.md", profile_rules)]
)
def test_tables_come_from_the_code(page, render):
    assert render() in PAGES[page], f"put this in {page}:\n\n{render()}"


def test_the_reference_has_every_public_name():
    documented = set(re.findall(r"`(\w+)", PAGES["api.md"]))
    assert {*ct.__all__, *content.__all__, *testing.__all__} - documented == set()


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "CHANGELOG.md",
        "cassettes/README.md",
        *sorted(f"docs/{each.name}" for each in ROOT.glob("docs/*.md")),
    ],
)
def test_links_lead_somewhere(page):
    path = ROOT / page
    for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)(?:#([^)]*))?\)", path.read_text(encoding="utf-8")):
        text = (path.parent / (target or path.name)).read_text(encoding="utf-8")
        assert not anchor or anchor in [
            re.sub(r"\W+", "-", each.lower()) for each in re.findall(r"^#+ (.*)", text, re.MULTILINE)
        ]

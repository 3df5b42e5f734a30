"""The documentation's examples run, and its links lead somewhere.

Run as a module, this follows the tutorials and puts their pictures in docs/figures.
"""

import contextlib
import doctest
import importlib
import os
import re
import shlex
import shutil
import sys
import textwrap
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType

import pytest
import typer

from fastens.cli._app import app, run

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]
TUTORIALS = sorted(ROOT.glob("docs/tutorials/*.md"))
BLOCK = re.compile(r"^ *```(\w+)\n(.*?)^ *```$", re.DOTALL | re.MULTILINE)
LOCAL_LINK = re.compile(r"\]\(([\w./-]+)(?:#[\w-]*)?\)")


def blocks(page):
    """Each block's language and code, padded so that a traceback gives its line in the page."""
    text = page.read_text("utf-8")
    return [
        (match[1], "\n" * text.count("\n", 0, match.start(2)) + textwrap.dedent(match[2]))
        for match in BLOCK.finditer(text)
    ]


def python_blocks(page):
    return [code for language, code in blocks(page) if language == "python"]


def commands(code):
    """The arguments of each call of fastens in a shell script."""
    lines = re.findall(r"^fastens (.*)$", code.replace("\\\n", " "), re.MULTILINE)
    return [shlex.split(line, comments=True) for line in lines]


def follow(page):
    """Run a page's Python in the working folder and, if it is a tutorial, its commands too."""
    script = sys.modules["documentation"] = ModuleType("documentation")
    for language, code in blocks(page):
        if language == "python":
            exec(compile(code, page, "exec"), vars(script))
        elif language == "sh" and page in TUTORIALS:
            for arguments in commands(code):
                assert run(arguments) == 0, arguments


def pictures(page):
    """Pair each picture on a page with the file that was made: a/b.png is shown as a-b.png."""
    made = {"-".join(path.parts): path for path in Path().rglob("*.png")}
    links = LOCAL_LINK.findall(page.read_text("utf-8"))
    shown = [page.parent / link for link in links if link.endswith(".png")]
    return {path: made.get(path.name) for path in shown}


def modules_with_examples():
    for path in sorted(ROOT.glob("fastens/**/*.py")):
        if ">>> " in path.read_text("utf-8"):
            yield ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


def name(page):
    return page.relative_to(ROOT).as_posix()


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    sys.modules.pop("documentation", None)
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


@pytest.mark.parametrize(
    "page", [page for page in PAGES if python_blocks(page) and page not in TUTORIALS], ids=name
)
def test_python_blocks_run(page, scratch, capsys):
    follow(page)
    assert capsys.readouterr().out


@pytest.mark.parametrize("page", TUTORIALS, ids=name)
def test_a_tutorial_runs_and_makes_its_pictures(page, scratch):
    follow(page)
    made = pictures(page)
    assert made
    assert [shown.name for shown, source in made.items() if source is None] == []


def test_every_command_that_is_shown_has_its_flags():
    scripts = [code for page in PAGES for language, code in blocks(page) if language == "sh"]
    shown = commands("\n".join(scripts))
    assert shown
    for arguments in shown:
        command, words = typer.main.get_command(app), iter(arguments)
        while hasattr(command, "commands"):
            command = command.commands[next(words)]
        flags = {flag for each in command.params for flag in (*each.opts, *each.secondary_opts)}
        assert {word for word in words if word.startswith("--")} <= flags, arguments


def test_the_examples_are_found():
    assert "import" in python_blocks(ROOT / "README.md")[0]
    assert len(TUTORIALS) == 3
    assert all({"python", "sh"} <= dict(blocks(page)).keys() for page in TUTORIALS)


@pytest.mark.parametrize("module", list(modules_with_examples()))
def test_docstring_examples_hold(module, scratch):
    """Each runs as if pasted into a new interpreter, so it must import what it uses."""
    failed, attempted = doctest.testmod(importlib.import_module(module), globs={}, verbose=False)
    assert attempted
    assert not failed


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_local_links_lead_to_files(page):
    links = LOCAL_LINK.findall(page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def remake_pictures():
    os.environ.update(MPLBACKEND="Agg", COLUMNS="88")
    for page in TUTORIALS:
        with TemporaryDirectory() as folder, contextlib.chdir(folder):
            follow(page)
            for shown, source in pictures(page).items():
                shutil.copyfile(source, shown)


if __name__ == "__main__":
    remake_pictures()

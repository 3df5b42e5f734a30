import errno
from pathlib import Path
from unittest.mock import Mock

import pytest

from fastens._core.compiling import announcing_compilation
from fastens.cli import _output


def test_text_is_never_markup_or_a_terminal_command(capsys):
    text = "[red]:smile:[/b]\x1b[2J"
    _output.say(text)
    _output.note(text)
    _output.print_table({text: [text]})
    out, err = capsys.readouterr()
    assert (out + err).count(r"[red]:smile:[/b]\x1b[2J") == 4


def test_a_wide_table_is_split_and_never_cut(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "10")
    _output.print_table({"key": ["k"], "first": ["0.123456789"], "second": ["0.987654321"]})
    rows = [line.split() for line in capsys.readouterr().out.splitlines() if "0." in line]
    assert rows == [["k", "0.123456789"], ["k", "0.987654321"]]


def test_json_has_null_for_nan(capsys):
    _output.print_json({"table": [{"a": float("nan"), "b": 1}]})
    assert capsys.readouterr().out == '{"table": [{"a": null, "b": 1}]}\n'


def test_compilation_is_announced_once_on_standard_error(capsys):
    from fastens_kernels.cache import on_compile

    before = list(on_compile)
    with announcing_compilation():
        assert capsys.readouterr() == ("", "")
        on_compile[-1]("one")
        on_compile[-1]("another")
    out, err = capsys.readouterr()
    assert (out, err.count("Compiling")) == ("", 1)
    assert on_compile == before


@pytest.mark.parametrize("trouble", [None, "under a file", "full disk", "no home"])
def test_a_cache_is_promised_only_if_it_can_be_written(trouble, capsys, monkeypatch, tmp_path):
    from fastens_kernels.cache import on_compile

    folder = tmp_path / "new" / "cache"
    monkeypatch.setenv("FASTENS_CACHE_DIR", str(folder))
    if trouble == "under a file":
        folder.parent.touch()
    elif trouble == "full disk":
        monkeypatch.setattr(Path, "write_bytes", Mock(side_effect=OSError(errno.ENOSPC, "full")))
    elif trouble == "no home":
        for name in ("FASTENS_CACHE_DIR", "XDG_CACHE_HOME", "LOCALAPPDATA"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setattr(Path, "home", Mock(side_effect=RuntimeError))
    with announcing_compilation():
        on_compile[-1]("one")
    assert ("FASTENS_CACHE_DIR" if trouble else "later runs") in capsys.readouterr().err
    assert not list(folder.glob("*"))

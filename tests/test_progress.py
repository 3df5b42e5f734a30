import sys

import pytest

from fastens._core import progress as _progress


@pytest.mark.parametrize(
    ("terminal", "quiet_seconds", "shown"), [(True, 0, True), (False, 0, False), (True, 1e6, False)]
)
def test_bar_needs_a_terminal_and_a_wait(monkeypatch, capsys, terminal, quiet_seconds, shown):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    monkeypatch.setattr(_progress, "QUIET_SECONDS", quiet_seconds)
    with _progress.ProgressBar("[red]work", 2000) as bar:
        bar.update(1000)
        print("the program's own output")
        bar.update(2000)
    out, err = capsys.readouterr()
    assert out == "the program's own output\n"
    assert ("[red]work" in err and "1,000/2,000" in err) if shown else err == ""

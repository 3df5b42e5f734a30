"""Names in a script that the default font lacks. Any warning that is not expected fails a test."""

import io

import numpy as np
import pandas as pd
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager, get_data_path
from matplotlib.figure import Figure
from matplotlib.text import Text

from fastens import plots
from fastens._core import fonts
from fastens._core.report import Report

NAME = "森林"
ESTIMATE = {"count": 3, f"mean_{NAME}": 0.5, f"low_{NAME}": 0.4, f"high_{NAME}": 0.6}
ACCURACY = {"row": 1, "paper_accuracy": np.nan} | {
    f"{e}_accuracy": 1 for e in ("mean", "low", "high")
}
PLOTS = {
    "ticks": lambda ax: plots.pairwise(np.eye(2), ax, names=["a", NAME]),
    "color bar": lambda ax: plots.pairwise(np.eye(2), ax=ax, label=NAME),
    "legend": lambda ax: plots.margin_distribution({NAME: [0.1, 0.2]}, ax),
    "rows": lambda ax: plots.means(pd.DataFrame([ESTIMATE]), ax),
    "categories": lambda ax: plots.means(pd.DataFrame({NAME: ["a", NAME]} | ESTIMATE), ax),
    "panels": lambda ax: plots.aceboost(
        pd.DataFrame({"data": ["a", NAME], "model": NAME} | ACCURACY), ax
    ),
}


@pytest.fixture(autouse=True)
def system_fonts(monkeypatch):
    """The machine has only Matplotlib's own fonts, and those that a test adds to this list."""
    paths, manager = [], font_manager.fontManager
    own = [font for font in manager.ttflist if font.fname.startswith(get_data_path())]
    monkeypatch.setattr(manager, "ttflist", own)
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: paths)
    fonts._warn_once.cache_clear()
    return paths


def make_font(path, characters, weight):
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    pen.lineTo((400, 700))
    pen.lineTo((800, 0))
    pen.closePath()
    names, builder = [".notdef", "mark"], FontBuilder(1000)
    builder.setupGlyphOrder(names)
    builder.setupCharacterMap(dict.fromkeys(map(ord, characters), "mark"))
    builder.setupGlyf(dict.fromkeys(names, pen.glyph()))
    builder.setupHorizontalMetrics(dict.fromkeys(names, (900, 0)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": path.stem, "styleName": "Regular", "psName": path.stem})
    builder.setupOS2(usWeightClass=weight)
    builder.setupPost()
    builder.save(path)
    return str(path)


def drawn(plot):
    figure = Figure(layout="constrained")
    plot(figure.add_subplot())
    figure.savefig(io.BytesIO())
    return " ".join(text.get_text() for text in figure.findobj(Text))


@pytest.mark.parametrize("place", PLOTS)
def test_installed_fonts_are_found(place, system_fonts, tmp_path, caplog):
    (tmp_path / "Broken.ttf").write_text("no font")
    system_fonts.append(str(tmp_path / "Broken.ttf"))
    system_fonts.append(make_font(tmp_path / "First.ttf", NAME[0], 400))
    system_fonts.append(make_font(tmp_path / "Second.ttf", NAME[1], 500))
    assert NAME in drawn(PLOTS[place])
    assert not caplog.records


@pytest.mark.parametrize("place", PLOTS)
def test_without_a_font_there_is_one_note(place):
    with pytest.warns(UserWarning, match="no installed font") as caught:
        texts = [drawn(PLOTS[place]) for _ in range(2)]
    assert len(caught) == 1
    assert all("??" in text and NAME not in text for text in texts)


def test_a_report_mends_what_is_drawn_by_hand():
    with pytest.warns(UserWarning, match="no installed font") as caught:
        Report("").figure("figure", lambda ax: ax.set_title(NAME), "")
    assert len(caught) == 1


def test_control_characters_need_no_font():
    assert "é?[0m?Ж" in drawn(lambda ax: plots.error_by_size({"é\x1b[0m\tЖ": [0.5]}, ax))


def test_the_users_other_axes_are_left_alone():
    ours, theirs = Figure().subplots(2)
    theirs.set_title(NAME)
    plots.error_by_size([0.5], ours)
    assert theirs.get_title() == NAME

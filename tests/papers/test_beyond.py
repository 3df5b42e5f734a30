import pandas as pd
import pytest

from fastens import datasets
from fastens.papers._beyond import BEYOND
from fastens.papers._lab import Lab, Section
from fastens.papers._many_classes import _tally

load = datasets.load


def run(name, at_hand, monkeypatch):
    def load_some(data):
        if data not in at_hand:
            raise FileNotFoundError(f"put {data}.csv somewhere")
        return load(data)

    monkeypatch.setattr(datasets, "load", load_some)
    title, experiment = BEYOND[name]
    section = Section(name, title, Lab(0.01, 0, 1))
    experiment(section)
    return section


@pytest.mark.parametrize("name", BEYOND)
def test_each_question_gets_an_answer_a_figure_and_a_table(name, monkeypatch, tmp_path):
    section = run(name, {"breast", "wine"}, monkeypatch)
    page = section.write(tmp_path).read_text("utf-8")
    assert "95% interval " in page.split("<strong>Answer.</strong>")[1].split("</p>")[0]
    assert "<figure>" in page
    assert set(section.frames[name]["data"]) - {"wine"} == {"breast"}


@pytest.mark.parametrize("name", BEYOND)
def test_without_data_there_is_no_answer(name, monkeypatch, tmp_path):
    section = run(name, set(), monkeypatch)
    assert "Answer." not in section.write(tmp_path).read_text("utf-8")
    assert "heart" in section.lab.absent


def test_the_tally_counts_q_where_it_points_the_other_way():
    table = pd.DataFrame({"measure": ["abs_margin", "q"], "corr": [0.3, -0.3]})
    table = table.assign(low=table["corr"] - 0.01, high=table["corr"] + 0.01)
    text = _tally(table.assign(corr_given_margins=0.0, ensemble="linear", data="wine"))
    assert "absolute margin goes with worse test error in 0 of 1" in text
    assert "Q goes with worse test error in 1 of 1" in text

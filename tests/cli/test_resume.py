import json

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import fastens
from fastens.learners import GaussianNB
from tests.cli.test_running import assert_refused

BAYES = ("--model", "single", "--learner", "naive-bayes")


@pytest.fixture
def frame(tmp_path, monkeypatch):
    """Its second half lacks the first color and the first side, which shifts the reader's codes."""
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    color = np.r_[rng.choice(["blue", "green", "red"], 60), rng.choice(["green", "red"], 60)]
    side = np.r_[rng.choice(["left", "right"], 60), ["right"] * 60]
    outcome = np.where((color == "red") ^ (rng.random(120) < 0.1), "yes", "no")
    frame = pd.DataFrame({"outcome": outcome, "color": color, "side": side})
    frame["size"] = rng.normal(size=120).round(2)
    frame.loc[[5, 70], "color"] = None
    frame.to_csv("whole.csv", index=False)
    frame[:60].to_csv("first.csv", index=False)
    frame[60:].iloc[:, ::-1].to_csv("second.csv", index=False)
    return frame


@pytest.mark.parametrize(
    "options",
    [BAYES, ("--model", "online-bagging", "--learner", "categorical-bayes"), ("--previous-label",)],
)
def test_two_runs_equal_one(options, frame, cli, tmp_path):
    options = (*options, "--label", "outcome", "--seed", 3, "--json")
    whole = json.loads(cli("stream", "whole.csv", *options, "--save", "whole")[1])
    first = json.loads(cli("stream", "first.csv", *options, "--save", "m")[1])
    second = json.loads(cli("stream", "second.csv", "--resume", "m", "--save", "m", "--json")[1])
    assert (first["accuracy"] + second["accuracy"]) / 2 == pytest.approx(whole["accuracy"])
    assert (tmp_path / "m").read_bytes() == (tmp_path / "whole").read_bytes()
    assert fastens.load("m").n_samples_seen_ == 120


def test_a_file_that_does_not_fit_is_refused(frame, cli, tmp_path):
    cli("stream", "first.csv", *BAYES, "--label", "outcome", "--save", "m")
    saved = (tmp_path / "m").read_bytes()
    for changed, cause in [
        (frame.drop(columns="size"), "lacks the features"),
        (frame.assign(more=1), "further features"),
        (frame.drop(columns="outcome"), "'outcome' is not a column"),
        (frame.assign(outcome=1), "labels are numbers, not text"),
        (frame.assign(color=1), "'color' holds numbers, not text"),
        (frame.assign(size="big"), "'size' holds text, not numbers"),
    ]:
        changed.to_csv("next.csv", index=False)
        assert_refused(cli("stream", "next.csv", "--resume", "m", "--save", "m"), cause)
    assert_refused(cli("stream", "whole.csv", "--resume", "m", "--label", "side"), "its label is")
    assert (tmp_path / "m").read_bytes() == saved


def test_an_empty_column_takes_its_type_later(frame, cli, monkeypatch):
    frame["late"] = [None] * 100 + ["u", "v"] * 10
    frame.to_csv("whole.csv", index=False)
    frame[:60].to_csv("first.csv", index=False)
    options = (*BAYES, "--label", "outcome", "--json")
    cli("stream", "first.csv", *options, "--save", "m")
    assert json.loads(cli("stream", "whole.csv", "--resume", "m", "--json")[1])["n_samples"] == 120
    monkeypatch.setattr("fastens.datasets._reading.limits.BLOCK_CHARACTERS", 100)
    monkeypatch.setattr("fastens.datasets._chunks._ROWS", 5)
    assert cli("stream", "whole.csv", *options, "--save", "late")[0] == 0
    assert fastens.load("late").categories_["late"] == ["u", "v"]


def test_options_that_do_nothing_are_pointed_out(frame, cli):
    options = ("--label", "outcome", "--alarm-every", 9, "--delay", 500)
    _, out, err = cli("stream", "whole.csv", *BAYES, *options)
    assert "no effect on single" in err
    assert "nan" not in out


def test_options_must_agree_with_the_saved_model(frame, cli):
    cli("stream", "first.csv", "--label", "outcome", "--seed", 3, "--save", "m")
    resume = ("stream", "second.csv", "--resume", "m")
    assert cli(*resume, "--seed", 3, "--members", 15, "--learner", "mlp")[0] == 0
    for option in ("--seed=0", "--members=4", "--model=dwm", "--learner=perceptron"):
        assert_refused(cli(*resume, option), "contradicts")
    assert_refused(cli(*resume, "--previous-label"), "contradicts")


def test_what_cannot_be_saved_or_resumed(frame, cli):
    fastens.save(GaussianNB(), "plain")
    for options, cause in [
        (("--save", "first.csv"), "exists"),
        (("--save", "nowhere/m"), "no such folder"),
        (("--save", "m", "--model", "dwm,adob"), "one model"),
        (("--resume", "first.csv"), "not a saved fastens model"),
        (("--resume", "plain"), "fastens.load"),
    ]:
        assert_refused(cli("stream", "first.csv", *options), cause)


@pytest.mark.parametrize("options", [BAYES, ()], ids=["bayes", "default"])
def test_a_model_saved_on_airlines_answers_raw_rows(options, load_data, cli, tmp_path):
    data = load_data("airlines")
    frame, y = data.frame[:3000], data.y[:3000]
    frame[:2000].assign(late=y[:2000]).to_csv(tmp_path / "first.csv", index=False)
    assert cli("stream", tmp_path / "first.csv", *options, "--save", tmp_path / "m")[0] == 0
    model = fastens.load(tmp_path / "m")
    twin = clone(model).partial_fit(frame[:2000], y[:2000])
    answers = [model.predict_one(row) for row in frame[2000:].to_dict("records")]
    assert answers == twin.predict(frame[2000:]).tolist()
    assert len(set(answers)) == 2

"""What is particular to a stack: its mixed members, its report, and its default team."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.naive_bayes import GaussianNB as ForeignNB

import fastens
from fastens._core.compiling import announcing_compilation
from fastens.learners import MLP, CategoricalNB, GaussianNB, KNeighbors
from fastens.online import OnlineBagging, OnlineStacking, ResetOnDrift, prequential
from fastens_kernels.cache import on_compile
from tests.online.models import MODELS, answers, each_model, make, mixed_stream, stream

UNSEEDED = [("bayes", GaussianNB()), ("near", KNeighbors(3, window=20))]


def test_every_model_can_be_a_member(tmp_path):
    frame, y, _ = mixed_stream("bayes", 400)
    team = [(name, model) for name, model in MODELS.items() if name != "stacking"]
    one, two = (OnlineStacking(team, random_state=0, n_jobs=n) for n in (1, 2))
    run = prequential(one, frame, y)
    for i, (name, model) in enumerate(team):
        if (
            "random_state" in model.get_params()
            and not model.__sklearn_tags__().input_tags.categorical
        ):
            alone = prequential(make(name, i + 1 << 40), frame, y)
            assert run.member_curves[name]["accuracy"].item() == alone.accuracy
    fastens.save(two.partial_fit(frame[:150], y[:150]), tmp_path / "model")
    two = fastens.load(tmp_path / "model").partial_fit(frame[150:], y[150:])
    assert answers(two, frame) == answers(one, frame)


def test_categorical_naive_bayes_counts_the_columns_of_text():
    frame, y, _ = mixed_stream("bayes")
    stack, alone = OnlineStacking([CategoricalNB()]), CategoricalNB()
    stack.fit(frame, y)
    alone.partial_fit(frame[["b", "d"]], y)
    assert stack.predict_members(frame)[:, 0].tolist() == alone.predict(frame[["b", "d"]]).tolist()


def test_a_new_stack_says_once_that_it_compiles(monkeypatch, capsys):
    def entry_point(kernel):
        def call(arguments):
            for listener in on_compile:
                listener("play")
            return kernel(*arguments)

        return call

    monkeypatch.setattr("fastens._engine.team.entry_point", entry_point)
    OnlineStacking(UNSEEDED).fit([[0], [1]], [0, 1])
    assert capsys.readouterr().err.count("Compiling kernels") == 1
    with announcing_compilation():
        OnlineStacking(UNSEEDED).fit([[0], [1]], [0, 1])
    assert capsys.readouterr().err.count("Compiling kernels") == 1


def test_equal_members_get_seeds_of_their_own():
    X, y = stream("bayes")
    model = OnlineStacking([MLP(), MLP()], random_state=0).fit(X[:5], y[:5])
    assert model.member_names_ == ["MLP", "MLP-2"]
    assert np.ptp(model.predict_members(X), axis=1).any()


@pytest.mark.parametrize("delay", [0, 9])
def test_the_members_curves(delay):
    X, y = stream("bayes", 300)
    options = {"window": 70, "delay": delay}
    weights = np.random.default_rng(0).random(300) + 0.5
    run = prequential(OnlineStacking(UNSEEDED), X, y, sample_weight=weights, **options)
    chunks = zip(*(np.array_split(part, 7) for part in (X, y, weights)), strict=True)
    cut = prequential(OnlineStacking(UNSEEDED), chunks, **options)
    for name, member in UNSEEDED:
        alone = prequential(clone(member), X, y, sample_weight=weights, **options).curve
        columns = ["row", "accuracy", "prequential_accuracy"]
        pd.testing.assert_frame_equal(
            run.member_curves[name][columns][1:], alone[columns][1:], atol=0.02
        )
        pd.testing.assert_frame_equal(
            run.member_curves[name], cut.member_curves[name], check_exact=True
        )
    assert not prequential(GaussianNB(), X, y).member_curves


def test_the_weight_goes_to_the_member_that_suits_the_stream():
    X = np.random.default_rng(0).normal(size=(3000, 2))
    model = OnlineStacking([GaussianNB(), KNeighbors()])
    run = prequential(model, X, X[:, 0] * X[:, 1] > 0, window=1)
    last = [curve["weight"].iloc[-1] for curve in run.member_curves.values()]
    assert last == model.estimator_weights_.tolist()
    assert last[1] > 2 * abs(last[0])


def test_a_stack_that_was_long_sure_of_a_member_drops_it_at_once():
    X = np.random.default_rng(0).normal(size=(31_000, 2))
    y = (X[:, 0] > 0) ^ (np.arange(31_000) >= 30_000)
    run = prequential(OnlineStacking([GaussianNB(), KNeighbors(window=100)]), X, y)
    assert run.curve["accuracy"].iloc[-1] > 0.85


def test_heavy_rows_do_not_throw_the_weights_out():
    X, y = stream("stacking", 1000, 2)
    light, heavy = (
        prequential(make("stacking"), X, y, sample_weight=np.full(1000, w), metrics="log_loss")
        for w in (30, 1e9)
    )
    assert heavy.scores["log_loss"] < 1.5 * light.scores["log_loss"]


@pytest.mark.parametrize("member", range(4))
def test_ctrl_c_in_one_row_leaves_the_members_in_step(member):
    X, y = stream("stacking")
    model = make("stacking").fit(X[:50], y[:50])
    players = model._machine._players
    play = players[member]

    def interrupt(arguments):
        players[member] = play
        play(arguments)
        raise KeyboardInterrupt

    players[member] = interrupt
    with pytest.raises(KeyboardInterrupt):
        model.learn_one(X[50], y[50])
    done = model.n_samples_seen_
    assert answers(model.partial_fit(X[done:], y[done:]), X) == answers(
        make("stacking").fit(X, y), X
    )


@each_model
def test_shuffled_labels_score_at_chance(name):
    X, y = stream(name, 2000, 2)
    run = prequential(make(name), X, np.random.default_rng(1).permutation(y))
    assert abs(run.accuracy - 0.5) < 0.04


def test_the_default_team_is_level_with_moas_best_model(load_data):
    names = ["connect4", "electricity", "outdoor", "ozone", "phishing"]
    best_of_moa = [0.836, 0.922, 0.883, 0.939, 0.946]
    for name, theirs in zip(names, best_of_moa, strict=True):
        data = load_data(name)
        run = prequential(OnlineStacking(random_state=0), data.frame[:10_000], data.y[:10_000])
        assert run.accuracy > theirs - 0.005, name


def test_the_default_team_beats_its_members_and_learns_nothing_from_noise():
    X, y = fastens.datasets.make_rotating_checkerboard(random_state=0)
    model = OnlineStacking(random_state=0)
    alone = [prequential(m, X, y, metrics="log_loss") for m in model._members().values()]
    run = prequential(model, X, y, metrics="log_loss")
    assert run.scores["log_loss"] < min(other.scores["log_loss"] for other in alone)
    noise = prequential(
        clone(model), X, np.random.default_rng(0).permutation(y), metrics="log_loss"
    )
    assert abs(noise.accuracy - 0.5) < 0.02
    assert noise.scores["log_loss"] < np.log(2) + 0.01


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (OnlineStacking([]), "at least 1"),
        (OnlineStacking(MLP()), "must be a list"),
        (OnlineStacking([MLP]), "not the class MLP"),
        (OnlineStacking([ForeignNB()]), "module sklearn"),
        (OnlineStacking([OnlineStacking()]), "not a stack"),
        (OnlineStacking([("a", MLP()), ("a", MLP())]), "called 'a'"),
        (OnlineStacking([MLP(0)]), "n_hidden"),
        (OnlineStacking([KNeighbors(window=[[1, 2], 3])]), "window must be an integer"),
        (OnlineStacking([KNeighbors(window=range(10**12))]), "number of windows"),
        (OnlineStacking(n_jobs=0), "n_jobs"),
        (OnlineBagging(OnlineStacking()), "outermost"),
        (ResetOnDrift(OnlineStacking()), "among its members"),
    ],
)
def test_bad_teams_are_named(model, message):
    with pytest.raises((ValueError, TypeError), match=message):
        model.fit([[0], [1]], [0, 1])

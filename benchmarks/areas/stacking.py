"""The default stack against MOA's best model, and logistic regression on dicts against river's."""

from functools import partial
from operator import attrgetter, itemgetter

from benchmarks.peers import moa, river
from benchmarks.work import Contest, Side, Target, Verdict, Work, above_majority, load_data, scaled
from fastens import learners, online

MOA = "MOA"
RIVER = "river, one-hot"

_BEST_OF_MOA = "meta.StreamingRandomPatches"


def _not_behind(ours, theirs, n_rows):
    tolerance = 1 / n_rows**0.5  # two standard errors, at most
    return Verdict(ours >= theirs - tolerance, f"accuracy {theirs:.3f}, ours {ours:.3f}")


def _stack(scale):
    data, n_rows = load_data("electricity"), scaled(10_000, scale)
    X, y = data.X[:n_rows], data.y[:n_rows]

    def run():
        return online.prequential(online.OnlineStacking(random_state=0), X, y)

    ours = Side("fastens", run, n_rows, above_majority)
    if reason := moa.lacks():
        return Contest(ours, missing={MOA: reason})

    def check(run, accuracy):
        return _not_behind(run.accuracy, accuracy, n_rows)

    return Contest(ours, [Side(MOA, moa.Learner(_BEST_OF_MOA, X, y, warm_up=0), n_rows, check)])


def _dicts(scale):
    data, n_rows = load_data("airlines"), max(500, scaled(10_000, scale))
    rows, labels = (
        data.frame[:n_rows].to_dict("records"),
        (data.y[:n_rows] == data.y.max()).tolist(),
    )

    def run(make):
        return river.chances(make(), rows, labels)

    def check(ours, theirs):
        return _not_behind(ours[0], theirs[0], n_rows)

    ours = Side(
        "fastens", partial(run, partial(learners.LogisticRegression, random_state=0)), n_rows
    )
    if reason := river.lacks():
        return Contest(ours, missing={RIVER: reason})
    return Contest(ours, [Side(RIVER, partial(run, river.logistic_regression), n_rows, check)])


WORK = [
    Work(
        name="stacking",
        title=f"OnlineStacking() on Electricity's first rows, against {_BEST_OF_MOA}",
        unit="row",
        setup=_stack,
        target=Target(50, 200, MOA),
        track=attrgetter("accuracy"),
    ),
    Work(
        name="logistic-learn-one",
        title="predict_proba_one + learn_one on airlines' first rows, LogisticRegression",
        unit="row",
        setup=_dicts,
        target=Target(4, 10, RIVER),
        track=itemgetter(0),
    ),
]

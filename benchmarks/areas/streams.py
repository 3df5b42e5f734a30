"""Test-then-train on Electricity: whole streams against MOA, and row by row against river."""

from functools import partial
from operator import attrgetter

import numpy as np

from benchmarks.peers import moa, river
from benchmarks.work import (
    Contest,
    Side,
    Target,
    UnavailableError,
    Verdict,
    Work,
    load_data,
    scaled,
)
from fastens import learners, online
from fastens._core.checks import resolve_jobs

MOA = "MOA"
RIVER = "river as shipped"
PLAIN_RIVER = "river without SciPy's logsumexp"
PREDICT_ONE = "fastens, predict_one of whole rows"
ONE_THREAD = "fastens, 1 thread"

_JIT_SECONDS = 4
_BOLE_OF_BAYES = (
    "meta.BOLE -l (drift.SingleClassifierDrift -l bayes.NaiveBayes -d (DDM -n 7 -w 1.2 -o 1.95))"
)

# How far two accuracies may differ. The peers draw other Poisson counts and treat small variances
# otherwise, and their bagging votes softly where ours, by default, is hard.
_SAME = 0.01
# MOA's boosting votes softly, so ours does here. It is still another variant: it divides by the
# rows seen, and silences every member from the first that errs on half its weight. With seeds 0 to
# 9 we are 0.008 to 0.034 below it; with hard votes, 0.017 to 0.060.
_KIN = 0.04


def _bagging():
    return online.OnlineBagging(learners.GaussianNB(), 15)


def _boosting():
    return online.OnlineAdaBoost(learners.GaussianNB(), 15, voting="soft")


def _dwm():
    return online.DWM(learners.GaussianNB(), period=50, beta=0.5, threshold=0.01)


def _learn_nse():
    return online.LearnNSE(voting="soft")


def _divboost():
    return online.OnlineDivBoost(learners.MLP())


def _seeded(make):
    model = make()
    return model.set_params(random_state=0) if "random_state" in model.get_params() else model


def _close(ours, theirs, tolerance, n_rows):
    """Compare accuracies, allowing also for the noise of a short stream: 0.005 on the whole."""
    tolerance += 1 / np.sqrt(n_rows)  # two standard errors of an accuracy, at most
    return Verdict(
        abs(ours - theirs) <= tolerance,
        f"accuracy {theirs:.3f}, ours {ours:.3f} on {n_rows:,} rows (tolerance {tolerance:.3f})",
    )


def _above(accuracy, y, floor=None):
    """Judge us with no peer: against `floor`, or else always saying the most common class."""
    floor = floor or np.unique(y, return_counts=True)[1].max() / len(y)
    return Verdict(accuracy > floor, f"accuracy {accuracy:.4f} (floor {floor:.3f})")


def _stream(name, make, learner=None, first=None, tuned=None, tolerance=_SAME, *, floor=None):
    """With no MOA `learner` we run alone, and with no `first` there is no target."""

    def setup(scale):
        data = load_data("electricity")
        n_rows = scaled(len(data.y), scale)
        X, y = data.X[:n_rows], data.y[:n_rows]
        ours = Side(
            "fastens",
            lambda: online.prequential(_seeded(make), X, y),
            n_rows,
            lambda _, run: _above(run.accuracy, y, floor if scale == 1 else None),
        )
        if learner is None:
            return Contest(ours)
        if reason := moa.lacks():
            return Contest(ours, missing={MOA: reason})
        peer = Side(
            MOA,
            moa.Learner(learner, X, y, warm_up=_JIT_SECONDS * scale),
            n_rows,
            lambda run, accuracy: _close(run.accuracy, accuracy, tolerance, n_rows),
        )
        return Contest(ours, [peer])

    return Work(
        name=f"stream-{name}",
        title=f"prequential on Electricity, {f'against {learner}' if learner else f'{name} alone'}",
        unit="row",
        setup=setup,
        target=Target(first, tuned, MOA) if first else None,
        track=attrgetter("accuracy"),
    )


def _hits(make, rows):
    """Test then train a new model, a row at a time, and return which rows it got right."""
    model, hits = make(), []
    for x, label in rows:
        hits.append(model.predict_one(x) == label)
        model.learn_one(x, label)
    return np.array(hits)


def _dicts(scale):
    data = load_data("electricity")
    n_rows = max(500, scaled(10_000, scale))
    return data.frame[:n_rows].to_dict("records"), data.y[:n_rows]


def _row_by_row(scale):
    dicts, y = _dicts(scale)
    rows = list(zip(dicts, y.tolist(), strict=True))

    def check(ours, theirs):
        return _close(ours[: len(theirs)].mean(), theirs.mean(), _SAME, len(theirs))

    def peer(name, n_rows, *, scipy):
        head = rows[: max(100, scaled(n_rows, scale))]
        make = partial(river.bagging, 15, scipy=scipy)
        return Side(name, partial(_hits, make, head), len(head), check)

    call = partial(_hits, partial(_seeded, _bagging), rows)
    ours = Side("fastens", call, len(rows), lambda _, hits: _above(hits.mean(), y))
    if reason := river.lacks():
        return Contest(ours, missing={PLAIN_RIVER: reason, RIVER: reason})
    return Contest(ours, [peer(PLAIN_RIVER, 3_000, scipy=False), peer(RIVER, 500, scipy=True)])


def _asking(method, lacking, scale):
    dicts, y = _dicts(scale)
    model = _seeded(_bagging).fit(dicts, y)
    asked = [{key: value for key, value in x.items() if key != lacking} for x in dicts]

    def check(_, answers):
        labels = [max(a, key=a.get) if isinstance(a, dict) else a for a in answers]
        return Verdict(labels == model.predict(asked).tolist(), "the classes of predict")

    ours = Side("fastens", lambda: list(map(getattr(model, method), asked)), len(y), check)
    return Contest(ours, [Side(PREDICT_ONE, lambda: list(map(model.predict_one, dicts)), len(y))])


def _threads(scale):
    if resolve_jobs(-1) < 2:
        raise UnavailableError("needs 2 cores")
    data = load_data("covertype" if scale == 1 else "electricity")
    X, y = (part[: scaled(100_000, scale)] for part in (data.X, data.y))

    def run(n_jobs):
        model = online.OnlineBagging(learners.HoeffdingTree(), 100, random_state=0, n_jobs=n_jobs)
        return online.prequential(model, X, y).predictions

    def check(ours, theirs):
        return Verdict(np.array_equal(ours, theirs), "the same predictions")

    ours = Side("fastens, 2 threads", partial(run, 2), len(y))
    return Contest(ours, [Side(ONE_THREAD, partial(run, 1), len(y), check)])


WORK = [
    _stream("naive-bayes", learners.GaussianNB, "bayes.NaiveBayes"),
    _stream("mlp", learners.MLP),
    _stream("bagging", _bagging, "meta.OzaBag -s 15 -l bayes.NaiveBayes", 8, 15),
    _stream("boosting", _boosting, "meta.OzaBoost -s 15 -l bayes.NaiveBayes", 7, 20, _KIN),
    _stream("dwm", _dwm, "meta.DynamicWeightedMajority", 6, 20),
    # Two algorithms: the comparison shows only that the race is between equally accurate models.
    _stream("divboost", _divboost, _BOLE_OF_BAYES, 7, 14, floor=0.91),
    _stream("tree", lambda: learners.HoeffdingTree(), "trees.HoeffdingTree", 2, 12),
    _stream("adob", lambda: online.ADOB(), "meta.ADOB", 4, 15),
    _stream("bole", lambda: online.BOLE(), "meta.BOLE", 4, 68),
    _stream("learn-nse", _learn_nse, "meta.LearnNSE -s AGE -e 15", tolerance=_KIN),
    Work(
        name="stream-learn-one",
        title="predict_one + learn_one on Electricity's first rows, bagging of 15 naive Bayes",
        unit="row",
        setup=_row_by_row,
        target=Target(50, 150, RIVER),
        track=lambda hits: float(hits.mean()),
    ),
    Work(
        name="stream-probabilities",
        title="predict_proba_one against predict_one, bagging of 15 naive Bayes",
        unit="row",
        setup=partial(_asking, "predict_proba_one", None),
        target=Target(0.5, None, PREDICT_ONE),
    ),
    Work(
        name="stream-missing-key",
        title="predict_one of rows that lack a key, against whole rows",
        unit="row",
        setup=partial(_asking, "predict_one", "period"),
        target=Target(0.5, None, PREDICT_ONE),
    ),
    Work(
        name="stream-threads",
        title="bagging of 100 Hoeffding trees on Covertype's first rows, 2 threads against 1",
        unit="row",
        setup=_threads,
        target=Target(1.6, None, ONE_THREAD),
    ),
]

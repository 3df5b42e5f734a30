"""The online forests on Electricity's first 10,000 rows: against MOA, and on two threads."""

from functools import partial
from operator import attrgetter

import numpy as np

from benchmarks.peers import moa
from benchmarks.work import (
    Contest,
    Side,
    Target,
    UnavailableError,
    Verdict,
    Work,
    above_majority,
    load_data,
    scaled,
)
from fastens import online
from fastens._core.checks import resolve_jobs

MOA = "MOA"
ONE_THREAD = "fastens, 1 thread"

_JIT_SECONDS = 4


def _rows(scale):
    data, n_rows = load_data("electricity"), scaled(10_000, scale)
    return data.X[:n_rows], data.y[:n_rows]


def _run(kind, X, y, n_jobs=None):
    return online.prequential(kind(random_state=0, n_jobs=n_jobs), X, y)


def _not_behind(n_rows, run, accuracy):
    """Our leaves treat small variances otherwise, and may do better. So only a lag is a fault."""
    tolerance = 0.005 + 0.5 / np.sqrt(n_rows)  # half a point, and a standard error at most
    return Verdict(
        run.accuracy >= accuracy - tolerance,
        f"accuracy {accuracy:.3f}, ours {run.accuracy:.3f} (at most {tolerance:.3f} lower)",
    )


def _against_moa(kind, learner, first, tuned):
    def setup(scale):
        X, y = _rows(scale)
        ours = Side("fastens", partial(_run, kind, X, y), len(y), above_majority)
        if reason := moa.lacks():
            return Contest(ours, missing={MOA: reason})
        call = moa.Learner(learner, X, y, warm_up=_JIT_SECONDS * scale)
        return Contest(ours, [Side(MOA, call, len(y), partial(_not_behind, len(y)))])

    return Work(
        name=f"forest-{kind._name}",
        title=f"prequential on Electricity's first rows, against {learner}",
        unit="row",
        setup=setup,
        target=Target(first, tuned, MOA),
        track=attrgetter("accuracy"),
    )


def _threads(scale):
    if resolve_jobs(-1) < 2:
        raise UnavailableError("needs 2 cores")
    X, y = _rows(scale)
    run = partial(_run, online.AdaptiveRandomForest, X, y)

    def check(ours, theirs):
        return Verdict(np.array_equal(ours.predictions, theirs.predictions), "the same predictions")

    ours = Side("fastens, 2 threads", partial(run, 2), len(y))
    return Contest(ours, [Side(ONE_THREAD, run, len(y), check)])


WORK = [
    _against_moa(online.AdaptiveRandomForest, "meta.AdaptiveRandomForest", 15, 35),
    _against_moa(online.RandomPatches, "meta.StreamingRandomPatches", 15, 35),
    _against_moa(online.LeveragingBagging, "meta.LeveragingBag", 8, 16),
    Work(
        name="forest-threads",
        title="AdaptiveRandomForest on Electricity's first rows, 2 threads against 1",
        unit="row",
        setup=_threads,
        target=Target(1.6, 1.85, ONE_THREAD),
    ),
]

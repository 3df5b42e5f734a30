"""Nearest neighbors, test-then-train on Electricity's first rows, against MOA's."""

from operator import attrgetter

import numpy as np

from benchmarks.peers import moa
from benchmarks.work import Contest, Side, Target, Verdict, Work, above_majority, load_data, scaled
from fastens import learners, online

MOA = "MOA"

_JIT_SECONDS = 4
_TOLERANCE = 0.01  # of equally near rows, MOA's SAMkNN takes the older; its kNN scales otherwise


def _race(name, make, learner, first, tuned):
    def setup(scale):
        data, n_rows = load_data("electricity"), scaled(10_000, scale)
        X, y = data.X[:n_rows], data.y[:n_rows]

        def agrees(run, accuracy):
            detail = f"accuracy {accuracy:.3f}, ours {run.accuracy:.3f} on {n_rows:,} rows"
            return Verdict(abs(run.accuracy - accuracy) <= _TOLERANCE + 1 / np.sqrt(n_rows), detail)

        ours = Side("fastens", lambda: online.prequential(make(), X, y), n_rows, above_majority)
        if reason := moa.lacks():
            return Contest(ours, missing={MOA: reason})
        peer = moa.Learner(learner, X, y, warm_up=_JIT_SECONDS * scale)
        return Contest(ours, [Side(MOA, peer, n_rows, agrees)])

    return Work(
        name=f"stream-{name}",
        title=f"prequential on Electricity's first rows, against {learner}",
        unit="row",
        setup=setup,
        target=Target(first, tuned, MOA),
        track=attrgetter("accuracy"),
    )


def _k_neighbors():
    """MOA's defaults. It scales features by their ranges, where we take z-scores."""
    return learners.KNeighbors(
        10, window=1000, weights="uniform", metric="euclidean", standardize=True
    )


WORK = [
    _race("k-neighbors", _k_neighbors, "lazy.kNN", 10, 25),
    _race("sam-k-neighbors", lambda: learners.SAMKNeighbors(random_state=0), "lazy.SAMkNN", 5, 10),
]

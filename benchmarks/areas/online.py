"""The online models that have no peer to race, with their defaults, on a stream that drifts."""

from functools import partial
from operator import attrgetter
from typing import Any

import pandas as pd

from benchmarks.work import Contest, Side, Work, above_majority, scaled
from fastens import datasets, learners, online


def _work(name: str, make: Any, n_rows: int, *, as_categories: bool = False) -> Work:
    def setup(scale: float) -> Contest:
        size = max(1_000, scaled(n_rows, scale))
        X, y = datasets.make_waveform(size, n_drifting=10, period=5_000, random_state=0)
        if as_categories:
            X = pd.DataFrame((2 * X).round()).astype("category")
        seed = {"random_state": 0} if "random_state" in make().get_params() else {}
        return Contest(
            Side("fastens", lambda: online.prequential(make(**seed), X, y), size, above_majority)
        )

    return Work(
        name=f"online-{name}",
        title=f"prequential on {n_rows:,} rows of a drifting Waveform",
        unit="row",
        setup=setup,
        track=attrgetter("accuracy"),
    )


WORK = [
    _work("windowed", online.Windowed, 20_000),
    _work("windowed-svm", online.WindowedSVM, 20_000),
    _work("onsboost", online.ONSBoost, 20_000),
    _work("iboost", online.IBoost, 20_000),
    _work("kbs-stream", online.KBSStream, 20_000),
    _work("addexp", online.AddExp, 50_000),
    _work("bcmc", online.BCMC, 20_000),
    _work("adaptive-tree", learners.HoeffdingAdaptiveTree, 100_000),
    _work("incremental-tree", partial(learners.IncrementalTree, max_rows=500), 2_000),
    _work("logistic", learners.LogisticRegression, 100_000),
    _work("replay", partial(learners.MLP, activation="relu", n_replays=2), 100_000),
    _work("categories", learners.HoeffdingTree, 100_000, as_categories=True),
]

"""The batch ensembles that have no peer to race. Each must beat always saying one class."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.work import Contest, Side, Verdict, Work, scaled
from fastens import datasets, ensembles


def _work(name: str, make: Callable[..., Any], n_rows: int, *, as_categories: bool = False) -> Work:
    def setup(scale: float) -> Contest:
        size = max(200, scaled(n_rows, scale))
        X, y = datasets.make_waveform(size + 1_000, random_state=0)
        y = y > 0
        if as_categories:
            X = pd.DataFrame((2 * X).round()).astype("category")

        def call() -> float:
            return make(random_state=0).fit(X[:size], y[:size]).score(X[size:], y[size:])

        def check(_: float, accuracy: float) -> Verdict:
            floor = np.mean(y[size:])
            return Verdict(accuracy > floor, f"accuracy {accuracy:.3f} (floor {floor:.3f})")

        return Contest(Side("fastens", call, check=check))

    return Work(
        name=f"batch-{name}",
        title=f"fit on {n_rows:,} rows of Waveform in two classes, and predict 1,000 more",
        unit="fit",
        setup=setup,
        track=float,
    )


WORK = [
    _work("extra-trees", partial(ensembles.RandomForest, 30, extra_trees=True), 20_000),
    _work("categories", partial(ensembles.Bagging, None, 10), 10_000, as_categories=True),
    _work("rotation-forest", partial(ensembles.RotationForest, None, 10), 10_000),
    _work("decorate", partial(ensembles.Decorate, None, 5), 2_000),
    _work("lpboost", partial(ensembles.LPBoost, None, 20), 2_000),
    _work("negative-correlation", partial(ensembles.NegativeCorrelation, n_epochs=20), 10_000),
]

"""Does the target margin control Online DivBoost's margins? Figure 5.2 of the thesis."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from fastens.studies._running.manifest import resolve_study_seed
from fastens.studies._running.result import StudyResult
from fastens.studies._running.runner import execute
from fastens.studies._running.summary import Records, Summary
from fastens.studies._scripts import flatten, tabulate
from fastens.studies._stationary import StationaryStudy, check_positive

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


_GRID = np.arange(-20, 21) / 20


def margins(
    X: Any,
    y: ArrayLike,
    *,
    targets: float | Iterable[float] = (0.25, 0.5, 0.75, 1.0, 1.5),
    learner: Any = "mlp",
    n_members: int | None = None,
    n_train: int | None = None,
    n_replicates: int = 100,
    random_state: Any = None,
    n_jobs: int | None = None,
    out: str | os.PathLike[str] | None = None,
    executor: Any = None,
) -> StudyResult:
    """Find the distribution of Online DivBoost's test margins, for several target margins.

    Each replicate shuffles the z-scored rows, learns the first ones once, and tests on the rest.
    See Figure 5.2 of Stapenhurst, *Diversity, Margins and Non-Stationary Learning*.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
        A table of numbers or categories, in which values may be missing.
    y : array-like of shape (n_samples,)
        Labels of two or more classes.
    targets : float or iterable of float
        The target margins.
    learner : str or estimator
        The members: "mlp", "naive-bayes", another name that ``fastens stream`` takes, or an
        online learner of `fastens.learners`. None gives each model its usual one.
    n_members : int, optional
        The size of an ensemble; by default the model's own, 15.
    n_train : int, optional
        The rows to learn; by default half.
    n_replicates : int
        The number of splits.
    random_state : int, Generator or None
        The seed. The records depend on nothing else about how the study is run.
    n_jobs : int, optional
        The number of threads: one by default, and all cores for -1.
    out : path, optional
        A folder for the records, table, figure and report. Given it again, the study resumes.
    executor : concurrent.futures.Executor, Dask Client or Shard, optional
        Runs the blocks of replicates in place of a thread pool.

    Returns
    -------
    StudyResult
        ``.records`` has a row for each replicate, ``target`` and ``margin`` from -1 to 1 in steps
        of 0.05: the ``share`` of test margins that are at most that, and the ensemble's
        ``accuracy`` and ``median_margin``. ``.table`` has their ``mean_*`` over replicates, with
        95% intervals from ``low_*`` to ``high_*``. ``.replicate(i)`` gives a dict of the split's
        ``X``, ``y``, ``X_test`` and ``y_test``, and the models' ``random_state``.
    """
    settings = {"online-divboost": check_positive("targets", targets)}
    sizes = None if n_train is None else [n_train]
    study = _Margins(
        X, y, settings, learner, n_members, sizes, resolve_study_seed(random_state, out)
    )
    return execute(study, n_replicates=n_replicates, n_jobs=n_jobs, out=out, executor=executor)


class _Margins(StationaryStudy):
    name = "margins"
    group_by = ("target", "margin")

    def run_block(self, start: int, stop: int) -> Records:
        block = self._block(start, stop)
        outcomes = [block.play(model, margins=True) for model in self._models]
        # (replicates, targets, 1, test rows). A unanimous vote may round to just over 1.
        margins = np.stack([outcome.margins for outcome in outcomes], axis=1).clip(-1, 1)
        axes = {"replicate": range(start, stop), "target": self.parameters["values"]}
        return flatten(
            {**axes, "margin": _GRID},
            {
                "share": np.mean(margins <= _GRID[:, None], axis=-1),
                "accuracy": np.stack([outcome.accuracy for outcome in outcomes], axis=1),
                "median_margin": np.median(margins, axis=-1),
            },
        )

    def tabulate(self, summary: Summary) -> DataFrame:
        return tabulate(summary)

    def plot(self, table: DataFrame, ax: Axes | None = None) -> Axes:
        from fastens import plots

        return plots.margins(table, ax)

    def describe(self) -> str:
        return (
            f"Each replicate trained Online DivBoost on {self._plan.stops[-1]:,} random rows, once "
            "for each target margin, and tested it on the others. The table gives the share of "
            "test margins at or below each level, the accuracy and the median margin, as means "
            "with 95% intervals. A steep curve means that the margins cluster."
        )

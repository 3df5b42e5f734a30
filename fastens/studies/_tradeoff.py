"""What does diversity cost in accuracy? Figure 5.3 of the thesis."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from fastens.studies._models import check_models, listed
from fastens.studies._running.manifest import resolve_study_seed
from fastens.studies._running.result import StudyResult
from fastens.studies._running.runner import execute
from fastens.studies._running.summary import Records, Summary
from fastens.studies._scripts import flatten, tabulate
from fastens.studies._stationary import DIVERSITY_PARAMETERS, StationaryStudy, check_positive

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


_VALUES = (
    *(0.002, 0.005, 0.01, 0.02, 0.03, 0.04, 0.05, 0.06, 0.07, 0.09),
    *(0.1, 0.2, 0.3, 0.4, 0.5, 0.7, 0.9, 1.1, 1.3, 1.5),
)


def tradeoff(
    X: Any,
    y: ArrayLike,
    *,
    models: str | Iterable[str] = ("online-divboost", "online-bagging"),
    values: float | Iterable[float] | None = None,
    learner: Any = "mlp",
    n_members: int | None = None,
    n_train: int | Iterable[int] | None = None,
    n_replicates: int = 50,
    random_state: Any = None,
    n_jobs: int | None = None,
    out: str | os.PathLike[str] | None = None,
    executor: Any = None,
) -> StudyResult:
    """Find what diversity costs in accuracy, in Online DivBoost and in Online Bagging.

    Each replicate shuffles the z-scored rows, learns the first ones once, and tests on the rest.
    See Figure 5.3 of Stapenhurst, *Diversity, Margins and Non-Stationary Learning*, and Figure 4.4
    for several values of `n_train`.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
        A table of numbers or categories, in which values may be missing.
    y : array-like of shape (n_samples,)
        Labels of two or more classes.
    models : str or iterable of str
        Any of "online-divboost", "online-bagging" and "aceboost".
    values : float or iterable of float, optional
        The target margins, and Bagging's Poisson rates. By default the thesis's 20, from 0.002
        to 1.5.
    learner : str or estimator
        The members: "mlp", "naive-bayes", another name that ``fastens stream`` takes, or an
        online learner of `fastens.learners`. None gives each model its usual one.
    n_members : int, optional
        The size of an ensemble; by default the model's own, 15.
    n_train : int or iterable of int, optional
        The numbers of rows after which to test, on all that follow the largest. By default half.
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
        ``.records`` has a row for each replicate, ``model``, ``value`` and ``n_train``: the test
        rows' ``accuracy``, ``abs_margin``, ``disagreement`` and ``double_fault``. ``.table`` and
        ``.replicate(i)`` are as for `margins`.
    """
    numbers = check_positive("values", _VALUES if values is None else values)
    settings = dict.fromkeys(check_models(models, DIVERSITY_PARAMETERS), numbers)
    sizes = None if n_train is None else listed("n_train", n_train)
    study = _Tradeoff(
        X, y, settings, learner, n_members, sizes, resolve_study_seed(random_state, out)
    )
    return execute(study, n_replicates=n_replicates, n_jobs=n_jobs, out=out, executor=executor)


class _Tradeoff(StationaryStudy):
    name = "tradeoff"
    group_by = ("model", "value", "n_train")

    def run_block(self, start: int, stop: int) -> Records:
        block = self._block(start, stop)
        outcomes = (block.play(model, margins=True) for model in self._models)
        means = [
            (o.accuracy, *np.mean([np.abs(o.margins), o.disagreement, o.double_fault], axis=-1))
            for o in outcomes
        ]
        models, values, sizes = (self.parameters[key] for key in ("models", "values", "n_train"))
        names = ("accuracy", "abs_margin", "disagreement", "double_fault")
        columns = np.stack(means, axis=2).reshape(4, -1, len(models), len(values), len(sizes))
        return flatten(
            {"replicate": range(start, stop), "model": models, "value": values, "n_train": sizes},
            dict(zip(names, columns, strict=True)),
        )

    def tabulate(self, summary: Summary) -> DataFrame:
        return tabulate(summary, self.parameters["models"])

    def plot(self, table: DataFrame, ax: Axes | None = None) -> Axes:
        from fastens import plots

        return plots.tradeoff(table, ax)

    def describe(self) -> str:
        return (
            "Each replicate trained every model on the same random rows, and tested it on the "
            "others. The value is the target margin, or Online Bagging's Poisson rate. The table "
            "gives the accuracy, the mean absolute margin, the disagreement and the double fault, "
            "as means with 95% intervals. A low absolute margin means that the members are diverse."
        )

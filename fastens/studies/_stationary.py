"""Does Online DivBoost control diversity? Section 5.4.2 of the thesis."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from fastens._core.checks import check_float, check_int
from fastens.studies._data import check_data
from fastens.studies._manifest import resolve_study_seed
from fastens.studies._models import check_models, learner_identity, listed, make_learner, make_model
from fastens.studies._result import StudyResult
from fastens.studies._runner import execute
from fastens.studies._scripts import Block, Plan, draw, flatten, model_seeds, shuffled, tabulate
from fastens.studies._study import Records, Study
from fastens_kernels.rng import SAMPLE

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

    from fastens.studies._summary import Summary

_GRID = np.arange(-20, 21) / 20
_KNOBS = {"online-divboost": "target_margin", "online-bagging": "rate", "aceboost": "target_margin"}
_VALUES = (
    *(0.002, 0.005, 0.01, 0.02, 0.03, 0.04, 0.05, 0.06, 0.07, 0.09),
    *(0.1, 0.2, 0.3, 0.4, 0.5, 0.7, 0.9, 1.1, 1.3, 1.5),
)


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
    settings = {"online-divboost": _positive("targets", targets)}
    sizes = None if n_train is None else [n_train]
    study = _Margins(
        X, y, settings, learner, n_members, sizes, resolve_study_seed(random_state, out)
    )
    return execute(study, n_replicates=n_replicates, n_jobs=n_jobs, out=out, executor=executor)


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
    numbers = _positive("values", _VALUES if values is None else values)
    settings = dict.fromkeys(check_models(models, _KNOBS), numbers)
    sizes = None if n_train is None else listed("n_train", n_train)
    study = _Tradeoff(
        X, y, settings, learner, n_members, sizes, resolve_study_seed(random_state, out)
    )
    return execute(study, n_replicates=n_replicates, n_jobs=n_jobs, out=out, executor=executor)


def _positive(name: str, values: Any) -> list[float]:
    return sorted({check_float(name, value, 0, exclusive=True) for value in listed(name, values)})


class _Stationary(Study):
    """Models at several settings of their diversity, all on the same random splits."""

    def __init__(
        self,
        X: Any,
        y: ArrayLike,
        settings: dict[str, list[float]],
        learner: Any,
        n_members: int | None,
        sizes: list[int] | None,
        seed: int,
    ) -> None:
        data = check_data(X, y, two_classes=False)
        n_rows, n_features = data.X.shape
        sizes = sorted({check_int("n_train", n, 1, n_rows - 1) for n in sizes or [n_rows // 2]})
        n_members = None if n_members is None else check_int("n_members", n_members, 2)
        self.seed, self.data, self._classes = seed, (data.X, data.y), data.classes
        features = make_learner("mlp" if learner is None else learner)._new_features()
        self._X, reader = features.read(data.standardized().X, learn=True)
        self._sizes = {"classes": len(data.classes), "categories": reader.n_categories}
        self._plan = Plan(np.array(sizes), np.tile(np.arange(sizes[-1], n_rows), (len(sizes), 1)))
        self._models = [
            make_model(name, learner, n_members=n_members).set_params(**{_KNOBS[name]: value})
            for name, values in settings.items()
            for value in values
        ]
        self.parameters = {
            "models": list(settings),
            "values": next(iter(settings.values())),
            "learner": learner_identity(learner),
            "n_members": n_members,
            "n_train": sizes,
        }
        self.block_size = self._plan.block_size(len(self._models), n_members, n_features, n_rows)

    def _block(self, start: int, stop: int) -> Block:
        keys = draw(self.seed, np.arange(start, stop))
        rows = shuffled(draw(keys, SAMPLE), len(self._X))
        return Block(self._plan, keys, self._X[rows], self.data[1][rows], **self._sizes)

    def replicate(self, i: int) -> dict[str, Any]:
        keys = draw(self.seed, [i])
        train, test = np.split(shuffled(draw(keys, SAMPLE), len(self._X))[0], self._plan.stops[-1:])
        X, y = self._X, self._classes[self.data[1]]
        seed = int(model_seeds(keys)[0])
        return {
            "X": X[train],
            "y": y[train],
            "X_test": X[test],
            "y_test": y[test],
            "random_state": seed,
        }


class _Margins(_Stationary):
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


class _Tradeoff(_Stationary):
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

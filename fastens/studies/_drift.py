"""Does diversity help after a change of concept? Sections 5.4.3 and 5.4.4 of the thesis."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from fastens._core.checks import check_int
from fastens.studies._changes import PlaneChange, SwapChange, make_change
from fastens.studies._identity import identity
from fastens.studies._manifest import resolve_study_seed
from fastens.studies._models import (
    check_models,
    learner_identity,
    make_detector,
    make_learner,
    make_model,
)
from fastens.studies._result import StudyResult
from fastens.studies._runner import execute
from fastens.studies._scripts import Block, Plan, draw, flatten, model_seeds, tabulate
from fastens.studies._study import Records, Study

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

    from fastens.studies._summary import Summary

_ROWS_A_CONCEPT = 100
_MOST_TEST_ROWS = 200


def adaptation(
    X: Any,
    y: ArrayLike | None = None,
    *,
    models: str | Iterable[str] = ("adaptive-divboost", "keep", "replace", "diverse-bagging"),
    overlaps: int | Iterable[int] | None = None,
    severities: int | Iterable[int] | None = None,
    delay: int = 0,
    learner: Any = "mlp",
    n_members: int | None = None,
    n_before: int | None = None,
    n_after: int = 50,
    n_test: int | None = None,
    n_replicates: int = 100,
    random_state: Any = None,
    n_jobs: int | None = None,
    out: str | os.PathLike[str] | None = None,
    executor: Any = None,
) -> StudyResult:
    """Follow models through the first rows of a new concept, of which an oracle tells them.

    See Figures 5.4 to 5.7 of Stapenhurst, *Diversity, Margins and Non-Stationary Learning*.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features), or "plane"
        A table, which is prepared and changes as in `fastens.datasets.make_feature_swap`; or the
        problem of `fastens.datasets.make_plane`, drawn afresh for each replicate.
    y : array-like of shape (n_samples,)
        Labels of two or more classes. None for Plane.
    models : str or iterable of str
        Names that ``fastens stream`` takes. "keep" is Online DivBoost, which ignores alarms, and
        "replace" starts a new one at each.
    overlaps : int or iterable of int, optional
        The features that the concepts share. By default none, a third, two thirds and all.
    severities : int or iterable of int, optional
        For Plane. By default all six.
    delay : int
        The rows of the new concept that a model learns before it is told.
    learner : str or estimator
        The members: "mlp", "naive-bayes", another name that ``fastens stream`` takes, or an
        online learner of `fastens.learners`. None gives each model its usual one.
    n_members : int, optional
        The size of an ensemble; by default the model's own, 15.
    n_before : int, optional
        The rows to learn of the old concept: by default half of the data, or 100 of Plane.
    n_after : int
        The rows to learn of the new concept.
    n_test : int, optional
        The new concept's rows to test on after each. By default those left, up to 200.
    n_replicates : int
        The number of streams.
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
        ``.records`` has the test ``accuracy`` of each replicate, ``model``, ``overlap`` or
        ``severity``, and ``step``, which counts the rows learned since the change. ``.table`` has
        ``mean_accuracy``, with a 95% interval from ``low_accuracy`` to ``high_accuracy``.
        ``.replicate(i)`` gives, for each overlap or severity, a dict of the stream's ``X`` and
        ``y``, the last step's ``X_test`` and ``y_test``, and the models' ``random_state``.
    """
    from fastens.drift import DDM, Scheduled

    change = make_change(X, y, overlaps, severities, mild=True)
    if n_before is None:
        n_before = change.n_rows // 2 if change.n_rows else _ROWS_A_CONCEPT
    n_before, n_after = check_int("n_before", n_before, 1), check_int("n_after", n_after, 1)
    n_train, delay = n_before + n_after, check_int("delay", delay, 0, n_after - 1)
    if n_test is None:
        left = change.n_rows - n_train if change.n_rows else _MOST_TEST_ROWS
        n_test = max(1, min(left, _MOST_TEST_ROWS))
    sizes = {"n_before": n_before, "n_after": n_after, "n_test": check_int("n_test", n_test, 1)}
    # AceBoost needs a DDM. This one waits for longer than the stream lasts.
    oracle = Scheduled([n_before + delay], detector=DDM(min_samples=n_train + 1))
    seed = resolve_study_seed(random_state, out)
    study = _Adaptation(change, models, learner, n_members, oracle, seed, **sizes)
    study.parameters["delay"] = delay
    return execute(study, n_replicates=n_replicates, n_jobs=n_jobs, out=out, executor=executor)


def detection(
    X: Any,
    y: ArrayLike | None = None,
    *,
    models: str | Iterable[str] = ("adaptive-divboost", "keep", "replace", "dwm"),
    overlaps: int | Iterable[int] | None = None,
    severities: int | Iterable[int] | None = None,
    detector: Any = "ddm",
    learner: Any = "mlp",
    n_members: int | None = None,
    n_before: int | None = None,
    n_after: int | None = None,
    n_test: int = 50,
    n_replicates: int = 200,
    random_state: Any = None,
    n_jobs: int | None = None,
    out: str | os.PathLike[str] | None = None,
    executor: Any = None,
) -> StudyResult:
    """Follow models through two concepts, with a real detector to tell them of the change.

    See Figures 5.8 to 5.10 of Stapenhurst, *Diversity, Margins and Non-Stationary Learning*.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features), or "plane"
        A table, which is prepared and changes as in `fastens.datasets.make_feature_swap`; or the
        problem of `fastens.datasets.make_plane`, drawn afresh for each replicate.
    y : array-like of shape (n_samples,)
        Labels of two or more classes. None for Plane.
    models : str or iterable of str
        Names that ``fastens stream`` takes. "keep" is Online DivBoost, which ignores alarms, and
        "replace" starts a new one at each.
    overlaps : int or iterable of int, optional
        The features that the concepts share. By default none.
    severities : int or iterable of int, optional
        For Plane. By default the greatest, 6.
    detector : {"ddm", "eddm", "adwin"} or detector
        What watches each model's errors. None leaves each model its own.
    learner : str or estimator
        The members: "mlp", "naive-bayes", another name that ``fastens stream`` takes, or an
        online learner of `fastens.learners`. None gives each model its usual one.
    n_members : int, optional
        The size of an ensemble; by default the model's own, 15.
    n_before, n_after : int, optional
        The rows to learn of each concept: by default 100, or as many as half of the data allows.
    n_test : int
        Each concept's rows to test on. After every row, those of its concept are used.
    n_replicates : int
        The number of streams.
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
        As for `adaptation`, except that ``step`` counts all the rows learned, and that the
        ``alarms`` so far stand beside the accuracy.
    """
    change, n_test = (
        make_change(X, y, overlaps, severities, mild=False),
        check_int("n_test", n_test, 1),
    )
    room = change.n_rows // 2 - n_test if change.n_rows else _ROWS_A_CONCEPT
    default = max(1, min(room, _ROWS_A_CONCEPT))
    sizes = {
        "n_before": check_int("n_before", default if n_before is None else n_before, 1),
        "n_after": check_int("n_after", default if n_after is None else n_after, 1),
        "n_test": n_test,
    }
    detector = None if detector is None else make_detector(detector)
    seed = resolve_study_seed(random_state, out)
    study = _Detection(change, models, learner, n_members, detector, seed, **sizes)
    study.parameters["detector"] = "its own detector" if detector is None else identity(detector)
    return execute(study, n_replicates=n_replicates, n_jobs=n_jobs, out=out, executor=executor)


class _Drift(Study):
    """Models on the same streams, whose rows are: both concepts' to learn, then those to test."""

    _whole_stream: bool  # test from the first row, and not only after the change
    _columns: tuple[str, ...]

    def __init__(
        self,
        change: PlaneChange | SwapChange,
        models: Any,
        learner: Any,
        n_members: int | None,
        detector: Any,
        seed: int,
        *,
        n_before: int,
        n_after: int,
        n_test: int,
    ) -> None:
        names = check_models(models)
        if learner is not None and make_learner(learner)._new_features().categorical:
            raise ValueError(f"{learner!r} needs categories, but this study's features are real")
        n_train, n_held = n_before + n_after, n_test * (1 + self._whole_stream)
        if change.n_rows and n_train + n_held > change.n_rows:
            raise ValueError(
                f"too few rows: {n_before:,} before the change, {n_after:,} after it and "
                f"{n_held:,} to test on are more than the data's {change.n_rows:,}"
            )
        n_members = None if n_members is None else check_int("n_members", n_members, 1)
        self._change, self.seed, self.data = change, seed, change.data
        self._models = [
            make_model(n, learner, n_members=n_members, detector=detector) for n in names
        ]
        self._concepts = np.repeat([0, 1, 1, 0], [n_before, n_after, n_test, n_held - n_test])

        stops = np.arange(1 if self._whole_stream else n_before + 1, n_train + 1)
        old = stops <= n_before
        self._plan = Plan(stops, n_train + n_test * old[:, None] + np.arange(n_test))
        self._steps = stops if self._whole_stream else stops - n_before
        self.group_by = ("model", change.level, "step")
        self.parameters = {
            "models": names,
            change.level: change.levels,
            "learner": learner_identity(learner),
            "n_members": n_members,
            "n_before": n_before,
            "n_after": n_after,
            "n_test": n_test,
        }
        self.block_size = self._plan.block_size(
            len(names) * len(change.levels), n_members, change.n_features, change.n_rows or 0
        )

    def run_block(self, start: int, stop: int) -> Records:
        change, keys = self._change, draw(self.seed, np.arange(start, stop))
        outcomes = []
        for level in change.levels:
            X, y = change.draw(keys, self._concepts, level)
            block = Block(self._plan, keys, X, y, classes=len(change.classes))
            outcomes.append([block.play(model) for model in self._models])
        axes = (range(start, stop), self.parameters["models"], change.levels, self._steps)
        return flatten(
            dict(zip(("replicate", *self.group_by), axes, strict=True)),
            {
                name: np.swapaxes([[getattr(o, name) for o in row] for row in outcomes], 0, 2)
                for name in self._columns
            },
        )

    def replicate(self, i: int) -> dict[int, dict[str, Any]]:
        keys, streams = draw(self.seed, [i]), {}
        train, test = slice(self._plan.stops[-1]), self._plan.tests[-1]
        for level in self._change.levels:
            (X,), (codes,) = self._change.draw(keys, self._concepts, level)
            y, seed = self._change.classes[codes], int(model_seeds(keys)[0])
            streams[level] = {"X": X[train], "y": y[train], "X_test": X[test], "y_test": y[test]}
            streams[level]["random_state"] = seed
        return streams

    def tabulate(self, summary: Summary) -> DataFrame:
        return tabulate(summary, self.parameters["models"])


class _Adaptation(_Drift):
    name = "adaptation"
    _whole_stream = False
    _columns = ("accuracy",)

    def plot(self, table: DataFrame, ax: Axes | None = None) -> Axes:
        from fastens import plots

        return plots.adaptation(table, ax)

    def describe(self) -> str:
        return (
            "Each replicate trained every model on {n_before:,} rows of one concept, then on "
            "{n_after:,} of another. The models were told of the change {delay:,} rows after it. "
            "The table gives the accuracy on {n_test:,} other rows of the new concept, after each "
            "step since the change, as a mean with a 95% interval."
        ).format(**self.parameters)


class _Detection(_Drift):
    name = "detection"
    _whole_stream = True
    _columns = ("accuracy", "alarms")

    def plot(self, table: DataFrame, ax: Axes | None = None) -> Axes:
        from fastens import plots

        return plots.detection(table, ax, change=self.parameters["n_before"])

    def describe(self) -> str:
        return (
            "Each replicate trained every model on {n_before:,} rows of one concept, then on "
            "{n_after:,} of another, while {detector} watched its errors. After each step, the "
            "table gives the accuracy on {n_test:,} other rows of the current concept and the "
            "alarms so far, as means with 95% intervals. An alarm up to step {n_before:,} is false."
        ).format(**self.parameters)

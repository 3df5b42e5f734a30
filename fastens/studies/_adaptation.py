"""How fast do models recover from a change that they are told of? Section 5.4.3 of the thesis."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from fastens._core.checks import check_int
from fastens.studies._changes import make_change
from fastens.studies._drift import ROWS_A_CONCEPT, DriftStudy
from fastens.studies._running.manifest import resolve_study_seed
from fastens.studies._running.result import StudyResult
from fastens.studies._running.runner import execute

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


_MOST_TEST_ROWS = 200


def adaptation(
    X: Any,
    y: ArrayLike | None = None,
    *,
    models: str | Iterable[str] | Mapping[str, Any] = (
        "adaptive-divboost",
        "keep",
        "replace",
        "diverse-bagging",
    ),
    overlaps: int | Iterable[int] | None = None,
    severities: int | Iterable[int] | None = None,
    width: int = 0,
    delay: int = 0,
    standardize: bool = True,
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
    models : str, iterable of str, or dict
        Names that ``fastens stream`` takes. "keep" is Online DivBoost, which ignores alarms, and
        "replace" starts a new one at each. A dict gives names of your own to any of those, or to
        unfitted online models. These keep their own members and size, and their own detector if
        they were given one; otherwise the outermost model gets the oracle.
    overlaps : int or iterable of int, optional
        The features that the concepts share. By default none, a third, two thirds and all.
    severities : int or iterable of int, optional
        For Plane. By default all six.
    width : int
        The rows over which the change takes place, up to `n_after`; 0 is abrupt. The k-th row after
        `n_before` follows the new concept with probability ``k / (width + 1)``. The test rows are
        all of the new concept.
    delay : int
        The rows that a model learns between the start of the change and being told of it.
    standardize : bool
        Turn a table's features into z-scores, so that they have the scale of the noise with which
        they trade places. Plane is left as it is.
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
        ``.conclusion`` compares the models' mean accuracies over those steps.
        ``.replicate(i)`` gives, for each overlap or severity, a dict of the stream's ``X`` and
        ``y``, the last step's ``X_test`` and ``y_test``, and the models' ``random_state``.

    Notes
    -----
    It shuffles a data set's rows and makes its own change. That mixes the concepts of a drifting
    stream such as ``sine``, so give those to `fastens.online.prequential`. The intervals cover the
    choice of rows from the given data, and not the sampling of the data itself.
    """
    from fastens.drift import DDM, Scheduled

    change = make_change(X, y, overlaps, severities, standardize, mild=True)
    if n_before is None:
        n_before = change.n_rows // 2 if change.n_rows else ROWS_A_CONCEPT
    n_before, n_after = check_int("n_before", n_before, 1), check_int("n_after", n_after, 1)
    n_train, delay = n_before + n_after, check_int("delay", delay, 0, n_after - 1)
    if n_test is None:
        left = change.n_rows - n_train if change.n_rows else _MOST_TEST_ROWS
        n_test = max(1, min(left, _MOST_TEST_ROWS))
    sizes = {"n_before": n_before, "n_after": n_after, "n_test": check_int("n_test", n_test, 1)}
    # AceBoost needs a DDM. This one waits for longer than the stream lasts.
    oracle = Scheduled([n_before + delay], detector=DDM(min_samples=n_train + 1))
    seed = resolve_study_seed(random_state, out)
    study = _Adaptation(change, models, learner, n_members, oracle, seed, **sizes, width=width)
    study.parameters["delay"] = delay
    return execute(study, n_replicates=n_replicates, n_jobs=n_jobs, out=out, executor=executor)


class _Adaptation(DriftStudy):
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
        ).format(**self.parameters) + self._describe_width()

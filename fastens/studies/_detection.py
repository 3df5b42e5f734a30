"""How do models fare through a change that they must detect? Section 5.4.4 of the thesis."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from fastens._core.checks import check_int
from fastens.studies._changes import make_change
from fastens.studies._drift import ROWS_A_CONCEPT, DriftStudy
from fastens.studies._models import (
    make_detector,
)
from fastens.studies._running.identity import identity
from fastens.studies._running.manifest import resolve_study_seed
from fastens.studies._running.result import StudyResult
from fastens.studies._running.runner import execute

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


def detection(
    X: Any,
    y: ArrayLike | None = None,
    *,
    models: str | Iterable[str] | Mapping[str, Any] = (
        "adaptive-divboost",
        "keep",
        "replace",
        "dwm",
    ),
    overlaps: int | Iterable[int] | None = None,
    severities: int | Iterable[int] | None = None,
    width: int = 0,
    detector: Any = "ddm",
    standardize: bool = True,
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
    models : str, iterable of str, or dict
        Names that ``fastens stream`` takes. "keep" is Online DivBoost, which ignores alarms, and
        "replace" starts a new one at each. A dict gives names of your own to any of those, or to
        unfitted online models. These keep their own members and size, and their own detector if
        they were given one; otherwise the outermost model gets `detector`.
    overlaps : int or iterable of int, optional
        The features that the concepts share. By default none.
    severities : int or iterable of int, optional
        For Plane. By default the greatest, 6.
    width : int
        The rows over which the change takes place, up to `n_after`; 0 is abrupt. The k-th row after
        `n_before` follows the new concept with probability ``k / (width + 1)``. So does that share
        of the test rows.
    detector : {"ddm", "eddm", "adwin", "page-hinkley", "hddm-a", "hddm-w"} or detector
        What watches each model's errors. None leaves each model its own.
    standardize : bool
        Turn a table's features into z-scores, so that they have the scale of the noise with which
        they trade places. Plane is left as it is.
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

    Notes
    -----
    It shuffles a data set's rows and makes its own change. That mixes the concepts of a drifting
    stream such as ``sine``, so give those to `fastens.online.prequential`. The intervals cover the
    choice of rows from the given data, and not the sampling of the data itself.

    100 rows after the change are too few for a cautious detector such as ``"page-hinkley"``, so
    raise `n_after`. With the defaults there are far fewer alarms than in the thesis, which shows
    about one in a run. Their number depends on `standardize` and `n_before`.
    """
    change, n_test = (
        make_change(X, y, overlaps, severities, standardize, mild=False),
        check_int("n_test", n_test, 1),
    )
    room = change.n_rows // 2 - n_test if change.n_rows else ROWS_A_CONCEPT
    default = max(1, min(room, ROWS_A_CONCEPT))
    sizes = {
        "n_before": check_int("n_before", default if n_before is None else n_before, 1),
        "n_after": check_int("n_after", default if n_after is None else n_after, 1),
        "n_test": n_test,
    }
    detector = None if detector is None else make_detector(detector)
    seed = resolve_study_seed(random_state, out)
    study = _Detection(change, models, learner, n_members, detector, seed, **sizes, width=width)
    study.parameters["detector"] = "its own detector" if detector is None else identity(detector)
    return execute(study, n_replicates=n_replicates, n_jobs=n_jobs, out=out, executor=executor)


class _Detection(DriftStudy):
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
        ).format(**self.parameters) + self._describe_width()

"""Does diversity predict test error? Algorithm 2 of the thesis."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fastens._core.checks import check_bool, check_choice, check_int
from fastens.measures import MEASURES
from fastens.measures._inputs import check_pair_limit, check_undefined
from fastens.studies._correlations import CorrelationStudy
from fastens.studies._data import Labeled, check_data, check_data_for
from fastens.studies._replicates import MEMBERS, EstimatorReplicates, FusedReplicates, Replicate
from fastens.studies._running.manifest import resolve_study_seed
from fastens.studies._running.result import StudyResult
from fastens.studies._running.runner import execute
from fastens.studies._running.summary import Records

_MEASURES = ("abs_margin", *MEASURES)


def generalization(
    X: Any,
    y: ArrayLike,
    ensemble: Any = "linear",
    *,
    n_replicates: int = 100_000,
    n_members: int | None = None,
    n_train: int = 20,
    n_test: int | None = None,
    measures: str | Iterable[str] | None = ("abs_margin", "q"),
    undefined: float | None = 0.0,
    standardize: bool = True,
    random_state: Any = None,
    n_jobs: int | None = None,
    out: str | os.PathLike[str] | None = None,
    executor: Any = None,
) -> StudyResult:
    """Correlate diversity with test error, among ensembles of equal training error.

    Each replicate draws a small training sample, makes an ensemble, and inverts its members if
    that lowers its error on the sample. It then measures the ensemble on the sample and
    tests it on other rows. See section 3.4.1 of Stapenhurst, *Diversity, Margins and
    Non-Stationary Learning*.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
        A table of numbers or categories, in which values may be missing.
    y : array-like of shape (n_samples,)
        Labels of two classes.
    ensemble : {"linear", "bagged-stumps", "bagged-trees", "adaboost"} or estimator
        Random linear classifiers, bagged least-error stumps, bagged CART trees, or AdaBoost of
        stumps. Any estimator that `Votes.from_estimator` takes works too, at its own speed. A
        pipeline or an ensemble of fastens gets the categories and missing values as they are.
    n_replicates : int
        The number of ensembles.
    n_members : int, optional
        25 by default, 15 for AdaBoost, and an estimator's own ``n_estimators``.
    n_train : int
        The rows in each training sample.
    n_test : int, optional
        The test rows to draw. By default, all rows outside the sample.
    measures : str, iterable of str or None
        ``"abs_margin"``, the mean absolute margin, or any name in `fastens.measures.MEASURES`.
        None takes them all.
    undefined : float or None
        The value of a pair whose coefficient is 0/0. None leaves such pairs out.
    standardize : bool
        Scale each feature to mean 0 and variance 1, over all rows, first. Stumps and trees do
        not depend on scale, and take the features as they are.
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
        ``.records`` has a row for each replicate: ``train_error``, ``test_error`` and each
        measure. ``.table`` has a row for each training error: ``count``, and each measure's
        ``corr_<measure>`` with the test error and ``p_<measure>``. ``.replicate(i)`` rebuilds
        one ensemble, with its ``train_rows``, ``test_rows``, ``votes`` and ``test_votes``.
    """
    standardize = check_bool("standardize", standardize)
    if isinstance(ensemble, str):
        data, table = check_data(X, y, two_classes=True), None
    else:
        data, table = check_data_for(ensemble, X, y, standardize)
    n_rows, n_train = len(data.y), check_int("n_train", n_train, 2)
    n_test = None if n_test is None else check_int("n_test", n_test, 1)
    if n_train + (n_test or 1) > n_rows:
        raise ValueError(
            f"too few rows: {n_train:,} to train on and {n_test or 'at least 1'} to test on are "
            f"more than the data's {n_rows:,}"
        )
    measures = _MEASURES if measures is None else measures
    if isinstance(measures, str) or not isinstance(measures, Iterable):
        measures = [measures]
    names = [check_choice("a measure", name, _MEASURES) for name in measures]
    if not names:
        raise ValueError("measures is empty: name at least one")
    if isinstance(ensemble, str):
        default = MEMBERS[check_choice("ensemble", ensemble, MEMBERS)]
        n_members = default if n_members is None else n_members
    if n_members is not None:
        n_members = check_int("n_members", n_members, 1, 2**30 // n_train)
        check_pair_limit(n_members, names)

    parameters = {
        "n_members": n_members,
        "n_train": n_train,
        "n_test": n_test,
        "measures": list(dict.fromkeys(names)),
        "undefined": check_undefined(undefined),
        "standardize": standardize,
    }
    seed = resolve_study_seed(random_state, out)
    study = _Generalization(data, ensemble, seed, parameters, table)
    return execute(study, n_replicates=n_replicates, n_jobs=n_jobs, out=out, executor=executor)


class _Generalization(CorrelationStudy):
    name = "generalization"

    def __init__(
        self, data: Labeled, ensemble: Any, seed: int, parameters: dict[str, Any], table: Any = None
    ) -> None:
        kind = FusedReplicates if isinstance(ensemble, str) else EstimatorReplicates
        self._replicates = kind(data, ensemble, seed, table=table, **parameters)
        self.seed, self.data = seed, (data.X, data.y)
        self.parameters = {"ensemble": self._replicates.name, **parameters}
        self.block_size = self._replicates.block_size

    def run_block(self, start: int, stop: int) -> Records:
        return {"replicate": np.arange(start, stop), **self._replicates.run(start, stop)}

    def replicate(self, i: int) -> Replicate:
        return self._replicates.rebuild(i)

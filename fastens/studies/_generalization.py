"""Does diversity predict test error? Algorithm 2 of the thesis."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fastens._core.checks import check_bool, check_choice, check_count, check_int
from fastens.measures._inputs import check_pair_limit, check_undefined
from fastens.studies._correlations import CorrelationStudy
from fastens.studies._data import Labeled, check_classes, check_data, check_data_for
from fastens.studies._estimator_replicates import EstimatorReplicates
from fastens.studies._own_measures import Function, check_measures
from fastens.studies._replicates import FORESTS, MEMBERS, UNBAGGED, FusedReplicates, Replicate
from fastens.studies._running.manifest import resolve_study_seed
from fastens.studies._running.result import StudyResult
from fastens.studies._running.runner import execute
from fastens.studies._running.summary import Records

_MOST_CLASSES = 10_000
_FEATURE_RULES = {"sqrt": math.sqrt, "log2": math.log2}


def generalization(
    X: Any,
    y: ArrayLike,
    ensemble: Any = "linear",
    *,
    n_replicates: int = 100_000,
    n_members: int | None = None,
    n_train: int = 20,
    n_test: int | None = None,
    measures: str | Function | Iterable[str | Function] | None = ("abs_margin", "q"),
    undefined: float | None = 0.0,
    standardize: bool = True,
    max_features: str | float | None = None,
    random_ties: bool | None = None,
    bootstrap: bool | None = None,
    random_state: Any = None,
    n_jobs: int | None = None,
    out: str | os.PathLike[str] | None = None,
    executor: Any = None,
) -> StudyResult:
    """Correlate diversity with test error, among ensembles of equal training error.

    Each replicate draws a small training sample and makes an ensemble. With two classes it inverts
    the members if that lowers their error on the sample. It then measures the ensemble on the
    sample and tests it on other rows. See section 3.4.1 and appendix C of Stapenhurst, *Diversity,
    Margins and Non-Stationary Learning*.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
        A table of numbers or categories, in which values may be missing.
    y : array-like of shape (n_samples,)
        Labels of two or more classes.
    ensemble : str or estimator
        One of the kinds in the notes: ``"linear"``, ``"bagged-stumps"``, ``"bagged-trees"``,
        ``"adaboost"``, ``"forest"``, ``"extra-trees"`` or ``"subspaces"``. Any estimator that
        `Votes.from_estimator` takes works too, at its own speed.
    n_replicates : int
        The number of ensembles.
    n_members : int, optional
        25 by default, 15 for AdaBoost, and an estimator's own ``n_estimators``.
    n_train : int
        The rows in each training sample.
    n_test : int, optional
        The test rows to draw. By default, all rows outside the sample.
    measures : str, function, or iterable of these
        ``"abs_margin"``, the mean absolute margin; any name in `fastens.measures.MEASURES`; or
        ``"all"`` or None for all of those. A function gets booleans of shape (n_ensembles, n_train,
        n_members), true where a member is right, and returns a number for each ensemble. Its
        ``__name__`` names its column. One ensemble's value must not depend on the others in the
        call, and NaN or infinity counts as missing.
    undefined : float or None
        The value of a pair whose coefficient is 0/0. None leaves such pairs out.
    standardize : bool
        Scale each feature to mean 0 and variance 1, over all rows, first. Stumps and trees do
        not depend on scale, and take the features as they are.
    max_features : {"sqrt", "log2"}, int or float, optional
        A number or a share of the features: those that each node tries in ``"forest"`` and
        ``"extra-trees"`` (``"sqrt"`` by default), or that each tree has in ``"subspaces"`` (half).
    random_ties : bool, optional
        Whether a stump or tree settles ties between features at random, and not by the lowest.
        The three forests always do, and by default the others do not.
    bootstrap : bool, optional
        Whether each tree of the three forests has a bootstrap sample; by default only in
        ``"forest"``. Without one a full tree is right on every training row, so no measure varies.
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
        ``.summary`` has a row for each measure, pooled over the training errors.

    Notes
    -----
    ``"linear"`` members are untrained, with weights and bias uniform on [-1, 1].
    ``"bagged-stumps"`` fits the split of least error to each bootstrap sample, and
    ``"bagged-trees"`` a CART tree whose nodes split from floor(ln `n_train`) rows. ``"adaboost"``
    boosts the stumps. ``"forest"`` is Breiman's random forest, ``"extra-trees"`` tries one random
    threshold for each feature, and ``"subspaces"`` gives each full tree its own features.

    A tied vote counts as wrong, so an ensemble of even size can err on over half of the sample even
    after inversion. With more than two classes none is inverted, AdaBoost is SAMME, and linear
    ensembles are mostly near chance. A tree never predicts a class that its sample lacks, so give
    `n_train` several rows for each class.

    An estimator is fitted to the positions of the sorted classes, and judged by its members' hard
    vote. A pipeline, an ensemble of fastens or another library's model gets categories and missing
    values as they are; a bare scikit-learn ensemble gets the prepared matrix.

    ``replicate(i).members`` is the fitted estimator, or None if the sample held one class. Linear
    members are rows of weights with the bias last, whose positive side is the later class. Stumps
    and trees are arrays like the ``nodes_`` of `fastens.learners.DecisionTree`.

    Examples
    --------
    >>> from fastens import datasets, studies
    >>> def spread(correct):
    ...     return correct.mean(axis=1).std(axis=1)
    >>> wine = datasets.load("wine")
    >>> result = studies.generalization(
    ...     wine.X, wine.y, "forest", measures=("q", spread), n_replicates=100, random_state=0
    ... )
    >>> result.records.columns.tolist()
    ['replicate', 'train_error', 'test_error', 'q', 'spread']
    """
    standardize = check_bool("standardize", standardize)
    if isinstance(ensemble, str):
        data, table = check_data(X, y, two_classes=False), None
    else:
        data, table = check_data_for(ensemble, X, y, standardize)
    check_classes(data.classes, len(data.y), _MOST_CLASSES)
    n_rows, n_train = len(data.y), check_int("n_train", n_train, 2)
    n_test = None if n_test is None else check_int("n_test", n_test, 1)
    if n_train + (n_test or 1) > n_rows:
        raise ValueError(
            f"too few rows: {n_train:,} to train on and {n_test or 'at least 1'} to test on are "
            f"more than the data's {n_rows:,}"
        )
    taken = ("replicate", "train_error", "test_error", *CorrelationStudy.hidden)
    names, functions = check_measures(measures, taken)
    if isinstance(ensemble, str):
        default = MEMBERS[check_choice("ensemble", ensemble, MEMBERS)]
        n_members = default if n_members is None else n_members
    if n_members is not None:
        n_members = check_int("n_members", n_members, 1, 2**30 // n_train)
        check_pair_limit(n_members, set(names) - set(functions))

    parameters = {
        "n_members": n_members,
        "n_train": n_train,
        "n_test": n_test,
        "measures": names,
        "undefined": check_undefined(undefined),
        "standardize": standardize,
        **_check_tree_options(ensemble, data.X.shape[1], max_features, random_ties, bootstrap),
    }
    seed = resolve_study_seed(random_state, out)
    study = _Generalization(data, ensemble, seed, parameters, functions, table)
    return execute(study, n_replicates=n_replicates, n_jobs=n_jobs, out=out, executor=executor)


def _check_tree_options(
    ensemble: Any, n_features: int, max_features: Any, random_ties: Any, bootstrap: Any
) -> dict[str, Any]:
    """Return only those that apply, so that a folder from before they existed is the same study."""
    kind = ensemble if isinstance(ensemble, str) else None
    is_random = random_ties is not None and check_bool("random_ties", random_ties)
    if kind not in FORESTS:
        for name, value in {"max_features": max_features, "bootstrap": bootstrap}.items():
            if value is not None:
                raise ValueError(f"{name} is only for the ensembles {', '.join(FORESTS)}")
        if is_random and kind in ("linear", None):
            raise ValueError("random_ties is only for the built-in ensembles of stumps and trees")
        return {"random_ties": True} if is_random else {}
    if random_ties is not None and not is_random:
        raise ValueError(f"random_ties cannot be False for {kind!r}, which draws its features")
    wanted = FORESTS[kind] if max_features is None else max_features
    if isinstance(wanted, str):
        rule = _FEATURE_RULES[
            check_choice("max_features, if not a number,", wanted, _FEATURE_RULES)
        ]
        wanted = max(1, int(rule(n_features)))
    count = check_count("max_features", wanted, n_features, n_features)
    options = {"max_features": count, "random_ties": True}
    usual = kind not in UNBAGGED
    if bootstrap is not None and check_bool("bootstrap", bootstrap) != usual:
        options["bootstrap"] = not usual
    return options


class _Generalization(CorrelationStudy):
    name = "generalization"

    def __init__(
        self,
        data: Labeled,
        ensemble: Any,
        seed: int,
        parameters: dict[str, Any],
        functions: dict[str, Function],
        table: Any,
    ) -> None:
        kind = FusedReplicates if isinstance(ensemble, str) else EstimatorReplicates
        self._replicates = kind(
            data, ensemble, seed, functions=functions, table=table, **parameters
        )
        self.seed, self.data = seed, (data.X, data.y)
        self.parameters = {"ensemble": self._replicates.name, **parameters}
        if functions:
            self.parameters["functions"], self.is_opaque = list(functions), True
        self.block_size = self._replicates.block_size

    def run_block(self, start: int, stop: int) -> Records:
        return {"replicate": np.arange(start, stop), **self._replicates.run(start, stop)}

    def replicate(self, i: int) -> Replicate:
        return self._replicates.rebuild(i)

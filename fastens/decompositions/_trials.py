"""An ensemble refitted to many training sets."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fastens._core.checks import check_bool, check_float, check_int, resolve_jobs, resolve_seed
from fastens._core.cloning import seeded_clone
from fastens._core.coded import code_table
from fastens._core.estimators import takes_tables
from fastens._core.indicators import prepare, warn
from fastens._core.tables import read_table
from fastens._core.threads import map_chunks


class Trials(NamedTuple):
    """What an ensemble's members predict for the same rows, after each of several trainings.

    Attributes
    ----------
    predictions : array-like of shape (n_trials, n_samples, n_members)
        Numbers or labels; or, with a fourth axis, the classes' probabilities.
    weights : array-like of shape (n_members,) or (n_trials, n_members), optional
        The members' weights, at any scale; none negative.
    classes : array-like of shape (n_classes,), optional
        The labels along the fourth axis. By default the sorted labels of ``y`` if there are as
        many, and otherwise 0, 1 and so on.
    """

    predictions: Any
    weights: Any = None
    classes: Any = None


def resample_members(
    estimator: Any,
    X_train: Any,
    y_train: ArrayLike,
    X_test: Any,
    *,
    proba: bool = False,
    n_trials: int = 25,
    subsample: float | None = None,
    random_state: Any = None,
    n_jobs: int | None = None,
) -> Trials:
    """Fit an ensemble to random samples of the training rows, and ask each member about others.

    Parameters
    ----------
    estimator : estimator
        A classifier that `Votes.from_estimator` takes; a scikit-learn forest, bagging or voting
        regressor; or a pipeline or search around one. Each trial fits a clone, with new seeds.
    X_train, y_train : array-like
        The rows to sample. A pipeline or an ensemble of fastens gets the table as it is. For a bare
        scikit-learn ensemble, categories become 0/1 columns, and any missing values that it would
        refuse are filled in from these rows.
    X_test : array-like of shape (n_samples, n_features)
        The rows to predict.
    proba : bool
        Collect the members' probabilities, for cross-entropy, in place of their labels.
    n_trials : int
        The number of training sets. For 0/1 loss an odd number ties least.
    subsample : float in (0, 1], optional
        Draw this share of the rows without replacement. By default, draw a bootstrap sample.
    random_state : int, Generator or None
        The seed of all random draws. By default a fresh one is drawn.
    n_jobs : int, optional
        The number of threads, which does not change the result; -1 is every core.

    Returns
    -------
    Trials
        For `bias_variance_diversity` and `bias_variance_curve`. A member of negative weight
        appears as its opposite, and an ensemble that stopped early is padded with weights of zero.
    """
    from sklearn.base import is_regressor
    from sklearn.utils import resample

    from fastens.decompositions._outputs import weighted_outputs

    n_trials, proba = check_int("n_trials", n_trials, 2), check_bool("proba", proba)
    if not hasattr(estimator, "get_params") or isinstance(estimator, type):
        raise TypeError(f"estimator must be an ensemble that can be cloned, got {estimator!r}")
    if proba and is_regressor(estimator):
        raise ValueError(f"{type(estimator).__name__} is a regressor, and has no probabilities")
    y, n_rows = np.asarray(y_train), None
    if y.ndim != 1:
        raise ValueError(f"y_train must be 1-D, got shape {y.shape}")
    if subsample is not None:
        check_float("subsample", subsample, 0, exclusive=True)
        n_rows = max(1, round(check_float("subsample", subsample, 0, 1) * len(y)))
    classes = None if is_regressor(estimator) else np.unique(y)
    seed = resolve_seed(random_state)
    X_train, X_test = _as_estimator_takes(estimator, X_train, X_test)

    def run(trial: int) -> tuple[Any, Any]:
        rng = np.random.default_rng([seed, trial])
        first, model = int(rng.integers(2**31)), seeded_clone(estimator, rng)
        rows = resample(X_train, y, replace=n_rows is None, n_samples=n_rows, random_state=first)
        return weighted_outputs(model.fit(*rows), X_test, classes, proba=proba)

    results = list(map_chunks(run, range(n_trials), resolve_jobs(n_jobs)))
    members = np.arange(max(len(weights) for _, weights in results))
    predictions = [
        out if len(w) == len(members) else out[:, members % len(w)] for out, w in results
    ]
    weights = [np.pad(w, (0, len(members) - len(w))) for _, w in results]
    return Trials(np.stack(predictions), np.stack(weights), classes)


def _as_estimator_takes(estimator: Any, X_train: Any, X_test: Any) -> tuple[Any, Any]:
    """Prepare two tables alike, unless the estimator takes them as they are."""
    from sklearn.utils import get_tags

    if takes_tables(estimator) or hasattr(X_train, "toarray") or hasattr(X_test, "toarray"):
        return X_train, X_test
    train, test = read_table(X_train), read_table(X_test)
    coded = code_table(train, test)
    fills = np.isnan(coded.X).any() and not get_tags(estimator).input_tags.allow_nan
    if not (fills or coded.categories or train.is_keyed or test.is_keyed):
        return X_train, X_test
    prepared = prepare(coded, len(train), fill=bool(fills))
    warn(prepared.cautions)
    return prepared.X[: len(train)], prepared.X[len(train) :]

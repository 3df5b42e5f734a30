"""Choose a blend, test it and explain it."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from numpy.typing import ArrayLike

from fastens._core.checks import check_int, resolve_jobs, resolve_seed
from fastens.blending._metrics import check_metric
from fastens.blending._problem import MAX_MEMBERS, pose, warn_if_reversed
from fastens.blending._result import BlendResult
from fastens.blending._selection import Settings, select
from fastens.blending._trials import Workers
from fastens.blending._validation import cross_validate, deal_folds

_MOST_STEPS, _MOST_BAGS, _MOST_FOLDS = 100_000, 10_000, 1_000


def blend(
    predictions: Any,
    y: ArrayLike,
    metric: str | Callable[..., float] = "log_loss",
    n_steps: int = 100,
    max_members: int | None = None,
    cv: int | None = 5,
    groups: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    random_state: Any = None,
    n_jobs: int | None = None,
    *,
    n_bags: int = 1,
) -> BlendResult:
    """Weight models by greedy selection with replacement, on rows that they were not trained on.

    Each step adds the member that most improves the mean of those added so far, and of equal
    members the first. The best blend that any step reached is returned.

    Parameters
    ----------
    predictions : array, DataFrame or dict
        An array of shape (n_samples, n_members) or (n_samples, n_members, n_classes), a DataFrame
        with a column for each member, or a dict of each member's predictions by name. Columns of
        probabilities follow the sorted classes; one column is that of the last of two classes.
        Rows are matched by position.
    y : array-like of shape (n_samples,)
        The true classes or numbers.
    metric : {"log_loss", "brier", "roc_auc", "accuracy", "rmse", "mae"} or callable
        What the blend should do best at. The last two names are for regression. With many classes,
        ROC AUC is the mean over the classes of each against the rest. A function takes
        ``(y, prediction)``, and ``sample_weight`` if there is one, and returns a loss: the lower
        the better. It is called for every member at every step.
    n_steps : int, default=100
        The number of additions. A member may be added many times, and its weight is its share of
        them.
    max_members : int, optional
        The most members that may have weight. There is no limit by default.
    cv : int or None, default=5
        The number of folds in which the whole selection is repeated for ``cv_score``. They are
        stratified by class. None skips the estimate.
    groups : array-like of shape (n_samples,), optional
        Each row's group, such as its patient. Rows of one group stay in one fold.
    sample_weight : array-like of shape (n_samples,), optional
        The rows' weights in the metric. They are equal by default.
    random_state : int, Generator or None
        The seed of the folds and the bags. By default a fresh one is drawn.
    n_jobs : int, optional
        The number of threads: one by default, and every core for -1. No result depends on it.
    n_bags : int, default=1
        With more than one, the selection is made that many times, each among a random half of the
        members, and the weights are averaged. That overfits less when rows are few.

    Returns
    -------
    BlendResult
        The weights, their scores and the explanation. Its ``predict`` blends new rows.

    Warns
    -----
    UserWarning
        If the best member is clearly worse than chance, as when the classes are swapped.

    Notes
    -----
    Up to 10,000 members can be blended. The predictions are copied in double precision, and folds
    need memory for up to five such copies.

    Probabilities must lie between 0 and 1 and sum to 1, but for rounding to two decimals or more.
    Logits, scores and missing predictions are refused. Weights are never negative.

    References
    ----------
    Caruana, Niculescu-Mizil, Crew and Ksikes, "Ensemble Selection from Libraries of Models".

    Examples
    --------
    >>> from fastens import blend
    >>> members = {"low": [0, 1, 2, 3], "high": [4, 5, 6, 7], "wild": [9, 0, 9, 0]}
    >>> result = blend(members, [1, 2, 3, 4], "rmse", cv=None)
    >>> result.weights.to_dict(), result.score
    ({'low': 0.75, 'high': 0.25, 'wild': 0.0}, 0.0)
    >>> result.predict({"low": [10], "high": [14]}).tolist()
    [11.0]
    """
    from fastens.blending import _explanation as explanation  # imports pandas

    measure, seed, n_jobs = check_metric(metric), resolve_seed(random_state), resolve_jobs(n_jobs)
    n_steps = check_int("n_steps", n_steps, 1, _MOST_STEPS)
    n_bags = check_int("n_bags", n_bags, 1, _MOST_BAGS)
    cap = MAX_MEMBERS if max_members is None else check_int("max_members", max_members, 1)
    n_folds = None if cv is None else check_int("cv", cv, 2, _MOST_FOLDS)
    problem = pose(predictions, y, measure, sample_weight, groups)
    folds = None if n_folds is None else deal_folds(problem, n_folds, seed)

    with ThreadPoolExecutor(n_jobs, thread_name_prefix="fastens") as executor:
        settings = Settings(measure, n_steps, cap, n_bags, seed, Workers(n_jobs, executor))
        selection, estimate = select(problem.values, problem.truth, settings), None
        if folds is not None:
            estimate = cross_validate(problem, folds, settings, len(selection.stages))
    if measure.needs == "classes":
        warn_if_reversed(problem, selection.best_member)
    return BlendResult(
        metric=measure.name,
        summary=explanation.summarize(problem, selection, measure, estimate),
        table=explanation.describe_members(problem, selection, measure),
        path=explanation.trace(problem, selection, measure, estimate),
        decomposition=explanation.decompose(selection, measure),
        best_member=problem.names[selection.best_member],
        classes=problem.classes,
        _parts=selection.stages[-1].parts,
        _width=problem.values.shape[2],
        _of_probabilities=measure.needs == "classes",
    )

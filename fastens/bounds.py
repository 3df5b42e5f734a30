"""What theory says of a vote's error.

A ``*_bound`` is a guarantee, and refuses votes that break its conditions. An ``*_estimate`` rests
on assumptions that real ensembles do not meet, and the error can lie on either side of it. As
everywhere, a tie counts as wrong. Votes made by ``from_oracle`` are taken to have two classes.
Means, variances and accuracies follow the rows' weights.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastens._core.checks import check_features, check_float, check_int
from fastens._core.labels import Codebook, as_array
from fastens.measures import Votes
from fastens.measures._arguments import check_numbers, check_shares, check_votes

__all__ = [
    "adaboost_training_bound",
    "added_error_estimate",
    "breiman_bound",
    "breiman_estimate",
    "cantelli_bound",
    "chebyshev_bound",
    "failure_pattern_bound",
    "geometric_margins",
    "independent_errors_estimate",
    "minimum_margin",
    "schapire_bound",
    "success_pattern_bound",
]

_ROUNDING = 1e-14  # a mean margin below this may be a rounded zero


def chebyshev_bound(votes: Votes) -> float:
    """Return ``var(m) / mean(m)^2``, an upper bound on ``votes.error``.

    Parameters
    ----------
    votes : Votes
        With a positive mean margin; any classes and weights.
    """
    mean, variance = _margin_moments(votes)
    return variance / mean**2


def cantelli_bound(votes: Votes) -> float:
    """Return ``var(m) / mean(m^2)``, an upper bound on ``votes.error``, tighter than Chebyshev's.

    Parameters
    ----------
    votes : Votes
        With a positive mean margin; any classes and weights.

    Examples
    --------
    >>> votes = Votes.from_oracle([[1], [1], [1], [0]])
    >>> votes.error, cantelli_bound(votes), chebyshev_bound(votes)
    (0.25, 0.75, 3.0)
    """
    mean, variance = _margin_moments(votes)
    return variance / (variance + mean**2)


def breiman_bound(votes: Votes) -> float:
    """Return Breiman's ``rho (1 - s^2) / s^2``, an upper bound on ``votes.error``.

    The strength s is the mean margin. As in *Random Forests*, rho is the mean correlation of two
    members drawn by weight, with replacement, each pair counting by the product of its standard
    deviations. The bound is never tighter than Chebyshev's.

    Parameters
    ----------
    votes : Votes
        Of two classes, with a positive mean margin; any weights.
    """
    _need_two_classes(votes)
    strength, variance = _margin_moments(votes)
    accuracies = votes.member_accuracies
    deviation = float(abs(votes.weights) @ (2 * np.sqrt(accuracies * (1 - accuracies))))
    correlation = variance / deviation**2 if deviation else 0.0
    return correlation * (1 - strength**2) / strength**2


def breiman_estimate(votes: Votes) -> float:
    """Return `breiman_bound` with the measure ``phi`` as its correlation, which is no guarantee.

    It is negative if ``phi`` is, and NaN if no pair of members has a correlation.

    Parameters
    ----------
    votes : Votes
        Of two classes, with equal weights and a positive mean margin.
    """
    _need_two_classes(votes)
    _need_equal_weights(votes)
    strength, _ = _margin_moments(votes)
    return votes.diversity("phi")["phi"] * (1 - strength**2) / strength**2


def success_pattern_bound(votes: Votes) -> float:
    """Return the least error that members of this mean accuracy can have: a lower bound.

    In Kuncheva's pattern of success, every row is won by one vote or lost by all.

    Parameters
    ----------
    votes : Votes
        Of two classes, from an odd number of members with equal weights.
    """
    return max(0.0, 1 - _majorities(votes) * float(votes.member_accuracies.mean()))


def failure_pattern_bound(votes: Votes) -> float:
    """Return the greatest error that members of this mean accuracy can have: an upper bound.

    In Kuncheva's pattern of failure, every row is lost by one vote or won by all.

    Parameters
    ----------
    votes : Votes
        Of two classes, from an odd number of members with equal weights.
    """
    return min(1.0, _majorities(votes) * (1 - float(votes.member_accuracies.mean())))


def adaboost_training_bound(errors: ArrayLike) -> float:
    """Return Freund and Schapire's upper bound on AdaBoost's training error, for two classes.

    It is the product of ``2 sqrt(e (1 - e))`` over the rounds. It says nothing of SAMME on more
    classes, nor of a learning rate other than 1.

    Parameters
    ----------
    errors : array-like of shape (n_members,)
        Each round's weighted error e, as in `AdaBoost`'s ``estimator_errors_``.
    """
    rates = check_shares(errors, "errors")
    if rates.ndim != 1:
        raise ValueError(f"errors must be 1-D, with one for each round, got shape {rates.shape}")
    return float(np.prod(2 * np.sqrt(rates * (1 - rates))))


def schapire_bound(
    votes: Votes, vc_dimension: int, *, threshold: float | None = None, confidence: float = 0.95
) -> float:
    """Return an upper bound on the error on new rows, from the margins on the training rows.

    This is Theorem 2 of Schapire, Freund, Bartlett and Lee, *Boosting the Margin*, with the
    constants of its proof. It does not depend on the number of members. It is loose: expect more
    than 1, which says nothing, unless there are thousands of rows for each VC dimension.

    Parameters
    ----------
    votes : Votes
        Of two classes, on training rows drawn independently from the same source as the new rows.
        Row weights must be whole numbers, which count such rows.
    vc_dimension : int
        That of the family that the members come from, with their opposites if any weight is
        negative. It must be less than the number of rows.
    threshold : float in (0, 1], optional
        The margin up to which a row counts as an error. The bound holds for all at once, so by
        default the best is taken.
    confidence : float in (0, 1)
        The probability, over training sets, that the bound holds.
    """
    _need_two_classes(votes)
    if votes._row_weights is not None and not votes._row_weights.are_whole:
        raise ValueError(
            "this bound needs the number of rows that were drawn, so sample_weight must be whole "
            "numbers that count them"
        )
    n_rows, dimension = votes._total, check_int("vc_dimension", vc_dimension, 1)
    if dimension >= n_rows:
        raise ValueError(f"vc_dimension must be less than the {n_rows:,} rows, got {dimension:,}")
    risk = 1 - check_float("confidence", confidence, 0, 1, exclusive=True)
    margins, up_to = _margin_levels(votes._present())
    if threshold is None:  # the best lies just under a margin, or at 1
        thresholds = np.append(np.nextafter(margins[margins > 0], 0), 1.0)
    else:
        check_float("threshold", threshold, 0, exclusive=True)
        thresholds = np.array([check_float("threshold", threshold, 0, 1)])

    # The proof stands in for the vote with that of a few members drawn from it.
    with np.errstate(over="ignore", divide="ignore"):
        drawn = np.ceil(4 * math.log(n_rows / dimension) / thresholds**2)
        capacity = drawn * dimension * math.log(math.e * n_rows**2 / dimension)
    union = 8 + np.log(4 / risk) + np.log(drawn) + 2 * np.log1p(drawn)
    below = up_to[np.searchsorted(margins, thresholds, side="right")] / n_rows
    bounds = below + 2 * math.sqrt(dimension / n_rows) + np.sqrt((capacity + union) / (2 * n_rows))
    return float(bounds.min())


def independent_errors_estimate(accuracy: ArrayLike, n_members: ArrayLike) -> Any:
    """Return Hansen and Salamon's error of a majority vote whose members err independently.

    Parameters
    ----------
    accuracy : float or array-like
        That of every member, on two classes.
    n_members : int or array-like of int
        The ensemble's size. The two arguments broadcast.

    Returns
    -------
    float or ndarray
        The probability that no more than half of the members are right.

    Examples
    --------
    >>> independent_errors_estimate(0.7, [1, 3, 21]).round(3)
    array([0.3  , 0.216, 0.026])
    """
    from scipy.special import betainc

    sizes = _check_sizes(n_members)
    return betainc(sizes - sizes // 2, sizes // 2 + 1, 1 - check_shares(accuracy, "accuracy"))


def added_error_estimate(
    added_error: ArrayLike, n_members: ArrayLike, *, correlation: ArrayLike = 0.0
) -> Any:
    """Return Tumer and Ghosh's error above the Bayes rate, for members whose outputs are averaged.

    It is ``added_error (1 + correlation (L - 1)) / L``, for L unbiased members that are equally
    good. The arguments broadcast.

    Parameters
    ----------
    added_error : float or array-like
        One member's error above the Bayes rate.
    n_members : int or array-like of int
        The ensemble's size.
    correlation : float or array-like
        The mean correlation between two members' errors in the class probabilities.

    Returns
    -------
    float or ndarray
    """
    sizes, correlations = _check_sizes(n_members), check_numbers(correlation, "correlation")
    factor = (1 + correlations * (sizes - 1)) / sizes
    if (abs(correlations) > 1).any() or (factor < -_ROUNDING).any():
        raise ValueError("a mean correlation must lie between -1 / (n_members - 1) and 1")
    return check_shares(added_error, "added_error") * np.maximum(factor, 0)


def minimum_margin(votes: Votes) -> float:
    """Return the least voting margin of any row, which is positive only if the vote never errs.

    Parameters
    ----------
    votes : Votes
        Any classes and weights. Rows of weight zero are left out.
    """
    return float(check_votes(votes).margins()[votes.sample_weight > 0].min())


def geometric_margins(
    X: ArrayLike, y: ArrayLike, coef: ArrayLike, intercept: ArrayLike = 0.0, *, pos_label: Any = 1
) -> NDArray[np.float64]:
    """Return each row's distance from a linear boundary, negative on the wrong side.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
        The rows.
    y : array-like of shape (n_samples,)
        Their labels, of two classes.
    coef : array-like of shape (n_features,) or (1, n_features)
        With `intercept`, the boundary ``X @ coef + intercept = 0``.
    intercept : float or array-like of shape (1,)
        As in scikit-learn's ``intercept_``.
    pos_label : label
        The class on the positive side: a scikit-learn model's ``classes_[1]``.

    Returns
    -------
    ndarray of shape (n_samples,)
    """
    rows, labels = check_features(X), as_array(y, "y")
    normal, offset = check_numbers(coef, "coef"), check_numbers(intercept, "intercept")
    if normal.shape not in (rows.shape[1:], (1, rows.shape[1])) or offset.size != 1:
        raise ValueError(
            f"one boundary needs {rows.shape[1]:,} coefficients and one intercept, "
            f"got shapes {normal.shape} and {offset.shape}"
        )
    if not normal.any():
        raise ValueError("coef is all zero, so there is no boundary")
    if labels.shape != rows.shape[:1]:
        raise ValueError(f"y must have shape {rows.shape[:1]}, like X's rows, got {labels.shape}")
    book = Codebook("y")
    codes = book.encode(labels)
    if len(book.keys() | {pos_label}) > 2:
        raise ValueError(
            f"y must have two classes, one of them pos_label={pos_label!r}; "
            f"it has {len(book):,}, such as {book.sorted()[:3]}"
        )
    distances = (rows @ normal.ravel() + offset.item()) / math.hypot(*normal.ravel())
    return np.where(codes == book.get(pos_label, -1), distances, -distances)


def _margin_moments(votes: Votes) -> tuple[float, float]:
    margins = check_votes(votes).margins()
    mean = votes._mean(margins)
    if mean <= _ROUNDING:
        raise ValueError(f"this needs a positive mean margin, and it is {round(mean, 12):.3g}")
    return mean, votes._mean((margins - mean) ** 2)


def _margin_levels(votes: Votes) -> tuple[NDArray[np.float64], NDArray[Any]]:
    """Return the distinct margins, and the count of the rows at the first 0, 1, ... of them."""
    margins = votes.margins()
    levels, sizes = np.unique(margins, return_counts=True)
    if votes._counts is not None:
        sizes = np.bincount(np.searchsorted(levels, margins), votes._counts)
    return levels, np.append(0, sizes.cumsum())


def _majorities(votes: Votes) -> float:
    """Return how many bare majorities the members make, if Kuncheva's conditions hold."""
    _need_two_classes(votes)
    _need_equal_weights(votes)
    if votes.n_members % 2 == 0:
        raise ValueError(f"this needs an odd number of members, and there are {votes.n_members:,}")
    return 2 * votes.n_members / (votes.n_members + 1)


def _need_two_classes(votes: Votes) -> None:
    classes = check_votes(votes).classes
    if classes is not None and len(classes) > 2:
        raise ValueError(f"this needs two classes, and there are {len(classes):,}")


def _need_equal_weights(votes: Votes) -> None:
    if np.ptp(votes.weights) > 0 or votes.weights[0] < 0:
        raise ValueError("this needs members with equal, positive weights")


def _check_sizes(n_members: ArrayLike) -> NDArray[np.float64]:
    sizes = check_numbers(n_members, "n_members")
    if (sizes < 1).any() or (sizes % 1).any():
        raise ValueError("n_members must be whole numbers, at least 1")
    return sizes

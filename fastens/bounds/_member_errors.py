"""The vote's error from its members' errors, and from how those are correlated."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fastens.bounds._conditions import ROUNDING, check_sizes
from fastens.measures import Votes
from fastens.measures._arguments import check_numbers, check_shares, need_labels
from fastens.measures._packing import unpack_codes
from fastens_kernels.arrays import Floats


def adaboost_training_bound(errors: ArrayLike) -> float:
    """Return Freund and Schapire's upper bound on AdaBoost's training error, for two classes.

    It is the product of ``2 sqrt(e (1 - e))`` over the rounds. It says nothing of SAMME on more
    classes, nor of a learning rate other than 1.

    Parameters
    ----------
    errors : array-like of shape (n_members,)
        Each round's weighted error e, as in `AdaBoost`'s ``estimator_errors_``.

    Returns
    -------
    float
        The bound, as a share of the training rows.
    """
    rates = check_shares(errors, "errors")
    if rates.ndim != 1:
        raise ValueError(f"errors must be 1-D, with one for each round, got shape {rates.shape}")
    return float(np.prod(2 * np.sqrt(rates * (1 - rates))))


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
    >>> from fastens.bounds import independent_errors_estimate
    >>> independent_errors_estimate(0.7, [1, 3, 21]).round(3)
    array([0.3  , 0.216, 0.026])
    """
    from scipy.special import betainc

    sizes = check_sizes(n_members)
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
        The ensemble's estimated error above the Bayes rate, which is the least that any model can
        have.
    """
    sizes, correlations = check_sizes(n_members), check_numbers(correlation, "correlation")
    factor = (1 + correlations * (sizes - 1)) / sizes
    if (abs(correlations) > 1).any() or (factor < -ROUNDING).any():
        raise ValueError("a mean correlation must lie between -1 / (n_members - 1) and 1")
    return check_shares(added_error, "added_error") * np.maximum(factor, 0)


def added_error_correlation(votes: Votes, posteriors: ArrayLike | None = None) -> float:
    """Estimate Tumer and Ghosh's correlation, which `added_error_estimate` takes.

    A member's error for a class is 1 if it votes for that class, and else 0, less the class's
    probability on that row. The errors' correlation is averaged over pairs of members, and then
    over the classes by their shares of the rows. A pair with a constant error is left out, as is a
    class with no other pair. The result is NaN if nothing remains.

    Parameters
    ----------
    votes : Votes
        With predicted labels, of any number of classes. The members' weights play no part.
    posteriors : array-like of shape (n_samples, n_classes), optional
        Each row's true probabilities of ``votes.classes``. By default its label has probability 1,
        so that noise in the labels counts as an error that all members share.

    Returns
    -------
    float
        The mean correlation, from -1 to 1, or NaN.

    Examples
    --------
    >>> from fastens import Votes
    >>> from fastens.bounds import added_error_correlation
    >>> round(added_error_correlation(Votes([[0, 0], [1, 1], [1, 0], [0, 0]], [0, 1, 1, 1])), 3)
    0.577
    """
    labels = need_labels(votes)
    rows = np.flatnonzero(votes.sample_weight)
    known = None if posteriors is None else _check_posteriors(posteriors, votes)[rows]
    codes, truth = unpack_codes(votes._bits, labels)[rows], labels.truth[rows]
    shares = votes.sample_weight[rows] / votes.sample_weight.sum()
    priors, correlations = np.bincount(truth, shares), {}
    for c in np.flatnonzero(priors):
        probability = (truth == c).astype(np.float64) if known is None else known[:, c]
        if not math.isnan(found := _mean_correlation((codes == c) - probability[:, None], shares)):
            correlations[c] = found
    if not correlations:
        return math.nan
    mean = np.average(list(correlations.values()), weights=priors[list(correlations)])
    return float(np.clip(mean, -1, 1))


def _mean_correlation(errors: Floats, shares: Floats) -> float:
    """Average over pairs of columns by the variance of their z-scores' sum, with no table."""
    errors -= errors[shares.argmax()].copy()  # so that a constant column is exactly 0
    errors -= shares @ errors
    deviations = np.sqrt(np.einsum("i,ij,ij->j", shares, errors, errors))
    varies = deviations > ROUNDING
    if (size := int(varies.sum())) < 2:
        return math.nan
    total = errors @ np.divide(1, deviations, out=np.zeros(len(varies)), where=varies)
    return float(shares @ total**2 - size) / (size * (size - 1))


def _check_posteriors(posteriors: ArrayLike, votes: Votes) -> Floats:
    known = check_shares(posteriors, "posteriors")
    shape = votes.n_samples, len(need_labels(votes).classes)
    if known.shape != shape:
        raise ValueError(
            f"posteriors must have shape {shape}, with a column for each of votes.classes, "
            f"got {known.shape}"
        )
    if (off := abs(known.sum(axis=1) - 1) > 0.02).any():
        row = int(off.argmax())
        raise ValueError(f"posteriors must sum to 1, but row {row} sums to {known[row].sum():.3g}")
    return known

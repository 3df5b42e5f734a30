"""Bounds from the mean and variance of the margins."""

import numpy as np

from fastens.bounds._conditions import ROUNDING, need_equal_weights, need_two_classes
from fastens.measures import Votes
from fastens.measures._arguments import check_votes


def chebyshev_bound(votes: Votes) -> float:
    """Return ``var(m) / mean(m)^2``, an upper bound on ``votes.error``.

    Here m is a row's margin, as `Votes.margins` gives it.

    Parameters
    ----------
    votes : Votes
        With a positive mean margin; any classes and weights.

    Returns
    -------
    float
        The bound. One over 1 says nothing.
    """
    mean, variance = _margin_moments(votes)
    return variance / mean**2


def cantelli_bound(votes: Votes) -> float:
    """Return ``var(m) / mean(m^2)``, an upper bound on ``votes.error``, tighter than Chebyshev's.

    Here m is a row's margin, as `Votes.margins` gives it.

    Parameters
    ----------
    votes : Votes
        With a positive mean margin; any classes and weights.

    Returns
    -------
    float
        The bound, from 0 to 1.

    Examples
    --------
    >>> from fastens import Votes
    >>> from fastens.bounds import cantelli_bound, chebyshev_bound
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

    Returns
    -------
    float
        The bound. One over 1 says nothing.
    """
    need_two_classes(votes)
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

    Returns
    -------
    float
        The estimate. The error can lie on either side of it.
    """
    need_two_classes(votes)
    need_equal_weights(votes)
    strength, _ = _margin_moments(votes)
    return votes.diversity("phi")["phi"] * (1 - strength**2) / strength**2


def _margin_moments(votes: Votes) -> tuple[float, float]:
    margins = check_votes(votes).margins()
    mean = votes._mean(margins)
    if mean <= ROUNDING:
        raise ValueError(f"this needs a positive mean margin, and it is {round(mean, 12):.3g}")
    return mean, votes._mean((margins - mean) ** 2)

"""One ensemble's error, as its members' mean error less the effect of their disagreement."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fastens.measures import Votes, _inputs
from fastens.measures._arguments import check_numbers, check_votes
from fastens_kernels.arrays import Floats


class GoodBadDiversity(NamedTuple):
    """The terms of ``error = member_error - good + bad``.

    Attributes
    ----------
    error : float
        The error of the vote.
    member_error : float
        The weighted mean of the members' errors.
    good : float
        The share of all votes that are wrong, but outvoted.
    bad : float
        The share of all votes that are right, on rows that the ensemble loses.
    """

    error: float
    member_error: float
    good: float
    bad: float


class RegressionAmbiguity(NamedTuple):
    """The terms of ``error = member_error - ambiguity``, in squared units of the target.

    Attributes
    ----------
    error : float
        The mean squared error of the ensemble.
    member_error : float
        The weighted mean of the members' mean squared errors.
    ambiguity : float
        The members' variance around the ensemble's prediction.
    """

    error: float
    member_error: float
    ambiguity: float


def good_bad_diversity(votes: Votes) -> GoodBadDiversity:
    """Split a vote's error as Brown and Kuncheva do.

    Parameters
    ----------
    votes : Votes
        Any classes, and any weights of members and rows. A member of negative weight counts as
        its opposite.

    Returns
    -------
    GoodBadDiversity
        ``error`` is the vote's, and ``member_error`` the weighted mean of the members'. ``good``
        is the share of all votes that are wrong on a row that the ensemble gets right; ``bad``
        the share that are right on a row that it gets wrong, or ties.

    Examples
    --------
    >>> from fastens import Votes
    >>> from fastens.decompositions import good_bad_diversity
    >>> good_bad_diversity(Votes.from_oracle([[1, 1, 1, 0], [1, 0, 0, 0], [1, 1, 1, 1], [0] * 4]))
    GoodBadDiversity(error=0.5, member_error=0.5, good=0.0625, bad=0.0625)
    """
    margins, classes = check_votes(votes).margins(), votes.classes
    if classes is None or len(classes) <= 2:
        right = (1 + margins) / 2
    else:  # einsum converts the booleans a few at a time, and @ all at once
        right = np.einsum("nl,l->n", votes.correct, votes.weights).clip(max=1)
    lost = margins <= 0
    terms = lost, 1 - right, (1 - right) * ~lost, right * lost
    return GoodBadDiversity(*map(votes._mean, terms))


def regression_ambiguity(
    predictions: ArrayLike, y: ArrayLike, *, weights: ArrayLike | None = None
) -> RegressionAmbiguity:
    """Split the squared error of a mean of regressors, as Krogh and Vedelsby do.

    Parameters
    ----------
    predictions : array-like of shape (n_samples, n_members)
        Each member's prediction for each row.
    y : array-like of shape (n_samples,)
        The true numbers.
    weights : array-like of shape (n_members,), optional
        The members' weights in the mean, at any scale; none negative.

    Returns
    -------
    RegressionAmbiguity
        The mean squared ``error`` of the ensemble, the weighted mean of the members'
        (``member_error``), and their variance around the ensemble (``ambiguity``).

    Examples
    --------
    >>> from fastens.decompositions import regression_ambiguity
    >>> regression_ambiguity([[1.0, 5.0]], [2.0])
    RegressionAmbiguity(error=1.0, member_error=5.0, ambiguity=4.0)
    """
    table = check_numbers(_inputs.check_table(predictions, "predictions")[0], "predictions")
    residuals = table - check_rows(check_numbers(y, "y"), len(table))[:, None]
    shares = _inputs.normalize(check_mixture(weights, table.shape[1:]))
    combined = residuals @ shares
    member_error = np.square(residuals).mean(axis=0) @ shares
    residuals -= combined[:, None]
    ambiguity = np.square(residuals).mean(axis=0) @ shares
    return RegressionAmbiguity(float(np.mean(combined**2)), float(member_error), float(ambiguity))


def check_rows(y: Any, n_samples: int) -> Any:
    """Return the array ``y`` as one value for each row."""
    if y.shape not in ((n_samples,), (n_samples, 1)):
        raise ValueError(f"predictions has {n_samples:,} rows, but y has shape {y.shape}")
    return y.reshape(n_samples)


def check_mixture(weights: Any, shape: tuple[int, ...]) -> Floats:
    """Return weights of this shape, whose last axis is the members. None may be negative."""
    if weights is None:
        return np.ones(shape)
    checked = _inputs.check_weights(weights, *dict.fromkeys([shape[-1:], shape]))
    if checked.min() < 0:
        raise ValueError("weights must not be negative")
    return np.broadcast_to(checked, shape)

"""The least voting margin and its limit, and geometric margins."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastens._core.checks import check_features
from fastens._core.labels import Codebook, as_array
from fastens.bounds._conditions import ROUNDING, need_two_classes
from fastens.measures import Votes
from fastens.measures._arguments import check_numbers, check_votes


class Uniformity(NamedTuple):
    """Whether Tang's condition holds, and the limits that are reached if and only if it does.

    Attributes
    ----------
    holds : bool
        Whether every row has the same share of right votes.
    margin_limit : float
        The greatest least margin that members of this mean accuracy can have.
    kohavi_wolpert_limit : float
        The greatest Kohavi-Wolpert variance that they can have.
    """

    holds: bool
    margin_limit: float
    kohavi_wolpert_limit: float


def minimum_margin(votes: Votes) -> float:
    """Return the least voting margin of any row, which is positive only if the vote never errs.

    Parameters
    ----------
    votes : Votes
        Any classes and weights. Rows of weight zero are left out.

    Returns
    -------
    float
        The margin, from -1 to 1.
    """
    return float(check_votes(votes).margins()[votes.sample_weight > 0].min())


def uniformity_condition(votes: Votes) -> Uniformity:
    """Test Tang, Suganthan and Yao's condition: every row has the same share of right votes.

    For members of mean accuracy p, the least margin and the diversity are both greatest when it
    holds. With L equal weights it can hold only if ``L p`` is a whole number.

    Parameters
    ----------
    votes : Votes
        Of two classes; any weights. Rows of weight zero are left out.

    Returns
    -------
    Uniformity
        ``holds``; ``margin_limit``, which is ``2p - 1`` and bounds `minimum_margin`; and
        ``kohavi_wolpert_limit``, which is ``p (1 - p)`` and bounds that measure.

    Examples
    --------
    >>> from fastens import Votes
    >>> from fastens.bounds import uniformity_condition
    >>> uniformity_condition(Votes.from_oracle([[1, 1, 1, 0], [0, 1, 1, 1]]))
    Uniformity(holds=True, margin_limit=0.5, kohavi_wolpert_limit=0.1875)
    """
    need_two_classes(votes)
    margins = votes.margins()
    mean, spread = votes._mean(margins), np.ptp(margins[votes.sample_weight > 0])
    return Uniformity(bool(spread <= 100 * ROUNDING), mean, (1 - mean**2) / 4)


def geometric_margins(
    X: ArrayLike, y: ArrayLike, coef: ArrayLike, intercept: ArrayLike = 0.0, *, pos_label: Any = 1
) -> NDArray[np.float64]:
    """Return each row's distance from a linear boundary, negative on the wrong side.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
        The rows, as numbers.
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
        The signed distances, in the units of the features.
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

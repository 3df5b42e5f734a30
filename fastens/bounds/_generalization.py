"""Bounds on the error on new rows, from the votes on the training rows."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastens._core.checks import check_float, check_int
from fastens.bounds._conditions import need_two_classes
from fastens.bounds._search import bisect
from fastens.measures import Votes
from fastens_kernels.arrays import Floats


class Emargin(NamedTuple):
    """The margin at which Wang et al.'s bound is least, and the share of rows below it.

    Attributes
    ----------
    margin : float
        The equilibrium margin. Of two ensembles from one family, the bound favors that with the
        larger.
    error : float
        The share of the training rows with a smaller margin.
    """

    margin: float
    error: float


def freund_schapire_bound(votes: Votes, vc_dimension: int, *, confidence: float = 0.95) -> float:
    """Return an upper bound on the error on new rows, from the VC dimension of the whole vote.

    This is Vapnik's bound, with Freund and Schapire's ``2 (v + 1) (L + 1) log2(e (L + 1))`` for the
    dimension of a weighted vote of L members. It grows with L, unlike `schapire_bound`.

    Parameters
    ----------
    votes : Votes
        Of two classes, on training rows drawn independently from the same source as the new rows.
        Row weights must be whole numbers, which count such rows.
    vc_dimension : int
        That of the family that the members come from, v. It must be less than the number of rows.
    confidence : float in (0, 1)
        The probability, over training sets, that the bound holds.

    Returns
    -------
    float
        The bound. One over 1 says nothing.
    """
    n_rows, risk = _rows_and_risk(votes, confidence)
    dimension, size = _check_dimension(vc_dimension, n_rows), votes.n_members + 1
    # Past twice the rows every labeling is possible, and the formula would fall again.
    of_vote = min(2 * (dimension + 1) * size * math.log2(math.e * size), 2 * n_rows)
    capacity = of_vote * (math.log(2 * n_rows / of_vote) + 1)
    return votes.error + 2 * math.sqrt((capacity + math.log(9 / risk)) / n_rows)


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

    Returns
    -------
    float
        The bound. One over 1 says nothing.

    Notes
    -----
    The VC dimension is d + 1 for linear classifiers of d features, and for stumps at most the
    largest v with ``2^v <= 2d (v - 1) + 2``. It cannot be checked here, and one that is too small
    voids the guarantee. Fully grown trees have no finite dimension.
    """
    n_rows, risk = _rows_and_risk(votes, confidence)
    dimension = _check_dimension(vc_dimension, n_rows)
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


def emargin_bound(
    votes: Votes,
    vc_dimension: int | None = None,
    *,
    family_size: float | None = None,
    confidence: float = 0.95,
) -> float:
    """Return Wang et al.'s upper bound on the error on new rows, from the training margins.

    It is from *A Refined Margin Analysis for Boosting Algorithms via Equilibrium Margin*. Its
    constants are a reconstruction, and have not been checked against that paper.

    Parameters
    ----------
    votes : Votes
        Of two classes, on training rows drawn independently from the same source as the new rows.
        Row weights must be whole numbers, which count such rows.
    vc_dimension : int, optional
        As for `schapire_bound`. Give this or `family_size`.
    family_size : int or float, optional
        The number of classifiers that a member can be, over 8. The family must be fixed before the
        rows are drawn, as stumps on a grid are, and hold the opposites if any weight is negative.
    confidence : float in (0, 1)
        The probability, over training sets, that the bound holds.

    Returns
    -------
    float
        The bound. One over 1 says nothing.

    Notes
    -----
    Let q be the share of the N margins below θ, D(q, u) the p ≥ q whose Bernoulli divergence KL(q,
    p) is u, and δ one less the confidence. The result is the least bound over θ.

    With VC dimension v it is ``(v^2 + 1) / N + D(q, u) N / (N - 1)``, where ``N u = v G ln(e N^2 /
    v) + 3 ln(G + 1) + ln(2N / δ)`` and ``G = 16 ln(N / v) / θ^2``. The outline in Stapenhurst's
    thesis has the factor ``(N - 1) / N``; its inverse is larger, and so is safe either way.

    With H classifiers it is ``ln(H) / N + D(q, u)``, for θ over ``sqrt(8 / H)``, where ``N u = 8
    ln(2H) ln(2 N^2 / ln(H)) / θ^2 + ln(H) + ln(N / δ)``.
    """
    return _equilibrium(votes, vc_dimension, family_size, confidence)[0]


def emargin(
    votes: Votes,
    vc_dimension: int | None = None,
    *,
    family_size: float | None = None,
    confidence: float = 0.95,
) -> Emargin:
    """Return the equilibrium margin, at which `emargin_bound` is reached.

    Parameters
    ----------
    votes : Votes
        Of two classes, on training rows drawn independently from the same source as the new rows.
        Row weights must be whole numbers, which count such rows.
    vc_dimension : int, optional
        That of the family that the members come from. Give this or `family_size`.
    family_size : int or float, optional
        The number of classifiers that a member can be, as for `emargin_bound`.
    confidence : float in (0, 1)
        The probability, over training sets, that the bound holds.

    Returns
    -------
    Emargin
        The ``margin``, and as ``error`` the share of rows with a smaller one. Both are NaN if no
        margin is positive or, with `family_size`, over ``sqrt(8 / family_size)``.
    """
    return _equilibrium(votes, vc_dimension, family_size, confidence)[1]


def _equilibrium(
    votes: Votes, vc_dimension: Any, family_size: Any, confidence: float
) -> tuple[float, Emargin]:
    n, risk = _rows_and_risk(votes, confidence)
    if (vc_dimension is None) == (family_size is None):
        raise ValueError("give either vc_dimension or family_size")
    if family_size is None:
        v, least = _check_dimension(vc_dimension, n), 0.0
    else:
        family_size = check_float("family_size", family_size, 8, exclusive=True)
        least = math.sqrt(8 / family_size)
    margins, up_to = _margin_levels(votes._present())
    thresholds, below = margins[margins > least], up_to[:-1][margins > least] / n
    if not thresholds.size:
        return 1.0, Emargin(math.nan, math.nan)

    if family_size is None:
        drawn = 16 * math.log(n / v) / thresholds**2
        capacity = v * drawn * math.log(math.e * n**2 / v) + 3 * np.log1p(drawn)
        slack, offset, factor = capacity + math.log(2 * n / risk), (v**2 + 1) / n, n / (n - 1)
    else:
        nats = math.log(family_size)
        drawn = 8 * max(math.log(2 * n**2 / nats), 0) / thresholds**2
        slack = drawn * (nats + math.log(2)) + nats + math.log(n / risk)
        offset, factor = nats / n, 1.0
    surprises = _invert_divergence(below, slack / n)
    best = surprises.argmin()
    bound = offset - factor * math.expm1(-surprises[best])
    return bound, Emargin(float(thresholds[best]), float(below[best]))


def _invert_divergence(q: Floats, divergence: Floats) -> Floats:
    """Return -ln(1 - p) for the p >= q at this KL(q, p), as p itself often rounds to 1."""
    from scipy.special import entr, xlogy

    def cross_entropy(surprise: Floats) -> Any:
        return (1 - q) * surprise - xlogy(q, -np.expm1(-surprise))

    target = divergence + entr(q) + entr(1 - q)
    return np.asarray(bisect(cross_entropy, target, -np.log1p(-q), target / (1 - q))[1])


def _rows_and_risk(votes: Votes, confidence: float) -> tuple[int, float]:
    need_two_classes(votes)
    if votes._row_weights is not None and not votes._row_weights.are_whole:
        raise ValueError(
            "this bound needs the number of rows that were drawn, so sample_weight must be whole "
            "numbers that count them"
        )
    return votes._total, 1 - check_float("confidence", confidence, 0, 1, exclusive=True)


def _check_dimension(vc_dimension: int, n_rows: int) -> int:
    dimension = check_int("vc_dimension", vc_dimension, 1)
    if dimension >= n_rows:
        raise ValueError(f"vc_dimension must be less than the {n_rows:,} rows, got {dimension:,}")
    return dimension


def _margin_levels(votes: Votes) -> tuple[NDArray[np.float64], NDArray[Any]]:
    """Return the distinct margins, and the count of the rows at the first 0, 1, ... of them."""
    margins = votes.margins()
    levels, sizes = np.unique(margins, return_counts=True)
    if votes._counts is not None:
        sizes = np.bincount(np.searchsorted(levels, margins), votes._counts)
    return levels, np.append(0, sizes.cumsum())

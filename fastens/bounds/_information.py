"""Bounds on the best combiner's error, from what the votes leave unknown of the truth."""

import math
from typing import Any

import numpy as np

from fastens.bounds._conditions import ROUNDING
from fastens.bounds._search import bisect
from fastens.measures import Votes
from fastens.measures._arguments import need_labels
from fastens.measures._information import equivocation


def fano_bound(votes: Votes) -> float:
    """Return Fano's lower bound on the error of any combiner of these votes, on these rows.

    It is the least e with ``h(e) + e ln(K - 1) >= H(truth | votes)``, where h is the binary entropy
    and the truth has K classes. It is 0 once rows that differ in truth also differ in their votes.

    Parameters
    ----------
    votes : Votes
        With predicted labels, of any number of classes. The members' weights play no part.

    Returns
    -------
    float
        The bound, as a share of these rows. It says nothing of new rows.

    Examples
    --------
    >>> from fastens import Votes
    >>> from fastens.bounds import fano_bound, hellman_raviv_bound
    >>> votes = Votes([[0], [0], [1], [1]], [0, 1, 1, 1])
    >>> round(fano_bound(votes), 3), votes.error, round(hellman_raviv_bound(votes), 3)
    (0.11, 0.25, 0.25)
    """
    from scipy.special import entr

    unknown = equivocation(votes) - 100 * ROUNDING  # the inverse magnifies rounding near chance
    n_classes = int(np.count_nonzero(np.bincount(need_labels(votes).truth, votes._counts)))

    def most_unknown(error: Any) -> Any:
        return entr(error) + entr(1 - error) + error * math.log(max(n_classes - 1, 1))

    return float(bisect(most_unknown, unknown, 0.0, 1 - 1 / n_classes)[0])


def hellman_raviv_bound(votes: Votes) -> float:
    """Return half of ``H(truth | votes)`` in bits, an upper bound on the best combiner's error.

    That combiner is a lookup table for these rows, whose error is the ``optimal_error`` of
    `fastens.decompositions.information_diversity`. The vote itself can do worse than the bound.

    Parameters
    ----------
    votes : Votes
        With predicted labels, of any number of classes. The members' weights play no part.

    Returns
    -------
    float
        The bound, as a share of these rows. It says nothing of new rows.
    """
    return equivocation(votes) / (2 * math.log(2))

"""Kuncheva's patterns of success and failure: the best and worst that votes can be spread."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fastens.bounds._conditions import ROUNDING, check_sizes, need_equal_weights, need_two_classes
from fastens.measures import Votes
from fastens.measures._arguments import check_shares
from fastens_kernels.arrays import Floats


class VotingPatterns(NamedTuple):
    """The vote's error and the measure ``q`` under each pattern; NaN where it cannot occur.

    Attributes
    ----------
    success_error : float or ndarray
        The error when every row is won by one vote or lost by all.
    success_q : float or ndarray
        The Q of any two members then.
    failure_error : float or ndarray
        The error when every row is lost by one vote or won by all.
    failure_q : float or ndarray
        The Q of any two members then.
    """

    success_error: Any
    success_q: Any
    failure_error: Any
    failure_q: Any


def success_pattern_bound(votes: Votes) -> float:
    """Return the least error that members of this mean accuracy can have: a lower bound.

    In Kuncheva's pattern of success, every row is won by one vote or lost by all.

    Parameters
    ----------
    votes : Votes
        Of two classes, from an odd number of members with equal weights.

    Returns
    -------
    float
        The bound, ``1 - 2Lp / (L + 1)`` for L members of mean accuracy p, or 0 if that is negative.
    """
    return max(0.0, 1 - _majorities(votes) * float(votes.member_accuracies.mean()))


def failure_pattern_bound(votes: Votes) -> float:
    """Return the greatest error that members of this mean accuracy can have: an upper bound.

    In Kuncheva's pattern of failure, every row is lost by one vote or won by all.

    Parameters
    ----------
    votes : Votes
        Of two classes, from an odd number of members with equal weights.

    Returns
    -------
    float
        The bound, ``2L (1 - p) / (L + 1)`` for L members of mean accuracy p, and at most 1.
    """
    return min(1.0, _majorities(votes) * (1 - float(votes.member_accuracies.mean())))


def voting_patterns(accuracy: ArrayLike, n_members: ArrayLike) -> VotingPatterns:
    """Return the error and the Q statistic of Kuncheva's patterns of success and failure.

    In both, every bare majority of the L members is equally frequent, so all pairs have the same
    Q. The pattern of success needs an accuracy of at most ``(L + 1) / 2L``, and that of failure
    one of at least ``(L - 1) / 2L``.

    Parameters
    ----------
    accuracy : float or array-like
        That of every member, on two classes.
    n_members : int or array-like of int
        Odd, and at least 3. The two arguments broadcast.

    Returns
    -------
    VotingPatterns
        ``success_error``, ``success_q``, ``failure_error`` and ``failure_q``. Each is NaN where its
        pattern cannot occur, and Q also where it is 0/0.

    Examples
    --------
    >>> import numpy as np
    >>> from fastens.bounds import voting_patterns
    >>> np.round(voting_patterns(0.6, 3), 3).tolist()
    [0.1, -0.5, 0.6, 0.333]
    """
    right, sizes = check_shares(accuracy, "accuracy"), check_sizes(n_members)
    if (sizes < 3).any() or (sizes % 2 == 0).any():
        raise ValueError("n_members must be odd, and at least 3")
    won, success_q = _pattern(right, sizes)
    return VotingPatterns(1 - won, success_q, *_pattern(1 - right, sizes))


def _pattern(share: Floats, sizes: Floats) -> tuple[Any, Any]:
    """Spend a share of all votes on bare majorities. Returns the share of the rows won, and Q."""
    won = 2 * sizes * share / (sizes + 1)
    share = np.where((won <= 1 + ROUNDING) & (share > 0), share, np.nan)
    won = np.where(won <= 1 + ROUNDING, np.minimum(won, 1), np.nan)
    return won[()], (1 - 2 * share) / (1 - share)


def _majorities(votes: Votes) -> float:
    """Return how many bare majorities the members make, if Kuncheva's conditions hold."""
    need_two_classes(votes)
    need_equal_weights(votes)
    if votes.n_members % 2 == 0:
        raise ValueError(f"this needs an odd number of members, and there are {votes.n_members:,}")
    return 2 * votes.n_members / (votes.n_members + 1)

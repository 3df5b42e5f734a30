"""What the members' votes tell of the truth, whatever combines them."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fastens._core.checks import check_int
from fastens.measures import Votes
from fastens.measures._information import (
    least_given_subsets,
    read_codes,
    sums_of_members,
    sums_of_prefixes,
)
from fastens_kernels.arrays import Floats
from fastens_kernels.measures.information import ALONE, BEST_RIGHT, WITH_TRUTH

if TYPE_CHECKING:
    from pandas import DataFrame


class InformationDiversity(NamedTuple):
    """The terms of ``information = relevancy - redundancy + conditional_redundancy``, in nats.

    Attributes
    ----------
    information : float
        What all the votes together tell of the truth.
    relevancy : float
        The sum of what each member tells alone.
    redundancy : float
        What the members' votes share with each other.
    conditional_redundancy : float
        What they share once the truth is known.
    optimal_error : float
        The error of the best lookup table from a row's votes to a class.
    """

    information: float
    relevancy: float
    redundancy: float
    conditional_redundancy: float
    optimal_error: float


def information_diversity(votes: Votes, *, subset_size: int | None = None) -> InformationDiversity:
    """Split the mutual information of the votes and the truth, as Brown, and Zhou and Li, do.

    The terms are exact for these rows. They say little of new rows once most rows have votes of
    their own, as a lookup table then fits any labels.

    Parameters
    ----------
    votes : Votes
        With predicted labels, of any number of classes. The rows' weights count, and the members'
        play no part.
    subset_size : int, optional
        Estimate both redundancies as Zhou and Li do, usually with 1 or 2: what a member shares
        with all earlier ones is taken to be the most that it shares with this many of them. That
        depends on the members' order. ``information`` is then the sum of the estimated terms, and
        can exceed the truth's entropy. The exact terms take much less time.

    Returns
    -------
    InformationDiversity
        ``information`` is what all members together tell of the truth, and ``relevancy`` the sum
        of what each tells alone. ``redundancy`` is the members' multi-information, and
        ``conditional_redundancy`` the same given the truth. ``optimal_error`` is that of the best
        lookup table from a row's votes to a class.

    Notes
    -----
    The terms are in nats. An estimated redundancy is at most the exact one, and equals it from a
    `subset_size` of L - 1, for L members. The time grows with L to the power ``subset_size + 1``,
    and a size that would take many minutes is refused. The estimator is a reconstruction from an
    outline.

    Examples
    --------
    >>> from fastens import Votes
    >>> from fastens.decompositions import information_diversity
    >>> xor = information_diversity(Votes([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]))
    >>> round(xor.information, 3), round(xor.relevancy, 3), xor.optimal_error
    (0.693, 0.0, 0.0)
    """
    return InformationDiversity(*_by_size(votes, subset_size)[-1].tolist())


def information_curve(votes: Votes, *, subset_size: int | None = None) -> DataFrame:
    """Tabulate `information_diversity` for the first member, the first two, and so on.

    Parameters
    ----------
    votes : Votes
        With predicted labels.
    subset_size : int, optional
        As for `information_diversity`.

    Returns
    -------
    pandas.DataFrame
        A row for each ``n_members``, with the fields of `InformationDiversity`.
    """
    from pandas import DataFrame

    table = DataFrame(_by_size(votes, subset_size), columns=list(InformationDiversity._fields))
    table.insert(0, "n_members", np.arange(1, len(table) + 1))
    return table


def _by_size(votes: Votes, subset_size: int | None) -> Floats:
    _, truth, counts, n_classes = rows = read_codes(votes)
    size = votes.n_members if subset_size is None else check_int("subset_size", subset_size, 1)
    n_rows, sizes = votes._total, np.bincount(truth, counts, n_classes)
    each = np.log(n_rows) - sums_of_members(*rows) / n_rows
    sums = sums_of_prefixes(*rows)
    joint = np.log(n_rows) - sums / n_rows
    if size + 1 < votes.n_members:  # by the chain rule, from the last exact entropy
        steps = least_given_subsets(*rows, size)[:, size + 1 :] / n_rows
        joint[:BEST_RIGHT, size + 1 :] = joint[:BEST_RIGHT, size, None] + steps.cumsum(axis=1)
    of_truth = np.log(n_rows) - sizes @ np.log(sizes.clip(min=1)) / n_rows
    terms = [
        joint[ALONE] + of_truth - joint[WITH_TRUTH],
        np.cumsum(each[ALONE] + of_truth - each[WITH_TRUTH]),
        np.cumsum(each[ALONE]) - joint[ALONE],
        np.cumsum(each[WITH_TRUTH] - of_truth) - (joint[WITH_TRUTH] - of_truth),
        (n_rows - sums[BEST_RIGHT]) / n_rows,
    ]
    return np.column_stack(terms).clip(min=0)  # only rounding makes any negative

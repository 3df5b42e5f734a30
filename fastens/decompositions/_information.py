"""What the members' votes tell of the truth, whatever combines them."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fastens._core.labels import Codes
from fastens.measures import Votes
from fastens.measures._arguments import check_votes
from fastens.measures._packing import unpack_codes
from fastens_kernels.arrays import Floats
from fastens_kernels.measures.counts import Counts
from fastens_kernels.measures.information import (
    ALONE,
    BEST_RIGHT,
    WITH_TRUTH,
    count_members,
    count_prefixes,
)

if TYPE_CHECKING:
    from pandas import DataFrame


class InformationDiversity(NamedTuple):
    """The terms of ``information = relevancy - redundancy + conditional_redundancy``, in nats."""

    information: float
    relevancy: float
    redundancy: float
    conditional_redundancy: float
    optimal_error: float


def information_diversity(votes: Votes) -> InformationDiversity:
    """Split the mutual information of the votes and the truth, as Brown, and Zhou and Li, do.

    The terms are exact for these rows. They say little of new rows once most rows have votes of
    their own, as a lookup table then fits any labels.

    Parameters
    ----------
    votes : Votes
        With predicted labels, of any number of classes. The rows' weights count, and the members'
        play no part.

    Returns
    -------
    InformationDiversity
        ``information`` is what all members together tell of the truth, and ``relevancy`` the sum
        of what each tells alone. ``redundancy`` is the members' multi-information, and
        ``conditional_redundancy`` the same given the truth. ``optimal_error`` is that of the best
        lookup table from a row's votes to a class.

    Examples
    --------
    >>> xor = information_diversity(Votes([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]))
    >>> round(xor.information, 3), round(xor.relevancy, 3), xor.optimal_error
    (0.693, 0.0, 0.0)
    """
    return InformationDiversity(*_by_size(votes)[-1].tolist())


def information_curve(votes: Votes) -> DataFrame:
    """Tabulate `information_diversity` for the first member, the first two, and so on.

    Parameters
    ----------
    votes : Votes
        With predicted labels.

    Returns
    -------
    pandas.DataFrame
        A row for each ``n_members``, with the fields of `InformationDiversity`.
    """
    from pandas import DataFrame

    table = DataFrame(_by_size(votes), columns=list(InformationDiversity._fields))
    table.insert(0, "n_members", np.arange(1, len(table) + 1))
    return table


def _by_size(votes: Votes) -> Floats:
    labels, counts, n_rows = check_votes(votes)._labels, votes._counts, votes._total
    if labels is None:
        raise ValueError("votes made by from_oracle have no labels; use Votes(predictions, y)")
    codes, truth = np.ascontiguousarray(unpack_codes(votes._bits, labels)), labels.truth
    sizes = np.bincount(truth, counts, len(labels.classes))
    each = np.log(n_rows) - _count_members(codes, truth, counts, len(sizes)) / n_rows
    sums = _count_prefixes(codes, truth, counts, len(sizes))
    joint = np.log(n_rows) - sums / n_rows
    of_truth = np.log(n_rows) - sizes @ np.log(sizes.clip(min=1)) / n_rows
    terms = [
        joint[ALONE] + of_truth - joint[WITH_TRUTH],
        np.cumsum(each[ALONE] + of_truth - each[WITH_TRUTH]),
        np.cumsum(each[ALONE]) - joint[ALONE],
        np.cumsum(each[WITH_TRUTH] - of_truth) - (joint[WITH_TRUTH] - of_truth),
        (n_rows - sums[BEST_RIGHT]) / n_rows,
    ]
    return np.column_stack(terms).clip(min=0)  # only rounding makes any negative


def _count_members(codes: Codes, truth: Codes, counts: Counts, n_classes: int) -> Floats:
    order = truth.argsort(kind="stable")
    by_class, out = np.ascontiguousarray(codes[order].T, np.uint16), np.zeros((2, codes.shape[1]))
    edges = np.append(0, np.bincount(truth, minlength=n_classes).cumsum()).astype(np.int64)
    counts = None if counts is None else counts[order]
    count_members(by_class, counts, edges, np.zeros(n_classes, np.int64), out)
    return out


def _count_prefixes(codes: Codes, truth: Codes, counts: Counts, n_classes: int) -> Floats:
    n_rows, n_members = codes.shape
    order = codes.view(f"V{codes[0].nbytes}").ravel().argsort()  # each row as one string of bytes
    ordered = codes[order]
    differs = ordered[1:] != ordered[:-1]
    shared = np.zeros(n_rows, np.int64)
    shared[:-1] = np.where(differs.any(axis=1), differs.argmax(axis=1), n_members)
    out = np.zeros((3, n_members))
    counts, tally = None if counts is None else counts[order], np.zeros(n_classes, np.int64)
    count_prefixes(truth[order].astype(np.uint16), counts, shared, tally, out)
    return out

"""A replicate's votes, and their count: as bits for two classes, and as labels for more."""

from typing import Any, NamedTuple

import numpy as np

from fastens_kernels.arrays import (
    Array,
    Codes,
    Floats,
    Ints,
    Words,
    aligned_zeros,
    fill,
    padded,
    signed,
    unsigned,
)
from fastens_kernels.bits import ONE, empty_bits, majority, row_mask
from fastens_kernels.jit import implements, inline, verb
from fastens_kernels.measures.margins import N_SUMS, multiclass_margins, snap, weighted_margins
from fastens_kernels.measures.statistics import Request, measure, multiclass_measures, needs_logs
from fastens_kernels.studies.panel import LABEL, Panel, classify_trees, vote_trees
from fastens_kernels.trees.forest import Forest
from fastens_kernels.vector import (
    Lanes,
    clear,
    load,
    maximum,
    popcount,
    scratch,
    select,
    splat,
    to_bits,
)


class BitBallot(NamedTuple):
    """The votes of the latest replicate, for two classes."""

    train_bits: Words  # whether each member is right on each training row
    right: Words  # whether the ensemble is, on the panel
    weights: Floats
    bits: Words  # whether each member is, on the panel


class LabelBallot(NamedTuple):
    """The same, for more classes."""

    train_bits: Words
    right: Words
    weights: Floats
    labels: Array  # (members, the panel's rows)
    ones: Array  # the weights of equal members, if their sum fits a label
    train_labels: Array  # (training rows, members)
    train_truth: Array
    tally: Floats  # for each class
    margins: Floats


def make_ballot(n_members: int, n_train: int, n_panel: int, n_classes: int) -> Any:
    """Return an empty ballot."""
    common = empty_bits(n_members, n_rows=n_train), empty_bits(n_rows=n_panel), np.ones(n_members)
    if n_classes == 2:
        return BitBallot(*common, empty_bits(n_members, n_rows=n_panel))
    return LabelBallot(
        *common,
        aligned_zeros((n_members, padded(n_panel, 256)), LABEL),
        np.ones(n_members * (n_members <= np.iinfo(LABEL).max), LABEL),
        np.zeros((n_train, n_members), LABEL),
        np.zeros(n_train, LABEL),
        np.zeros(n_classes),
        np.zeros(n_train),
    )


@verb
def enter_trees(
    ballot: Any, panel: Panel, forest: Forest, n_trees: int, cuts: Codes, reach: Words
) -> None:
    """Enter the votes of a forest's trees."""
    raise NotImplementedError


@verb
def count_votes(
    ballot: Any,
    panel: Panel,
    places: Ints,
    n_members: int,
    weights: Floats,
    request: Request,
    record: Floats,
) -> tuple[int, bool]:
    """Measure the ensemble on its training rows, which have these places in the panel.

    Returns its number of errors on the others, and whether it was inverted.
    """
    raise NotImplementedError


@inline
def _count_errors(right: Words, n_rows: int, places: Ints) -> tuple[int, int]:
    """Return the ensemble's number of errors on the training rows, and on the panel's others."""
    train_errors, errors = places.size, n_rows
    for i in range(places.size):
        train_errors -= signed(right[unsigned(places[i] >> 6)]) >> (places[i] & 63) & 1
    for word in range(right.size):
        errors -= signed(popcount(right[word] & row_mask(n_rows, word)))
    return train_errors, errors - train_errors


@inline
def _vote(bits: Words, weights: Floats, n_rows: int, places: Ints, right: Words) -> tuple[int, int]:
    if weights.size:
        fill(right, 0)
        for row in range(0, n_rows, 32):
            right[row >> 6] |= to_bits(weighted_margins(bits, weights, row) > 0) << (row & 63)
    else:
        majority(bits, right)
    return _count_errors(right, n_rows, places)


@inline
def _invert(bits: Words, n_rows: int) -> None:
    for word in range(bits.shape[1]):
        mask = row_mask(n_rows, word)
        for member in range(bits.shape[0]):
            bits[member, word] ^= mask


@inline
def _extract(bits: Words, places: Ints, train_bits: Words) -> None:
    """Copy the training rows' bits."""
    for first in range(0, places.size, 64):
        some = places[first : first + 64][::-1]
        for member in range(bits.shape[0]):
            votes = unsigned(0)
            for place in some:
                votes += votes + (bits[member, unsigned(place >> 6)] >> unsigned(place & 63) & ONE)
            train_bits[member, first >> 6] = votes


@implements(enter_trees, BitBallot)
def _enter_bits(
    ballot: BitBallot, panel: Panel, forest: Forest, n_trees: int, cuts: Codes, reach: Words
) -> None:
    vote_trees(panel, forest, cuts, reach, ballot.bits[:n_trees])


@implements(count_votes, BitBallot)
def _count_bits(
    ballot: BitBallot,
    panel: Panel,
    places: Ints,
    n_members: int,
    weights: Floats,
    request: Request,
    record: Floats,
) -> tuple[int, bool]:
    bits = ballot.bits[:n_members]
    train_errors, test_errors = _vote(bits, weights, panel.n_rows, places, ballot.right)
    inverted = 2 * train_errors > places.size
    if inverted:
        _invert(bits, panel.n_rows)
        errors = _vote(bits, weights, panel.n_rows, places, ballot.right)
        inverted = errors[0] < train_errors  # a tied vote is wrong either way
        if inverted:
            test_errors = errors[1]
        else:
            _invert(bits, panel.n_rows)
    _extract(bits, places, ballot.train_bits)
    measure(ballot.train_bits[:n_members], places.size, weights, None, request, record)
    return test_errors, inverted


@inline
def _support(labels: Array, weights: Array, row: int, wanted: Lanes) -> Lanes:
    """Return the weight of the members that vote as wanted, on 64 rows."""
    support = splat(weights[0], 64) * 0
    for member in range(labels.shape[0]):
        support += select(load(labels, (member, row), 64) == wanted, weights[member], 0)
    return support


@inline
def _lead(panel: Panel, labels: Array, weights: Array, n_classes: int, row: int) -> Lanes:
    """Return the weight for the truth less that of its strongest rival (eq. C.4), on 64 rows."""
    truth, n_members = load(panel.labels, row, 64), labels.shape[0]
    right = _support(labels, weights, row, truth)
    rival = right * 0
    for k in range(min(n_classes, n_members)):  # the classes, or the votes if those are fewer
        other = splat(np.int16(k), 64) if n_classes <= n_members else load(labels, (k, row), 64)
        rival = maximum(select(other == truth, rival, _support(labels, weights, row, other)), rival)
    return right - rival


@implements(enter_trees, LabelBallot)
def _enter_labels(
    ballot: LabelBallot, panel: Panel, forest: Forest, n_trees: int, cuts: Codes, reach: Words
) -> None:
    classify_trees(panel, forest, cuts, reach, ballot.labels[:n_trees])


@implements(count_votes, LabelBallot)
def _count_labels(
    ballot: LabelBallot,
    panel: Panel,
    places: Ints,
    n_members: int,
    weights: Floats,
    request: Request,
    record: Floats,
) -> tuple[int, bool]:
    labels, n_classes = ballot.labels[:n_members], ballot.tally.size
    for row in range(0, panel.n_rows, 64):
        if weights.size or not ballot.ones.size:
            lead = _lead(panel, labels, ballot.weights, n_classes, row)
            ballot.right[row >> 6] = to_bits(snap(lead, n_members) > 0)
        else:
            ballot.right[row >> 6] = to_bits(_lead(panel, labels, ballot.ones, n_classes, row) > 0)

    bits, votes, truth = ballot.train_bits[:n_members], ballot.train_labels, ballot.train_truth
    clear(bits)
    for i in range(places.size):
        truth[i] = panel.labels[unsigned(places[i])]
        for member in range(n_members):
            votes[i, member] = labels[member, unsigned(places[i])]
            bits[member, unsigned(i >> 6)] |= unsigned(votes[i, member] == truth[i]) << unsigned(
                i & 63
            )
    measure(bits, places.size, weights[:0], None, request, record)
    sums, logs = scratch(N_SUMS, np.float64), needs_logs(request)
    multiclass_margins(
        votes[:, :n_members], truth, weights, None, logs, ballot.tally, ballot.margins, sums
    )
    multiclass_measures(sums, places.size, record)
    return _count_errors(ballot.right, panel.n_rows, places)[1], False

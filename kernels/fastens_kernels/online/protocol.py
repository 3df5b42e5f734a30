"""What every online model can do, be it a learner, a wrapper or an ensemble.

A *bank* is a named tuple of arrays that holds any number of models of one kind, with member ``m``
along each first axis. An ensemble's bank holds a bank of members, so ensembles nest, and a whole
model is a bank of one. Each kind gives the verbs below their bodies; a bank also has

* ``state``, a record for each member (``Layout.state``), and
* ``scores``, (members, classes), where ``score`` leaves its working.

Callers use ``vote`` and ``train``, which remember a member's vote until the row or member changes.
So the test pass's work is not done again in training.
"""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from fastens_kernels.arrays import Array, Codes, Floats, aligned_zeros, padded, unsigned
from fastens_kernels.jit import inline, verb
from fastens_kernels.levels import Levels
from fastens_kernels.rng import INITIAL, Key, draw, uniform
from fastens_kernels.vector import dot, load, speculate, to_bits

Bank: TypeAlias = Any

UNKNOWN = -1
MAX_STEPS = 32
"""The most gradient steps that one row causes in one member, whatever its count."""


class Row(NamedTuple):
    """The row at hand. Its vectors are padded with zeros, and are 0 where it has a category."""

    x: Floats  # as given; NaN is missing
    z: Array  # float32, standardized, for gradient learners; missing is 0
    codes: Codes  # each feature's level, or -1 for a number or a missing value
    heights: Array  # float32: the value of each level's indicator, for gradient learners
    levels: Levels
    norm: float  # its squared length, with the bias and an indicator for each category
    complete: bool  # no number is missing
    weight: float  # as the user gave it, and not as an ensemble passes it on
    n_classes: int  # classes seen up to this row, and at least 2
    time: int  # rows learned before this one; negative if it is learned a second time
    stamp: int  # differs from that of every earlier row, and is positive
    clock: Array  # one record, in which a model raises its `alarm`: see `stream`


class Cells(NamedTuple):
    """The vectors of one row or, along a first axis, of several."""

    x: Floats
    z: Array
    codes: Codes
    heights: Array


def make_cells(n_features: int, *shape: int) -> Cells:
    """Return scratch for rows that have no category yet."""
    return Cells(
        aligned_zeros((*shape, padded(n_features, 4)), np.float64),
        aligned_zeros((*shape, padded(n_features, 8)), np.float32),
        np.full((*shape, n_features), -1, np.int32),
        np.zeros((*shape, n_features), np.float32),
    )


@inline
def make_row(
    cells: Cells, levels: Levels, weight: float, n_classes: int, time: int, clock: Array
) -> Row:
    """Return a row with a new stamp."""
    x, z, codes, heights = cells
    missing, norm = unsigned(0), dot(z, z) + 1.0
    for at in range(0, x.size, 4):
        missing |= to_bits(load(x, at) != load(x, at))
    for j in levels.columns:
        norm += heights[j] * heights[j]
    clock[0].stamp += 2  # the one between is for `with_class`
    stamp = clock[0].stamp
    return Row(
        x, z, codes, heights, levels, norm, missing == 0, weight, n_classes, time, stamp, clock
    )


@inline
def with_class(row: Row, label: int) -> Row:
    """Return the row as it is learned. If its class is new, the votes on it are out of date."""
    n_classes, stamp = max(row.n_classes, label + 1), row.stamp + (label >= row.n_classes)
    x, z, codes, heights, levels, norm, complete, weight, _, time, _, clock = row
    return Row(x, z, codes, heights, levels, norm, complete, weight, n_classes, time, stamp, clock)


@verb
def score(bank: Bank, m: int, row: Row) -> int:
    """Return a member's class for the row, and set its ``scores``."""
    raise NotImplementedError


@verb
def score_all(bank: Bank, first: int, count: int, row: Row) -> bool:
    """Take consecutive members' votes, if that is faster than one by one. Tells whether it did."""
    return False


@verb
def learn(bank: Bank, m: int, row: Row, label: int, weight: float) -> int:
    """Update a member. Return its new class for the row, if its scores are set, or ``UNKNOWN``."""
    raise NotImplementedError


@verb
def train_all(bank: Bank, first: int, row: Row, label: int, weights: Floats) -> None:
    """Teach consecutive members the row, each with its own weight."""
    for i in range(weights.size):
        train(bank, first + i, row, label, weights[i])


@verb
def member_weight(bank: Bank, m: int, i: int, row: Row) -> float:
    """Return the weight of a row for member i, in an ensemble whose members are independent."""
    raise NotImplementedError


@verb
def reset(bank: Bank, m: int, key: Key) -> None:
    """Make a member untrained, and give it its own random numbers."""
    raise NotImplementedError


@verb
def copy(bank: Bank, m: int, source: int) -> None:
    """Give a member all that another has learned."""
    raise NotImplementedError


@verb
def add_probabilities(bank: Bank, m: int, row: Row, weight: float, sums: Floats) -> None:
    """Add the weighted class probabilities of a member that has voted: by default, a softmax."""
    add_softmax(bank.scores[unsigned(m)], bank.state[unsigned(m)].vote, row.n_classes, weight, sums)


@verb
def poll(bank: Bank, m: int, row: Row, votes: Codes, weights: Floats) -> int:
    """Set the votes and weights of the voters behind a member's vote. Returns their number."""
    votes[0], weights[0] = bank.state[m].vote, 1.0
    return 1


@inline
def is_fresh(bank: Bank, m: int, row: Row) -> bool:
    """Tell whether a member's vote and scores are those of this row."""
    return bank.state[unsigned(m)].stamp == row.stamp


@inline
def forget(bank: Bank, m: int) -> None:
    """Mark a member's vote as out of date."""
    bank.state[unsigned(m)].stamp = 0


@inline
def remember(bank: Bank, m: int, row: Row, chosen: int) -> None:
    """Record a member's vote on this row."""
    state = bank.state[unsigned(m)]
    state.vote, state.stamp = chosen, row.stamp


@inline
def latest_vote(bank: Bank, m: int) -> int:
    """Return a member's class for the row on which it last voted."""
    return bank.state[unsigned(m)].vote


@inline
def vote(bank: Bank, m: int, row: Row) -> int:
    """Return a member's class for the row."""
    if not is_fresh(bank, m, row):
        remember(bank, m, row, score(bank, m, row))
    return latest_vote(bank, m)


@inline
def train(bank: Bank, m: int, row: Row, label: int, weight: float) -> None:
    """Teach a member the row: as one update of this weight, or as this many gradient steps.

    A fraction of a step is a shorter one.
    """
    if weight > 0:
        state = bank.state[unsigned(m)]
        state.vote = learn(bank, m, row, label, weight)
        state.stamp = 0 if state.vote == UNKNOWN else row.stamp


@inline
def train_and_vote(bank: Bank, m: int, row: Row, label: int, weight: float) -> int:
    """Teach a member the row, and return its class for it afterwards: mostly what it was before."""
    before = latest_vote(bank, m)
    train(bank, m, row, label, weight)
    return speculate(vote(bank, m, row), before)


@inline
def n_steps(weight: float) -> int:
    """Return the gradient steps that a row of this weight causes. The last may be a fraction."""
    return int(np.ceil(min(weight, MAX_STEPS)))


@inline
def argmax(scores: Floats, n_classes: int) -> int:
    """Return the first of the classes with the highest score."""
    if n_classes == 2:
        return int(scores[1] > scores[0])
    best = 0
    for k in range(1, n_classes):
        if scores[k] > scores[unsigned(best)]:
            best = k
    return best


@inline
def strongest_rival(scores: Floats, n_classes: int, label: int) -> int:
    """Return the first of the other classes with the highest score."""
    best = int(label == 0)
    for k in range(best + 1, n_classes):
        if k != label and scores[k] > scores[unsigned(best)]:
            best = k
    return best


@inline
def first_guess(key: Key) -> bool:
    """Return the class, 0 or 1, for which a member votes until it has learned something."""
    return uniform(draw(key, INITIAL), 0) < 0.5


@inline
def _odds(scores: Floats, k: int, top: int) -> float:
    """Return exp(scores[k] - scores[top]). Where no class has a score, the top one takes all."""
    if k == top or scores[unsigned(top)] == -math.inf:
        return 1.0 * (k == top)
    return math.exp(scores[unsigned(k)] - scores[unsigned(top)])


@inline
def add_softmax(scores: Floats, top: int, n_classes: int, weight: float, sums: Floats) -> None:
    """Add ``weight`` x the softmax of the scores, of which ``top`` is the highest."""
    if n_classes == 2:
        odds = _odds(scores, 1 - top, top)
        sums[unsigned(top)] += weight / (1 + odds)
        sums[unsigned(1 - top)] += weight / (1 + odds) * odds
        return
    norm = 0.0
    for k in range(n_classes):
        norm += _odds(scores, k, top)
    for k in range(n_classes):
        sums[k] += weight / norm * _odds(scores, k, top)

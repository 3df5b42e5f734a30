"""Adaptive Random Forest and Streaming Random Patches (Gomes et al.), as MOA defines them.

The two differ only in their learners' subspaces, and in the weight at which a background learner
learns. Each member of the forest is a pair of learners, one of which votes.
"""

from typing import NamedTuple

import numpy as np

from fastens_kernels.arrays import Array, Floats, fill, unsigned
from fastens_kernels.drift.detectors import (
    DRIFT,
    Detectors,
    make_adwins,
    reset_detector,
    update,
)
from fastens_kernels.jit import implements, inline
from fastens_kernels.online.committee import reset_committee, restart, votes_as_committee
from fastens_kernels.online.layout import Layout
from fastens_kernels.online.members import teach_member
from fastens_kernels.online.poisson import poisson
from fastens_kernels.online.protocol import (
    UNKNOWN,
    Bank,
    Row,
    add_probabilities,
    forget,
    learn,
    reset,
    train,
    vote,
)
from fastens_kernels.online.wrapper import active, votes_as_active_member
from fastens_kernels.rng import RESETS, STANDBY, Key, draw


class Pairs(NamedTuple):
    """Learners, each with a background learner that a warning starts and a drift swaps in."""

    state: Array
    scores: Floats
    members: Bank
    size: int
    warning: Detectors
    drift: Detectors
    resamples: bool  # the background learner takes the Poisson count, and not the row's weight


class Forests(NamedTuple):
    """A bank of forests. A member's weight is its accuracy since it was last replaced."""

    state: Array
    scores: Floats
    weights: Floats
    members: Pairs
    soft: bool
    rate: float


votes_as_active_member(Pairs)
votes_as_committee(Forests)


def make_pairs(
    layout: Layout, learners: Bank, warning_delta: float, drift_delta: float, resamples: bool
) -> Pairs:
    """Allocate a bank over ``learners``, which has two for each pair."""
    state = layout.state(
        key="u8", active="i8", warned="b1", right="f8", tested="f8", n_warnings="i8", n_drifts="i8"
    )
    layout.require("active", lambda: np.isin(state["active"], (0, 1)).all())
    layout.require("right", lambda: ((state["right"] >= 0) & (state["tested"] >= 0)).all())
    warning = make_adwins(layout.nested("warning"), warning_delta)
    drift = make_adwins(layout.nested("drift"), drift_delta)
    scores = layout.scratch((layout.n_classes,), np.float64)
    return Pairs(state, scores, learners, 2, warning, drift, resamples)


def make_forests(layout: Layout, members: Pairs, size: int, soft: bool, rate: float) -> Forests:
    """Allocate a bank over ``members``, which has ``size`` for each forest."""
    scores = layout.scratch((layout.n_classes,), np.float64)
    weights = layout.array("weights", (size,), np.float64)
    return Forests(layout.state(key="u8"), scores, weights, members, soft, rate)


@implements(teach_member, Forests)
def _teach_member(bank: Forests, m: int, i: int, row: Row, label: int, weight: float) -> None:
    member = m * bank.weights.shape[1] + i
    own = bank.members.state[unsigned(member)]
    own.right += row.weight * (vote(bank.members, member, row) == label)
    own.tested += row.weight
    k = poisson(draw(bank.state[unsigned(m)].key, row.time), i, bank.rate * weight)
    train(bank.members, member, row, label, k)
    bank.weights[unsigned(m), unsigned(i)] = own.right / own.tested if own.tested else 0.0


@implements(learn, Forests)
def _learn_forest(bank: Forests, m: int, row: Row, label: int, weight: float) -> int:
    for i in range(bank.weights.shape[1]):
        teach_member(bank, m, i, row, label, weight)
    return UNKNOWN


@implements(reset, Forests)
def _reset_forest(bank: Forests, m: int, key: Key) -> None:
    reset_committee(bank, m, key, 0.0)


@inline
def _background(bank: Pairs, m: int) -> int:
    return active(bank, m) ^ 1


@implements(add_probabilities, Pairs)
def _add_probabilities(bank: Pairs, m: int, row: Row, weight: float, sums: Floats) -> None:
    # The weight comes last, as it does for a ballot, so that threads round alike.
    shares = bank.scores[unsigned(m)]
    fill(shares, 0.0)
    add_probabilities(bank.members, active(bank, m), row, 1.0, shares)
    for k in range(row.n_classes):
        sums[k] += weight * shares[k]


@implements(learn, Pairs)
def _learn_pair(bank: Pairs, m: int, row: Row, label: int, weight: float) -> int:
    own, main = bank.state[unsigned(m)], active(bank, m)
    for turn in range(1 + (own.warned != 0)):  # a loop, so that the learner's code is here once
        own_weight = weight if turn == 0 or bank.resamples else row.weight
        train(bank.members, _background(bank, m) if turn else main, row, label, own_weight)
    error = 1.0 if vote(bank.members, main, row) != label else 0.0

    if update(bank.warning, m, error) == DRIFT:
        restart(bank.members, _background(bank, m), draw(own.key, 2 * row.time))
        reset_detector(bank.warning, m)
        own.warned, own.n_warnings = True, own.n_warnings + 1

    if update(bank.drift, m, error) == DRIFT:
        restart(bank.members, main, draw(own.key, 2 * row.time + 1))  # which frees its leaves
        reset_detector(bank.drift, m)
        if own.warned:
            reset_detector(bank.warning, m)
            own.active, own.warned = 1 - own.active, False
        own.right, own.tested, own.n_drifts = 0.0, 0.0, own.n_drifts + 1
    return UNKNOWN


@implements(reset, Pairs)
def _reset_pair(bank: Pairs, m: int, key: Key) -> None:
    own = bank.state[m]
    own.key, own.active, own.warned = draw(key, RESETS), 0, False
    own.right, own.tested, own.n_warnings, own.n_drifts = 0.0, 0.0, 0, 0
    for i in range(2):
        restart(bank.members, 2 * m + i, draw(key, STANDBY) if i else key)
    reset_detector(bank.warning, m)
    reset_detector(bank.drift, m)
    forget(bank, m)

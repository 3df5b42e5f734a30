"""Leveraging Bagging (Bifet et al.), as MOA defines it, without the output codes.

When any member's ADWIN finds that its error has risen, the member with the highest error starts
again. ADWIN looks only once in 32 rows, and here a new one keeps the beat of the others. Between
those rows the members do not depend on each other, so they can be played on threads.
"""

from typing import NamedTuple

import numpy as np

from fastens_kernels.arrays import Array, Floats, unsigned
from fastens_kernels.drift.detectors import (
    DRIFT,
    Detectors,
    make_adwins,
    reset_detector,
    start_over,
    update,
)
from fastens_kernels.jit import implements
from fastens_kernels.online.committee import reset_committee, restart, votes_as_committee
from fastens_kernels.online.layout import Layout
from fastens_kernels.online.members import review, teach_member
from fastens_kernels.online.poisson import poisson
from fastens_kernels.online.protocol import UNKNOWN, Bank, Row, learn, reset, train_and_vote
from fastens_kernels.rng import RESETS, Key, draw


class Leveragings(NamedTuple):
    """A bank of ensembles. A member's weight is 1, or 0 until it has learned a row."""

    state: Array
    scores: Floats
    weights: Floats
    members: Bank
    soft: bool
    rate: float
    detectors: Detectors  # one for each member


votes_as_committee(Leveragings)


def make_leveragings(
    layout: Layout, members: Bank, size: int, soft: bool, rate: float, delta: float
) -> Leveragings:
    """Allocate a bank over ``members``, which has ``size`` for each ensemble."""
    return Leveragings(
        layout.state(key="u8", resets_key="u8", n_drifts="i8"),
        layout.scratch((layout.n_classes,), np.float64),
        layout.array("weights", (size,), np.float64),
        members,
        soft,
        rate,
        make_adwins(layout.nested("errors", size), delta),
    )


@implements(teach_member, Leveragings)
def _teach_member(bank: Leveragings, m: int, i: int, row: Row, label: int, weight: float) -> None:
    member = m * bank.weights.shape[1] + i
    k = poisson(draw(bank.state[unsigned(m)].key, row.time), i, bank.rate * weight)
    is_wrong = train_and_vote(bank.members, member, row, label, k) != label
    update(bank.detectors, member, 1.0 if is_wrong else 0.0)
    if k > 0:
        bank.weights[unsigned(m), unsigned(i)] = 1.0


@implements(review, Leveragings)
def _review(bank: Leveragings, m: int, time: int) -> None:
    size, own, errors = bank.weights.shape[1], bank.state[m], bank.detectors.state
    worst, has_risen = m * size, False
    for member in range(m * size, m * size + size):
        has_risen |= errors[unsigned(member)].status == DRIFT
        if errors[unsigned(member)].mean > errors[unsigned(worst)].mean:
            worst = member
    if has_risen:
        restart(bank.members, worst, draw(own.resets_key, time))
        start_over(bank.detectors, worst)
        bank.weights[m, worst - m * size] = 0.0
        own.n_drifts += 1


@implements(learn, Leveragings)
def _learn(bank: Leveragings, m: int, row: Row, label: int, weight: float) -> int:
    for i in range(bank.weights.shape[1]):
        teach_member(bank, m, i, row, label, weight)
    review(bank, m, row.time)
    return UNKNOWN


@implements(reset, Leveragings)
def _reset(bank: Leveragings, m: int, key: Key) -> None:
    size = bank.weights.shape[1]
    reset_committee(bank, m, key, 0.0)
    bank.state[m].resets_key, bank.state[m].n_drifts = draw(key, RESETS), 0
    for member in range(m * size, m * size + size):
        reset_detector(bank.detectors, member)

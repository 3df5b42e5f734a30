"""Oza's online bagging (thesis Algorithm 6), with Minku's Poisson rate (4.4.2)."""

from typing import NamedTuple

import numpy as np

from fastens_kernels.arrays import Array, Floats, unsigned
from fastens_kernels.jit import implements
from fastens_kernels.online.committee import reset_committee, votes_as_committee
from fastens_kernels.online.layout import Layout
from fastens_kernels.online.poisson import LARGE, exp_minus, invert, poisson
from fastens_kernels.online.protocol import (
    UNKNOWN,
    Bank,
    Row,
    learn,
    member_weight,
    reset,
    train_all,
)
from fastens_kernels.rng import Key, draw, uniform


class Baggings(NamedTuple):
    """A bank of bagging ensembles. Each one's Poisson rate is its ``state.setting``."""

    state: Array
    scores: Floats
    weights: Floats
    members: Bank
    soft: bool
    setting: float
    counts: Floats  # scratch


votes_as_committee(Baggings)


def make_baggings(layout: Layout, members: Bank, size: int, soft: bool, rate: float) -> Baggings:
    """Allocate a bank over ``members``, which has ``size`` for each ensemble."""
    return Baggings(
        layout.state(key="u8", setting="f8"),
        layout.scratch((layout.n_classes,), np.float64),
        layout.array("weights", (size,), np.float64),
        members,
        soft,
        rate,
        layout.scratch((size,), np.float64),
    )


@implements(learn, Baggings)
def _learn(bank: Baggings, m: int, row: Row, label: int, weight: float) -> int:
    L, rate = bank.weights.shape[1], bank.state[m].setting * weight
    key, none = draw(bank.state[m].key, row.time), exp_minus(rate)
    k = bank.counts[unsigned(m)]
    for i in range(L):
        k[i] = invert(uniform(key, i), rate, none) if rate < LARGE else poisson(key, i, rate)
    train_all(bank.members, m * L, row, label, k)
    return UNKNOWN


@implements(member_weight, Baggings)
def _member_weight(bank: Baggings, m: int, i: int, row: Row) -> float:
    return poisson(draw(bank.state[m].key, row.time), i, bank.state[m].setting * row.weight)


@implements(reset, Baggings)
def _reset(bank: Baggings, m: int, key: Key) -> None:
    reset_committee(bank, m, key, 1.0)
    bank.state[m].setting = bank.setting

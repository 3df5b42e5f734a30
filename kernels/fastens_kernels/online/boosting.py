"""Oza's online AdaBoost: the thesis's Algorithm 7."""

from typing import NamedTuple

import numpy as np

from fastens_kernels.arrays import Array, Floats, unsigned
from fastens_kernels.jit import implements, inline
from fastens_kernels.online.committee import reset_committee, votes_as_committee
from fastens_kernels.online.layout import Layout
from fastens_kernels.online.poisson import poisson
from fastens_kernels.online.protocol import UNKNOWN, Bank, Row, learn, reset, train_and_vote
from fastens_kernels.rng import Key, draw
from fastens_kernels.vector import clear, log, maximum, minimum

WRONG, RIGHT = range(2)

_MOST_ODDS = 1e10  # keeps the weight of a member that has never erred finite


class AdaBoosts(NamedTuple):
    """A bank of boosting ensembles."""

    state: Array
    scores: Floats
    weights: Floats
    members: Bank
    soft: bool
    seen: Floats  # (ensembles, members, 2): the sums of lambda where a member was wrong and right


votes_as_committee(AdaBoosts)


def make_adaboosts(layout: Layout, members: Bank, size: int, soft: bool) -> AdaBoosts:
    """Allocate a bank over ``members``, which has ``size`` for each ensemble."""
    return AdaBoosts(
        layout.state(key="u8"),
        layout.scratch((layout.n_classes,), np.float64),
        layout.array("weights", (size,), np.float64),
        members,
        soft,
        layout.array("seen", (size, 2), np.float64),
    )


@inline
def bounded(lam: float) -> float:
    """Keep a long chain of members from driving lambda to 0 or to infinity."""
    return minimum(maximum(lam, 1e-100), 1e12)


@implements(learn, AdaBoosts)
def _learn(bank: AdaBoosts, m: int, row: Row, label: int, weight: float) -> int:
    seen, alphas = bank.seen[unsigned(m)], bank.weights[unsigned(m)]
    L, key, lam = alphas.size, draw(bank.state[m].key, row.time), weight
    for i in range(L):
        k = poisson(key, i, lam)
        outcome = unsigned(train_and_vote(bank.members, m * L + i, row, label, k) == label)
        seen[i, outcome] += lam
        lam = bounded(lam * (seen[i, RIGHT] + seen[i, WRONG]) / (2 * seen[i, outcome]))
    for i in range(L):
        odds = minimum(maximum(seen[i, RIGHT] / seen[i, WRONG], 1 / _MOST_ODDS), _MOST_ODDS)
        alphas[i] = odds
    for i in range(L):  # apart, so that it is vectorized
        alphas[i] = log(alphas[i])
    return UNKNOWN


@implements(reset, AdaBoosts)
def _reset(bank: AdaBoosts, m: int, key: Key) -> None:
    reset_committee(bank, m, key, 0.0)
    clear(bank.seen[m])

"""Online DivBoost: the thesis's Algorithm 8, with the other losses of its section 6.4."""

import math
from typing import NamedTuple

import numpy as np

from fastens_kernels.arrays import Array, Floats, unsigned
from fastens_kernels.batch.losses import EXPONENTIAL, GAUSSIAN, QUADRATIC, SIGMOID, Loss
from fastens_kernels.jit import implements, inline, subroutine
from fastens_kernels.online.committee import reset_committee, votes_as_committee, voting_weight
from fastens_kernels.online.layout import Layout
from fastens_kernels.online.poisson import poisson
from fastens_kernels.online.protocol import (
    UNKNOWN,
    Bank,
    Row,
    copy,
    forget,
    learn,
    reset,
    strongest_rival,
    train_and_vote,
    vote,
)
from fastens_kernels.rng import Key, draw
from fastens_kernels.vector import assign


class DivBoosts(NamedTuple):
    """A bank of DivBoost ensembles. Each one's target margin is its ``state.setting``."""

    state: Array
    scores: Floats
    weights: Floats  # the alphas
    members: Bank
    soft: bool
    setting: float  # the target margin after a reset
    loss: Loss
    gain: float  # of the margin in the loss's slope: 1, or L / (L - 1) for the double-fault loss


votes_as_committee(DivBoosts)


def make_divboosts(
    layout: Layout, members: Bank, size: int, soft: bool, loss: Loss, gain: float
) -> DivBoosts:
    """Allocate a bank over ``members``, which has ``size`` for each ensemble."""
    return DivBoosts(
        layout.state(key="u8", setting="f8"),
        layout.scratch((layout.n_classes,), np.float64),
        layout.array("weights", (size,), np.float64),
        members,
        soft,
        loss.target_margin,
        loss,
        gain,
    )


@subroutine
def _curved_pull(loss: Loss, mu: float, margin: float) -> float:
    if loss.kind == EXPONENTIAL:
        return math.exp(-margin)
    if loss.kind == GAUSSIAN:
        return (mu - margin) * math.exp(-(((mu - margin) / loss.scale) ** 2) / 2)
    if loss.kind == SIGMOID:
        return 1 - math.tanh(margin / loss.scale) ** 2
    total = 1.0
    for k in range(min(loss.degree - 1, 20), 0, -1):  # within [-1, 1], later terms add nothing
        total = 1 - total * margin / k
    return total


@inline
def _pull(loss: Loss, mu: float, margin: float) -> float:
    """Return lambda, which is the loss's rate of fall at a margin, up to a constant factor."""
    return mu - margin if loss.kind == QUADRATIC else _curved_pull(loss, mu, margin)


@inline
def _next_pull(bank: DivBoosts, mu: float, y_hat: float, norm: float) -> float:
    """Return lambda at the margin so far. At 0 learning would stop, so it then starts over."""
    lam = _pull(bank.loss, mu, bank.gain * y_hat / norm)
    if norm == 0 or (lam == 0 and bank.loss.kind == QUADRATIC):
        return _pull(bank.loss, mu, 0.0)
    return lam


@implements(learn, DivBoosts)
def _learn(bank: DivBoosts, m: int, row: Row, y: int, weight: float) -> int:
    alpha, mu = bank.weights[unsigned(m)], bank.state[m].setting
    L, key = alpha.size, draw(bank.state[m].key, row.time)
    not_y = 1 - y
    if row.n_classes > 2:
        vote(bank, m, row)
        not_y = strongest_rival(bank.scores[m], row.n_classes, y)

    lam, y_hat, norm = _pull(bank.loss, mu, 0.0), 0.0, 0.0
    for i in range(L):
        k = poisson(key, i, abs(lam) * weight)
        h = train_and_vote(bank.members, m * L + i, row, y if lam > 0 else not_y, k)
        yh = 1.0 if h == y else -1.0
        alpha[i] += lam * yh * row.weight
        y_hat += voting_weight(alpha[i], row) * yh
        norm += abs(voting_weight(alpha[i], row))
        lam = _next_pull(bank, mu, y_hat, norm)
    return UNKNOWN


@implements(reset, DivBoosts)
def _reset(bank: DivBoosts, m: int, key: Key) -> None:
    reset_committee(bank, m, key, 0.0)
    bank.state[m].setting = bank.setting


@implements(copy, DivBoosts)
def _copy(bank: DivBoosts, m: int, source: int) -> None:
    L = bank.weights.shape[1]
    for i in range(L):
        copy(bank.members, m * L + i, source * L + i)
    assign(bank.weights[m], bank.weights[source])
    forget(bank, m)

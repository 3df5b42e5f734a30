"""ONSBoost (Pocock et al.): online AdaBoost that replaces a member which harms the latest rows."""

from typing import NamedTuple

import numpy as np

from fastens_kernels.arrays import Array, Floats, Ints, fill, unsigned
from fastens_kernels.jit import implements, inline
from fastens_kernels.online.boosting import AdaBoosts
from fastens_kernels.online.committee import restart
from fastens_kernels.online.layout import Layout
from fastens_kernels.online.protocol import (
    UNKNOWN,
    Row,
    copy,
    forget,
    learn,
    reset,
    score,
    strongest_rival,
    train,
)
from fastens_kernels.online.window import Windows, keep, make_windows, recall
from fastens_kernels.online.wrapper import votes_as_active_member
from fastens_kernels.rng import RESETS, Key, draw
from fastens_kernels.vector import assign, clear

_ROUNDING = 1e-3  # more than a sum of votes can be off


class ONSBoosts(NamedTuple):
    """A bank of wrappers, each around one boosting ensemble."""

    state: Array
    members: AdaBoosts
    size: int
    births: Ints  # the rows that had come when each member of the chain began
    windows: Windows
    period: int
    errors: Floats  # scratch: without each member, and then with all


votes_as_active_member(ONSBoosts)


def make_onsboosts(layout: Layout, boosts: AdaBoosts, window: int, period: int) -> ONSBoosts:
    """Allocate a bank over ``boosts``, whose layout allows copies."""
    state, L = layout.state(active="i8?", key="u8", n_rows="i8"), boosts.weights.shape[1]
    births, errors = layout.array("births", (L,), np.int64), layout.scratch((L + 1,), np.float64)
    windows = make_windows(layout, window, state["n_rows"])
    return ONSBoosts(state, boosts, 1, births, windows, period, errors)


@inline
def _most_harmful(bank: ONSBoosts, m: int, now: Row) -> int:
    """Return the member whose removal lowers the window's error most, or L if there is none."""
    alphas, errors, window = bank.members.weights[m], bank.errors[m], bank.windows.labels.shape[1]
    L, scores = alphas.size, bank.members.scores[m]
    fill(errors, 0.0)
    for at in range(window):
        row = recall(bank.windows, m, unsigned(at), now.time, now)
        label, is_wrong, lead = bank.windows.labels[m, at], False, 0.0
        for i in range(L, -1, -1):
            alpha = alphas[i % L]
            if i < L and abs(alpha) + _ROUNDING < lead:  # too light to turn the vote
                errors[i] += row.weight * is_wrong
                continue
            alphas[i % L] = alpha if i == L else 0.0
            chosen = score(bank.members, m, row)
            alphas[i % L] = alpha
            errors[i] += row.weight * (chosen != label)
            if i == L:
                is_wrong = chosen != label
                lead = scores[chosen] - scores[strongest_rival(scores, row.n_classes, chosen)]
    worst = L
    for i in range(L):
        if errors[i] < errors[worst] and bank.state[m].n_rows - bank.births[m, i] >= window:
            worst = i
    return worst


@inline
def _replace(bank: ONSBoosts, m: int, gone: int) -> None:
    """Close the chain up over a member, and put a new one at its end."""
    state, boosts, L = bank.state[m], bank.members, bank.births.shape[1]
    for i in range(gone, L - 1):
        copy(boosts.members, m * L + i, m * L + i + 1)
        assign(boosts.seen[m, i], boosts.seen[m, i + 1])
        boosts.weights[m, i], bank.births[m, i] = boosts.weights[m, i + 1], bank.births[m, i + 1]
    restart(boosts.members, m * L + L - 1, draw(state.key, state.n_rows))
    clear(boosts.seen[m, L - 1])
    boosts.weights[m, L - 1], bank.births[m, L - 1] = 0.0, state.n_rows


@implements(learn, ONSBoosts)
def _learn(bank: ONSBoosts, m: int, row: Row, label: int, weight: float) -> int:
    state = bank.state[unsigned(m)]
    train(bank.members, m, row, label, weight)
    keep(bank.windows, m, state.n_rows, row, label, weight)
    state.n_rows += 1
    if state.n_rows % bank.period == 0 and state.n_rows >= bank.windows.labels.shape[1]:
        worst = _most_harmful(bank, m, row)
        if worst < bank.births.shape[1]:
            _replace(bank, m, worst)
    return UNKNOWN


@implements(reset, ONSBoosts)
def _reset(bank: ONSBoosts, m: int, key: Key) -> None:
    reset(bank.members, m, key)
    clear(bank.births[m])
    bank.state[m].key, bank.state[m].n_rows = draw(key, RESETS), 0
    forget(bank, m)

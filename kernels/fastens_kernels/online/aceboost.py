"""AceBoost, reconstructed from the outline in Museba's paper.

It is Adaptive DivBoost under the double-fault loss, with one addition. The rows since DDM's warning
are kept, and at a drift the new low-diversity ensemble learns them again, the harder the more
severe the drift.
"""

from typing import NamedTuple

import numpy as np

from fastens_kernels.arrays import Array, Codes, Floats, unsigned
from fastens_kernels.drift.detectors import DRIFT, WARNING, Detectors, Rule, make_detectors
from fastens_kernels.jit import implements, inline
from fastens_kernels.online.adaptive import HIGH, LOW, reset_pair
from fastens_kernels.online.layout import Layout
from fastens_kernels.online.protocol import (
    UNKNOWN,
    Bank,
    Cells,
    Row,
    copy,
    learn,
    make_row,
    reset,
    train,
    vote,
)
from fastens_kernels.online.wrapper import votes_as_active_member, watch
from fastens_kernels.rng import Key
from fastens_kernels.vector import assign


class AceBoosts(NamedTuple):
    """Pairs of ensembles as in ``adaptive``, each with a ring of the rows since the warning."""

    state: Array
    members: Bank
    size: int
    detectors: Detectors
    reports: bool
    diverse: float
    replay: float  # the weight of a kept row after the severest drift
    kept: Cells  # (pairs, rows, features)
    labels: Codes
    row_weights: Floats


votes_as_active_member(AceBoosts)


def make_aceboosts(
    layout: Layout, members: Bank, rule: Rule, diverse: float, replay: float, n_kept: int
) -> AceBoosts:
    """Allocate a bank over ``members``, which has two ensembles for each pair."""
    state = layout.state(active="i8?", warned="i8", errors="i8")
    labels = layout.array("labels", (n_kept,), np.int32)
    layout.require("warned", lambda: ((state["warned"] >= 0) & (state["warned"] < 2**62)).all())
    layout.require("labels", lambda: ((labels >= 0) & (labels < layout.n_seen())).all())
    shape = (n_kept, layout.n_features)
    x, codes = layout.array("x", shape, "f8", 4, finite=False), layout.array("codes", shape, "i4")
    layout.blank("x", np.nan)
    layout.blank("codes", -1)
    layout.require("codes", lambda: ((codes >= -1) & (codes < layout.n_levels)).all())
    return AceBoosts(
        state,
        members,
        2,
        make_detectors(layout, rule),
        layout.is_outermost,
        diverse,
        replay,
        Cells(
            x,
            layout.array("z", shape, np.float32, 8),
            codes,
            layout.array("heights", shape, np.float32),
        ),
        labels,
        layout.array("row_weights", (n_kept,), np.float64),
    )


@inline
def _severity(bank: AceBoosts, m: int, n_classes: int) -> float:
    """Return how far the error rate since the warning has risen from its minimum toward chance."""
    recent = bank.state[m].errors / bank.state[m].warned
    lowest, chance = bank.detectors.state[m].best_mean, 1 - 1 / n_classes
    return min(max((recent - lowest) / (chance - lowest), 0.0), 1.0) if lowest < chance else 1.0


@inline
def _kept_row(bank: AceBoosts, m: int, at: int, now: Row) -> Row:
    """Return a kept row as it was scaled then, with a stamp and random numbers of its own."""
    time = -1 - (now.time * bank.labels.shape[1] + at)
    x, z, codes, heights = bank.kept
    cells = Cells(x[m, at], z[m, at], codes[m, at], heights[m, at])
    return make_row(cells, now.levels, bank.row_weights[m, at], now.n_classes, time, now.clock)


@implements(learn, AceBoosts)
def _learn(bank: AceBoosts, m: int, row: Row, label: int, weight: float) -> int:
    state, room = bank.state[unsigned(m)], bank.labels.shape[1]
    wrong = vote(bank.members, 2 * m + LOW, row) != label
    found = watch(bank, m, row, wrong)
    warned, n_replays, severity = state.warned, 0, 0.0
    state.warned += 1
    state.errors += wrong
    if found == DRIFT:
        severity, n_replays = _severity(bank, m, row.n_classes), min(warned, room)
        if bank.reports:
            row.clock[0].width, row.clock[0].severity = state.warned, severity
        copy(bank.members, 2 * m + LOW, 2 * m + HIGH)
    if found == WARNING:
        at = warned % room
        assign(bank.kept.x[m, at], row.x)
        assign(bank.kept.z[m, at], row.z)
        assign(bank.kept.codes[m, at], row.codes)
        assign(bank.kept.heights[m, at], row.heights)
        bank.labels[m, at], bank.row_weights[m, at] = label, weight
    else:
        state.warned = state.errors = 0

    # The replays, oldest first, and then this row in both ensembles: one loop, to inline one body.
    for turn in range(-n_replays, 2):
        example, target, strength = row, label, weight
        if turn < 0:
            at = (warned + turn) % room
            example, target = _kept_row(bank, m, at, row), bank.labels[m, at] + 0
            strength = example.weight * bank.replay * severity
        train(bank.members, 2 * m + max(turn, LOW), example, target, strength)
    return UNKNOWN


@implements(reset, AceBoosts)
def _reset(bank: AceBoosts, m: int, key: Key) -> None:
    reset_pair(bank, m, key)
    bank.state[m].warned = bank.state[m].errors = 0

"""Experience replay: before each new row, a network learns some of the latest rows again."""

from typing import NamedTuple

import numpy as np

from fastens_kernels.arrays import Array, Codes, Floats, unsigned
from fastens_kernels.jit import implements, inline
from fastens_kernels.learners.mlp import Networks
from fastens_kernels.online.layout import Layout
from fastens_kernels.online.protocol import Row, copy, forget, learn, reset, score
from fastens_kernels.rng import SAMPLE, Key, below, draw
from fastens_kernels.vector import assign


class Replays(NamedTuple):
    """Networks, each with a ring of rows as it saw them. ``state`` and ``scores`` are theirs."""

    state: Array
    scores: Floats
    networks: Networks
    rings: Array  # a record for each: its key, and the rows so far
    values: Array  # (members, slots, features): a number's z-score, or an indicator's height
    levels: Codes  # likewise, plus 1
    facts: Array  # (members, slots)
    z: Array  # with the next, scratch for a row
    codes: Codes
    n_replays: int


def make_replays(layout: Layout, networks: Networks, n_replays: int, size: int) -> Replays:
    """Allocate a bank over networks that were made on this layout."""
    own, d = layout.nested("replay"), layout.n_features
    rings, levels = own.records((), key="u8", n_rows="i8"), own.array("levels", (size, d), np.int32)
    facts = own.records((size,), label="i4", weight="f8", norm="f8")
    own.require("n_rows", lambda: ((rings["n_rows"] >= 0) & (rings["n_rows"] < 2**62)).all())
    own.require("levels", lambda: ((levels >= 0) & (levels <= layout.n_levels)).all())
    own.require(
        "label", lambda: ((facts["label"] >= 0) & (facts["label"] < layout.n_classes)).all()
    )
    return Replays(
        networks.state,
        networks.scores,
        networks,
        rings,
        own.array("values", (size, d), np.float32),
        levels,
        facts,
        own.scratch((d,), np.float32, 8),
        own.scratch((d,), np.int32),
        n_replays,
    )


@inline
def _recall(bank: Replays, m: int, slot: int, row: Row) -> Row:
    """Return a stored row, as far as a network reads one."""
    values, z, codes = bank.values[m, slot], bank.z[m], bank.codes[m]
    assign(z, values)
    for j in row.levels.columns:
        z[j], codes[j] = 0.0, bank.levels[m, slot, j] - 1
    x, _, _, _, levels, _, complete, weight, n_classes, _, stamp, clock = row
    norm = bank.facts[m, slot].norm
    return Row(x, z, codes, values, levels, norm, complete, weight, n_classes, -1, stamp, clock)


@inline
def _store(bank: Replays, m: int, slot: int, row: Row, label: int, weight: float) -> None:
    assign(bank.values[m, slot], row.z)
    for j in row.levels.columns:
        bank.values[m, slot, j], bank.levels[m, slot, j] = row.heights[j], row.codes[j] + 1
    facts = bank.facts[m, slot]
    facts.label, facts.weight, facts.norm = label, weight, row.norm


@implements(score, Replays)
def _score(bank: Replays, m: int, row: Row) -> int:
    return score(bank.networks, m, row)


@implements(learn, Replays)
def _learn(bank: Replays, m: int, row: Row, label: int, weight: float) -> int:
    own, size, chosen = unsigned(m), bank.facts.shape[1], 0
    ring = bank.rings[own]
    n_stored, key = min(ring.n_rows, size), draw(ring.key, ring.n_rows)
    n_replays = bank.n_replays if n_stored else 0
    for turn in range(n_replays + 1):
        slot = unsigned(below(key, turn, n_stored))
        if turn == n_replays:  # last, so that it weighs the most
            slot = unsigned(ring.n_rows % size)
            _store(bank, own, slot, row, label, weight)
        facts = bank.facts[own, slot]
        forget(bank, m)
        chosen = learn(
            bank.networks, m, _recall(bank, own, slot, row), facts.label + 0, facts.weight
        )
    ring.n_rows += 1
    return chosen


@implements(reset, Replays)
def _reset(bank: Replays, m: int, key: Key) -> None:
    reset(bank.networks, m, key)
    bank.rings[m].key, bank.rings[m].n_rows = draw(key, SAMPLE), 0


@implements(copy, Replays)
def _copy(bank: Replays, m: int, source: int) -> None:
    copy(bank.networks, m, source)
    assign(bank.values[m], bank.values[source])
    assign(bank.levels[m], bank.levels[source])
    assign(bank.facts[m], bank.facts[source])
    bank.rings[m].n_rows = bank.rings[source].n_rows

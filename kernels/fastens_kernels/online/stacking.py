"""Stacking (Wolpert, "Stacked generalization"): a pool of whole models' probabilities.

No member depends on the pool. So each plays a block of events with its own kernel, predicting every
row before it learns it, and leaves its answers in ``Ballots``. The stack then plays the same events
on those. No combination of members compiles anew, and members can play on threads.
"""

from typing import Any, NamedTuple

import numpy as np

from fastens_kernels.arrays import Array, Codes, Floats, fill, unsigned
from fastens_kernels.jit import implements, kernel
from fastens_kernels.online.committee import add_shares, voting_weight
from fastens_kernels.online.layout import Layout
from fastens_kernels.online.members import Ballots
from fastens_kernels.online.pooling import Pools, make_pools, pool, reset_pool, update_pool
from fastens_kernels.online.protocol import (
    UNKNOWN,
    Row,
    add_probabilities,
    forget,
    learn,
    poll,
    reset,
    score,
    vote,
)
from fastens_kernels.online.stream import Outputs, Script, Stream, play
from fastens_kernels.rng import Key
from fastens_kernels.vector import assign


class Stacks(NamedTuple):
    """A bank of one stack."""

    state: Array
    scores: Floats
    pools: Pools
    members: Ballots | None  # given for each block


def make_stacks(layout: Layout, n_members: int) -> Stacks:
    """Allocate a bank."""
    scores = layout.scratch((layout.n_classes,), np.float64)
    return Stacks(layout.state(), scores, make_pools(layout, n_members), None)


implements(add_probabilities, Stacks)(add_shares)


@implements(score, Stacks)
def _score(bank: Any, m: int, row: Row) -> int:
    opinions = bank.pools.opinions[0]
    for i in range(opinions.shape[0]):
        fill(opinions[i], 0.0)
        add_probabilities(bank.members, i, row, 1.0, opinions[i])
    return pool(bank.pools, m, row.n_classes, bank.scores[0])


@implements(learn, Stacks)
def _learn(bank: Stacks, m: int, row: Row, label: int, weight: float) -> int:
    if label < row.clock[0].n_seen:  # no member can be blamed for a class that is new
        vote(bank, m, row)
        update_pool(bank.pools, m, row.n_classes, bank.scores[0], label, weight)
    return UNKNOWN


@implements(poll, Stacks)
def _poll(bank: Any, m: int, row: Row, votes: Codes, weights: Floats) -> int:
    for i in range(votes.size):
        votes[i] = max(score(bank.members, i, row), 0)
        weights[i] = voting_weight(bank.pools.weights[unsigned(m), i], row)
    return int(votes.size)


@implements(reset, Stacks)
def _reset(bank: Stacks, m: int, key: Key) -> None:
    reset_pool(bank.pools, m)
    forget(bank, m)


@kernel
def play_stack(
    model: Any, stream: Stream, script: Script, outputs: Outputs, first: int, last: int
) -> tuple[int, int]:
    """Do as ``play`` does, for events that the members have played."""
    for event in range(first, last):
        model.members.event[0] = event - first
        play(model, stream, script, outputs, event, event + 1)
        if (
            event < outputs.weights.shape[0]
        ):  # as they are, where a hard vote could take none below 0
            assign(outputs.weights[event], model.pools.weights[0])
    return last, 0

"""A script played member by member, for an ensemble whose members do not depend on each other.

`stream.play` takes each row through all members. Here a block of rows is read once, each member
plays all of it, on any thread, and then the ensemble counts the ballots that they left. A tree
stays in the cache for the whole block. Each step is made of the pieces of `play`, so the bits are
the same.

An ensemble implements ``protocol.member_weight``, or else `teach_member`. If its members do depend
on each other at certain rows, a block ends at each of those, and `review` follows.
"""

from typing import NamedTuple

import numpy as np

from fastens_kernels.arrays import Array, Codes, Floats, Ints, fill, unsigned
from fastens_kernels.jit import implements, inline, kernel, verb
from fastens_kernels.online.layout import Layout
from fastens_kernels.online.protocol import (
    Bank,
    Cells,
    Row,
    add_probabilities,
    make_cells,
    member_weight,
    score,
    train,
    vote,
    with_class,
)
from fastens_kernels.online.stream import (
    PREDICT,
    Outputs,
    Script,
    Stream,
    advance,
    learns,
    read_row,
    record_vote,
)

_FACTS = np.dtype(
    [
        *[(name, "f8") for name in ("norm", "weight")],
        *[(name, "i8") for name in ("n_seen", "time", "stamp", "label")],
        *[(name, "b1") for name in ("complete", "predicts", "learns")],
    ],
    align=True,
)


class Block(NamedTuple):
    """Consecutive events, with their rows as every member sees them."""

    cells: Cells
    facts: Array


class Ballots(NamedTuple):
    """A bank that stands in for the members, and answers with what they said of a block."""

    state: Array
    votes: Codes  # (members, events)
    probabilities: Floats  # (members, events, classes); for a hard vote, no classes
    weights: Floats  # (members, events), in the vote
    event: Ints  # the one being counted


def make_block(layout: Layout, n_events: int) -> Block:
    """Return room for some events."""
    return Block(make_cells(layout.n_features, n_events), np.zeros(n_events, _FACTS))


def make_ballots(n_members: int, n_events: int, n_classes: int) -> Ballots:
    """Return room for the members' answers."""
    return Ballots(
        Layout(n_members, 0, {}).state(),
        np.zeros((n_members, n_events), np.int32),
        np.zeros((n_members, n_events, n_classes)),
        np.zeros((n_members, n_events)),
        np.zeros(1, np.int64),
    )


@verb
def teach_member(bank: Bank, m: int, i: int, row: Row, label: int, weight: float) -> None:
    """Teach member i of an ensemble a row. It may change nothing of the others."""
    member = m * bank.weights.shape[1] + i
    train(bank.members, member, row, label, member_weight(bank, m, i, row))


@verb
def review(bank: Bank, m: int, time: int) -> None:
    """Do what concerns several members, after all have learned the row of this time."""
    raise NotImplementedError


@inline
def _cells(block: Block, at: int) -> Cells:
    (x, z, codes, heights), i = block.cells, unsigned(at)
    return Cells(x[i], z[i], codes[i], heights[i])


@inline
def _row(stream: Stream, block: Block, at: int) -> Row:
    (x, z, codes, heights), own = _cells(block, at), block.facts[unsigned(at)]
    return Row(
        x,
        z,
        codes,
        heights,
        stream.levels,
        own.norm,
        own.complete != 0,
        own.weight,
        max(own.n_seen, 2),
        own.time,
        own.stamp,
        stream.clock,
    )


@kernel
def read_block(stream: Stream, script: Script, first: int, last: int, block: Block) -> None:
    """Read events ``first`` to ``last``, none a restart, and take the stream past them."""
    for event in range(first, last):
        i, own = script.rows[event], block.facts[event - first]
        own.predicts, own.learns = script.actions[event] & PREDICT != 0, learns(script, event)
        own.label, own.n_seen = script.y[i], stream.clock[0].n_seen
        row = read_row(stream, script, i, own.learns != 0, _cells(block, event - first))
        own.norm, own.complete, own.weight = row.norm, row.complete, row.weight
        own.time, own.stamp = row.time, row.stamp
        if own.learns:
            advance(stream, own.label)


@kernel
def play_members(
    model: Bank,
    stream: Stream,
    block: Block,
    n_events: int,
    ballots: Ballots,
    done: Ints,
    first: int,
    last: int,
) -> None:
    """Play members ``first`` to ``last``, each from its event ``done``, until the model is full."""
    for i in range(first, last):
        for at in range(done[i], n_events):
            if stream.full[0]:
                done[i] = at
                return
            own, row = block.facts[unsigned(at)], _row(stream, block, at)
            if own.predicts:
                ballots.votes[unsigned(i), unsigned(at)] = vote(model.members, i, row)
                ballots.weights[unsigned(i), unsigned(at)] = model.weights[0, unsigned(i)]
                if model.soft:
                    fill(ballots.probabilities[i, at], 0.0)
                    add_probabilities(model.members, i, row, 1.0, ballots.probabilities[i, at])
            if own.learns:
                teach_member(model, 0, i, with_class(row, own.label), own.label, row.weight)
        done[i] = n_events


@kernel
def review_members(model: Bank, time: int) -> None:
    """Review the members of a whole model."""
    review(model, 0, time)


@kernel
def count_ballots(
    model: Bank, stream: Stream, block: Block, outputs: Outputs, first: int, last: int
) -> None:
    """Record the votes of an ensemble whose ``members`` are the ballots of these events.

    Its ``weights`` are scratch.
    """
    for event in range(first, last):
        own = block.facts[event - first]
        if own.predicts:
            model.members.event[0] = event - first
            for i in range(model.weights.shape[1]):
                model.weights[0, i] = model.members.weights[i, unsigned(event - first)]
            row = _row(stream, block, event - first)
            record_vote(model, row, own.label, own.n_seen, outputs, event)


@implements(score, Ballots)
def _score(bank: Ballots, m: int, row: Row) -> int:
    return bank.votes[unsigned(m), unsigned(bank.event[0])] + 0


@implements(add_probabilities, Ballots)
def _add_probabilities(bank: Ballots, m: int, row: Row, weight: float, sums: Floats) -> None:
    for k in range(row.n_classes):
        sums[k] += weight * bank.probabilities[unsigned(m), unsigned(bank.event[0]), k]

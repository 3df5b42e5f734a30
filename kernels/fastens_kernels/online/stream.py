"""The one loop that drives every online model.

It plays a script of events. Each names a row and says whether to predict it, learn it, or both.
Test-then-train, delayed labels, hold-out sets and the replicates of a study are all scripts, so a
model compiles one kernel, and gives the same results whichever way it is used.
"""

from typing import NamedTuple

import numpy as np

from fastens_kernels.arrays import Array, Codes, Floats, Ints, fill, unsigned
from fastens_kernels.jit import inline, kernel, subroutine
from fastens_kernels.levels import NO_LEVELS, Levels
from fastens_kernels.online.layout import Layout
from fastens_kernels.online.protocol import (
    Bank,
    Cells,
    Row,
    add_probabilities,
    make_cells,
    make_row,
    poll,
    reset,
    strongest_rival,
    train,
    vote,
    with_class,
)
from fastens_kernels.online.ranks import NO_RANKS, Ranks, add_to_ranks, blend_with_ranks, make_ranks
from fastens_kernels.online.scaler import (
    Scaler,
    indicator_height,
    make_scaler,
    narrow,
    reset_scaler,
    watch_scale,
    z_score,
)
from fastens_kernels.vector import assign, clear, load, store

PREDICT, LEARN, RESTART = 1, 2, 4
"""Actions. A restart forgets everything, and takes its event's row number as the new seed."""

UNSCALED, RAW, STANDARDIZED, RANKED = range(4)
"""What ``Row.z`` holds: nothing, the raw features, z-scores, or those and ranks blended."""

MARGIN, DISAGREEMENT, DOUBLE_FAULT, VOTERS = range(4)

_FIELDS = {
    "time": "i8",  # rows learned
    "n_seen": "i8",  # classes learned
    "stamp": "i8?",
    "alarm": "b1?",  # the model has detected a drift on this row
    "width": "f8?",
    "severity": "f8?",
}
CLOCK = np.dtype([(name, kind.rstrip("?")) for name, kind in _FIELDS.items()], align=True)


class Stream(NamedTuple):
    """What a model has once, however many members: its clock, scaler and latest labels."""

    clock: Array
    full: Array  # see `Layout.full`
    scaler: Scaler
    ranks: Ranks
    scaling: int
    recent: Codes  # the latest labels plus 1, newest first; 0 before there was one
    lag_width: int  # the indicator features for each of `recent`
    lags_at: int  # where those stand: after the first row's columns, and before later keys
    levels: Levels  # of the features
    shifts: Codes  # what turns each feature's value into its level
    cells: Cells


class Script(NamedTuple):
    """Event i does ``actions[i]`` with row ``rows[i]``. Classes are coded in order of learning."""

    X: Floats
    y: Codes
    weights: Floats  # with none, every row has weight 1
    rows: Ints
    actions: Array


class Outputs(NamedTuple):
    """What the events gave. An array with no rows is not wanted."""

    predictions: Codes  # -1 before any class is known
    probabilities: Floats  # (events, classes), zeroed
    votes: Codes  # (events, voters); with one row, only the latest event's are kept
    weights: Floats  # likewise
    margins: Floats  # (4, events)
    alarms: Floats  # (at most one for each event, 4): event, row, width, severity
    tally: Floats  # scratch, for each class


def make_stream(layout: Layout, scaling: int, n_lags: int, lag_width: int) -> Stream:
    """Allocate the stream of a model of one member."""
    d, own = layout.n_features, layout.nested("stream")
    clock, recent = own.records((), **_FIELDS), own.array("recent", (n_lags,), np.int32)[0]
    own.require("n_seen", lambda: 0 <= clock["n_seen"][0] <= layout.n_classes)
    own.require("time", lambda: 0 <= clock["time"][0] < 2**62)
    own.require("recent", lambda: ((recent >= 0) & (recent <= lag_width)).all())
    is_scaled = scaling >= STANDARDIZED
    return Stream(
        clock,
        layout.full,
        make_scaler(own, d * is_scaled, layout.n_levels * is_scaled),
        make_ranks(own) if scaling == RANKED else NO_RANKS,
        scaling,
        recent,
        lag_width,
        layout.n_initial - n_lags * lag_width,
        NO_LEVELS,
        np.zeros(d, np.int32),
        make_cells(d),
    )


@subroutine
def _rank(ranks: Ranks, x: Floats, z: Array, learning: bool, time: int) -> None:
    blend_with_ranks(ranks, x, z)
    if learning:
        add_to_ranks(ranks, x, time)


@inline
def read_row(stream: Stream, script: Script, i: int, learning: bool, cells: Cells) -> Row:
    """Return row i of a script, in these cells. If ``learning``, the scaler stores it."""
    values, x, clock = script.X[unsigned(i)], cells.x, stream.clock[0]
    n_lagged = stream.recent.size * stream.lag_width
    for feature in range(stream.lags_at):
        x[feature] = values[feature]
    for feature in range(stream.lags_at, values.size):
        x[n_lagged + feature] = values[feature]
    for lag in range(stream.recent.size):
        for k in range(stream.lag_width):
            x[stream.lags_at + lag * stream.lag_width + k] = stream.recent[lag] == k + 1
    frequencies = stream.scaler.frequencies
    for j in stream.levels.columns:
        level = int(x[j]) + stream.shifts[j] if x[j] == x[j] else -1
        x[j], cells.codes[j] = 0.0, level
        cells.heights[j] = indicator_height(frequencies, level, clock.time)
        if learning and level >= 0 and frequencies.size:
            frequencies[level] += 1
    if stream.scaling != UNSCALED:
        for at in range(0, x.size, 4):
            value = load(x, at)
            if stream.scaling >= STANDARDIZED:
                value = z_score(stream.scaler.moments, at, value, 1.0 if learning else 0.0)
            store(cells.z, at, narrow(value))
        if learning and stream.scaling >= STANDARDIZED:
            watch_scale(stream.scaler, x, clock.time)
        if stream.scaling == RANKED:
            _rank(stream.ranks, x, cells.z, learning, clock.time)
    weight, n_classes = weight_of(script, i), max(clock.n_seen, 2)
    return make_row(cells, stream.levels, weight, n_classes, clock.time, stream.clock)


@inline
def weight_of(script: Script, i: int) -> float:
    """Return a row's weight."""
    return script.weights[unsigned(i)] if script.weights.size else 1.0


@inline
def learns(script: Script, event: int) -> bool:
    """Tell whether an event learns its row. One of weight zero leaves no trace."""
    action, i = script.actions[unsigned(event)], script.rows[unsigned(event)]
    return action & LEARN != 0 and weight_of(script, i) > 0


@inline
def advance(stream: Stream, label: int) -> None:
    """Count a row as learned."""
    clock = stream.clock[0]
    clock.time, clock.n_seen = clock.time + 1, max(clock.n_seen, label + 1)
    if stream.recent.size:
        assign(stream.recent[1:], stream.recent)
        stream.recent[0] = label + 1


@inline
def _describe(outputs: Outputs, event: int, n_voters: int, label: int, n_classes: int) -> None:
    """Record the hard vote's margin, and the share of pairs of voters with one or both wrong."""
    line = unsigned(min(event, outputs.votes.shape[0] - 1))
    votes, weights, tally = outputs.votes[line], outputs.weights[line], outputs.tally
    n_right, norm, ahead = 0, 0.0, 0.0
    for voter in range(n_voters):
        right = votes[voter] == label
        n_right += right
        norm += abs(weights[voter])
        ahead += weights[voter] * (2 * right - 1)
    if n_classes > 2 or label >= 2:
        fill(tally, 0.0)
        for voter in range(n_voters):  # a weight is negative only while there are two classes
            tally[unsigned(votes[voter] ^ (weights[voter] < 0))] += abs(weights[voter])
        ahead = tally[label] - tally[strongest_rival(tally, n_classes, label)]
    n_wrong, n_pairs = n_voters - n_right, n_voters * (n_voters - 1)
    outputs.margins[MARGIN, event] = ahead / norm if norm > 0 else 0.0
    outputs.margins[DISAGREEMENT, event] = 2 * n_right * n_wrong / n_pairs
    outputs.margins[DOUBLE_FAULT, event] = n_wrong * (n_wrong - 1) / n_pairs
    outputs.margins[VOTERS, event] = n_voters


@inline
def record_vote(
    model: Bank, row: Row, label: int, n_seen: int, outputs: Outputs, event: int
) -> None:
    """Predict a row, and fill in all that is wanted of the event."""
    # A model may vote for its second slot before it has seen a second class.
    outputs.predictions[event] = min(vote(model, 0, row), n_seen - 1)
    if outputs.probabilities.size:
        add_probabilities(model, 0, row, 1.0, outputs.probabilities[event])
    if outputs.votes.size:
        line = min(event, outputs.votes.shape[0] - 1)
        n_voters = poll(model, 0, row, outputs.votes[line], outputs.weights[line])
        if outputs.margins.size:
            _describe(outputs, event, n_voters, label, row.n_classes)


@kernel
def play(
    model: Bank, stream: Stream, script: Script, outputs: Outputs, first: int, last: int
) -> tuple[int, int]:
    """Play events ``first`` to ``last``, or until the model is full.

    Returns the next event, and the number of alarms in ``outputs.alarms``.
    """
    clock, n_alarms = stream.clock[0], 0
    for event in range(first, last):
        if stream.full[0]:
            return event, n_alarms
        action, i = script.actions[unsigned(event)], script.rows[unsigned(event)]
        if action == RESTART:
            reset(model, 0, unsigned(i))
            reset_scaler(stream.scaler)
            clear(stream.ranks.sizes)
            clear(stream.recent)
            clock.time = clock.n_seen = 0
            continue

        label, learning = script.y[unsigned(i)] + 0, learns(script, event)
        row = read_row(stream, script, i, learning, stream.cells)
        if action & PREDICT:
            record_vote(model, row, label, clock.n_seen, outputs, event)
        if learning:
            train(model, 0, with_class(row, label), label, row.weight)
            advance(stream, label)
            if clock.alarm:
                alarm = outputs.alarms[n_alarms]
                alarm[0], alarm[1] = event, row.time
                alarm[2], alarm[3] = clock.width, clock.severity
                clock.alarm, n_alarms = False, n_alarms + 1
    return last, n_alarms

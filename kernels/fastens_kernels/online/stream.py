"""The one loop that drives every online model.

It plays a script of events. Each names a row and says whether to predict it, learn it, or both.
Test-then-train, delayed labels, hold-out sets and the replicates of a study are all scripts, so a
model compiles one kernel, and gives the same results whichever way it is used.
"""

from typing import NamedTuple

import numpy as np

from fastens_kernels.arrays import Array, Codes, Floats, Ints, aligned_zeros, fill, padded, unsigned
from fastens_kernels.jit import inline, kernel
from fastens_kernels.online.layout import Layout
from fastens_kernels.online.protocol import (
    Bank,
    add_probabilities,
    make_row,
    poll,
    reset,
    strongest_rival,
    train,
    vote,
)
from fastens_kernels.online.scaler import narrow, z_score
from fastens_kernels.vector import assign, clear, load, store

PREDICT, LEARN, RESTART = 1, 2, 4
"""Actions. A restart forgets everything, and takes its event's row number as the new seed."""

UNSCALED, RAW, STANDARDIZED = range(3)
"""What gradient learners see: there are none, or the features as they are, or as z-scores."""

MARGIN, DISAGREEMENT, DOUBLE_FAULT, VOTERS = range(4)

_FIELDS = {
    "time": "i8",  # rows learned
    "n_seen": "i8",  # classes learned
    "stamp": "i8?",
    "full": "b1?",  # the model must grow before it learns another row
    "alarm": "b1?",  # the model has detected a drift on this row
    "width": "f8?",
    "severity": "f8?",
}
CLOCK = np.dtype([(name, kind.rstrip("?")) for name, kind in _FIELDS.items()], align=True)


class Stream(NamedTuple):
    """What a model has once, however many members: its clock, scaler and latest labels."""

    clock: Array
    moments: Floats
    recent: Codes  # the latest labels plus 1, newest first; 0 before there was one
    lag_width: int  # the indicator features that follow the given ones, for each of `recent`
    scaling: int
    x: Floats
    z: Array


class Script(NamedTuple):
    """Event i does ``actions[i]`` with row ``rows[i]``. Classes are coded in order of learning."""

    X: Floats
    y: Codes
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
    own.require("recent", lambda: ((recent >= 0) & (recent <= lag_width)).all())
    x, z = aligned_zeros((padded(d, 4),), np.float64), aligned_zeros((padded(d, 8),), np.float32)
    moments = own.array("moments", (3, d), np.float64, 4)[0]
    return Stream(clock, moments, recent, lag_width, scaling, x, z)


@inline
def _read(stream: Stream, values: Floats, learning: bool) -> None:
    """Fill the stream's x and z from a row."""
    x = stream.x
    for feature in range(values.size):
        x[feature] = values[feature]
    for lag in range(stream.recent.size):
        for k in range(stream.lag_width):
            x[values.size + lag * stream.lag_width + k] = stream.recent[lag] == k + 1
    if stream.scaling != UNSCALED:
        for at in range(0, x.size, 4):
            value = load(x, at)
            if stream.scaling == STANDARDIZED:
                value = z_score(stream.moments, at, value, 1.0 if learning else 0.0)
            store(stream.z, at, narrow(value))


@inline
def _describe(report: Outputs, event: int, n_voters: int, label: int, n_classes: int) -> None:
    """Record the hard vote's margin, and the share of pairs of voters with one or both wrong."""
    votes, weights, tally = report.votes[0], report.weights[0], report.tally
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
    report.margins[MARGIN, event] = ahead / norm if norm > 0 else 0.0
    report.margins[DISAGREEMENT, event] = 2 * n_right * n_wrong / n_pairs
    report.margins[DOUBLE_FAULT, event] = n_wrong * (n_wrong - 1) / n_pairs
    report.margins[VOTERS, event] = n_voters


@kernel
def play(
    model: Bank, stream: Stream, script: Script, report: Outputs, first: int, last: int
) -> tuple[int, int]:
    """Play events ``first`` to ``last``, or until the model is full.

    Returns the next event, and the number of alarms in ``report.alarms``.
    """
    clock, n_alarms = stream.clock[0], 0
    for event in range(first, last):
        if clock.full:
            return event, n_alarms
        action, i = script.actions[unsigned(event)], script.rows[unsigned(event)]
        if action == RESTART:
            reset(model, 0, unsigned(i))
            clear(stream.moments)
            clear(stream.recent)
            clock.time = clock.n_seen = 0
            continue

        label = script.y[unsigned(i)] + 0
        _read(stream, script.X[unsigned(i)], action & LEARN != 0)
        row = make_row(stream.x, stream.z, max(clock.n_seen, 2), clock.time, stream.clock)
        if action & PREDICT:
            chosen = vote(model, 0, row)
            # A model may vote for its second slot before it has seen a second class.
            report.predictions[event] = min(chosen, clock.n_seen - 1)
            if report.probabilities.size:
                add_probabilities(model, 0, row, 1.0, report.probabilities[event])
            if report.votes.size:
                line = min(event, report.votes.shape[0] - 1)
                n_voters = poll(model, 0, row, report.votes[line], report.weights[line])
                if report.margins.size:
                    _describe(report, event, n_voters, label, row.n_classes)

        if action & LEARN:
            clock.n_seen = max(clock.n_seen, label + 1)
            if label >= row.n_classes:  # votes taken without this class are out of date
                row = make_row(row.x, row.z, label + 1, row.time, row.clock)
            train(model, 0, row, label, 1.0)
            clock.time += 1
            if stream.recent.size:
                assign(stream.recent[1:], stream.recent)
                stream.recent[0] = label + 1
            if clock.alarm:
                alarm = report.alarms[n_alarms]
                alarm[0], alarm[1] = event, row.time
                alarm[2], alarm[3] = clock.width, clock.severity
                clock.alarm, n_alarms = False, n_alarms + 1
    return last, n_alarms

"""Logistic regression by AdaGrad (Duchi, Hazan and Singer), with a step size for each weight.

Every input owns a *line*: a weight for each class, and the sum of its squared gradients. A row
touches only the lines of its inputs that are not zero, so a category costs as much as a number.
With two classes the first one's weights stay at zero.
"""

import math
from typing import NamedTuple

import numpy as np

from fastens_kernels.arrays import Array, Floats, fill, unsigned
from fastens_kernels.jit import implements, inline
from fastens_kernels.online.layout import Layout
from fastens_kernels.online.protocol import (
    UNKNOWN,
    Row,
    add_softmax,
    argmax,
    copy,
    first_guess,
    forget,
    learn,
    reset,
    score,
    vote,
)
from fastens_kernels.rng import Key
from fastens_kernels.vector import assign, clear

WEIGHT, SQUARES = range(2)
_REACH = 4.0  # the bins span the scaled values from minus this to this


class Logistics(NamedTuple):
    """A bank of logistic regressions. Each array ends in the axes of a line, (2, classes)."""

    state: Array
    scores: Floats
    biases: Floats
    numbers: Floats  # for each feature, the line of its value and then those of its bins
    indicators: Floats  # for each level
    errors: Floats
    rate: float
    decay: float


def make_logistics(layout: Layout, rate: float, decay: float, n_bins: int) -> Logistics:
    """Allocate a bank."""
    line = (2, layout.n_classes)
    return Logistics(
        layout.state(guess="b1", trained="b1"),
        layout.scratch(line[1:], np.float64),
        layout.array("biases", line, np.float64),
        layout.array("numbers", (layout.n_features, 1 + n_bins, *line), np.float64),
        layout.array("indicators", (layout.n_levels, *line), np.float64),
        layout.scratch(line[1:], np.float64),
        rate,
        decay,
    )


@inline
def _visit(bank: Logistics, m: int, row: Row, line: Floats, value: float, learning: bool) -> None:
    """Add an input to the scores, or move its weights against the errors."""
    for k in range(int(row.n_classes == 2), row.n_classes):
        own = unsigned(k)
        if learning:
            gradient = bank.errors[m, own] * value
            line[SQUARES, own] = bank.decay * line[SQUARES, own] + gradient * gradient
            line[WEIGHT, own] -= bank.rate * gradient / math.sqrt(1 + abs(line[SQUARES, own]))
        else:
            bank.scores[m, own] += line[WEIGHT, own] * value


@inline
def _visit_inputs(bank: Logistics, m: int, row: Row, learning: bool) -> None:
    numbers, n_bins = bank.numbers[m], bank.numbers.shape[2] - 1
    _visit(bank, m, row, bank.biases[m], 1.0, learning)
    for j in range(numbers.shape[0]):
        value = np.float64(row.z[j])
        if value != 0:  # or else it may be missing
            _visit(bank, m, row, numbers[j, 0], value, learning)
            if n_bins:
                place = min(max((value / _REACH + 1) * n_bins / 2, 0.0), n_bins - 1.0)
                _visit(bank, m, row, numbers[j, unsigned(1 + int(place))], 1.0, learning)
    for j in row.levels.columns:
        if row.codes[j] >= 0:
            _visit(bank, m, row, bank.indicators[m, unsigned(row.codes[j])], 1.0, learning)


@implements(score, Logistics)
def _score(bank: Logistics, m: int, row: Row) -> int:
    state, scores = bank.state[unsigned(m)], bank.scores[unsigned(m)]
    fill(scores, 0.0)
    _visit_inputs(bank, unsigned(m), row, False)
    return argmax(scores, row.n_classes) if state.trained else int(state.guess != 0)


@implements(learn, Logistics)
def _learn(bank: Logistics, m: int, row: Row, label: int, weight: float) -> int:
    own = unsigned(m)
    fill(bank.errors[own], 0.0)
    add_softmax(bank.scores[own], vote(bank, m, row), row.n_classes, weight, bank.errors[own])
    bank.errors[own, unsigned(label)] -= weight
    _visit_inputs(bank, own, row, True)
    bank.state[own].trained = True
    return UNKNOWN


@implements(reset, Logistics)
def _reset(bank: Logistics, m: int, key: Key) -> None:
    clear(bank.biases[m])
    clear(bank.numbers[m])
    clear(bank.indicators[m])
    bank.state[m].guess, bank.state[m].trained = first_guess(key), False
    forget(bank, m)


@implements(copy, Logistics)
def _copy(bank: Logistics, m: int, source: int) -> None:
    assign(bank.biases[m], bank.biases[source])
    assign(bank.numbers[m], bank.numbers[source])
    assign(bank.indicators[m], bank.indicators[source])
    bank.state[m] = bank.state[source]
    forget(bank, m)

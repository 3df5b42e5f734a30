"""AnyBoost (Mason et al.) for two classes, with the thesis's eq. 5.6 for losses that also rise.

Each member is trained along the loss's gradient, and weighted by the step of least loss. A row
whose margin is past the loss's minimum has a negative weight: it trains with its label flipped.

The sigmoid can fall for ever along a line. Going far along it leaves every row on a flat part of
the loss, where descent is stuck. So the k-th such line starts a detour: its member gets AdaBoost's
weight, and the next k rounds are AdaBoost's. Detours of one length can repeat without progress.
"""

import math
from typing import NamedTuple

import numpy as np

from fastens_kernels.arrays import Array, Codes, Floats, Ints, fill
from fastens_kernels.batch.adaboost import (
    GO_ON,
    LIGHTEST,
    MINIMUM,
    PERFECT,
    Rounds,
    adaboost_round,
    fit_member,
    split_weight,
    two_class_alpha,
)
from fastens_kernels.batch.laguerre import laguerre
from fastens_kernels.batch.line import LANES, Line, exp, make_line, margins_at
from fastens_kernels.batch.losses import (
    EXPONENTIAL,
    POLYNOMIAL,
    QUADRATIC,
    SIGMOID,
    Loss,
    bump_slopes,
    first_minimum,
    nearest_row,
    quadratic_step,
)
from fastens_kernels.batch.protocol import Bank, TrainingSet
from fastens_kernels.batch.taylor import Taylor, make_taylor, taylor_sums
from fastens_kernels.jit import inline, kernel
from fastens_kernels.rng import Key
from fastens_kernels.vector import load, maximum, minimum, splat, store, total

_ROUNDING = 1e-11
_DETOUR = -1  # in place of the iterations of a round to come, which will be AdaBoost's


class Descent(NamedTuple):
    """The state of a run, which can pause after any round."""

    rounds: Rounds  # its weights are the absolute values of eq. 5.6
    labels: Codes  # what the next member trains on
    margins: Floats  # y F(x): the line's, without the padding
    iterations: Ints  # of each round's search; 0 where the step has a formula
    converged: Array
    loss: Loss
    taylor: Taylor
    line: Line
    pulls: Floats  # scratch: each row's -C'(m), times its sample weight


def make_descent(rounds: Rounds, y: Codes, loss: Loss) -> Descent:
    """Return the state before the first round. The weights in ``rounds`` multiply the loss."""
    line = make_line(rounds.weights)
    descent = Descent(
        rounds,
        y.copy(),
        line.margins[: y.size],
        np.zeros(rounds.alphas.size, np.int64),
        np.ones(rounds.alphas.size, np.bool_),
        Loss(int(loss.kind), int(loss.degree), float(loss.target_margin), float(loss.scale)),
        make_taylor(int(loss.degree) if loss.kind == POLYNOMIAL else 2),
        line,
        np.zeros(line.margins.size),
    )
    restart(descent, y)
    return descent


@inline
def _bottom(descent: Descent) -> float:
    """Return the margin of least loss."""
    if descent.loss.kind == EXPONENTIAL or descent.loss.kind == SIGMOID:
        return math.inf
    return descent.taylor.bottom if descent.loss.kind == POLYNOMIAL else descent.loss.target_margin


@kernel
def restart(descent: Descent, y: Codes) -> None:
    """Go back to margins of zero, where all rows have the same gradient."""
    fill(descent.margins, 0.0)
    fill(descent.iterations, 0)
    for i in range(y.size):
        descent.rounds.weights[i] = descent.line.weights[i]
        descent.labels[i] = y[i] ^ (_bottom(descent) < 0)


@inline
def _step(descent: Descent) -> tuple[float, int, bool]:
    if descent.loss.kind == POLYNOMIAL:
        return laguerre(descent.line, descent.taylor)
    if descent.loss.kind == QUADRATIC:
        return quadratic_step(descent.line, descent.loss.target_margin), 0, True
    return first_minimum(descent.line, descent.loss)


@inline
def _move(descent: Descent, alpha: float) -> None:
    for i in range(descent.margins.size):
        descent.margins[i] += alpha * descent.line.signs[i]


@inline
def _at_minimum(descent: Descent) -> bool:
    bottom = _bottom(descent)
    for i in range(descent.margins.size):
        if descent.line.weights[i] > 0 and abs(descent.margins[i] - bottom) > _ROUNDING * abs(
            bottom
        ):
            return False
    return math.isfinite(bottom)


@inline
def _pull_by_gradient(descent: Descent) -> None:
    line, loss = descent.line, descent.loss
    is_bump = loss.kind != POLYNOMIAL and loss.kind != QUADRATIC
    nearest = nearest_row(line, loss, 0.0) if is_bump else 0.0
    for first in range(0, line.weights.size, LANES):
        if is_bump:
            pull = bump_slopes(line, loss, first, 0.0, nearest)[0]
        elif loss.kind == POLYNOMIAL:
            pull = taylor_sums(descent.taylor, 0.0 - margins_at(line, first, 0.0))[0]
        else:
            pull = loss.target_margin - margins_at(line, first, 0.0)
        store(descent.pulls, first, pull * load(line.weights, first, LANES))


@inline
def _pull_like_adaboost(descent: Descent) -> None:
    line, lowest = descent.line, math.inf
    for i in range(descent.margins.size):
        if line.weights[i] > 0:
            lowest = min(lowest, line.margins[i])
    for first in range(0, line.weights.size, LANES):
        pull = exp(minimum(lowest - margins_at(line, first, 0.0), 0.0) / descent.loss.scale)
        store(descent.pulls, first, pull * load(line.weights, first, LANES))


@inline
def _reweigh(descent: Descent, y: Codes) -> None:
    """Turn the pulls into the next member's weights and labels: eq. 5.6."""
    rounds, pulls, sizes = descent.rounds, descent.pulls, splat(0.0, LANES)
    for first in range(0, pulls.size, LANES):
        sizes += abs(load(pulls, first, LANES))
    size = total(sizes)
    for i in range(y.size):
        share = maximum(abs(pulls[i]) / size, LIGHTEST)
        rounds.weights[i] = share * rounds.mass * (descent.line.weights[i] > 0)
        descent.labels[i] = y[i] ^ (pulls[i] < 0)


@inline
def _plan_detour(iterations: Ints, member: int) -> None:
    """Mark the rounds of the next detour. Each earlier one began where a search had no sequel."""
    length = 1
    for earlier in range(member):
        length += iterations[earlier] > 0 and iterations[earlier + 1] == 0
    for later in range(member + 1, min(member + 1 + length, iterations.size)):
        iterations[later] = _DETOUR


@kernel
def anyboost_round(descent: Descent, y: Codes, member: int) -> int:
    """Weigh the member whose classes are in ``rounds.predicted``, and reweigh the rows."""
    rounds = descent.rounds
    for i in range(y.size):
        descent.line.signs[i] = 1.0 if rounds.predicted[i] == y[i] else -1.0
    if descent.loss.kind == EXPONENTIAL:
        reason = adaboost_round(rounds, y, 2, member)
        _move(descent, rounds.alphas[member])
        return reason

    right, wrong = split_weight(rounds.weights, rounds.predicted, descent.labels)
    rounds.errors[member] = wrong / (right + wrong)
    on_detour = descent.iterations[member] == _DETOUR
    descent.iterations[member] = 0
    if descent.loss.kind == SIGMOID and (right == 0 or wrong == 0):
        rounds.alphas[member] = two_class_alpha(right, wrong, rounds.alphas, member)
        _move(descent, rounds.alphas[member])
        return PERFECT

    if not on_detour:
        alpha, descent.iterations[member], descent.converged[member] = _step(descent)
        rounds.alphas[member] = alpha
        if math.isinf(alpha):
            on_detour = True
            _plan_detour(descent.iterations, member)
            _pull_like_adaboost(descent)
            _reweigh(descent, y)
            right, wrong = split_weight(rounds.weights, rounds.predicted, y)
    if on_detour:
        alpha = two_class_alpha(right, wrong, rounds.alphas, member)
        rounds.alphas[member] = descent.loss.scale * alpha
    _move(descent, rounds.alphas[member])
    if _at_minimum(descent):
        return MINIMUM
    if member + 1 < descent.iterations.size and descent.iterations[member + 1] == _DETOUR:
        _pull_like_adaboost(descent)
    else:
        _pull_by_gradient(descent)
    _reweigh(descent, y)
    return GO_ON


@kernel
def anyboost(
    bank: Bank, sample: TrainingSet, y: Codes, descent: Descent, key: Key, first: int, last: int
) -> tuple[int, int]:
    """Run rounds ``first`` to ``last``. Returns the number of members, and the reason to stop."""
    for member in range(first, last):
        if not fit_member(bank, member, sample, descent.labels, descent.rounds, key):
            return member, GO_ON
        reason = anyboost_round(descent, y, member)
        if reason != GO_ON:
            return member + 1, reason
    return last, GO_ON

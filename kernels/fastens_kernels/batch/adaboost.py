"""AdaBoost: the thesis's Algorithm 1 for two classes, and SAMME (Zhu et al.) for more.

arc-gv differs only in its round, so it runs in the same loop and compiles nothing of its own.
"""

import math
from typing import NamedTuple

import numpy as np

from fastens_kernels.arrays import Array, Codes, Floats, fill, signed
from fastens_kernels.batch.arc_gv import arc_gv_alpha, least_margin
from fastens_kernels.batch.bagging import Bags, draw_bag
from fastens_kernels.batch.protocol import (
    Bank,
    TrainingSet,
    fit,
    has_room,
    overflowed,
    predict_sample,
)
from fastens_kernels.jit import inline, kernel
from fastens_kernels.rng import Key, draw
from fastens_kernels.vector import maximum, select

# Why boosting stopped. At the minimum, no member can lower the loss.
GO_ON, PERFECT, NO_BETTER_THAN_CHANCE, MINIMUM = range(4)

LIGHTEST = 1e-150  # of the total: a row's weight never vanishes, nor does its square
_ROUNDING = 1e-13


class Rounds(NamedTuple):
    """The state of a boosting run, which can pause after any round."""

    mass: float  # the sum of the weights
    weights: Floats  # D in the thesis, scaled to that sum
    predicted: Codes  # the newest member's class for each row
    features: Array  # all true
    alphas: Floats
    errors: Floats
    bag: Bags  # its counts are what a member trains on: a resample, or `weights` itself
    margins: Floats  # for arc-gv, each row's right votes less its wrong ones; else empty


def make_rounds(n_members: int, weights: Floats, n_features: int, resample: bool = False) -> Rounds:
    """Return the state before the first round. It takes over ``weights``."""
    n_draws = weights.size if resample else 0
    counts = np.zeros(n_draws) if resample else weights
    return Rounds(
        float(weights.sum()),
        weights,
        np.zeros(weights.size, np.int32),
        np.ones(n_features, np.bool_),
        np.zeros(n_members),
        np.zeros(n_members),
        Bags(n_draws, 0, np.zeros(n_draws), counts, np.zeros((1, 0), np.bool_)),
        np.zeros(0),
    )


@kernel
def draw_resample(bag: Bags, weights: Floats, key: Key) -> None:
    """Draw rows by their weights into ``bag.counts``, if the run resamples."""
    if bag.n_draws:
        total = 0.0
        for i in range(weights.size):
            total += weights[i]
            bag.cumulative[i] = total
        draw_bag(bag, key, signed(0))


@inline
def split_weight(weights: Floats, predicted: Codes, y: Codes) -> tuple[float, float]:
    """Return the weight of the rows that are right, and of those that are wrong."""
    right = wrong = 0.0
    for i in range(y.size):
        missed = weights[i] * (predicted[i] != y[i])
        right += weights[i] - missed
        wrong += missed
    return right, wrong


@inline
def two_class_alpha(right: float, wrong: float, alphas: Floats, member: int) -> float:
    """Return eq. 2.9. In place of an infinite weight, return one that outvotes all others."""
    if right > 0 and wrong > 0:
        tie = abs(right - wrong) <= _ROUNDING * (right + wrong)
        return 0.0 if tie else 0.5 * math.log(right / wrong)
    alpha = 1.0
    for earlier in range(member):
        alpha += abs(alphas[earlier])
    return alpha if wrong == 0 else -alpha


@inline
def _reweigh(rounds: Rounds, y: Codes, if_right: float, if_wrong: float) -> None:
    weights, predicted = rounds.weights, rounds.predicted
    for i in range(y.size):
        factor = select(predicted[i] == y[i], if_right, if_wrong)
        weights[i] = maximum(weights[i] * factor, LIGHTEST * rounds.mass)


@inline
def _arc_gv_round(
    rounds: Rounds, y: Codes, n_classes: int, member: int, right: float, wrong: float
) -> int:
    if wrong == 0:  # alone, it gives every row the greatest margin
        fill(rounds.alphas, 0.0)
        rounds.alphas[member] = 1.0
        return PERFECT
    least = least_margin(rounds.margins, rounds.alphas, n_classes, member)
    rounds.alphas[member] = alpha = arc_gv_alpha(right, wrong, least)
    if alpha == 0 and not rounds.bag.n_draws:  # the same row weights would bring the same member
        return MINIMUM
    for i in range(y.size):
        rounds.margins[i] += select(rounds.predicted[i] == y[i], alpha, -alpha)
    if_right = rounds.mass / (right + wrong * math.exp(2 * alpha))
    _reweigh(rounds, y, if_right, if_right * math.exp(2 * alpha))
    return GO_ON


@kernel
def adaboost_round(rounds: Rounds, y: Codes, n_classes: int, member: int) -> int:
    """Weigh the member whose classes are in ``rounds.predicted``, and reweigh the rows."""
    right, wrong = split_weight(rounds.weights, rounds.predicted, y)
    rounds.errors[member] = wrong / (right + wrong)
    if rounds.margins.size:
        return _arc_gv_round(rounds, y, n_classes, member, right, wrong)
    rounds.alphas[member] = two_class_alpha(right, wrong, rounds.alphas, member)
    if n_classes > 2 and wrong > 0:
        if right * (n_classes - 1) <= wrong * (1 + _ROUNDING):
            rounds.alphas[member] = 0.0
            return NO_BETTER_THAN_CHANCE
        rounds.alphas[member] = math.log(right / wrong * (n_classes - 1))
    if right == 0 or wrong == 0:
        return PERFECT
    # Multiplying by exp(-y alpha h) and dividing by Z leaves the right rows with 1/K of the total.
    if_right = rounds.mass / (n_classes * right)
    if_wrong = rounds.mass * (n_classes - 1) / (n_classes * wrong)
    _reweigh(rounds, y, if_right, if_wrong)
    return GO_ON


@inline
def fit_member(
    bank: Bank, member: int, sample: TrainingSet, y: Codes, rounds: Rounds, key: Key
) -> bool:
    """Fit a round's member and set ``rounds.predicted``. If the bank must grow, return False."""
    if not has_room(bank, member, y.size):
        return False
    draw_resample(rounds.bag, rounds.weights, draw(key, member))
    fit(bank, member, sample, y, rounds.bag.counts, rounds.features, draw(key, member))
    if overflowed(bank, member):
        return False
    predict_sample(bank, member, sample, rounds.predicted)
    return True


@kernel
def adaboost(
    bank: Bank, sample: TrainingSet, y: Codes, rounds: Rounds, key: Key, first: int, last: int
) -> tuple[int, int]:
    """Run rounds ``first`` to ``last``. Returns the number of members, and the reason to stop."""
    for member in range(first, last):
        if not fit_member(bank, member, sample, y, rounds, key):
            return member, GO_ON
        reason = adaboost_round(rounds, y, sample.n_classes, member)
        if reason != GO_ON:
            return member + 1, reason
    return last, GO_ON

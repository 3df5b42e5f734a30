"""A logarithmic pool of experts' probabilities, whose weights are learned on the log-loss.

The pool is a softmax of the weighted sum of the experts' log probabilities. The weights take the
online Newton step of Hazan, Agarwal and Kale ("Logarithmic regret algorithms for online convex
optimization"), which needs no rate and tells apart experts that mostly agree. They need not sum to
1, so they also calibrate. The step's matrix drifts back toward its start, so they never stop
moving.

A long calm makes the weights large, and the steps are shortest where the pool is surely wrong. So a
pool starts again once an expert has done far better than it, by Page's cumulative sum.
"""

import math
from typing import NamedTuple

import numpy as np

from fastens_kernels.arrays import Floats, unsigned
from fastens_kernels.jit import inline
from fastens_kernels.online.layout import Layout
from fastens_kernels.online.protocol import MAX_STEPS, argmax
from fastens_kernels.vector import assign, log

_FLOOR = 0.002  # shared among the classes and added to each opinion, so that no expert has a veto
_VARIANCE = 0.05  # of a weight, at the start
_FORGETTING = 2e-5
_ALLOWANCE, _MOST_REGRET = 1.0, 100.0  # of log-loss above an expert's: a row's, and the excess


class Pools(NamedTuple):
    """A pool for each member of a bank."""

    weights: Floats  # (members, experts)
    covariance: Floats  # (members, experts, experts): the inverse of the step's Hessian
    regrets: Floats  # (members, experts)
    opinions: Floats  # (members, experts, classes): probabilities, and after `pool` their logs
    steps: Floats  # (members, 2, experts) of scratch


def make_pools(layout: Layout, n_experts: int) -> Pools:
    """Allocate the pools of a bank."""
    return Pools(
        layout.array("pool_weights", (n_experts,), np.float64),
        layout.array("pool_covariance", (n_experts, n_experts), np.float64),
        layout.array("pool_regrets", (n_experts,), np.float64),
        layout.scratch((n_experts, layout.n_classes), np.float64),
        layout.scratch((2, n_experts), np.float64),
    )


@inline
def pool(pools: Pools, m: int, n_classes: int, probabilities: Floats) -> int:
    """Set the pooled probabilities of the ``opinions``, and return the likeliest class."""
    weights, opinions = pools.weights[unsigned(m)], pools.opinions[unsigned(m)]
    for k in range(n_classes):
        score = 0.0
        for expert in range(weights.size):
            opinions[expert, k] = log(opinions[expert, k] + _FLOOR / n_classes)
            score += weights[expert] * opinions[expert, k]
        probabilities[k] = score
    best, norm = argmax(probabilities, n_classes), 0.0
    top = probabilities[unsigned(best)]
    for k in range(n_classes):
        probabilities[k] = math.exp(probabilities[k] - top)
        norm += probabilities[k]
    for k in range(n_classes):
        probabilities[k] /= norm
    return best


@inline
def update_pool(
    pools: Pools, m: int, n_classes: int, probabilities: Floats, label: int, weight: float
) -> None:
    """Learn from the row that was pooled last, into these probabilities.

    A row's weight is capped as in a gradient learner. Without a cap, the step on a heavy row grows
    as its gradient shrinks, and throws the weights far out.
    """
    own = unsigned(m)
    weights, covariance, logs = pools.weights[own], pools.covariance[own], pools.opinions[own]
    gradient, step = pools.steps[own, 0], pools.steps[own, 1]
    damping = 1 / min(weight, MAX_STEPS)
    for i in range(weights.size):
        slope = 0.0
        for k in range(n_classes):
            slope += probabilities[k] * (logs[i, unsigned(label)] - logs[i, k])
        gradient[i] = slope
    for i in range(weights.size):
        length = 0.0
        for j in range(weights.size):
            length += covariance[i, j] * gradient[j]
        step[i] = length
        damping += length * gradient[i]
    for i in range(weights.size):
        weights[i] += step[i] / damping
        for j in range(weights.size):  # Sherman and Morrison's formula
            covariance[i, j] = (1 - _FORGETTING) * (covariance[i, j] - step[i] * step[j] / damping)
        covariance[i, i] += _FORGETTING * _VARIANCE
    regrets, worst = pools.regrets[own], 0.0
    pooled = log(probabilities[unsigned(label)] + _FLOOR / n_classes)
    for i in range(weights.size):
        excess = logs[i, unsigned(label)] - pooled - _ALLOWANCE
        regrets[i] = max(regrets[i] + min(weight, 1.0) * excess, 0.0)
        worst = max(worst, regrets[i])
    if worst > _MOST_REGRET:
        reset_pool(pools, m)


@inline
def reset_pool(pools: Pools, m: int) -> None:
    """Trust all experts alike."""
    n_experts = pools.weights.shape[1]
    for i in range(n_experts):
        pools.weights[m, i], pools.regrets[m, i] = 1 / n_experts, 0.0
        for j in range(n_experts):
            pools.covariance[m, i, j] = _VARIANCE * (i == j)


@inline
def copy_pool(pools: Pools, m: int, source: int) -> None:
    """Give a pool all that another has learned."""
    assign(pools.weights[m], pools.weights[source])
    assign(pools.covariance[m], pools.covariance[source])
    assign(pools.regrets[m], pools.regrets[source])

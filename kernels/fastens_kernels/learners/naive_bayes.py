"""Gaussian and categorical naive Bayes (thesis 4.2.1 and A.3.6)."""

import math
from typing import NamedTuple

import numpy as np

from fastens_kernels.arrays import Array, Floats, signed, unsigned
from fastens_kernels.jit import implements, inline
from fastens_kernels.learners.counts import (
    Counts,
    add_log_likelihoods,
    clear_counts,
    copy_counts,
    count,
    make_counts,
)
from fastens_kernels.learners.gaussians import (
    OFFSET,
    Gaussians,
    class_score,
    clear_slot,
    copy_slot,
    cover,
    half_log,
    log_joint,
    log_joint_of_four,
    make_gaussians,
    observe,
    update,
)
from fastens_kernels.online.layout import Layout
from fastens_kernels.online.protocol import (
    UNKNOWN,
    Bank,
    Row,
    argmax,
    copy,
    first_guess,
    forget,
    is_fresh,
    learn,
    remember,
    reset,
    score,
    score_all,
    train_all,
)
from fastens_kernels.rng import Key
from fastens_kernels.vector import assign, clear, scratch


class GaussianBayes(NamedTuple):
    """A bank of naive Bayes models, with a Gaussian for a number and counts for a category."""

    state: Array
    scores: Floats
    model: Gaussians
    counts: Counts


def make_gaussian_bayes(layout: Layout, smoothing: float) -> GaussianBayes:
    """Allocate a bank."""
    K, model = layout.n_classes, make_gaussians(layout, smoothing)
    state, scores = layout.state(guess="b1"), layout.scratch((K,), np.float64)
    return GaussianBayes(state, scores, model, make_counts(layout, 1.0))


@inline
def best_or_guess(bank: Bank, m: int, row: Row) -> int:
    """Return the class with the highest score, or the member's first guess if none has one."""
    scores = bank.scores[unsigned(m)]
    best = argmax(scores, row.n_classes)
    return best if scores[unsigned(best)] > -np.inf else int(bank.state[m].guess != 0)


@implements(score, GaussianBayes)
def _score_gaussian(bank: GaussianBayes, m: int, row: Row) -> int:
    log_joint(bank.model, m, row, bank.scores[unsigned(m)])
    add_log_likelihoods(bank.counts, m, row, bank.scores[unsigned(m)])
    return best_or_guess(bank, m, row)


@implements(score_all, GaussianBayes)
def _score_all(bank: GaussianBayes, first: int, size: int, row: Row) -> bool:
    if not row.complete or size < 4 or row.levels.columns.size:
        return False
    for i in range(0, size, 4):
        log_joint_of_four(bank.model, first + min(i, size - 4), row, bank.scores)
    for m in range(first, first + size):
        remember(bank, m, row, best_or_guess(bank, m, row))
    return True


@implements(learn, GaussianBayes)
def _learn_gaussian(bank: GaussianBayes, m: int, row: Row, label: int, weight: float) -> int:
    others_hold = observe(bank.model, m, row, label, weight)
    if row.levels.columns.size:
        count(bank.counts, m, row, label, weight)
        return UNKNOWN
    if not (others_hold and is_fresh(bank, m, row)):
        return UNKNOWN
    bank.scores[unsigned(m), unsigned(label)] = class_score(bank.model, m, label, row)
    return best_or_guess(bank, m, row)


@implements(train_all, GaussianBayes)
def _train_all(bank: GaussianBayes, first: int, row: Row, label: int, weights: Floats) -> None:
    # In passes without a branch on the weights, so that the members' latencies overlap.
    members, factors, powers = (
        scratch(64, np.uint64),
        scratch(64, np.float64),
        scratch(64, np.float64),
    )
    for start in range(0, weights.size, 64):
        size = 0
        for i in range(start, min(start + 64, weights.size)):
            members[unsigned(size)] = i
            size += weights[unsigned(i)] > 0
        for j in range(size):
            m = first + signed(members[j])
            cover(bank.model, m, row.x)
            factors[j], powers[j] = update(bank.model, m, label, row.x, weights[members[j]])
            forget(bank, m)
        for j in range(size):
            factors[j] = half_log(factors[j], powers[j])
        for j in range(size):
            own = bank.model.classes[unsigned(first + signed(members[j])), unsigned(label)]
            own[OFFSET] = factors[j]
        for j in range(size if row.levels.columns.size else 0):
            count(bank.counts, first + signed(members[j]), row, label, weights[members[j]])


@implements(reset, GaussianBayes)
def _reset_gaussian(bank: GaussianBayes, m: int, key: Key) -> None:
    clear_slot(bank.model, m)
    clear_counts(bank.counts, m)
    bank.state[m].guess = first_guess(key)
    forget(bank, m)


@implements(copy, GaussianBayes)
def _copy_gaussian(bank: GaussianBayes, m: int, source: int) -> None:
    copy_slot(bank.model, m, source)
    copy_counts(bank.counts, m, source)
    bank.state[m].guess = bank.state[source].guess
    forget(bank, m)


class CategoricalBayes(NamedTuple):
    """A bank of naive Bayes models for rows that have nothing but categories."""

    state: Array
    scores: Floats
    counts: Counts
    priors: Floats  # (members, classes)


def make_categorical_bayes(layout: Layout, pseudo_count: float) -> CategoricalBayes:
    """Allocate a bank."""
    return CategoricalBayes(
        layout.state(guess="b1"),
        layout.scratch((layout.n_classes,), np.float64),
        make_counts(layout, pseudo_count),
        layout.array("priors", (layout.n_classes,), np.float64),
    )


@implements(score, CategoricalBayes)
def _score_categorical(bank: CategoricalBayes, m: int, row: Row) -> int:
    for k in range(row.n_classes):
        bank.scores[m, k] = math.log(bank.priors[m, k])
    add_log_likelihoods(bank.counts, m, row, bank.scores[m])
    return best_or_guess(bank, m, row)


@implements(learn, CategoricalBayes)
def _learn_categorical(bank: CategoricalBayes, m: int, row: Row, label: int, weight: float) -> int:
    bank.priors[m, label] += weight
    count(bank.counts, m, row, label, weight)
    return UNKNOWN


@implements(reset, CategoricalBayes)
def _reset_categorical(bank: CategoricalBayes, m: int, key: Key) -> None:
    clear_counts(bank.counts, m)
    clear(bank.priors[m])
    bank.state[m].guess = first_guess(key)
    forget(bank, m)


@implements(copy, CategoricalBayes)
def _copy_categorical(bank: CategoricalBayes, m: int, source: int) -> None:
    copy_counts(bank.counts, m, source)
    assign(bank.priors[m], bank.priors[source])
    bank.state[m].guess = bank.state[source].guess
    forget(bank, m)

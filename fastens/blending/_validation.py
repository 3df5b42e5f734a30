"""The honest estimate: the whole selection again in folds, judged on the rows that it left out."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from fastens._core.wording import counted
from fastens.blending._metrics import Metric, Truth
from fastens.blending._predictions import average
from fastens.blending._problem import Problem
from fastens.blending._selection import Settings, select
from fastens_kernels.arrays import Array, Floats, Ints

_BLOCKS = 10  # in each fold, for the jackknife


class Folds(NamedTuple):
    """Each row's fold, and its block within that fold. A group stays whole in both."""

    fold: Ints
    block: Ints


class HeldOut(NamedTuple):
    """Held-out losses: of the blend, the best member and the plain mean, in that order."""

    losses: Floats
    margins: Floats  # half the width of the 95% interval of each loss minus the blend's
    by_size: Floats  # the blend's, among the first 1, 2, ... members to join


class FoldError(ValueError):
    """Folds cannot be made of these rows. The command line has its own words for class and cure."""

    def __init__(self, problem: str, lone_class: Any = None) -> None:
        super().__init__(problem, lone_class)

    def explain(self, name_class: Callable[[Any], str], advice: str) -> str:
        """Return the message, in which the class of a fold that has only one is named."""
        problem, lone_class = self.args
        name = "" if lone_class is None else name_class(lone_class)
        return f"{problem.format(name)}; {advice}"

    def __str__(self) -> str:
        return self.explain(repr, "lower cv, or do without the estimate")


def deal_folds(problem: Problem, n_folds: int, seed: int) -> Folds:
    """Deal the rows or groups to folds in the order of their classes, so that folds are alike."""
    n_rows, strata = len(problem.truth.y), problem.strata
    units, kind = np.arange(n_rows), "row"
    if problem.groups is not None:
        units, kind = np.unique(problem.groups, return_inverse=True)[1], "group"
    sizes = np.bincount(units)
    if len(sizes) < n_folds:
        raise FoldError(f"cannot make {n_folds:,} folds of {counted(len(sizes), kind)}")
    rng = np.random.default_rng(seed)
    order = rng.permutation(len(sizes))
    if strata is not None:
        order = order[np.argsort((np.bincount(units, strata) / sizes)[order], kind="stable")]
    fold, block = np.empty((2, len(sizes)), np.int64)
    for k in range(n_folds):
        dealt = rng.permutation(order[k::n_folds])
        fold[dealt], block[dealt] = k, np.arange(len(dealt)) % _BLOCKS
        if strata is not None and np.ptp(inside := strata[np.isin(units, dealt)]) == 0:
            raise FoldError(
                f"fold {k + 1} of {n_folds:,} has only one class, {{}}: "
                f"too few {kind}s have another",
                problem.classes[inside[0]],
            )
    return Folds(fold[units], block[units])


def cross_validate(problem: Problem, folds: Folds, settings: Settings, n_stages: int) -> HeldOut:
    """Return the means of the folds' losses, weighted by the folds' weights.

    An RMSE is averaged as a square: a mean of roots would be too low, the more so with outliers.
    """
    values, truth, metric = problem.values, problem.truth, settings.metric
    rivals, by_size = np.empty((3, *values.shape[1:])), []
    rivals[2] = values.mean(axis=0)
    for k in range(folds.fold.max() + 1):
        train, test = np.flatnonzero(folds.fold != k), np.flatnonzero(folds.fold == k)
        stages, best = select(values.take(train, axis=1), truth.take(train), settings)[:2]
        unseen, answers = values.take(test, axis=1), truth.take(test)
        rivals[0, test], rivals[1, test] = average(unseen, stages[-1].parts), unseen[best]
        losses = [metric.loss(answers, average(unseen, each.parts)) for each in stages[:n_stages]]
        by_size.append(np.pad(losses, (0, n_stages - len(losses)), "edge"))
    held_out, margins = _jackknife(rivals, truth, folds, metric)
    means = np.bincount(folds.fold, truth.shares()) @ np.power(by_size, metric.power)
    return HeldOut(held_out, margins, np.power(means, 1 / metric.power))


def _jackknife(rivals: Floats, truth: Truth, folds: Folds, metric: Metric) -> tuple[Floats, Floats]:
    """Return the rivals' losses, and their margins from leaving out one block at a time."""
    from scipy.special import stdtrit

    shares = truth.shares()

    def tally(rows: Array) -> Floats:
        """Return the weight of some rows of one fold, and that times each rival's loss."""
        answers = truth.take(rows)
        losses = [metric.loss(answers, each[rows]) if len(rows) else math.nan for each in rivals]
        if math.isnan(losses[0]):
            return np.zeros(4)
        return np.asarray(shares[rows].sum() * np.power([1, *losses], metric.power))

    def means(tallies: Floats) -> Floats:
        return np.asarray((tallies[..., 1:] / tallies[..., :1]) ** (1 / metric.power))

    by_fold = [np.flatnonzero(folds.fold == k) for k in range(folds.fold.max() + 1)]
    tallies, without = np.array([tally(rows) for rows in by_fold]), []
    for k, rows in enumerate(by_fold):
        blocks, others = folds.block[rows], np.delete(tallies, k, axis=0).sum(axis=0)
        without += [others + tally(rows[blocks != block]) for block in range(blocks.max() + 1)]
    losses, n = means(np.array(without)), len(without)
    gains = losses - losses[:, :1]
    return means(tallies.sum(axis=0)), stdtrit(n - 1, 0.975) * np.sqrt((n - 1) * gains.var(axis=0))

"""Why a blend scores as it does: the tables of a result."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from fastens.blending._metrics import Metric
from fastens.blending._predictions import weighted_sum
from fastens.blending._problem import Problem
from fastens.blending._selection import Selection
from fastens.blending._trials import SquaredError, residual_products
from fastens.blending._validation import HeldOut
from fastens_kernels.arrays import Floats, Ints

_STRICTLY_CONVEX = ("log_loss", "brier", "rmse")  # the last, once it is squared


def _index(names: list[Any]) -> pd.Index[Any]:
    index: pd.Index[Any] = pd.Index(names, name="member", tupleize_cols=False)
    return index


def describe_members(problem: Problem, selection: Selection, metric: Metric) -> pd.DataFrame:
    """Return `BlendResult.table`."""
    trials, (_, parts, loss), names = selection.trials, selection.stages[-1], _index(problem.names)
    without, sums = np.where(parts > 0, np.nan, loss), weighted_sum(trials.table, parts)
    if np.count_nonzero(parts) > 1:
        for member in np.flatnonzero(parts):
            others = np.where(trials.everyone == member, 0, parts)
            without[member] = trials.loss(others, sums - parts[member] * trials.table[member])
    twins, distances = _nearest_twins(problem, selection)
    columns = {
        "score": metric.score(trials.own_losses),
        "weight": parts / parts.sum(),
        "loss_if_dropped": without - loss,
        "twin": names[twins] if len(names) > 1 else None,
        "twin_distance": distances if len(names) > 1 else np.nan,
    }
    return pd.DataFrame(columns, index=names)


def _nearest_twins(problem: Problem, selection: Selection) -> tuple[Ints, Floats]:
    if isinstance(selection.trials, SquaredError):
        products = selection.trials.table
    else:  # distances do not depend on the origin, but a near one loses fewer digits
        origin = problem.values[selection.best_member]
        products = residual_products(problem.values, origin, problem.truth)
    squares = np.add.outer(products.diagonal(), products.diagonal())
    squares -= 2 * products
    np.fill_diagonal(squares, np.inf)
    return squares.argmin(axis=1), np.sqrt(np.maximum(squares.min(axis=1), 0))


def decompose(selection: Selection, metric: Metric) -> pd.Series[float] | None:
    """Return `BlendResult.decomposition`."""
    if not metric.needs or metric.name not in _STRICTLY_CONVEX:
        return None
    power = metric.power
    (_, parts, loss), own = selection.stages[-1], selection.trials.own_losses**power
    best, typical = own[selection.best_member], parts @ own / parts.sum()
    blended = loss**power if np.count_nonzero(parts) > 1 else best
    terms = {
        "best_member": best,
        "average_member": typical,
        "blend": blended,
        "accuracy": best - typical,
        "diversity": typical - blended,
        "gain": best - blended,
    }
    return pd.Series(terms, name="squared_error" if power == 2 else metric.name)


def summarize(
    problem: Problem, selection: Selection, metric: Metric, estimate: HeldOut | None
) -> pd.DataFrame:
    """Return `BlendResult.summary`."""
    rivals = problem.values[selection.best_member], problem.values.mean(axis=0)
    losses = [selection.stages[-1].loss, *(metric.loss(problem.truth, each) for each in rivals)]
    columns = {"score": metric.score(np.array(losses))}
    if estimate is not None:
        gains = estimate.losses - estimate.losses[0]
        gains[0] = np.nan
        columns["cv_score"] = metric.score(estimate.losses)
        columns |= {
            "gain": gains,
            "low": gains - estimate.margins,
            "high": gains + estimate.margins,
        }
    return pd.DataFrame(columns, index=["blend", "best", "mean"])


def trace(
    problem: Problem, selection: Selection, metric: Metric, estimate: HeldOut | None
) -> pd.DataFrame:
    """Return `BlendResult.path`."""
    newcomers, _, losses = zip(*selection.stages, strict=True)
    columns = {
        "n_members": range(1, len(losses) + 1),
        "member": _index(problem.names)[list(newcomers)],
        "score": metric.score(np.array(losses)),
    }
    if estimate is not None:
        columns["cv_score"] = metric.score(estimate.by_size)
    return pd.DataFrame(columns)

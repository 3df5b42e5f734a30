"""Columns that only restate the probabilities in others."""

from __future__ import annotations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fastens.measures._reading.probabilities import has_fractions
from fastens.measures._reading.truth import TrueLabels


def derived_columns(
    frame: pd.DataFrame, truth: TrueLabels, *, with_averages: bool = True
) -> dict[str, str]:
    """Find the columns that only restate probabilities in others."""
    soft = [name for name in frame.columns if name in truth.class_of]
    if not soft:
        return {}
    P, found = frame[soft].to_numpy(np.float64), {}
    flipped = np.array([truth.class_of[name] != truth.positive for name in soft])
    of_positive = np.where(flipped, 1 - P, P)
    is_positive = (truth.labels[frame.index] == truth.positive).to_numpy()
    # Of two that sum to 1, keep the better one; where names make them equal, the positive class's.
    misses = np.abs(of_positive - is_positive[:, None]).mean(axis=0) + 0.01 * flipped
    off_one = _squared_distances(P, 1 - P) / len(P)
    for j, k in np.argwhere((off_one < 1e-5) & (misses[:, None] > misses)):
        found[soft[j]] = f"the other class's probability, 1 - {soft[k]}"
    rest = [j for j, name in enumerate(soft) if name not in found]
    # An average need not name the class that its parts name.
    for table in [P, of_positive][: 1 + flipped.any()] if with_averages else ():
        found |= {soft[rest[j]]: "an average of other columns" for j in _averages(table[:, rest])}

    def votes(name: str) -> bytes:
        return (truth.votes(frame[name]) == truth.positive).to_numpy().tobytes()

    sources = {((P[:, j] >= 0.5) != flipped[j]).tobytes(): soft[j] for j in rest}
    for name in frame.columns.difference(soft, sort=False):
        # Fractions here are faulty probabilities or logits, which restate nothing.
        if not has_fractions(frame[name]) and (source := sources.get(votes(name))):
            found[name] = f"the same votes as {source}"
    return found


def _averages(P: NDArray[np.float64]) -> list[int]:
    """Return the columns that are a weighted mean of others, and no near copy of any one."""
    from scipy.optimize import nnls

    n_rows, size = P.shape
    if size < 3:
        return []
    apart = _squared_distances(P, P) + np.diag(np.full(size, np.inf))
    slack = 0.05**2 * apart.min(axis=1) - 1e-9  # allows for rounding
    if n_rows < 3 * size:  # free weights would fit anything, so try equal ones
        misfit = ((size * P - P.sum(axis=1, keepdims=True)) ** 2).sum(axis=0) / (size - 1) ** 2
        return [int(j) for j in np.flatnonzero(misfit < slack)]
    # One inverse gives each column's misfit under weights of any sign, which rules out most.
    misfit = 1 / np.linalg.inv(P.T @ P + 1e-9 * n_rows * np.eye(size)).diagonal()
    suspects = np.flatnonzero(misfit < slack)
    return [int(j) for j in suspects if nnls(np.delete(P, j, 1), P[:, j])[1] ** 2 < slack[j]]


def _squared_distances(A: NDArray[np.float64], B: NDArray[np.float64]) -> NDArray[np.float64]:
    distances: NDArray[np.float64] = (A**2).sum(axis=0)[:, None] + (B**2).sum(axis=0) - 2 * A.T @ B
    return distances

"""Drift on any data set, by swapping its features with noise."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastens._core.checks import check_int
from fastens._core.indicators import as_numbers
from fastens.datasets._drifting import Schedule
from fastens.datasets._sample import Chunk, Floats, Sample, Seed, take


def make_feature_swap(
    X: Any,
    y: ArrayLike,
    *,
    overlap: int = 0,
    n_samples: int | None = None,
    period: int | None = None,
    width: float = 0,
    random_state: Seed = None,
) -> Sample:
    """Give a data set two concepts, as in appendix A.1 of Stapenhurst's thesis.

    The rows are shuffled. The features are z-scored over all rows, and followed by as many columns
    of standard normal noise. In the second concept, all but `overlap` of the features, chosen at
    random, trade places with their columns of noise.

    Parameters
    ----------
    X : array-like of shape (n_rows, n_features)
        A table of numbers or categories. As in the studies, missing values are filled in, and a
        column of 3 to 100 categories becomes a feature for each.
    y : array-like of shape (n_rows,)
        Labels of any type.
    overlap : int, default=0
        The features that the concepts share: with all, nothing changes.
    n_samples : int, optional
        By default every row, once. A longer stream repeats the rows, with fresh noise.
    period : int, optional
        The rows of each concept; by default half of the data set's.
    width : float, default=0
        The length of a change, as for `make_plane`.
    random_state : int, Generator, RandomState or None, default=None
        The seed. With the same one, a smaller sample is the start of a larger.

    Returns
    -------
    Sample
        ``X`` of shape (n_samples, 2 * n_features) and ``y``, with ``.drifts`` and ``.chunks()``.
    """
    features, labels = z_scores(as_numbers(X)), np.array(y)
    n_rows, n_features = features.shape
    if labels.shape != (n_rows,):
        raise ValueError(f"X has {n_rows:,} rows, but y has shape {labels.shape}")
    overlap = check_int("overlap", overlap, 0, n_features)
    schedule = Schedule.checked((n_rows + 1) // 2 if period is None else period, width)
    source = partial(_swapped, features, labels, overlap, schedule)
    changes = schedule.period if overlap < n_features else None
    return take(source, n_rows if n_samples is None else n_samples, random_state, changes)


def _swapped(
    X: Floats, y: NDArray[Any], overlap: int, schedule: Schedule, seed: int, size: int
) -> Iterator[Chunk]:
    rng = np.random.default_rng(seed)
    order, moves = rng.permutation(len(X)), rng.permutation(X.shape[1]) >= overlap
    for chunk, (concept, _) in enumerate(schedule.draws(seed, size, 2, 0)):
        rows = order[(chunk * size + np.arange(size)) % len(X)]
        noise = rng.standard_normal((size, X.shape[1]))
        yield swap(X[rows], noise, moves & (concept[:, None] == 1)), y[rows]


def swap(X: Floats, noise: Floats, moved: NDArray[np.bool_]) -> Floats:
    """Put the noise beside the features, with the two exchanged wherever `moved` is true."""
    return np.concatenate([np.where(moved, noise, X), np.where(moved, X, noise)], axis=-1)


def z_scores(X: Floats) -> Floats:
    """Scale each feature to mean 0 and variance 1. A constant becomes 0."""
    # Scaling by a power of two is exact, and keeps the squares from overflowing.
    X = np.ldexp(X, -np.frexp(np.abs(X).max(axis=0))[1])
    scores: Floats = (X - X.mean(axis=0)) / np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), np.inf)
    return scores

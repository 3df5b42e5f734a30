"""What every generator returns: the first rows of an endless stream.

A generator is a check of its options around a *source*, a function that takes a seed and a size
and yields chunks of that size for ever. A source draws whole rows, one call to each of its random
generators for a chunk, so that its rows do not depend on the size.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastens._core.checks import check_int, resolve_seed
from fastens._core.labels import class_array, code_labels

Floats: TypeAlias = NDArray[np.float64]
Chunk: TypeAlias = tuple[Floats, NDArray[Any]]
Seed: TypeAlias = int | np.random.Generator | np.random.RandomState | None


class Sample(tuple[Floats, NDArray[Any]]):
    """The pair ``(X, y)`` that a generator returns. There is no need to construct one.

    Attributes
    ----------
    drifts : ndarray of int
        The first row of each new concept, or the middle of a gradual change. Empty if the concept
        never changes, or changes all the time.
    """

    drifts: NDArray[np.int64]
    _source: Callable[[int], Iterator[Chunk]]
    _find_drifts: Callable[[int], NDArray[np.int64]]  # among any number of first rows

    def chunks(self, n_samples: int | None = None, *, chunk_size: int = 10_000) -> Iterator[Chunk]:
        """Iterate over the stream that starts with this sample, holding one chunk at a time.

        Parameters
        ----------
        n_samples : int, optional
            The number of rows. By default the stream never ends.
        chunk_size : int, default=10_000
            The rows in each chunk but the last. The rows do not depend on it.

        Returns
        -------
        iterator of (X, y)
            The chunks in order, as `fastens.online.prequential` takes them.

        Examples
        --------
        >>> from fastens.datasets import make_sea
        >>> [len(y) for X, y in make_sea(random_state=0).chunks(25_000)]
        [10000, 10000, 5000]
        """
        size = check_int("chunk_size", chunk_size, 1)
        if n_samples is None:
            return self._source(size)
        total = check_int("n_samples", n_samples, 1)
        remaining = zip(range(total, 0, -size), self._source(min(size, total)), strict=False)
        return ((X[:left], y[:left]) for left, (X, y) in remaining)


def take(
    source: Callable[[int, int], Iterator[Chunk]],
    n_samples: int,
    random_state: Seed,
    period: int | None = None,
    concepts: Sequence[int] = (0, 1),
) -> Sample:
    """Return the start of a source, whose `concepts` take turns for `period` rows each."""
    seeded = partial(source, resolve_seed(random_state))
    return start_of(seeded, n_samples, partial(periodic, period, concepts=concepts))


def start_of(
    seeded: Callable[[int], Iterator[Chunk]],
    n_samples: int,
    find_drifts: Callable[[int], NDArray[np.int64]],
) -> Sample:
    """Return the start of a source that has its seed."""
    n_samples = check_int("n_samples", n_samples, 1)
    sample = Sample(next(seeded(n_samples)))
    sample.drifts = find_drifts(n_samples)
    sample._source, sample._find_drifts = seeded, find_drifts
    return sample


def periodic(
    period: int | None, n_samples: int, concepts: Sequence[int] = (0, 1)
) -> NDArray[np.int64]:
    """Return the rows at which a concept gives way to a different one."""
    rows = np.arange(period or n_samples, n_samples, period or 1)
    return rows[np.resize(np.roll(concepts, -1) != concepts, len(rows))]


def check_labels(y: ArrayLike, n_rows: int) -> NDArray[Any]:
    """Return a copy of a table's labels, as numbers or as text."""
    codes, book = code_labels(y, n_rows)
    return np.asarray(class_array(list(book))[codes])

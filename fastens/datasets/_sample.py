"""What every generator returns: the first rows of an endless stream.

A generator is a check of its options around a *source*, a function that takes a seed and a size
and yields chunks of that size for ever. A source draws whole rows, one call to each of its random
generators for a chunk, so that its rows do not depend on the size.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastens._core.checks import check_int, resolve_seed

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
) -> Sample:
    """Return the start of a source, whose concept changes every `period` rows."""
    n_samples = check_int("n_samples", n_samples, 1)
    seeded = partial(source, resolve_seed(random_state))
    sample = Sample(next(seeded(n_samples)))
    sample.drifts = np.arange(period or n_samples, n_samples, period or 1)
    sample._source = seeded
    return sample

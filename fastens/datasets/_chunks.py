"""A data set that is read as it is used."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Iterator
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from fastens._core.coded import Coded
from fastens.datasets._reading.limits import BATCH_CELLS
from fastens.datasets._sample import Chunk

if TYPE_CHECKING:
    from pandas import DataFrame

    from fastens.datasets._reading.cells import Source
    from fastens.datasets._reading.encoder import Encoder

_ROWS = 10_000


class Chunks:
    """An iterator of pairs (X, y), as `read_chunks` returns it. See there for its attributes."""

    def __init__(
        self,
        name: str,
        opening: AbstractContextManager[Source],
        label: str | int | None,
        size: int | None = None,
        is_held: bool = False,
    ) -> None:
        self.name = name
        self._reading = _read(opening, label, is_held)
        self._encoder: Encoder = next(self._reading)  # so that a bad file is refused at once
        self.label, self.feature_names = self._encoder.label, self._encoder.feature_names
        size = size or max(1, min(_ROWS, BATCH_CELLS // len(self.feature_names)))
        self._chunks = self._reading if is_held else _resized(self._reading, size)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Chunk:
        return next(self._chunks)

    def frames(self) -> Iterator[tuple[DataFrame, NDArray[Any]]]:
        """Pass over the chunks with each X as a DataFrame, in which categories are categoricals."""
        return ((Coded(X, self.feature_names, self.categories).frame(), y) for X, y in self)

    def close(self) -> None:
        """Close the file without reading the rest."""
        self._reading.close()

    @property
    def categories(self) -> dict[str, tuple[str, ...]]:
        """The categories read so far, in the order of their codes."""
        return self._encoder.categories

    @property
    def classes(self) -> dict[Any, int]:
        """The number of rows read so far in each class."""
        return dict(self._encoder.classes)

    @property
    def notes(self) -> tuple[str, ...]:
        """What was skipped, assumed, encoded or left out so far."""
        return self._encoder.notes


def _read(
    opening: AbstractContextManager[Source], label: str | int | None, is_held: bool
) -> Generator[Any, None, None]:
    """Yield the encoder and then its chunks, with the file open for just that long."""
    from fastens.datasets._reading.encoder import Encoder

    with opening as source:
        yield (encoder := Encoder(source, label, is_held))
        yield from encoder


def _resized(chunks: Iterable[Chunk], size: int) -> Iterator[Chunk]:
    waiting, n_waiting = list[Chunk](), 0
    for X, y in chunks:
        X = np.ascontiguousarray(X)
        while n_waiting + len(y) >= size:
            rest = size - n_waiting
            yield _joined([*waiting, (X[:rest], y[:rest])]) if waiting else (X[:rest], y[:rest])
            X, y, waiting, n_waiting = X[rest:], y[rest:], [], 0
        if len(y):
            waiting.append((X, y))
            n_waiting += len(y)
    if waiting:
        yield _joined(waiting)


def _joined(chunks: list[Chunk]) -> Chunk:
    return np.concatenate([X for X, _ in chunks]), np.concatenate([y for _, y in chunks])

"""Which replicates each block holds: as planned, and as found in a folder."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np

Span: TypeAlias = tuple[int, int]


@dataclass(frozen=True)
class PlannedSpans:
    """The blocks of a run, in order. There may be billions, so they are never listed.

    The first few grow in size, and the others start at regular steps.
    """

    growing: list[Span]
    starts: range
    block_size: int

    @classmethod
    def of(cls, n_replicates: int, least: int, most: int) -> Self:
        """Cut replicates into blocks of a hundredth of their start, from `least` to `most`."""
        growing, start, most = [], 0, max(least, most)
        while start < n_replicates and (size := max(least, start // 100)) < most:
            growing.append((start, min(start + size, n_replicates)))
            start += size
        return cls(growing, range(start, n_replicates, most), most)

    def every(self, step: int, first: int) -> PlannedSpans:
        """Return every `step`-th block, from number `first`, which is less than `step`."""
        later = self.starts.start + (first - len(self.growing)) % step * self.block_size
        starts = range(later, self.starts.stop, step * self.block_size)
        return PlannedSpans(self.growing[first::step], starts, self.block_size)

    @property
    def n_replicates(self) -> int:
        """How many replicates the blocks hold."""
        total = sum(stop - start for start, stop in self.growing)
        if self.starts:
            last = min(self.block_size, self.starts.stop - self.starts[-1])
            total += (len(self.starts) - 1) * self.block_size + last
        return total

    def __iter__(self) -> Iterator[Span]:
        yield from self.growing
        for start in self.starts:
            yield start, min(start + self.block_size, self.starts.stop)


class StoredSpans:
    """The blocks of a folder, in order and in 16 bytes each. Of two with one start, the longer."""

    def __init__(self, spans: Iterable[Span]) -> None:
        starts, stops = np.fromiter(spans, np.dtype((np.int64, 2))).T
        order = np.lexsort((-stops, starts))
        self._starts, longest = np.unique(starts[order], return_index=True)
        self._stops = stops[order[longest]]

    def stop_of(self, start: int) -> int:
        """Return where the block that begins at `start` stops, or 0 if there is none."""
        at = self._starts.searchsorted(start)
        return int(self._stops[at]) if at < len(self._starts) and self._starts[at] == start else 0

    def count_before(self, stop: int) -> int:
        """Return how many of the replicates before `stop` the blocks hold."""
        return int((self._stops.clip(max=stop) - self._starts).clip(min=0).sum())

    def __iter__(self) -> Iterator[Span]:
        return zip(map(int, self._starts), map(int, self._stops), strict=True)

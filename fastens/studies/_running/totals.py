"""A study's table, merged block by block: as they are computed, or from a folder."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from fastens.studies._running.folder import Folder, first_replicates
from fastens.studies._running.spans import Span, StoredSpans
from fastens.studies._running.study import Study
from fastens.studies._running.summary import Records, Summary

if TYPE_CHECKING:
    from pandas import DataFrame


class Totals:
    """The summary of the blocks so far, merged in the order in which they come."""

    def __init__(self, study: Study) -> None:
        self._study, self.n_finished = study, 0
        self.summary: Summary | None = None
        self._first: Records = {}

    def add(self, records: Records, summary: Summary | None = None) -> None:
        """Take a block, with its summary if that is at hand."""
        visible = self._study.visible(records)
        self._first = self._first or {name: column[:1].copy() for name, column in visible.items()}
        _check_same_columns(self._first, visible)
        summary = summary or self._study.summarize(records)
        self.summary = summary if self.summary is None else self.summary.merge(summary)
        self.n_finished += int(np.ptp(records["replicate"])) + 1

    def table(self) -> DataFrame:
        """Return the study's table, which is empty if there was no block."""
        import pandas as pd

        return pd.DataFrame() if self.summary is None else self._study.tabulate(self.summary)


@dataclass(frozen=True)
class StoredBlocks:
    """Blocks that are read only when they are wanted."""

    folder: Folder
    spans: Iterable[Span]
    n_replicates: int

    def __iter__(self) -> Iterator[Records]:
        for start, stop in self.spans:
            if (records := self._read(start, stop)) is None:
                raise self._lost(start, stop)
            yield records

    def summarize(self, study: Study) -> tuple[Totals, StoredBlocks]:
        """Read every block. Return the totals of those that are sound, and those blocks."""
        totals = Totals(study)

        def sound() -> Iterator[Span]:
            for start, stop in self.spans:
                if start < self.n_replicates and (records := self._read(start, stop)):
                    totals.add(records)
                    yield start, stop

        return totals, StoredBlocks(self.folder, StoredSpans(sound()), self.n_replicates)

    def _read(self, start: int, stop: int) -> Records | None:
        """Return a block, or None if it is damaged."""
        stored = stop
        if not self.folder.has_block(start, stop):
            # The study may have been extended, which replaces its last block.
            stored = self.folder.list_blocks().stop_of(start)
            if stored < min(stop, self.n_replicates):
                raise self._lost(start, stop)
        records = self.folder.read_block(start, stored)
        return records and first_replicates(records, min(stop, self.n_replicates))

    def _lost(self, start: int, stop: int) -> OSError:
        return OSError(
            f"the records of replicates {start:,} to {stop - 1:,} are no longer in "
            f"{self.folder.path}; run the study again to recompute them"
        )


def _check_same_columns(first: Records, later: Records) -> None:
    """Refuse a block whose columns cannot be joined to those of the first."""
    if first.keys() != later.keys():
        raise ValueError(
            f"every replicate must give the same keys, but replicate {first['replicate'][0]} "
            f"gave {_keys(first)} and replicate {later['replicate'][0]} gave {_keys(later)}"
        )
    for name, column in first.items():
        if (column.dtype.kind == "U") != (later[name].dtype.kind == "U"):
            raise TypeError(f"{name!r} is text in some replicates and a number in others")


def _keys(records: Records) -> list[str]:
    return [name for name in records if name != "replicate"]

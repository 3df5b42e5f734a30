"""Run any study block by block, resume it from its folder, or read it back."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from fastens._core.checks import check_int, resolve_jobs
from fastens._core.progress import ProgressBar
from fastens._core.threads import split
from fastens.studies._running.executors import Shard, check_executor, run_blocks
from fastens.studies._running.folder import RESULTS, Folder, first_replicates
from fastens.studies._running.manifest import make_manifest
from fastens.studies._running.report import write_study_report
from fastens.studies._running.result import StudyResult
from fastens.studies._running.study import Study
from fastens.studies._running.summary import Records, Summary

_MOST_TO_CHECK, _SECONDS_TO_CHECK = 200, 1.0


def execute(
    study: Study,
    *,
    n_replicates: int,
    n_jobs: int | None = None,
    out: str | os.PathLike[str] | None = None,
    executor: Any = None,
) -> StudyResult:
    """Run a study's first `n_replicates` replicates, but for those that `out` already holds."""
    n_replicates = check_int("n_replicates", n_replicates, 1)
    resolve_jobs(n_jobs)
    check_executor(executor)
    try:
        if out is not None:
            folder = Folder.for_writing(out, make_manifest(study, n_replicates))
            return _run_into(folder, study, n_replicates, n_jobs, executor)
        if isinstance(executor, Shard):
            raise ValueError("shards share a folder, so they need out (--out)")
        totals, kept = _Totals(study), []
        blocks = run_blocks(study, split(n_replicates, study.block_size), n_jobs, executor)
        with closing(blocks), ProgressBar(study.name, n_replicates) as progress:
            for records, summary in blocks:
                totals.add(records, summary)
                kept.append(records)
                progress.update(totals.n_finished)
        return totals.result(n_replicates, kept)
    except BaseException:
        study.cancel()
        raise


def load(path: str | os.PathLike[str]) -> StudyResult:
    """Read a study back from its folder, finished or not.

    Parameters
    ----------
    path : path
        What was given to the study as ``out``.

    Returns
    -------
    StudyResult
        Of the blocks that are there and sound: ``n_finished`` of ``n_replicates``. A folder holds
        no data, so ``replicate(i)`` is not available.
    """
    folder = Folder.for_reading(path)
    study = Study.without_data(folder.manifest)
    return _collect(folder, study, folder.manifest["n_replicates"])


def _run_into(
    folder: Folder, study: Study, n_replicates: int, n_jobs: int | None, executor: Any
) -> StudyResult:
    stored, spans = folder.list_blocks(), list(folder.spans(n_replicates))
    if study.is_opaque:
        _check_function(folder, study, stored)
    if isinstance(executor, Shard):
        spans = spans[(executor.index - 1) % executor.count :: executor.count]
    found = {
        start: stored[start]
        for start, stop in spans
        if stored.get(start, 0) >= stop and folder.read_block(start, stored[start])
    }
    missing = (span for span in spans if span[0] not in found)
    blocks, totals = run_blocks(study, missing, n_jobs, executor), _Totals(study)
    size = sum(stop - start for start, stop in spans)
    with closing(blocks), ProgressBar(study.name, size) as progress:
        for start, stop in spans:
            if start in found:
                totals.add(*_StoredBlocks(folder, {start: found[start]}, stop))
            else:
                records, summary = next(blocks)
                totals.add(records, summary)
                folder.write_block(start, stop, records, stored.get(start))
            progress.update(totals.n_finished)

    if isinstance(executor, Shard):
        result = _collect(folder, study, n_replicates)
    else:
        result = totals.result(
            n_replicates, _StoredBlocks(folder, dict(spans) | found, n_replicates)
        )
    is_whole = result.complete and n_replicates == folder.manifest["n_replicates"]
    is_stale = len(found) < len(spans)  # a block that is computed again may round differently
    if is_whole and (is_stale or not all((folder.path / name).exists() for name in RESULTS)):
        write_study_report(folder.path, study, result.table, n_replicates)
    return result


def _check_function(folder: Folder, study: Study, stored: dict[int, int]) -> None:
    """Tell whether a user's function is still the one that filled the folder, by calling it.

    One replicate is too few where a result is a yes or a no, so go on for a moment.
    """
    deadline = time.monotonic() + _SECONDS_TO_CHECK
    blocks = filter(None, (folder.read_block(*span) for span in stored.items()))
    rows = ((block, i) for block in blocks for i in range(len(block["replicate"])))
    for block, i in islice(rows, _MOST_TO_CHECK):
        number = int(block["replicate"][i])
        ours = study.run_block(number, number + 1)
        if block.keys() != ours.keys() or not all(_is_same(block[k][i], ours[k][0]) for k in ours):
            raise folder.refusal(
                f"holds other records for replicate {number}: the function has changed, or its "
                "results do not follow from its generator alone"
            )
        if time.monotonic() > deadline:
            return


def _is_same(a: Any, b: Any) -> bool:
    return bool(a == b or (a != a and b != b))


def _collect(folder: Folder, study: Study, n_replicates: int) -> StudyResult:
    """Summarize the sound blocks among a folder's first replicates."""
    totals, sound = _Totals(study), {}
    for start, stop in folder.list_blocks().items():
        if start < n_replicates and (records := folder.read_block(start, stop)):
            totals.add(first_replicates(records, n_replicates))
            sound[start] = stop
    return totals.result(n_replicates, _StoredBlocks(folder, sound, n_replicates))


@dataclass(frozen=True)
class _StoredBlocks:
    """Blocks that are read only when they are wanted."""

    folder: Folder
    spans: dict[int, int]
    n_replicates: int

    def __iter__(self) -> Iterator[Records]:
        for start, stop in self.spans.items():
            # The study may have been extended since, which replaces its last block.
            records = self.folder.read_block(start, stop) or self.folder.read_block(
                start, max(stop, self.folder.list_blocks().get(start, stop))
            )
            if records is None:
                raise OSError(
                    f"the records of replicates {start:,} to {stop - 1:,} are no longer in "
                    f"{self.folder.path}; run the study again to recompute them"
                )
            yield first_replicates(records, min(stop, self.n_replicates))


class _Totals:
    """The summary of the blocks so far, merged in the order in which they come."""

    def __init__(self, study: Study) -> None:
        self._study, self.n_finished = study, 0
        self._summary: Summary | None = None
        self._first: Records = {}

    def add(self, records: Records, summary: Summary | None = None) -> None:
        self._first = self._first or {name: column[:1].copy() for name, column in records.items()}
        _check_same_columns(self._first, records)
        summary = summary or Summary.of(records, self._study.group_by, self._study.against)
        self._summary = summary if self._summary is None else self._summary.merge(summary)
        self.n_finished += int(np.ptp(records["replicate"])) + 1

    def result(self, n_replicates: int, blocks: Iterable[Records]) -> StudyResult:
        import pandas as pd

        table = pd.DataFrame() if self._summary is None else self._study.tabulate(self._summary)
        return StudyResult(self._study, n_replicates, self.n_finished, table, blocks)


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

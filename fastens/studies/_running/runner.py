"""Run any study block by block, resume it from its folder, or read it back."""

from __future__ import annotations

import os
import time
from contextlib import closing
from itertools import islice
from typing import Any

from fastens._core.checks import check_int, resolve_jobs
from fastens._core.progress import ProgressBar
from fastens._core.threads import split
from fastens.studies._running.executors import Shard, check_executor, run_blocks
from fastens.studies._running.folder import RESULTS, Folder, first_replicates
from fastens.studies._running.manifest import make_manifest
from fastens.studies._running.memory import check_records_fit
from fastens.studies._running.report import write_study_report
from fastens.studies._running.result import ShardResult, StudyResult
from fastens.studies._running.spans import PlannedSpans, StoredSpans
from fastens.studies._running.study import Study
from fastens.studies._running.summary import Records
from fastens.studies._running.totals import StoredBlocks, Totals

_MOST_TO_CHECK, _SECONDS_TO_CHECK = 200, 1.0
_MANY_REPLICATES = 10**7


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
        return _run_in_memory(study, n_replicates, n_jobs, executor)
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
    return _collect(folder, study, folder.list_blocks(), folder.manifest["n_replicates"])


def _run_in_memory(
    study: Study, n_replicates: int, n_jobs: int | None, executor: Any
) -> StudyResult:
    check_records_fit(n_replicates)
    if study.is_opaque and executor is None and n_replicates > _MANY_REPLICATES:
        # A whole block of a user's function may take an hour.
        check_records_fit(n_replicates, study.run_block(0, 1))
    totals, kept = Totals(study), list[Records]()
    blocks = run_blocks(study, split(n_replicates, study.block_size), n_jobs, executor)
    with closing(blocks), ProgressBar(study.name, n_replicates) as progress:
        for records, summary in blocks:
            if not kept:
                check_records_fit(n_replicates, records, n_replicates // study.block_size)
            totals.add(records, summary)
            kept.append(records)
            progress.update(totals.n_finished)
    return StudyResult(study, n_replicates, totals.n_finished, totals.table(), kept)


def _run_into(
    folder: Folder, study: Study, n_replicates: int, n_jobs: int | None, executor: Any
) -> StudyResult:
    spans = folder.spans(n_replicates)
    if isinstance(executor, Shard):
        spans = spans.every(executor.count, (executor.index - 1) % executor.count)
    # A block that is computed again may round differently, so it outdates the report.
    totals, is_stale = _fill(folder, study, spans, n_jobs, executor)

    if not isinstance(executor, Shard):
        blocks = StoredBlocks(folder, spans, n_replicates)
        result = StudyResult(study, n_replicates, totals.n_finished, totals.table(), blocks)
    elif (n_stored := (stored := folder.list_blocks()).count_before(n_replicates)) < n_replicates:
        return ShardResult(study, n_stored, StoredBlocks(folder, stored, n_replicates), totals)
    else:
        result = _collect(folder, study, stored, n_replicates)
    is_whole = result.complete and n_replicates == folder.manifest["n_replicates"]
    if is_whole and (is_stale or not all((folder.path / name).exists() for name in RESULTS)):
        write_study_report(folder.path, study, result.table, n_replicates)
    return result


def _fill(
    folder: Folder, study: Study, spans: PlannedSpans, n_jobs: int | None, executor: Any
) -> tuple[Totals, bool]:
    """Read each block, or else compute and store it. Also tell whether any was computed."""
    stored = folder.list_blocks()
    if study.is_opaque:
        _check_function(folder, study, stored)
    missing = ((start, stop) for start, stop in spans if stored.stop_of(start) < stop)
    blocks, totals, has_computed = (
        run_blocks(study, missing, n_jobs, executor),
        Totals(study),
        False,
    )
    with closing(blocks), ProgressBar(study.name, spans.n_replicates) as progress:
        for start, stop in spans:
            end = stored.stop_of(start)
            if end >= stop and (found := folder.read_block(start, end)):
                totals.add(first_replicates(found, stop))
            else:
                if end < stop:
                    records, summary = next(blocks)
                else:  # damaged, which only reading it could show
                    ((records, summary),) = run_blocks(study, [(start, stop)], n_jobs, executor)
                totals.add(records, summary)
                folder.write_block(start, stop, records, end)
                has_computed = True
            progress.update(totals.n_finished)
    return totals, has_computed


def _check_function(folder: Folder, study: Study, stored: StoredSpans) -> None:
    """Tell whether a user's function is still the one that filled the folder, by calling it.

    One replicate is too few where a result is a yes or a no, so go on for a moment.
    """
    deadline = time.monotonic() + _SECONDS_TO_CHECK
    blocks = filter(None, (folder.read_block(*span) for span in stored))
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


def _collect(folder: Folder, study: Study, stored: StoredSpans, n_replicates: int) -> StudyResult:
    """Summarize the sound blocks among a folder's first replicates."""
    totals, sound = StoredBlocks(folder, stored, n_replicates).summarize(study)
    return StudyResult(study, n_replicates, totals.n_finished, totals.table(), sound)

"""Run any study block by block, resume it from its folder, or read it back."""

from __future__ import annotations

import os
from contextlib import closing
from typing import Any

from fastens._core.checks import check_int, resolve_jobs
from fastens._core.progress import ProgressBar
from fastens._core.threads import split
from fastens.studies._running.executors import DryRun, Shard, check_executor, run_blocks
from fastens.studies._running.folder import RESULTS, Folder, first_replicates
from fastens.studies._running.functions import check_functions
from fastens.studies._running.manifest import make_manifest
from fastens.studies._running.memory import check_records_fit
from fastens.studies._running.report import write_study_report
from fastens.studies._running.result import ShardResult, StudyResult
from fastens.studies._running.spans import PlannedSpans, StoredSpans
from fastens.studies._running.study import Study
from fastens.studies._running.summary import Records
from fastens.studies._running.totals import StoredBlocks, Totals

_MANY_REPLICATES = 10**7


def execute(
    study: Study,
    *,
    n_replicates: int,
    n_jobs: int | None = None,
    out: str | os.PathLike[str] | None = None,
    executor: Any = None,
    part: str | None = None,
) -> StudyResult:
    """Run a study's first `n_replicates` replicates, but for those that `out` already holds.

    `part` names the study within a sweep, which has checked its functions and writes the report.
    """
    n_replicates = check_int("n_replicates", n_replicates, 1)
    resolve_jobs(n_jobs)
    check_executor(executor)
    if isinstance(executor, DryRun):
        return StudyResult(study, n_replicates, Totals(study), [])
    try:
        if out is not None:
            folder = Folder.for_writing(out, make_manifest(study, n_replicates))
            if part is None:
                check_functions(folder, study)
            return _run_into(folder, study, n_replicates, n_jobs, executor, part)
        if isinstance(executor, Shard):
            raise ValueError("shards share a folder, so they need out (--out)")
        return _run_in_memory(study, n_replicates, n_jobs, executor, part)
    except BaseException:
        study.cancel()
        raise


def load_study(path: str | os.PathLike[str], n_replicates: int | None = None) -> StudyResult:
    """Read back a folder's first replicates; by default all that were asked for."""
    folder = Folder.for_reading(path)
    study = Study.without_data(folder.manifest)
    n_replicates = n_replicates or folder.manifest["n_replicates"]
    return collect(folder, study, folder.list_blocks(), n_replicates)


def _run_in_memory(
    study: Study, n_replicates: int, n_jobs: int | None, executor: Any, part: str | None
) -> StudyResult:
    check_records_fit(n_replicates)
    if study.is_opaque and executor is None and n_replicates > _MANY_REPLICATES:
        # A whole block of a user's function may take an hour.
        check_records_fit(n_replicates, study.run_block(0, 1))
    totals, kept = Totals(study), list[Records]()
    blocks = run_blocks(study, split(n_replicates, study.block_size), n_jobs, executor)
    with closing(blocks), ProgressBar(part or study.name, n_replicates) as progress:
        for records, summary in blocks:
            if not kept:
                check_records_fit(n_replicates, records, n_replicates // study.block_size)
            totals.add(records, summary)
            kept.append(records)
            progress.update(totals.n_finished)
    return StudyResult(study, n_replicates, totals, kept)


def _run_into(
    folder: Folder,
    study: Study,
    n_replicates: int,
    n_jobs: int | None,
    executor: Any,
    part: str | None,
) -> StudyResult:
    spans = folder.spans(n_replicates)
    if isinstance(executor, Shard):
        spans = spans.every(executor.count, (executor.index - 1) % executor.count)
    # A block that is computed again may round differently, so it outdates the report.
    totals, is_stale = _fill(folder, study, spans, n_jobs, executor, part or study.name)

    if not isinstance(executor, Shard):
        blocks = StoredBlocks(folder, spans, n_replicates)
        result = StudyResult(study, n_replicates, totals, blocks)
    elif (n_stored := (stored := folder.list_blocks()).count_before(n_replicates)) < n_replicates:
        return ShardResult(study, n_stored, StoredBlocks(folder, stored, n_replicates), totals)
    else:
        result = collect(folder, study, stored, n_replicates)
    result._folder_holds_more = n_replicates < folder.manifest["n_replicates"]
    is_whole = part is None and result.complete and not result._folder_holds_more
    if is_whole and (is_stale or not all((folder.path / name).exists() for name in RESULTS)):
        write_study_report(folder.path, result)
    return result


def _fill(
    folder: Folder, study: Study, spans: PlannedSpans, n_jobs: int | None, executor: Any, title: str
) -> tuple[Totals, bool]:
    """Read each block, or else compute and store it. Also tell whether any was computed."""
    stored = folder.list_blocks()
    missing = ((start, stop) for start, stop in spans if stored.stop_of(start) < stop)
    blocks, totals, has_computed = (
        run_blocks(study, missing, n_jobs, executor),
        Totals(study),
        False,
    )
    with closing(blocks), ProgressBar(title, spans.n_replicates) as progress:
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


def collect(folder: Folder, study: Study, stored: StoredSpans, n_replicates: int) -> StudyResult:
    """Summarize the sound blocks among a folder's first replicates."""
    totals, sound = StoredBlocks(folder, stored, n_replicates).summarize(study)
    return StudyResult(study, n_replicates, totals, sound)

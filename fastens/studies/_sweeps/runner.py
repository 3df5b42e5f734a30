"""Run a sweep, and read a sweep or a study back from its folder."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from fastens._core.checks import resolve_jobs
from fastens.studies._running.executors import Shard, check_executor
from fastens.studies._running.folder import Folder, check_path
from fastens.studies._running.functions import check_functions
from fastens.studies._running.manifest import (
    NAME,
    SWEEP_FORMAT,
    parse_manifest,
    resolve_study_seed,
)
from fastens.studies._running.memory import check_records_fit
from fastens.studies._running.result import StudyResult
from fastens.studies._running.runner import collect, execute, load_study
from fastens.studies._sweeps.folder import (
    check_folder,
    claim_folder,
    describe_sweep,
    is_begun,
    read_sweep_manifest,
    study_folder,
)
from fastens.studies._sweeps.plan import Part, naming, plan, title
from fastens.studies._sweeps.report import write_sweep_report
from fastens.studies._sweeps.result import SweepResult


def sweep(
    study: Callable[..., StudyResult],
    data: Mapping[str, Any] | None = None,
    grid: Mapping[str, Iterable[Any]] | None = None,
    *,
    random_state: Any = None,
    n_jobs: int | None = None,
    out: str | os.PathLike[str] | None = None,
    executor: Any = None,
    **options: Any,
) -> SweepResult:
    """Run a study on each data set, at each point of a grid of its options.

    Every study is checked before any is run. All get the same seed, so each gives what it would
    give alone.

    Parameters
    ----------
    study : callable
        A study of this module, such as `generalization`. For `run`, give ``function`` as an
        option. It gets the data as ``X`` and ``y``, and any key that `run` lacks, by keyword.
    data : mapping of str to (X, y) or Dataset, optional
        The data sets, by name. None for a study that takes none.
    grid : mapping of str to list, optional
        Values for some of the study's options. Every combination is run.
    random_state : int, Generator or None
        The seed. Without one, a seed is drawn and kept in the result.
    n_jobs : int, optional
        The number of threads: one by default, and all cores for -1.
    out : path, optional
        A folder for the records, table, figure and report. Given it again, the sweep resumes, and
        may add data sets, grid values or replicates.
    executor : concurrent.futures.Executor, Dask Client or Shard, optional
        Runs the blocks of replicates in place of a thread pool.
    **options
        The study's other options, such as ``n_replicates``.

    Returns
    -------
    SweepResult
        One table and one figure of all the studies, and each study's own result.

    Notes
    -----
    A folder also takes a new grid key, if one of its values was used before. A sweep of only some
    of the folder's studies leaves the rest there. One that has new studies and lacks one that the
    folder has begun is refused, with the option, seed or data that differs.

    Examples
    --------
    >>> from fastens import studies
    >>> def majority(rng, size):
    ...     return {"right": (rng.random(size) < 0.6).mean() > 0.5}
    >>> found = studies.sweep(studies.run, grid={"size": [5, 25]}, function=majority)
    >>> found.table.columns.tolist()
    ['size', 'count', 'mean_right', 'low_right', 'high_right']
    """
    resolve_jobs(n_jobs)
    check_executor(executor)
    path = None if out is None else check_path(out)
    if path is None and isinstance(executor, Shard):
        raise ValueError("shards share a folder, so they need out (--out)")
    if random_state is not None and isinstance(grid, Mapping) and "random_state" in grid:
        raise ValueError("random_state is both in the grid and an option; give it once")
    seed = resolve_study_seed(random_state, out)
    parts = plan(study, data, grid, options, seed)
    if path is None:
        check_records_fit(sum(part.n_replicates for part in parts))
        return _result(parts, seed, _run(parts, [None] * len(parts), n_jobs, executor))

    manifest = describe_sweep(parts, seed)
    folders = [study_folder(path, entry) for entry in manifest["studies"]]
    check_folder(path, manifest, parts)
    for part, entry, folder in zip(parts, manifest["studies"], folders, strict=True):
        if is_begun(path, entry):
            with naming(part.labels):
                check_functions(Folder.for_reading(folder), part.study)
    is_whole = claim_folder(path, manifest, parts)
    results = _with_other_shards(_run(parts, folders, n_jobs, executor), folders)
    result = _result(parts, seed, results)
    result._folder_holds_more = not is_whole
    if is_whole and result.complete:
        write_sweep_report(path, result)
    return result


def load(path: str | os.PathLike[str]) -> StudyResult | SweepResult:
    """Read a study or a sweep back from its folder, finished or not.

    Parameters
    ----------
    path : path
        What was given to the study or the sweep as ``out``.

    Returns
    -------
    StudyResult or SweepResult
        Of the blocks that are there and sound: ``n_finished`` of ``n_replicates``. A folder holds
        no data, so ``replicate(i)`` is not available.
    """
    path = check_path(path)
    if not (path / NAME).is_file() or parse_manifest(path).get("format") != SWEEP_FORMAT:
        return load_study(path)
    try:
        manifest = read_sweep_manifest(path)
    except ValueError as error:
        raise ValueError(f"{path} {error}") from None
    entries = manifest["studies"]
    results = {
        tuple(entry["labels"].values()): load_study(
            study_folder(path, entry), entry["n_replicates"]
        )
        for entry in entries
        if is_begun(path, entry)
    }
    keys, total = list(entries[0]["labels"]), sum(entry["n_replicates"] for entry in entries)
    return SweepResult(manifest["study"], manifest["seed"], keys, results, total)


def _run(
    parts: list[Part], folders: Iterable[Path | None], n_jobs: int | None, executor: Any
) -> list[StudyResult]:
    results = []
    for i, ((labels, study, n_replicates), folder) in enumerate(zip(parts, folders, strict=True)):
        how = {"n_jobs": n_jobs, "out": folder, "executor": executor}
        if isinstance(executor, Shard):  # in turns, or one job would get every study's first block
            how["executor"] = Shard((executor.index - i) % executor.count, executor.count)
        with naming(labels):
            name = f"{i + 1}/{len(parts)} {title(labels)}"
            results.append(execute(study, n_replicates=n_replicates, part=name, **how))
    return results


def _with_other_shards(results: list[StudyResult], folders: list[Path]) -> list[StudyResult]:
    """Look again at the studies that a shard left unfinished. The last shard finds them done."""
    waiting = {}
    for i, (result, path) in enumerate(zip(results, folders, strict=True)):
        if result.complete:
            continue
        if not (path / NAME).exists():
            return results
        folder, wanted = Folder.for_reading(path), result.n_replicates
        if (stored := folder.list_blocks()).count_before(wanted) < wanted:
            return results
        waiting[i] = folder, result._study, stored, wanted
    return [collect(*waiting[i]) if i in waiting else result for i, result in enumerate(results)]


def _result(parts: list[Part], seed: int, results: list[StudyResult]) -> SweepResult:
    places = [tuple(part.labels.values()) for part in parts]
    by_place = dict(zip(places, results, strict=True))
    total = sum(part.n_replicates for part in parts)
    return SweepResult(parts[0].study.name, seed, list(parts[0].labels), by_place, total)

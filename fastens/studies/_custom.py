"""A study of the user's own replicate function."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import CancelledError
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastens import plots
from fastens._core.checks import check_choice, check_int
from fastens.studies._running.identity import identity
from fastens.studies._running.manifest import resolve_study_seed
from fastens.studies._running.runner import execute
from fastens.studies._running.study import Study
from fastens.studies._running.summary import Records, Summary

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

    from fastens.studies._running.result import StudyResult

Function: TypeAlias = Callable[[np.random.Generator], Mapping[str, Any]]


def run(
    function: Function,
    n_replicates: int = 1000,
    *,
    group_by: str | Sequence[str] | None = None,
    random_state: int | np.random.Generator | np.random.RandomState | None = None,
    n_jobs: int | None = None,
    out: str | os.PathLike[str] | None = None,
    executor: Any = None,
) -> StudyResult:
    """Run your own replicate many times, and tabulate its means with 95% intervals.

    Parameters
    ----------
    function : callable
        ``function(rng)`` runs one replicate and returns a dict of numbers and strings, with the
        same keys every time. Use NaN for a missing number; means leave it out. The NumPy
        generator `rng` depends on the seed and the replicate's number alone.
    n_replicates : int, default=1000
        How many times to call `function`.
    group_by : str or sequence of str, optional
        Keys whose values split the table into rows. By default it has one row.
    random_state : int, Generator or RandomState, optional
        The seed. Without one, a seed is drawn and kept in the result.
    n_jobs : int, optional
        The number of threads: one by default, and all cores for -1. Threads speed up only a
        function that releases the GIL; for plain Python, give a process pool as `executor`.
    out : path, optional
        A folder for the records, table, figure and report. Given it again, the study resumes.
    executor : concurrent.futures.Executor, Dask Client or Shard, optional
        Runs the replicates in place of threads. `n_jobs` is then the number of its workers to keep
        busy, by default as many as this machine has cores. It is left open. A function for a
        process pool cannot be a lambda.

    Returns
    -------
    StudyResult
        Its ``table`` has the `group_by` keys, ``count``, and for every other numeric key
        ``mean_<key>`` with the ends of Student's interval, ``low_<key>`` and ``high_<key>``.
        Its ``replicate(i)`` calls `function` again with that replicate's generator.

    Notes
    -----
    Every study resumes in the same way. A folder of other parameters, seed or data is refused, and
    without `random_state` its own seed is used. A damaged or missing block is computed again.
    Asking for fewer replicates leaves the folder whole. Another kind of processor gives a warning,
    as new blocks may round differently.

    A changed function is refused if its name or a ``partial``'s arguments differ, or any of the
    first replicates, of which up to 200 are computed again for a second.

    Without a folder the records stay in memory, and a run whose records would exceed the machine's
    is refused at once or after its first block. A container's quota is not taken into account.

    Dask gets about two tasks for each thread that its cluster has at the start. If more workers
    will join later, give their final number of threads as `n_jobs`.

    Examples
    --------
    >>> from fastens import studies
    >>> def majority(rng):
    ...     return {"right": (rng.random(25) < 0.6).sum() > 12}
    >>> studies.run(majority, n_replicates=500, random_state=0).table.columns.tolist()
    ['count', 'mean_right', 'low_right', 'high_right']
    """
    if not callable(function):
        raise TypeError(f"function must be callable, got {type(function).__name__}")
    n_replicates = check_int("n_replicates", n_replicates, 1)
    # The function's cost is unknown: a hundred blocks keep workers and the progress bar busy.
    block_size = min(max(n_replicates // 100, 1), FunctionStudy.largest_block)
    study = FunctionStudy(
        function, _check_keys(group_by), resolve_study_seed(random_state, out), block_size
    )
    return execute(study, n_replicates=n_replicates, n_jobs=n_jobs, out=out, executor=executor)


class FunctionStudy(Study):
    """Calls a Python function once for each replicate."""

    name = "custom"
    is_opaque = True
    largest_block = 2000

    def __init__(
        self, function: Function, group_by: tuple[str, ...], seed: int, block_size: int
    ) -> None:
        self.group_by = group_by
        self.seed = seed
        self.block_size = block_size
        self.parameters = {"function": identity(function), "group_by": list(group_by)}
        self._function = function
        self._cancelled = False

    def replicate(self, i: int) -> dict[str, Any]:
        rng = np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=(i,)))
        try:
            row = self._function(rng)
        except Exception as error:
            error.add_note(f"Raised in replicate {i} of seed {self.seed}.")
            raise
        if not isinstance(row, Mapping):
            raise TypeError(
                "function must return a dict, such as {'error': 0.1}, "
                f"but replicate {i} gave {type(row).__name__}"
            )
        return dict(row)

    def run_block(self, start: int, stop: int) -> Records:
        rows = [self.replicate(start)]
        keys = rows[0].keys()
        self._check_result_keys(list(keys))
        for i in range(start + 1, stop):
            if self._cancelled:
                raise CancelledError
            rows.append(self.replicate(i))
            if rows[-1].keys() != keys:
                raise ValueError(
                    f"every replicate must give the same keys, but replicate {start} "
                    f"gave {list(keys)} and replicate {i} gave {list(rows[-1])}"
                )
        columns = {key: _column(key, [row[key] for row in rows], start) for key in keys}
        return {"replicate": np.arange(start, stop), **columns}

    def cancel(self) -> None:
        self._cancelled = True

    def tabulate(self, summary: Summary) -> DataFrame:
        import pandas as pd

        columns: Records = {"count": summary.count}
        for key in summary.columns:
            columns[f"mean_{key}"] = summary.mean(key)
            columns[f"low_{key}"], columns[f"high_{key}"] = summary.interval(key)
        return summary.groups.join(pd.DataFrame(columns))

    def plot(self, table: DataFrame, ax: Axes | None = None) -> Axes:
        return plots.means(table, ax)

    def describe(self) -> str:
        groups = f", for each {' and '.join(self.group_by)}" if self.group_by else ""
        return (
            f"Each replicate is one call of {self.parameters['function']}. The table gives the "
            f"mean of each numeric result with its 95% interval (Student's t){groups}."
        )

    def _check_result_keys(self, keys: list[str]) -> None:
        if not keys:
            raise ValueError("function returned an empty dict")
        for key in keys:
            if not isinstance(key, str):
                raise TypeError(f"the keys that function returns must be strings, got {key!r}")
        if "replicate" in keys:
            raise ValueError("the key 'replicate' is taken by the replicate's number; rename it")
        for key in self.group_by:
            check_choice("group_by", key, keys)


def _check_keys(group_by: object) -> tuple[str, ...]:
    keys = [] if group_by is None else [group_by] if isinstance(group_by, str) else group_by
    if not isinstance(keys, Sequence) or not all(isinstance(key, str) for key in keys):
        raise TypeError(f"group_by must be a key or a list of keys, got {group_by!r}")
    if "count" in keys:
        raise ValueError("cannot group by 'count', which is a column of the table; rename it")
    return tuple(dict.fromkeys(keys))


def _column(key: str, values: list[Any], start: int) -> NDArray[Any]:
    is_text = {_is_text(key, value, i) for i, value in enumerate(values, start)}
    if len(is_text) > 1:
        raise TypeError(f"{key!r} is text in some replicates and a number in others")
    return np.array(values)


def _is_text(key: str, value: object, replicate: int) -> bool:
    if isinstance(value, str | float):
        return isinstance(value, str)
    if isinstance(value, int | np.generic | np.ndarray):
        array = np.asarray(value)
        if array.ndim == 0 and array.dtype.kind in "biuf":
            return False
    shape = f" of shape {value.shape}" if isinstance(value, np.ndarray) else ""
    what = "None (use NaN for a missing number)" if value is None else type(value).__name__ + shape
    raise TypeError(
        f"{key!r} must be one real number (of 64 bits at most) or a string, "
        f"but replicate {replicate} gave {what}"
    )

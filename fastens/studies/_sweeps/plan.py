"""The studies of a sweep, each checked before any is run."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from contextlib import contextmanager
from functools import partial
from itertools import product
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from fastens._core.checks import check_choice
from fastens._core.wording import shown
from fastens.datasets import Dataset
from fastens.studies._aceboost import aceboost
from fastens.studies._custom import run
from fastens.studies._running.executors import DryRun
from fastens.studies._running.identity import identity
from fastens.studies._running.result import StudyResult
from fastens.studies._running.study import Study

Labels: TypeAlias = dict[str, Any]
"""A study's place in a sweep: its data set's name under ``data``, and each grid key's value."""

_HOW_TO_RUN = ("n_jobs", "out", "executor")


class Part(NamedTuple):
    """One study of a sweep."""

    labels: Labels
    study: Study
    n_replicates: int


def title(labels: Labels) -> str:
    """Name a study of a sweep, as in "wine, n_members = 5"."""
    return ", ".join(str(v) if key == "data" else f"{key} = {v}" for key, v in labels.items())


@contextmanager
def naming(labels: Labels) -> Iterator[None]:
    """Say in which study of the sweep an error arose."""
    try:
        yield
    except Exception as error:
        if type(error) in (ValueError, TypeError) and len(error.args) == 1:
            error.args = (f"{title(labels)}: {error}",)
        else:
            error.add_note(f"Raised in the sweep's study of {title(labels)}.")
        raise


def plan(function: Any, data: Any, grid: Any, options: dict[str, Any], seed: int) -> list[Part]:
    """Return a study for each data set and each point of the grid."""
    if not callable(function):
        raise TypeError(
            f"study must be a function such as studies.generalization, got {function!r}"
        )
    axes = {} if data is None else {"data": _check_data(data)}
    axes |= _check_grid(function, {} if grid is None else grid, options, data is not None)
    if not axes:
        raise ValueError("there is nothing to sweep over: give data sets, a grid or both")
    parts = []
    for point in product(*(axis.items() for axis in axes.values())):
        labels = {key: label for key, (label, _) in zip(axes, point, strict=True)}
        values = {key: value for key, (_, value) in zip(axes, point, strict=True)}
        named = {} if data is None else {labels["data"]: values.pop("data")}
        with naming(labels):
            empty = _dry_run(function, named, {"random_state": seed} | options | values)
        parts.append(Part(labels, empty._study, empty.n_replicates))
    if len(kinds := {part.study.name for part in parts}) > 1:
        raise ValueError(
            f"a sweep is of one kind of study, but this has {', '.join(sorted(kinds))}"
        )
    return parts


def _dry_run(
    function: Callable[..., Any], named: dict[str, tuple[Any, Any]], options: dict[str, Any]
) -> StudyResult:
    """Call a study, which takes the one data set in `named`, if any, in its own way."""
    arguments: tuple[Any, ...] = next(iter(named.values()), ())
    if function is run:
        own = inspect.signature(run).parameters
        extra = {key: value for key, value in options.items() if key not in own}
        options = {key: value for key, value in options.items() if key in own}
        extra |= dict(zip("Xy", arguments, strict=False))
        if extra and callable(options.get("function")):
            options["function"] = partial(options["function"], **extra)
        arguments = ()
    elif function is aceboost and named:
        arguments = (named,)
    empty = function(*arguments, **options, executor=DryRun())
    if not isinstance(empty, StudyResult):
        raise TypeError(f"study must return a StudyResult, got {type(empty).__name__}")
    if empty._study.is_opaque:  # only a call shows whether a user's function takes its arguments
        empty._study.run_block(0, 1)
    return empty


def _check_data(data: Any) -> dict[str, tuple[Any, Any]]:
    if not isinstance(data, Mapping):
        raise TypeError(
            f"data must name each data set, as in {{'wine': (X, y)}}; got {type(data).__name__}"
        )
    if not data:
        raise ValueError("data is empty: give a data set, or None for a study that takes none")
    pairs = {}
    for name, given in data.items():
        if not isinstance(name, str):
            raise TypeError(f"the names of data sets must be strings, got {name!r}")
        if isinstance(given, Dataset):
            pairs[name] = given.frame if given.categories else given.X, given.y
        elif isinstance(given, tuple | list) and len(given) == 2:
            pairs[name] = given[0], given[1]
        else:
            raise TypeError(
                f"data[{shown(name)}] must be a pair (X, y), or what datasets.load returns; "
                f"got {type(given).__name__}"
            )
    return pairs


def _check_grid(
    function: Callable[..., Any], grid: Any, options: dict[str, Any], has_data: bool
) -> dict[str, dict[Any, Any]]:
    """Return each key's values, by their labels."""
    if not isinstance(grid, Mapping) or not all(isinstance(key, str) for key in grid):
        raise TypeError(f"grid must be a dict such as {{'n_members': [5, 25]}}, got {grid!r}")
    known = inspect.signature(function).parameters
    is_open = function is run or any(each.kind is each.VAR_KEYWORD for each in known.values())
    taken = (*_HOW_TO_RUN, *(("data", "X", "y") if has_data else ()))
    for key in grid:
        if key in taken:
            raise ValueError(f"{key} cannot be in the grid: it is an argument of the whole sweep")
        if key in options:
            raise ValueError(f"{key} is both in the grid and an option; give it once")
    for key in () if is_open else (*grid, *options):
        kind = "a key of the grid" if key in grid else "an option"
        check_choice(kind, key, [name for name in known if name not in taken])
    return {key: _labeled(key, values) for key, values in grid.items()}


def _labeled(key: str, values: Any) -> dict[Any, Any]:
    """Label values by themselves if they make a column of one type, and otherwise by text."""
    is_list = isinstance(values, Iterable) and not isinstance(values, str | bytes | Mapping | Set)
    if not is_list or hasattr(values, "get_params"):
        raise TypeError(f"grid[{key!r}] must be a list of values, got {values!r}")
    values = [value.item() if isinstance(value, np.generic) else value for value in values]
    if not values:
        raise ValueError(f"grid[{key!r}] is empty")
    texts = [value if isinstance(value, str) else identity(value) for value in values]
    if repeated := [text for text in texts if texts.count(text) > 1]:
        raise ValueError(f"grid[{key!r}] has {shown(repeated[0])} twice")
    are_numbers = all(type(value) in (int, float) and abs(value) < np.inf for value in values)
    is_plain = are_numbers or all(isinstance(value, bool) for value in values)
    labels = values if is_plain and len(set(values)) == len(values) else texts  # 1 is not 1.0
    return dict(zip(labels, values, strict=True))

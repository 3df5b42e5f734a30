"""The measures of the generalization study: names of ours, and functions of the user's."""

import functools
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastens._core.checks import check_choice
from fastens.measures import MEASURES

Function: TypeAlias = Callable[[NDArray[np.bool_]], ArrayLike]

_BUILT_IN = ("abs_margin", *MEASURES)


def check_measures(measures: Any, taken: Iterable[str]) -> tuple[list[str], dict[str, Function]]:
    """Return all the measures' names in order, and the functions among them."""
    if isinstance(measures, str) or not isinstance(measures, Iterable):
        measures = ["all" if measures is None else measures]
    chosen: dict[str, Any] = {}
    for measure in measures:
        if callable(measure):
            found = {_name_of(measure): measure}
        else:
            name = check_choice("a measure", measure, (*_BUILT_IN, "all"))
            found = dict.fromkeys(_BUILT_IN if name == "all" else [name])
        for name, function in found.items():
            if name in taken or chosen.setdefault(name, function) != function:
                raise ValueError(
                    f"two columns of the records would be called {name!r}: "
                    "define your measure with a name of its own"
                )
    if not chosen:
        raise ValueError("measures is empty: name at least one")
    return list(chosen), {name: own for name, own in chosen.items() if own is not None}


def _name_of(function: Any) -> str:
    if isinstance(function, functools.partial) and not hasattr(function, "__name__"):
        return _name_of(function.func)
    return str(getattr(function, "__name__", type(function).__name__))


def apply_measure(name: str, function: Function, correct: NDArray[np.bool_]) -> NDArray[np.float64]:
    """Call a user's measure on some ensembles, and check what it returns."""
    correct.flags.writeable = False  # the next measure gets the same array
    try:
        result = function(correct)
    except Exception as error:
        error.add_note(
            f"Raised by the measure {name!r}, on read-only booleans of shape {correct.shape}."
        )
        raise
    values = np.asarray(result)
    if values.shape != correct.shape[:1] or values.dtype.kind not in "biuf":
        raise ValueError(
            f"the measure {name!r} must return a real number for each ensemble: given "
            f"(n_ensembles, n_train, n_members) = {correct.shape}, it returned "
            f"{type(result).__name__} of shape {values.shape} and dtype {values.dtype}"
        )
    return np.where(np.isinf(values) | np.ma.getmask(result), np.nan, values.astype(np.float64))

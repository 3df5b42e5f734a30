"""Prepare categories and missing values for learners that take every feature as a quantity."""

import inspect
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastens._core.coded import Coded, code_table
from fastens._core.tables import read_table

MAX_INDICATORS = 100


class PreparationWarning(UserWarning):
    """Values were filled in, or left out, or passed as codes that mean nothing."""


class Indicators:
    """Spreads a feature's codes over a 0/1 column per category, as codes suggest an order."""

    def __init__(self, names: Sequence[Any], categories: Mapping[Any, Sequence[Any]]) -> None:
        spread = {n: c for n, c in categories.items() if 2 < len(c) <= MAX_INDICATORS}
        self._sources: list[int] = []
        self.names: list[str] = []
        codes: list[int] = []
        for j, name in enumerate(names):
            levels = spread.get(name, ())
            self.names += [f"{name}={level}" for level in levels] or [name]
            codes += range(len(levels)) or [-1]
            self._sources += [j] * (len(levels) or 1)
        self._codes, self.is_needed = np.array(codes), bool(spread)
        self.notes, self.cautions = [], []
        if spread:
            self.notes.append(
                f"Learners get a 0/1 column per category of {_listed(list(spread))}: "
                f"{len(self.names):,} columns in all."
            )
        if kept := [name for name, levels in categories.items() if len(levels) > MAX_INDICATORS]:
            self.cautions.append(
                f"Learners get codes, in no meaningful order, for {_listed(kept)}."
            )
        self.notes += self.cautions

    def __call__(self, X: NDArray[np.float64]) -> NDArray[np.float64]:
        """Return the new columns. NaN stays NaN, and an unknown category is 0 in each."""
        if not self.is_needed:
            return X
        wide = X.take(self._sources, axis=1)
        return np.where((self._codes < 0) | np.isnan(wide), wide, wide == self._codes)


class Prepared(NamedTuple):
    """Finite numbers, with sentences on how they were made."""

    X: NDArray[np.float64]
    names: list[str]
    notes: list[str]  # to follow those of a file's reader
    cautions: list[str]  # only what loses or invents information


def prepare(table: Coded, n_known: int | None = None, *, fill: bool = True) -> Prepared:
    """Fill in missing values from the first `n_known` rows, or all, and spread the categories."""
    X, names, notes, cautions = table.X, list(table.names), [], []
    missing = np.isnan(X)
    is_empty = missing[:n_known].all(axis=0)
    if is_empty.all():
        raise ValueError("every value of every feature is missing")
    if fill and len(gaps := np.flatnonzero(missing.any(axis=0) & ~is_empty)):
        X = X.copy()
        for j in gaps:
            known = X[:n_known, j][~missing[:n_known, j]]
            is_coded = names[j] in table.categories
            usual = np.bincount(known.astype(int)).argmax() if is_coded else np.median(known)
            X[missing[:, j], j] = usual
        how = "its column's median, or most common category"
        notes.append(f"Filled in each with {how}.")
        cautions.append(
            f"Filled in each missing value of {_listed([names[j] for j in gaps])} with {how}."
        )
    if is_empty.any():
        notes.append(f"Left out as empty: {_listed([names[j] for j in np.flatnonzero(is_empty)])}.")
        cautions.append(notes[-1])
        X, names = X[:, ~is_empty], [names[j] for j in np.flatnonzero(~is_empty)]
    spread = Indicators(names, {n: table.categories[n] for n in names if n in table.categories})
    return Prepared(spread(X), spread.names, notes + spread.notes, cautions + spread.cautions)


def as_numbers(X: Any) -> NDArray[np.float64]:
    """Return any table as a new matrix of finite numbers, as the commands prepare a file."""
    prepared = prepare(code_table(read_table(X)))
    warn(prepared.cautions)
    return np.ascontiguousarray(prepared.X)


def warn(cautions: Sequence[str]) -> None:
    """Give any cautions as one warning, at the line that called into fastens."""
    if not cautions:
        return
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith("fastens."):
        frame, level = frame.f_back, level + 1
    warnings.warn(" ".join(cautions), PreparationWarning, stacklevel=level)


def _listed(names: Sequence[Any]) -> str:
    """Quote the first few names, briefly. A column without a name has its position."""
    shown = [
        repr(name if len(name) <= 40 else f"{name[:37]}...")
        if isinstance(name, str)
        else f"column {name}"
        for name in names[:6]
    ]
    return ", ".join(shown) + (f" and {len(names) - 6:,} more" if len(names) > 6 else "")

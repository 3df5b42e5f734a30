"""Sentences on how the members of a blend were read, and on those that look wrong."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fastens._core.wording import printable
from fastens.measures._reading.blendable.recipe import Recipe
from fastens.measures._reading.class_columns import described
from fastens.measures._reading.notes import ENOUGH_ROWS, listed, odd_codings, overview, reasons
from fastens.measures._reading.probabilities import BEYOND_CHANCE, trend

Values = dict[str, NDArray[np.float64]]
_POSITIVE = "--positive, or pos_label= in Python"
_FAR = 2  # times the error of the target's mean
_SHIFTED = 1.5  # standard deviations of a member's predictions


def recipe_notes(
    recipe: Recipe, values: Values, y: pd.Series[Any], more: list[str], left_out: dict[str, str]
) -> list[str]:
    """Say what was read and how, with `more` after the overview."""
    classes = np.array(recipe.classes, object)
    labels = pd.Series(classes[y], dtype="category", name=y.name) if recipe.classes else y
    notes = [*overview(labels, list(values)), *more]
    notes += [note for sheet in recipe.sheets for note in sheet.table.notes]
    notes += reasons(left_out) + described(recipe.models)

    ways: dict[str, list[str]] = {}
    for name, member in recipe.members.items():
        if member.kind == "probability":
            way = f"the probability of class {member.classes[0]} (see {_POSITIVE})"
            ways.setdefault(way, []).append(name)
        elif member.kind == "labels":
            ways.setdefault("labels, which count as a probability of 1", []).append(name)
    notes += [f"Read {listed(names)} as {way}." for way, names in ways.items()]
    if absent := [label for label in recipe.classes if label not in labels.cat.categories]:
        notes.append(f"No row has the class {listed(absent)}, for which models have a column.")
    if len(classes) > 2:
        votes = {name: pd.Categorical(classes[P.argmax(axis=1)]) for name, P in values.items()}
        notes += odd_codings(pd.DataFrame(votes), labels)
    return notes + _doubts(values, y.to_numpy(), is_number=not recipe.classes)


def check_direction(
    recipe: Recipe, values: Values, y: pd.Series[Any], *, is_told: bool
) -> list[str]:
    """Point out members that are lower on the positive class's rows, and refuse if all are."""
    is_positive = y == 1
    # Ranks are slow, and most members are plainly the right way up.
    lower = [name for name, p in values.items() if p[is_positive].mean() < p[~is_positive].mean()]
    wrong = [name for name in lower if trend(pd.Series(values[name]), is_positive) < -BEYOND_CHANCE]
    other, positive = recipe.classes
    soft = [name for name, member in recipe.members.items() if member.kind == "probability"]
    if set(soft) & set(wrong) and set(soft) <= set(lower) and not is_told:
        raise ValueError(
            f"{listed(soft)} would be the probability of class {positive}, but are lower on its "
            f"rows: if they are that of {other}, say so with {_POSITIVE}"
        )
    why = f"lower on the rows of class {positive}, as the probability of {other} would be"
    return [f"Check {listed(wrong)}: {why}."] if wrong else []


def check_shift(old: Values, new: Values) -> list[str]:
    """Point out members whose predictions for new rows are unlike those that were weighed."""
    moved = [
        name
        for name, p in new.items()
        if min(len(p), len(old[name])) >= ENOUGH_ROWS and _has_moved(old[name], p)
    ]
    why = "far higher or lower on the new rows, as another scale or another class would be"
    return [printable(f"Check {listed(moved)}: {why}.")] if moved else []


def _has_moved(old: NDArray[np.float64], new: NDArray[np.float64]) -> bool:
    spread = np.linalg.norm(old.std(axis=0))
    return bool(0 < _SHIFTED * spread < np.linalg.norm(new.mean(axis=0) - old.mean(axis=0)))


def _doubts(values: Values, y: NDArray[Any], *, is_number: bool) -> list[str]:
    copies, far = [], []
    for name, p in values.items() if len(y) >= ENOUGH_ROWS else ():
        misses = np.abs(p - y if p.ndim == 1 else 1 - p[np.arange(len(y)), y])
        copies += [name] * (not misses.any())
        far += [name] * bool(is_number and misses.mean() > _FAR * np.abs(y - y.mean()).mean())
    doubts = {
        "never wrong, as a copy of the truth or a model trained on these rows would be": copies,
        "far worse than the target's mean, as a feature or another scale would be": far,
    }
    return [f"Check {listed(names)}: {why}." for why, names in doubts.items() if names]

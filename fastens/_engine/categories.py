"""A schema's matrix with its categories in other forms, for members that cannot read levels."""

from __future__ import annotations

from typing import Any

import numpy as np

from fastens._core.schema import Schema
from fastens_kernels.arrays import Array, Floats, Ints


def places_of_levels(schema: Schema) -> Ints:
    """Return each level's position among those of its own column."""
    order = np.argsort(schema.owners, kind="stable")
    owners, places = schema.owners[order], np.empty(len(order), np.int64)
    places[order] = np.arange(len(order)) - np.searchsorted(owners, owners)
    return places


def look_up(places: Ints, levels: Floats) -> Ints:
    """Return the place of each cell's level, or -1 for a missing one."""
    return np.append(places, -1)[np.nan_to_num(levels, nan=-1).astype(np.intp)]


def count_levels(schema: Schema) -> Ints:
    """Return the number of levels of each column, which is 0 for one of numbers."""
    return np.bincount(schema.owners, minlength=schema.n_columns)


def as_indicators(X: Floats, schema: Schema, features: Array) -> Floats:
    """Return the marked features, with a 0/1 column for each category in place of its feature."""
    X, n_levels = X[:, features], count_levels(schema)[features]
    widths, is_coded = np.maximum(n_levels, 1), n_levels > 0
    firsts, expanded = np.cumsum(widths) - widths, np.zeros((len(X), widths.sum()))
    expanded[:, firsts[~is_coded]] = X[:, ~is_coded]
    places = look_up(places_of_levels(schema), X[:, is_coded])
    np.put_along_axis(expanded, firsts[is_coded] + np.maximum(places, 0), places >= 0, axis=1)
    return expanded


def as_frame(X: Floats, schema: Schema, features: Array) -> Any:
    """Return the marked features as a frame, in which a category is its place in its column."""
    import pandas as pd

    places, n_levels = places_of_levels(schema), count_levels(schema)
    columns = (
        pd.Categorical.from_codes(look_up(places, X[:, j]), pd.RangeIndex(n_levels[j]))
        if n_levels[j]
        else X[:, j]
        for j in np.flatnonzero(features).tolist()
    )
    return pd.DataFrame(dict(enumerate(columns)))

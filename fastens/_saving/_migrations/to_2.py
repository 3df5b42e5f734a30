"""From version 1, of fastens 0.1.0, which had no schema, no arena and no fences."""

from __future__ import annotations

from typing import Any

import numpy as np

from fastens._saving._archive import Reader, require
from fastens._saving._migrations import forests_to_2


def migrate(fitted: dict[str, Any], arrays: Reader) -> None:
    """Take one fitted model from version 1 to version 2."""
    if not fitted:  # a detector
        return
    books = fitted.pop("categories")
    _add_schema(fitted, books)
    forests_to_2.migrate(fitted, arrays)
    if "capacities" not in fitted:  # it has no incremental learner
        return
    state = arrays.within("state")
    _migrate_banks(state, fitted["capacities"], books, fitted["n_features"])
    if "started_as" in fitted:
        _add_fences(state, _is_standardized(fitted["started_as"], state))
    else:
        state.put("scaler", _with_spread(state.get("scaler")))
        state.put("frequencies", np.zeros(0, "<f8"))


def _banks_with(state: Reader, field: str) -> list[str]:
    """Return the path of each bank that has an array of this name, which tells its kind."""
    return [name.removesuffix(field) for name in state.names() if f".{name}".endswith(f".{field}")]


def _migrate_banks(
    state: Reader, capacities: dict[str, int], books: list[list[Any]], n_columns: int
) -> None:
    capacities.pop("categories", None)
    capacities["levels"], K = 0, capacities["classes"]
    for bank in _banks_with(state, "priors"):
        capacities["levels"] = _pool_categories(state, bank, books, n_columns)
    for bank in _banks_with(state, "n_leaves"):
        capacities[f"{bank}leaves.slots"] = _pack_leaves(state, bank)
    for bank in _banks_with(state, "ranges"):
        lead = state.get(f"{bank}ranges").shape[:-2]
        _add_empty(state, bank, lead, counts=(0, K), totals=(0, K), n_values=(0,))
    for bank in _banks_with(state, "trained"):
        _add_empty(state, bank, state.get(f"{bank}trained").shape, indicators=(0, K))
    for bank in _banks_with(state, "hidden_weights"):
        state.put(f"{bank}indicators", state.get(f"{bank}hidden_weights")[..., :0, :])
    for bank in _banks_with(state, "warned"):
        _add_kept_categories(state, bank, books, n_columns)


def _add_schema(fitted: dict[str, Any], books: list[list[Any]]) -> None:
    """Only `CategoricalNB` had categories: a list for each column, whose codes began at 0."""
    keys = fitted.pop("keys", None)
    names = fitted["feature_names"] if keys is None else keys["tuple"]
    fitted["schema"] = {
        "names": names if names and len({*map(repr, names)}) == len(names) else None,
        "n_first": fitted["n_features"],
        "empty": [j for j, book in enumerate(books) if not book],
        "owners": [j for j, book in enumerate(books) for _ in book],
        "categories": [value for book in books for value in book],
    }


def _add_empty(state: Reader, bank: str, lead: tuple[int, ...], **shapes: tuple[int, ...]) -> None:
    for name, shape in shapes.items():
        state.put(bank + name, np.zeros((*lead, *shape), "<f8"))


def _pool_categories(state: Reader, bank: str, books: list[list[Any]], n_columns: int) -> int:
    """Turn counts by feature and code into counts by level. Returns the number of levels."""
    counts = state.get(f"{bank}counts")
    cells = [(j, code) for j in range(n_columns, counts.shape[-3]) for code in (0, 1)]  # lags first
    cells += [(j, code) for j, book in enumerate(books) for code in range(len(book))]
    if not cells:  # no value yet: one level to spare keeps the totals' shape
        cells = [(0, 0)]
    features, codes = zip(*cells, strict=True)
    state.put(f"{bank}counts", counts[..., features, codes, :])
    return len(cells)


def _pack_leaves(state: Reader, bank: str) -> int:
    """Keep only the leaves in use, one tree's after another's. Returns their number."""
    width = state.get(f"{bank}leaves.weight").shape[-1]
    in_use = np.arange(width) < state.get(f"{bank}n_leaves")[..., None]
    for name in state.names():
        if name.startswith(f"{bank}leaves."):
            state.put(name, state.get(name)[in_use])
    classes = state.get(f"{bank}leaves.classes")  # a class with no weight had an offset of -inf
    state.put(f"{bank}leaves.classes", np.where(classes[..., :1] == 0, 0.0, classes))
    state.put(f"{bank}leaves.lighter", np.zeros((len(classes), 0), bool))
    state.put(f"{bank}nodes.is_subset", np.zeros_like(state.get(f"{bank}nodes.missing")))
    return len(classes)


def _add_kept_categories(state: Reader, bank: str, books: list[list[Any]], n_columns: int) -> None:
    """Give AceBoost's kept rows their weights and, for `CategoricalNB`, levels for their codes."""
    x = state.get(f"{bank}x")
    codes, n_lagged = np.full(x.shape, -1, "<i4"), x.shape[-1] - n_columns
    if books:
        sizes = np.array([*map(len, books), *[2] * n_lagged])
        firsts = np.r_[
            2 * n_lagged + np.cumsum([0, *sizes[: n_columns - 1]]), 2 * np.arange(n_lagged)
        ]
        codes[...], x = np.where(x < sizes, x + firsts, -1), np.zeros_like(x)
    state.put(f"{bank}x", x)
    state.put(f"{bank}codes", codes)
    state.put(f"{bank}heights", np.zeros(x.shape, "<f4"))
    state.put(f"{bank}row_weights", np.ones(x.shape[:-1], "<f8"))


def _is_standardized(model: dict[str, Any], state: Reader) -> bool:
    """Tell whether the innermost learner scales. One that is not spelled out has its defaults."""
    while inner := model["parameters"].get("estimator"):
        model = inner
    return bool(_banks_with(state, "indicators")) and bool(
        model["parameters"].get("standardize", True)
    )


def _add_fences(state: Reader, is_standardized: bool) -> None:
    moments = state.get("stream.moments")
    moments = _with_spread(moments if is_standardized else moments[..., :0])
    state.put("stream.moments", moments)
    state.put("stream.frequencies", np.zeros((1, 1, 0), "<f8"))
    state.put("stream.calm", np.zeros((1, 1, 3, moments.shape[-1]), "<f8"))
    state.put("stream.samples", np.full((1, 1, 32, moments.shape[-1]), np.nan, "<f8"))


def _with_spread(moments: Any) -> Any:
    """Trust the statistics of a whole window or more: their deviation stands for the spread."""
    count, scatter = moments[..., :1, :], moments[..., 2:, :]
    require((scatter >= 0).all(), "the scaler")
    spread = np.sqrt(scatter / np.maximum(count, 1)) * (count >= 96)
    return np.concatenate([moments, spread], axis=-2)

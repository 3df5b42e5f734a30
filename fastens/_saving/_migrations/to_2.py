"""From version 1, of fastens 0.1.0, which had no schema and knew numbers alone."""

from __future__ import annotations

from typing import Any

from fastens._saving._archive import Reader


def migrate(fitted: dict[str, Any], arrays: Reader) -> None:
    """Take one fitted model from version 1 to version 2."""
    _add_schema(fitted)


def _add_schema(fitted: dict[str, Any]) -> None:
    """Only `CategoricalNB` had categories: a list for each column, whose codes began at 0."""
    books, keys = fitted.pop("categories"), fitted.pop("keys", None)
    fitted["schema"] = {
        "names": fitted["feature_names"] if keys is None else keys["tuple"],
        "n_first": fitted["n_features"],
        "empty": [j for j, book in enumerate(books) if not book],
        "declared": [j for j, book in enumerate(books) if book],
        "owners": [j for j, book in enumerate(books) for _ in book],
        "categories": [value for book in books for value in book],
    }

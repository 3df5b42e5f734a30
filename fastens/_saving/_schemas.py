"""A model's schema as JSON."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from fastens._core.checks import check_int
from fastens._core.schema import Book, Bucket, Schema
from fastens._saving._archive import require
from fastens._saving._values import decode, encode


def write_schema(schema: Schema) -> dict[str, Any]:
    """Describe what a schema has learned. Its limits follow from the model's class."""
    values = {level: value for book in schema.books.values() for value, level in book.items()}
    return {
        "names": None if schema.names is None else encode(list(schema.names)),
        "n_first": schema.n_first,
        "empty": sorted(schema.empty),
        "owners": schema.owners.tolist(),
        "categories": [
            {"bucket": value.hashed} if type(value) is Bucket else encode(value)
            for _, value in sorted(values.items())
        ],
    }


def read_schema(blank: Schema, fitted: Mapping[str, Any]) -> Schema:
    """Return the schema of a fitted model, given that of a new one."""
    stored, n_columns = fitted["schema"], fitted["n_features"]

    def columns(key: str) -> list[int]:
        return [check_int("a column", j, 0, n_columns - 1) for j in stored[key]]

    owners, books = columns("owners"), dict[int, Book]()
    for level, (j, value) in enumerate(zip(owners, stored["categories"], strict=True)):
        is_bucket = isinstance(value, dict) and "bucket" in value
        books.setdefault(j, {})[Bucket(value["bucket"]) if is_bucket else decode(value)] = level
    require(sum(map(len, books.values())) == len(owners), "the list of categories")
    names = None if stored["names"] is None else tuple(decode(list(stored["names"])))
    require(names is None or len(names) == len({*names}) == n_columns, "the list of columns")
    return replace(
        blank,
        names=names,
        n_columns=n_columns,
        n_first=check_int("n_first", stored["n_first"], 0, n_columns),
        books=books,
        empty=frozenset(columns("empty")).difference(books),
        owners=np.array(owners, np.int32),
    )

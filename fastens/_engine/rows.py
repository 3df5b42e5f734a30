"""A stream's rows, checked and coded, and the scripts that play them."""

from __future__ import annotations

from collections.abc import Mapping, Set
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastens._core.labels import Codebook, is_pandas
from fastens._core.schema import Schema
from fastens._core.tables import Table, read_table
from fastens._engine.inputs import read_labels, read_stream_weights
from fastens_kernels.arrays import Array, Codes, Floats
from fastens_kernels.online.stream import LEARN, Script

UNWEIGHTED = np.zeros(0)


class Rows(NamedTuple):
    """Checked and coded rows. Without weights there are none; a row of weight 0 has class 0."""

    X: Floats
    y: Codes
    weights: Floats

    def take(self, rows: slice) -> Rows:
        """Return some of the rows."""
        return Rows._make(part[rows] for part in self)

    def script(self, action: int) -> Script:
        """Return the script that does the same with each row in turn."""
        return every_row(self.X, self.y, action, self.weights)


def every_row(X: Floats, y: Codes | None, action: int, weights: Array = UNWEIGHTED) -> Script:
    """Return the script that does the same with each row in turn."""
    y, rows = np.zeros(len(X), np.int32) if y is None else y, np.arange(len(X), dtype=np.int64)
    return Script(X, y, weights, rows, np.full(len(X), action, np.uint8))


def learning_events(script: Script) -> Array:
    """Tell for each event whether it teaches the model. A row of weight zero does not."""
    learns: Array = script.actions & LEARN != 0
    if script.weights.size:
        learns &= script.weights[script.rows] > 0
    return learns


def read_stream(
    table: Table, y: Any, sample_weight: Any, schema: Schema, book: Codebook | None
) -> tuple[Rows, Schema, Codebook]:
    """Code some rows. Those of weight zero add no class, no category and no key."""
    weights = (
        UNWEIGHTED if sample_weight is None else read_stream_weights(sample_weight, len(table))
    )
    kept, codes = slice(None) if weights.all() else weights > 0, np.zeros(len(table), np.int32)
    taught = table.take(kept)
    if table.source is not None and table.is_keyed and 0 < len(taught) < len(table):
        taught = read_table(list(compress(table.source, weights)), categorical=schema.categorical)
    if len(taught) or schema.n_first is None:
        schema = schema.learn(taught)
    X = schema.encode(table)
    codes[kept], book = read_labels(y, len(table), book, kept)
    return Rows(X, codes, weights), schema, book


def declare(classes: Any, book: Codebook, declared: list[Any]) -> list[Any]:
    """Return the labels that were announced, these included."""
    known = Codebook("y", dict.fromkeys([*book, *declared]))
    classes = list(classes) if isinstance(classes, Set) else classes
    positions, known = read_labels(classes, len(classes), known)
    return [*dict.fromkeys([*declared, *np.array(list(known), object)[positions]])]


def one_row(x: Any, by_name: bool) -> list[Any]:
    if is_pandas(x):
        return [x.to_dict() if by_name and x.ndim == 1 else x.to_numpy()]
    return [dict(x) if isinstance(x, Mapping) else x]


def one_label(label: Any) -> NDArray[Any]:
    labels = np.empty(1, object)
    labels[0] = label
    return labels

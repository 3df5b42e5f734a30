"""The columns of a model that ``fastens stream`` saved, which every later file must fit."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from fastens._core.schema import Schema
from fastens._core.tables import coded_table
from fastens._core.wording import listed, shown
from fastens.datasets._chunks import Chunks

_LABEL_KINDS = {"U": "text", "b": "true or false"}


@dataclass
class Columns:
    """The label of a stream. Its fields are stored in a saved model, whose schema has the rest."""

    label: str
    label_kind: str

    @classmethod
    def of(cls, chunks: Chunks, y: NDArray[Any]) -> Self:
        """Describe a file from its first rows, whose labels are `y`."""
        return cls(chunks.label, _kind(y))

    def check(
        self, schema: Schema, chunks: Chunks, X: NDArray[np.float64], y: NDArray[Any]
    ) -> None:
        """Refuse a file, from its first rows, if it has another label or other features."""
        self._check_names(schema.names or (), chunks, y)
        known = schema.categories()
        typed = {name for j, name in enumerate(schema.names or ()) if j not in schema.empty}
        for j in np.flatnonzero(~np.isnan(X).all(axis=0)):
            name = chunks.feature_names[j]
            was_text = isinstance(known.get(name, [0])[0], str)
            if name in typed and was_text != (name in chunks.categories):
                raise other_type(chunks, name)

    def _check_names(self, features: Sequence[str], chunks: Chunks, y: NDArray[Any]) -> None:
        if chunks.label != self.label:
            cause = f"its label is {shown(chunks.label)}, not {shown(self.label)}"
        elif _kind(y) != self.label_kind:
            cause = f"its labels are {_kind(y)}, not {self.label_kind}"
        elif lacking := _less(features, chunks.feature_names):
            cause = " ".join([f"it lacks the features {listed(lacking)}.", *chunks.notes])
        elif extra := _less(chunks.feature_names, features):
            cause = f"it has the further features {listed(extra)}"
        else:
            return
        raise _misfit(chunks, cause)

    def rows(self, chunks: Chunks, X: NDArray[np.float64], schema: Schema) -> Any:
        """Return a file's rows as a model with such a schema takes them."""
        return coded_table(X, chunks.feature_names, chunks.categories)


def other_type(chunks: Chunks, name: str) -> ValueError:
    """Return the error for a column that has changed between numbers and text."""
    now, before = ("text", "numbers") if name in chunks.categories else ("numbers", "text")
    return _misfit(chunks, f"column {shown(name)} holds {now}, not {before}")


def _less(names: Sequence[str], others: Sequence[str]) -> list[str]:
    known = set(others)
    return [name for name in names if name not in known]


def _kind(y: NDArray[Any]) -> str:
    return _LABEL_KINDS.get(y.dtype.kind, "numbers")


def _misfit(chunks: Chunks, cause: str) -> ValueError:
    return ValueError(f"{chunks.name} does not fit the saved model: {cause}")

"""The columns of a model that fastens 0.1.0 saved. It learned numbers that the command coded."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastens._core.indicators import Indicators
from fastens._core.schema import Schema
from fastens.cli._columns import Columns, other_type
from fastens.datasets._chunks import Chunks


@dataclass
class CodedColumns(Columns):
    """The label and features of a stream, and the codes of its categories."""

    features: list[str]
    categories: dict[str, list[str]]  # of each feature of text, in the order of their codes
    first_categories: dict[str, list[str]]  # those of the first rows, which fix the 0/1 columns
    empty: list[str]  # the features that have held no value, and so have no type yet

    def __post_init__(self) -> None:
        books = [*self.categories.values(), *self.first_categories.values()]
        texts = [*self.features, *(text for book in books for text in book)]
        if not all(isinstance(text, str) for text in texts) or {*self.empty} - {*self.features}:
            raise ValueError("the record of the columns is not valid")
        self._indicators = Indicators(self.features, self.first_categories)

    def check(
        self, schema: Schema, chunks: Chunks, X: NDArray[np.float64], y: NDArray[Any]
    ) -> None:
        """Refuse a file with another label or other features. Their order is free."""
        self._check_names(self.features, chunks, y)

    def rows(self, chunks: Chunks, X: NDArray[np.float64], schema: Schema) -> Any:
        """Return a file's rows with our order of features, and our codes or 0/1 columns."""
        position = {name: j for j, name in enumerate(chunks.feature_names)}
        X, theirs = X.take([position[name] for name in self.features], axis=1), chunks.categories
        filled = {self.features[j] for j in np.flatnonzero(~np.isnan(X).all(axis=0))}
        self.categories |= {name: [] for name in self.empty if name in theirs}
        self.empty = [name for name in self.empty if name not in filled and name not in theirs]
        for j, name in enumerate(self.features):
            if name in theirs and name in self.categories:
                self.categories[name] = [*dict.fromkeys([*self.categories[name], *theirs[name]])]
                code = {text: i for i, text in enumerate(self.categories[name])}
                codes = np.array([*map(code.get, theirs[name]), np.nan])
                X[:, j] = codes[np.nan_to_num(X[:, j], nan=-1).astype(int)]
            elif (name in theirs or name in self.categories) and name in filled:
                raise other_type(chunks, name)
        return X if schema.categorical else self._indicators(X)

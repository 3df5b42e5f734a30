"""What all of fastens's estimators share, and all that are fitted to a whole sample."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from fastens._core.checks import resolve_seed
from fastens._core.labels import class_array
from fastens._core.schema import Schema
from fastens._core.tables import Table, read_table
from fastens._engine.inputs import Training, read_labels, read_weights
from fastens._engine.members import Members
from fastens_kernels.arrays import Array, Codes, Floats


def lead_with(probabilities: Floats, winners: tuple[Array, Array]) -> Floats:
    """Raise each row's winner by a rounding error where a tie would give argmax another class."""
    passed_over = probabilities.argmax(axis=1) != winners[1]
    rows, columns = winners[0][passed_over], winners[1][passed_over]
    probabilities[rows, columns] = np.nextafter(probabilities[rows].max(axis=1), 2)
    return probabilities


class TableModel(BaseEstimator):
    """A model of any table, which checks all of its input before it changes."""

    _schema: Schema

    def _new_schema(self) -> Schema:
        """Return the schema of a model that has learned nothing."""
        return Schema()

    def __sklearn_tags__(self) -> Any:
        tags, schema = super().__sklearn_tags__(), self._new_schema()
        tags.input_tags.allow_nan = schema.allow_nan
        tags.input_tags.categorical = tags.input_tags.string = schema.categorical
        return tags

    @property
    def categories_(self) -> dict[Any, list[Any]]:
        """The categories that were learned in each column that has any, by its name or position."""
        check_is_fitted(self)
        return self._schema.categories()

    def _learn_columns(
        self, table: Table, sample_weight: Any
    ) -> tuple[Floats, Floats, Schema, Array]:
        """Return the rows that have weight, their weights and schema, and which rows those are."""
        weights = read_weights(sample_weight, len(table))
        kept = slice(None) if weights.all() else weights > 0
        schema = self._new_schema().learn(table.take(kept))
        if not schema.n_columns:
            raise ValueError("X has no columns: every one of its rows is an empty dict")
        return schema.encode(table)[kept], weights[kept], schema, weights > 0

    def _read_rows(self, X: Any) -> Floats:
        """Return rows to predict."""
        check_is_fitted(self)
        return self._encode(X)

    def _encode(self, X: Any) -> Floats:
        table = read_table(X, categorical=self._schema.categorical)
        self._check_columns(table)
        return self._schema.encode(table)

    def _check_columns(self, table: Table) -> None:
        """Compare the number and names of a table's columns with those of the fit."""
        if table.is_keyed:
            return
        if table.names is None or self._schema.names is None or hasattr(self, "feature_names_in_"):
            validate_data(self, table.source, reset=False, skip_check_array=True)
        elif not {*table.names} >= {*(first := self._schema.names[: self._schema.n_first])}:
            raise ValueError(f"X has the columns {list(table.names)}, not {list(first)}")

    def _record_columns(self, table: Table) -> None:
        """Set ``n_features_in_`` and, but for rows given as dicts, ``feature_names_in_``."""
        if table.is_keyed:
            self.__dict__.pop("feature_names_in_", None)
            self.n_features_in_ = table.numbers.shape[1]
        else:
            validate_data(self, table.source, skip_check_array=True)


class Classifier(ClassifierMixin, TableModel):
    """A model of a table's labels."""

    def _read_training(self, X: Any, y: ArrayLike, sample_weight: Any) -> tuple[Table, Training]:
        table = read_table(X, categorical=self._new_schema().categorical)
        codes, book = read_labels(y, len(table))
        rows, weights, schema, is_kept = self._learn_columns(table, sample_weight)
        seed, classes = resolve_seed(getattr(self, "random_state", 0)), class_array(book.sorted())
        codes = book.ranks()[codes[is_kept]]
        return table, Training(rows, codes, weights, classes, schema, seed, is_kept)


class BatchLearner(Classifier):
    """A single classifier that can be a compiled member of a batch ensemble."""

    def _new_members(self) -> Members:
        """Check the parameters, and return an empty set of members like this one."""
        raise NotImplementedError

    def _adopt(self, member: Members, classes: NDArray[Any], schema: Schema) -> None:
        """Become the only one of these fitted members."""
        self._member, self._classes, self._schema = member, classes, schema

    @property
    def classes_(self) -> NDArray[Any]:
        """The sorted labels."""
        check_is_fitted(self)
        return self._classes

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the classifier afresh.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows: an array, a table or a list of dicts. Text is a category, and NaN is missing.
        y : array-like of shape (n_samples,)
            Labels of any type.
        sample_weight : array-like of shape (n_samples,), optional
            How many rows each one counts as. Weights with a mean under 1 are scaled to mean 1.

        Returns
        -------
        self
            The model itself.
        """
        member, (table, data) = self._new_members(), self._read_training(X, y, sample_weight)
        member.bag(data, 1)
        self._record_columns(table)
        self._adopt(member, data.classes, data.schema)
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return the class of each row.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows, with the columns that the model has learned.

        Returns
        -------
        ndarray of shape (n_samples,)
            A label for each row.
        """
        rows = self._read_rows(X)
        winners: Codes = self._member.predict(rows)[0]
        return self.classes_[winners]

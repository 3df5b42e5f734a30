"""The loaded data set."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from fastens._core.coded import Coded
from fastens._core.indicators import prepare

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Dataset:
    """A classification data set, as `load` returns it.

    Attributes
    ----------
    X : ndarray of shape (n_samples, n_features)
        The features, as float64. A missing value is NaN, and a category is its code from 0.
    y : ndarray of shape (n_samples,)
        The labels as the source has them: numbers, booleans or strings.
    feature_names : tuple of str
        The names of the columns of `X`.
    label : str
        The name of the column that `y` came from.
    name : str
        The name of the data set, or of its file.
    categories : dict of str to tuple of str
        For each feature that was text, its categories in the order of their codes.
    notes : tuple of str
        Sentences on what was skipped, assumed, encoded or left out.
    """

    X: NDArray[np.float64]
    y: NDArray[Any]
    feature_names: tuple[str, ...]
    label: str
    name: str
    categories: dict[str, tuple[str, ...]] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @cached_property
    def frame(self) -> DataFrame:
        """The features as a DataFrame, with categories as categoricals in their codes' order."""
        return Coded(self.X, self.feature_names, self.categories).frame()

    def __repr__(self) -> str:
        n_samples, n_features = self.X.shape
        return f"Dataset({self.name!r}, {n_samples=}, {n_features=}, label={self.label!r})"


def for_studies(data: Dataset) -> tuple[Dataset, list[str]]:
    """Return a data set with no missing value or category left in it, and any cautions."""
    try:
        X, names, notes, cautions = prepare(Coded(data.X, data.feature_names, data.categories))
    except ValueError as error:
        raise ValueError(f"{data.name}: {error}") from None
    notes = [*data.notes, *notes]
    return replace(
        data, X=X, feature_names=tuple(names), categories={}, notes=tuple(notes)
    ), cautions

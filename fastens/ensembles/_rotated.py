"""Members that each see the rows through a rotation of their own."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from fastens._core.schema import Schema
from fastens._engine.categories import as_indicators, count_levels, look_up
from fastens._engine.inputs import Training
from fastens.ensembles._varied import known_means
from fastens_kernels.arrays import Array, Codes, Floats, Ints
from fastens_kernels.batch.rotation import rotate

MOST_LEVELS = 32  # of a feature that becomes 0/1 columns; part of what a saved model means
_FARTHEST = 1e30  # in ranges from the mean, so that no rotated value overflows even float32


class ScaledColumns(NamedTuple):
    """A sample's numbers and few categories as scaled columns, and its other categories apart."""

    schema: Schema
    means: Floats
    ranges: Floats

    @classmethod
    def of(cls, data: Training) -> ScaledColumns:
        """Measure the columns of a sample."""
        X = as_indicators(data.X, data.schema, is_rotated(data.schema))
        ranges = np.nan_to_num(np.fmax.reduce(X) - np.fmin.reduce(X))
        return cls(data.schema, known_means(X, data.weights), ranges)

    def read(self, X: Floats) -> tuple[Floats, Floats]:
        """Return the columns to rotate, with the mean for a missing value, and the other levels."""
        marked = is_rotated(self.schema)
        scaled = as_indicators(X, self.schema, marked) - self.means
        with np.errstate(over="ignore"):
            scaled /= np.where(self.ranges > 0, self.ranges, np.inf)
        scaled[np.isnan(scaled)] = 0
        levels = look_up(np.cumsum(~marked[self.schema.owners]) - 1, X[:, ~marked])
        return scaled.clip(-_FARTHEST, _FARTHEST, out=scaled), np.where(levels < 0, np.nan, levels)


def is_rotated(schema: Schema) -> Array:
    """Mark the features that hold numbers, or few categories."""
    return count_levels(schema) <= MOST_LEVELS


def rotated_schema(schema: Schema, n_axes: int) -> Schema:
    """Describe what a member sees: so many numbers, and then the features of many categories."""
    others = np.flatnonzero(~is_rotated(schema))
    owners = n_axes + others.searchsorted(schema.owners[np.isin(schema.owners, others)])
    return Schema(n_columns=n_axes + len(others), owners=owners.astype(np.int32))


def rotated(scaled: Floats, levels: Floats, groups: Ints, axes: Floats) -> Floats:
    """Return what one member sees of the rows that `ScaledColumns.read` gave."""
    Z = np.empty((len(scaled), groups.size + levels.shape[1]))
    rotate(scaled, np.array(groups), np.array(axes), Z)  # a memory map would compile anew
    Z[:, groups.size :] = levels
    return Z


class RotatedMembers(NamedTuple):
    """For each member, the model, the groups of columns and each group's axes."""

    columns: ScaledColumns
    models: Sequence[Any]
    groups: Ints  # (members, groups, columns)
    axes: Floats  # (members, groups, axes, columns)

    @property
    def n_members(self) -> int:
        """The number of members."""
        return len(self.models)

    def _views(self, X: Floats) -> Iterator[tuple[Any, Floats]]:
        scaled, levels = self.columns.read(X)
        for model, groups, axes in zip(self.models, self.groups, self.axes, strict=True):
            yield model, rotated(scaled, levels, groups, axes)

    def predict(self, X: Floats) -> Codes:
        """Return each member's class for each row, (n_members, n_rows)."""
        return np.concatenate([model.predict(Z) for model, Z in self._views(X)])

    def add_probabilities(self, X: Floats, weights: Floats, sums: Floats) -> None:
        """Add each member's probabilities, times its weight, to `sums`."""
        for (model, Z), weight in zip(self._views(X), weights[:, None], strict=True):
            model.add_probabilities(Z, weight, sums)

    def take(self, indices: Sequence[int]) -> RotatedMembers:
        """Return a copy that holds only these members."""
        models, chosen = [self.models[i] for i in indices], list(indices)
        return RotatedMembers(self.columns, models, self.groups[chosen], self.axes[chosen])

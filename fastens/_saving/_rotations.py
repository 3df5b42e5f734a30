"""What a rotation forest holds besides its models."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from fastens._core.schema import Schema
from fastens._engine.categories import count_levels
from fastens._saving._archive import Reader, Writer, require
from fastens.ensembles._rotated import RotatedMembers, ScaledColumns, is_rotated, rotated_schema
from fastens.ensembles._varied import joined


def write(members: RotatedMembers, writer: Writer) -> Any:
    """Store the scaling and the rotations, and return the models as one set of members."""
    writer.array("rotation/means", members.columns.means)
    writer.array("rotation/ranges", members.columns.ranges)
    writer.array("rotation/groups", members.groups)
    writer.array("rotation/axes", members.axes)
    return joined(members.models)


def read(schema: Schema, reader: Reader, read_models: Callable[[Schema], Any]) -> RotatedMembers:
    """Return the members, given what reads the models once their columns are known."""
    width = int(np.maximum(count_levels(schema), 1)[is_rotated(schema)].sum())
    means = reader.array("rotation/means", np.float64, (width,))
    ranges = reader.array("rotation/ranges", np.float64, (width,))
    groups = reader.array("rotation/groups", np.int64, (None, None, None))
    axes = reader.array("rotation/axes", np.float64, (*groups.shape, groups.shape[2]))
    require((ranges >= 0).all(), "the array ranges")
    require(((groups >= 0) & (groups < width)).all(), "the array groups")
    require((abs(axes) < 2).all(), "the array axes")  # of unit vectors
    seen = rotated_schema(schema, groups.shape[1] * groups.shape[2])
    require(seen.n_columns, "the array groups")
    whole = read_models(seen)
    require(whole.n_members == len(groups), "the number of members")
    models = [whole.take([i]) for i in range(len(groups))]
    return RotatedMembers(ScaledColumns(schema, means, ranges), models, groups, axes)

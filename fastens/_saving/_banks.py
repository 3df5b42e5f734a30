"""Banks of members as unpadded arrays, and the checks that make them safe for the kernels."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from fastens._core.checks import check_int
from fastens._core.schema import Schema
from fastens._engine.members import Members
from fastens._engine.streamed import StreamedMembers
from fastens._saving import _batch
from fastens._saving._archive import DamageError, Reader, Writer, require
from fastens.learners._random import RandomMembers
from fastens.learners._trees import TreeMembers
from fastens_kernels.arrays import Array, padded
from fastens_kernels.online.layout import Layout

_MOST_PADDING = 64  # No array of a model, with its lanes, is this many times the size of its file.


class BoundedLayout(Layout):
    """A layout on which to build a described model first, lest its sizes exhaust memory."""

    def __init__(
        self, n_members: int, n_features: int, capacities: Mapping[str, int], reader: Reader
    ) -> None:
        super().__init__(n_members, n_features, capacities)
        self._most_bytes = _MOST_PADDING * reader.size

    def scratch(self, shape: tuple[int, ...], dtype: DTypeLike, lanes: int = 1) -> Array:
        if math.prod((*self._members, *shape)) * np.dtype(dtype).itemsize > self._most_bytes:
            raise DamageError("it describes a model that is far larger than its arrays")
        return super().scratch(shape, dtype, lanes)


def write_arrays(arrays: Mapping[str, Array], writer: Writer) -> None:
    """Store the state of a layout."""
    for name, array in arrays.items():
        writer.array(f"state/{name}", array)


def read_arrays(layout: Layout, reader: Reader) -> None:
    """Fill a new layout, and check all that its banks rely on."""
    for name, array in layout.arrays.items():
        array[...] = reader.array(f"state/{name}", array.dtype, array.shape, finite=False)
    for name, holds in layout.checks:
        require(holds(), f"the array {name}")


def read_capacities(stored: Mapping[str, Any]) -> dict[str, int]:
    """Return the sizes that a layout has grown to."""
    return {
        name: check_int(name, size, 2 if name in ("classes", "categories") else 1, 2**30)
        for name, size in stored.items()
    }


def write_members(members: Members, n_features: int, writer: Writer) -> dict[str, Any]:
    """Store the members of a batch estimator, and return the rest of their description."""
    description: dict[str, Any] = {"n_members": members.n_members}
    if isinstance(members, TreeMembers | RandomMembers):
        return description | _batch.write(members, writer)
    if True:
        arrays = members.arrays | {"scaler": members.scaler.moments[:, :n_features]}
        description |= {"capacities": members.capacities, "n_rows": members.n_rows}
        description["seed"] = members.seed
    write_arrays(arrays, writer)
    return description


def read_members(
    members: Members, stored: Mapping[str, Any], n_classes: int, schema: Schema, reader: Reader
) -> Members:
    """Fill an empty set of members, for this many classes and `d` features."""
    members.n_members = size = check_int("n_members", stored["n_members"], 1)
    members.n_classes, K = n_classes, max(n_classes, 2)
    d = schema.n_columns
    if isinstance(members, TreeMembers | RandomMembers):
        _batch.read(members, stored, schema, reader)
    else:
        assert isinstance(members, StreamedMembers)
        members.n_features, members.capacities = d, read_capacities(stored["capacities"])
        members.n_rows = check_int("n_rows", stored["n_rows"], 1)
        members.seed, members.arrays = check_int("seed", stored["seed"], 0), {}
        require(members.capacities["classes"] == K, "the number of classes")
        members.scaler.moments = _pad(reader.array("state/scaler", np.float64, (3, d)))
        members.learner._build(BoundedLayout(size, d, members.capacities, reader))
        layout = members.build()[1]
        read_arrays(layout, reader)
        members.arrays = layout.arrays
    return members


def _pad(array: Array) -> Array:
    width = array.shape[-1]
    return np.pad(array, [(0, 0)] * (array.ndim - 1) + [(0, padded(width, 4) - width)])

"""Banks of members as unpadded arrays, and the checks that make them safe for the kernels."""

from __future__ import annotations

import functools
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
from fastens_kernels.arrays import Array, padded
from fastens_kernels.online.layout import Layout, State
from fastens_kernels.online.ranks import N_RANKED, Ranks

_MOST_PADDING = 512  # No array, with its lanes and its room to grow, is this many times its file.


class BoundedLayout(Layout):
    """A layout for a model that a file describes, whose sizes might exhaust memory."""

    def __init__(self, reader: Reader, *sizes: Any) -> None:
        super().__init__(*sizes)
        self._most_bytes = _MOST_PADDING * reader.size

    def scratch(self, shape: tuple[int, ...], dtype: DTypeLike, lanes: int = 1) -> Array:
        if math.prod((*self._members, *shape)) * np.dtype(dtype).itemsize > self._most_bytes:
            raise DamageError("it describes a model that is far larger than its arrays")
        return super().scratch(shape, dtype, lanes)


def bounded_by(reader: Reader) -> Any:
    """Return the kind of layout on which to build what a file describes."""
    return functools.partial(BoundedLayout, reader)


def write_state(state: State, writer: Writer) -> dict[str, Any]:
    """Store the arrays of a snapshot, and return the rest of it."""
    for name, array in state.arrays.items():
        writer.array(f"state/{name}", array)
    return {"capacities": state.capacities}


def read_state(layout: Layout, reader: Reader) -> State:
    """Fill a new layout, and check all that its banks rely on."""
    for name, array in layout.arrays.items():
        finite = name not in layout.unbounded
        array[...] = reader.array(f"state/{name}", array.dtype, array.shape, finite=finite)
    for name, holds in layout.checks:
        require(holds(), f"the array {name}")
    return State(layout.capacities, layout.arrays)


def read_capacities(stored: Mapping[str, Any]) -> dict[str, int]:
    """Return the sizes that a layout has grown to."""
    least = {"classes": 2, "experts": 1, "leaves": 1}
    return {
        name: check_int(name, size, least.get(name.split(".")[-1], 0), 2**30)
        for name, size in stored.items()
    }


def write_members(members: Any, writer: Writer) -> dict[str, Any]:
    """Store the members of a batch estimator, and return the rest of their description."""
    description: dict[str, Any] = {"n_members": members.n_members}
    if not isinstance(members, StreamedMembers):
        return description | _batch.write(members, writer)
    description |= write_state(members.layout.snapshot(), writer)
    writer.array("state/scaler", members.scaler.moments[:, : members.n_features])
    writer.array("state/frequencies", members.scaler.frequencies)
    if members.scaler.is_ranked:
        writer.array("state/ranked", members.scaler.ranks.values)
        writer.array("state/n_ranked", members.scaler.ranks.sizes)
    return description | {"n_rows": members.n_rows, "seed": members.seed}


def read_members(
    members: Any, stored: Mapping[str, Any], n_classes: int, schema: Schema, reader: Reader
) -> Members:
    """Fill an empty set of members, for this many classes."""
    members.n_members, members.n_classes = check_int("n_members", stored["n_members"], 1), n_classes
    if isinstance(members, StreamedMembers):
        _read_streamed(members, stored, schema, reader)
    else:
        _batch.read(members, stored, schema, reader)
    return members  # type: ignore[no-any-return]


def _read_streamed(
    members: StreamedMembers, stored: Mapping[str, Any], schema: Schema, reader: Reader
) -> None:
    capacities, d = read_capacities(stored["capacities"]), schema.n_columns
    require(capacities["classes"] == max(members.n_classes, 2), "the number of classes")
    require(capacities["levels"] >= schema.n_levels, "the number of categories")
    n_rows, seed = check_int("n_rows", stored["n_rows"], 1), check_int("seed", stored["seed"], 0)
    members.describe(schema, n_rows, seed)
    moments = reader.array("state/scaler", np.float64, (4, d))
    members.scaler.moments = np.pad(moments, [(0, 0), (0, padded(d, 4) - d)])
    n_scaled = schema.n_levels * members.scaler.active
    members.scaler.frequencies = reader.array("state/frequencies", np.float64, (n_scaled,))
    if members.scaler.is_ranked:
        sizes = reader.array("state/n_ranked", np.int64, (d,))
        require(((sizes >= 0) & (sizes <= N_RANKED)).all(), "the array n_ranked")
        members.scaler.ranks = Ranks(reader.array("state/ranked", np.float64, (d, N_RANKED)), sizes)
    members.build(State(capacities, {}), bounded_by(reader))
    members.build(read_state(members.layout, reader))

"""The members of batch models that are not incremental: trees and random hyperplanes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from fastens._core.schema import Schema
from fastens._saving._archive import Reader, Writer, require
from fastens.learners._random import RandomMembers
from fastens.learners._trees import TreeMembers
from fastens_kernels.arrays import padded
from fastens_kernels.trees.forest import LEAF, NODE, Forest


def write(members: TreeMembers | RandomMembers, writer: Writer) -> dict[str, Any]:
    """Store the members' arrays, and return the rest of their description."""
    description = {}
    if isinstance(members, TreeMembers):
        nodes, class_weights, roots = members.forest
        arrays = {f"nodes.{field}": nodes[field] for field in NODE.names or ()}
        arrays |= {"class_weights": class_weights, "roots": roots}
    else:
        arrays = {"coefficients": members.coefficients[:, :, : members.n_features + 1]}
        arrays |= {"mean": members.mean, "scale": members.scale} if members.standardize else {}
        description["standardized"] = members.standardize  # the parameter may have been set since
    for name, array in arrays.items():
        writer.array(f"state/{name}", array)
    return description


def read(
    members: TreeMembers | RandomMembers, stored: Mapping[str, Any], schema: Schema, reader: Reader
) -> None:
    """Fill members that know only their number and that of the classes."""
    size, K, d = members.n_members, max(members.n_classes, 2), schema.n_columns
    if isinstance(members, TreeMembers):
        members.forest = _read_forest(size, K, d, reader)
        return
    planes = reader.array("state/coefficients", np.float32, (size, K, d + 1))
    members.n_features = d
    members.coefficients = np.pad(planes, [(0, 0), (0, 0), (0, padded(d + 1, 4) - d - 1)])
    members.standardize = bool(stored["standardized"])
    if members.standardize:
        members.mean = reader.array("state/mean", np.float64, (d,))
        members.scale = reader.array("state/scale", np.float64, (d,), finite=False)


def _read_forest(n_trees: int, n_classes: int, n_features: int, reader: Reader) -> Forest:
    roots = reader.array("state/roots", np.int64, (n_trees + 1,))
    class_weights = reader.array("state/class_weights", np.float64, (None, n_classes))
    size = len(class_weights)
    require(
        roots[0] == 0 and roots[-1] == size and (roots[1:] > roots[:-1]).all(), "the array roots"
    )
    nodes = np.zeros(size, NODE)
    for field in NODE.names or ():
        nodes[field] = reader.array(f"state/nodes.{field}", NODE[field], (size,))
    feature, left, ends = nodes["feature"], nodes["left"], np.repeat(roots[1:], np.diff(roots))
    splits = (feature >= 0) & (feature < n_features) & (left > np.arange(size)) & (left < ends - 1)
    require(((feature == LEAF) | splits).all(), "the array nodes")
    require(((nodes["label"] >= 0) & (nodes["label"] < n_classes)).all(), "the array nodes.label")
    return Forest(nodes, class_weights, roots)

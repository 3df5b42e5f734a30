"""The members of batch models that are not incremental: trees and random hyperplanes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from fastens._core.schema import Schema
from fastens._core.values import LARGEST_VALUE
from fastens._saving._archive import Reader, Writer, require
from fastens.ensembles._out_of_bag import OutOfBag
from fastens.learners._random import RandomMembers
from fastens.learners._trees import TreeMembers
from fastens_kernels.arrays import Array, Codes, padded
from fastens_kernels.trees.forest import LEAF, NODE, Forest

_INFINITE = np.finfo(np.float64).max  # stands for an infinite threshold: files hold finite numbers


def write(members: TreeMembers | RandomMembers, writer: Writer) -> dict[str, Any]:
    """Store the members' arrays, and return the rest of their description."""
    description = {}
    if isinstance(members, TreeMembers):
        arrays = members.forest._asdict()
        nodes = arrays.pop("nodes")
        arrays |= {f"nodes.{field}": nodes[field] for field in NODE.names or ()}
        arrays["nodes.threshold"] = np.nan_to_num(nodes["threshold"], posinf=_INFINITE)
    else:
        arrays = {"coefficients": members.coefficients[:, :, : members.n_features + 1]}
        arrays |= {"keys": members.keys, "mean": members.mean}
        arrays |= {"scale": members.scale} if members.standardize else {}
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
        members.forest = _read_forest(size, K, schema, reader)
        return
    planes = reader.array("state/coefficients", np.float32, (size, K, d + 1))
    members.describe(schema)
    members.coefficients = np.pad(planes, [(0, 0), (0, 0), (0, padded(d + 1, 4) - d - 1)])
    members.keys = reader.array("state/keys", np.uint64, (size,))
    members.mean = reader.array("state/mean", np.float64, (d,))
    members.standardize = bool(stored["standardized"])
    if members.standardize:  # a constant feature has an infinite scale
        members.scale = reader.array("state/scale", np.float64, (d,), finite=False)
        require((members.scale > 0).all(), "the array scale")


def write_out_of_bag(found: OutOfBag, writer: Writer) -> None:
    """Store a forest's out-of-bag results."""
    for name, array in found._asdict().items():
        writer.array(f"out_of_bag/{name}", np.nan_to_num(array))


def read_out_of_bag(n_classes: int, reader: Reader) -> OutOfBag:
    """Return a forest's out-of-bag results."""
    counts = reader.array("out_of_bag/counts", np.int32, (None,))
    probabilities = reader.array("out_of_bag/probabilities", np.float64, (len(counts), n_classes))
    votes = reader.array("out_of_bag/votes", np.uint16, (len(counts), None))
    y = reader.array("out_of_bag/y", np.int32, counts.shape)
    weights = reader.array("out_of_bag/weights", np.float64, counts.shape)
    require(np.isin(votes, range(n_classes)).all(), "the array votes")
    require(np.isin(y, range(n_classes)).all(), "the array y")
    return OutOfBag(np.where(counts[:, None] > 0, probabilities, np.nan), votes, counts, y, weights)


def _read_forest(n_trees: int, n_classes: int, schema: Schema, reader: Reader) -> Forest:
    roots = reader.array("state/roots", np.int64, (n_trees + 1,))
    starts = reader.array("state/starts", np.int64, (None,))
    codes = reader.array("state/codes", np.int32, (None,))
    weights = reader.array("state/weights", np.float64, codes.shape)
    size = len(starts) - 1
    require(
        roots[0] == 0 and roots[-1] == size and (roots[1:] > roots[:-1]).all(), "the array roots"
    )
    require(
        starts[0] == 0 and starts[-1] == len(codes) and (starts[1:] >= starts[:-1]).all(),
        "the array starts",
    )
    require(((weights > 0) & (weights < LARGEST_VALUE)).all(), "the array weights")

    nodes = np.zeros(size, NODE)
    for field in NODE.names or ():
        nodes[field] = reader.array(f"state/nodes.{field}", NODE[field], (size,))
    feature, left, ends = nodes["feature"], nodes["left"], np.repeat(roots[1:], np.diff(roots))
    splits = (feature >= 0) & (feature < schema.n_columns)
    splits &= (left > np.arange(size)) & (left < ends - 1)
    require(((feature == LEAF) | splits).all(), "the array nodes")
    require(((nodes["label"] >= 0) & (nodes["label"] < n_classes)).all(), "the array nodes.label")
    _check_codes(codes, np.repeat(np.arange(size), np.diff(starts)), feature, n_classes, schema)
    nodes["threshold"][nodes["threshold"] == _INFINITE] = np.inf
    nodes["threshold"][np.isin(feature, schema.owners)] = np.nan
    return Forest(nodes, roots, starts, codes, weights)


def _check_codes(
    codes: Codes, nodes: Array, feature: Codes, n_classes: int, schema: Schema
) -> None:
    """Require, in ascending order, classes at each leaf and levels of its feature at each split."""
    at_leaf = feature[nodes] == LEAF
    limits = np.where(at_leaf, n_classes, schema.n_levels)
    require(((codes >= 0) & (codes < limits)).all(), "the array codes")
    require((schema.owners[codes[~at_leaf]] == feature[nodes[~at_leaf]]).all(), "the array codes")
    require(((np.diff(codes) > 0) | (np.diff(nodes) > 0)).all(), "the array codes")

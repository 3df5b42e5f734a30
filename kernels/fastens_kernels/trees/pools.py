"""Pools of trees as wholes: enlarged, cut down, joined and shown, with NumPy."""

from collections.abc import Sequence

import numpy as np

from fastens_kernels.arrays import Array, Ints
from fastens_kernels.trees.forest import LEAF, NODE, Forest

_MAX_NODES = 2**31 - 1
_PUBLIC = ["feature", "left", "label", "threshold"]


def enlarge(forest: Forest, n_nodes: int) -> Forest:
    """Double the nodes if fewer than ``n_nodes`` are free, and otherwise the entries."""
    nodes, roots, starts, codes, weights = forest
    if roots.max() + n_nodes > len(nodes):
        size = _checked(2 * len(nodes))
        return forest._replace(nodes=_extended(nodes, size), starts=_extended(starts, size + 1))
    size = 2 * len(codes)
    return forest._replace(codes=_extended(codes, size), weights=_extended(weights, size))


def take_trees(forest: Forest, trees: Sequence[int]) -> Forest:
    """Return a pool of copies of these trees, with no room to spare."""
    chosen = np.asarray(trees, np.int64)
    roots, kept = _spans(forest.roots, chosen)
    starts, entries = _spans(forest.starts, kept)
    nodes = forest.nodes.take(kept)
    _move_children(nodes, np.arange(len(kept)) - kept)
    return Forest(nodes, roots, starts, forest.codes[entries], forest.weights[entries])


def join_forests(forests: Sequence[Forest]) -> Forest:
    """Return one pool of the trees of several, which have no room to spare."""
    nodes, roots, starts, codes, weights = zip(*forests, strict=True)
    sizes = [len(part) for part in nodes]
    joined = np.concatenate(nodes, out=np.zeros(_checked(sum(sizes)), NODE))
    _move_children(joined, np.repeat(np.cumsum(sizes) - sizes, sizes))
    return Forest(
        joined, _chained(roots), _chained(starts), np.concatenate(codes), np.concatenate(weights)
    )


def public_nodes(forest: Forest) -> Array:
    """Return a copy of the nodes as the records that users see."""
    return forest.nodes[_PUBLIC].astype(np.dtype([(f, NODE[f]) for f in _PUBLIC], align=True))


def _checked(n_nodes: int) -> int:
    if n_nodes > _MAX_NODES:
        raise MemoryError("the trees have too many nodes; limit max_depth or n_estimators")
    return n_nodes


def _extended(array: Array, size: int) -> Array:
    extended = np.zeros(size, array.dtype)
    extended[: len(array)] = array
    return extended


def _spans(bounds: Ints, chosen: Ints) -> tuple[Ints, Ints]:
    """Return the bounds of some spans laid end to end, and where their elements were."""
    sizes = bounds[chosen + 1] - bounds[chosen]
    packed = np.append(0, np.cumsum(sizes))
    return packed, np.arange(packed[-1]) + np.repeat(bounds[chosen] - packed[:-1], sizes)


def _chained(bounds: Sequence[Ints]) -> Ints:
    return np.cumsum(np.concatenate([[0], *map(np.diff, bounds)]))


def _move_children(nodes: Array, shifts: Ints) -> None:
    nodes["left"] += np.where(nodes["feature"] == LEAF, 0, shifts).astype(np.int32)

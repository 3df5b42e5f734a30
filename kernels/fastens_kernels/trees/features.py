"""Which features a node searches, and in what order. Of equal splits, the first found wins."""

from typing import NamedTuple

import numpy as np

from fastens_kernels.arrays import Array, Ints, unsigned
from fastens_kernels.jit import inline
from fastens_kernels.rng import NODES, SHUFFLE, Key, below, draw


class FeatureOrder(NamedTuple):
    """The rule, and the growing tree's features in their present order."""

    random_ties: bool  # each tree has an order of its own
    n_tried: int  # if not 0, each node draws this many, and more only until it can be split
    searched: Ints


def make_feature_order(
    n_features: int, random_ties: bool = False, n_tried: int = 0
) -> FeatureOrder:
    """Return a rule. By default every node searches all features, from the lowest."""
    return FeatureOrder(random_ties, n_tried, np.zeros(n_features, np.int64))


@inline
def deal_feature(searched: Ints, key: Key, place: int) -> None:
    """Move a random one of the features from a place on to that place."""
    other = unsigned(place + below(key, place, searched.size - place))
    searched[unsigned(place)], searched[other] = searched[other], searched[unsigned(place)]


@inline
def list_features(order: FeatureOrder, features: Array, key: Key) -> int:
    """List the marked features in the order in which a tree searches them. Returns how many."""
    size = 0
    for feature in range(features.size):
        order.searched[unsigned(size)] = feature
        size += features[feature]
    searched = order.searched[:size]
    for place in range(size if order.random_ties else 0):
        deal_feature(searched, draw(key, SHUFFLE), place)
    return size


@inline
def node_key(key: Key, index: int) -> Key:
    """Return the key of the draws of a tree's node, by its number within the tree."""
    return draw(draw(key, NODES), index)

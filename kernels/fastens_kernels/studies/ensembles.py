"""The ensembles of the generalization study: how each is made, and votes on a panel."""

import math
from typing import Any, NamedTuple

import numpy as np

from fastens_kernels.arrays import (
    Array,
    Codes,
    Floats,
    Words,
    aligned_zeros,
    fill,
    padded,
    signed,
)
from fastens_kernels.batch.adaboost import NO_BETTER_THAN_CHANCE, Rounds, adaboost, make_rounds
from fastens_kernels.batch.bagging import Bags, bagging
from fastens_kernels.batch.protocol import Bank
from fastens_kernels.jit import implements, verb
from fastens_kernels.random_linear import draw_coefficients
from fastens_kernels.rng import Key, draw
from fastens_kernels.studies.ballots import enter_trees
from fastens_kernels.studies.panel import TILE, Panel, classify_linear, find_cuts, vote_linear
from fastens_kernels.studies.sampling import (
    Draw,
    Population,
    copy_sample,
    rank_small_sample,
    sort_sample,
)
from fastens_kernels.trees.cart import make_trees
from fastens_kernels.trees.features import make_feature_order
from fastens_kernels.trees.forest import Forest, make_forest
from fastens_kernels.trees.small_stumps import SMALL, bag_small_stumps
from fastens_kernels.trees.small_trees import SmallTrees, grow_small_trees, make_small_trees
from fastens_kernels.trees.stump import Stumps, make_stumps


@verb
def cast_votes(
    ensemble: Any, population: Population, drawn: Draw, panel: Panel, key: Key, ballot: Any
) -> int:
    """Make an ensemble from the drawn rows, and enter its votes. Returns its number of members."""
    raise NotImplementedError


@verb
def set_weights(ensemble: Any, n_members: int, weights: Floats) -> int:
    """Set the members' normalized weights and return their number, or 0 if they are equal."""
    return 0


class Linear(NamedTuple):
    """Random linear classifiers of two classes."""

    coefficients: Array
    tiles: Array  # the bits again, as `vote_linear` takes them


@implements(cast_votes, Linear)
def _linear(
    ensemble: Linear, population: Population, drawn: Draw, panel: Panel, key: Key, ballot: Any
) -> int:
    for member in range(ballot.weights.size):
        draw_coefficients(draw(key, member), ensemble.coefficients[member])
    vote_linear(panel, ensemble.coefficients, ensemble.tiles)
    return int(ballot.weights.size)


class MulticlassLinear(NamedTuple):
    """Random linear classifiers with a plane for each class, of which the highest wins."""

    coefficients: Array  # (classes, members, features)
    best: Array


@implements(cast_votes, MulticlassLinear)
def _multiclass_linear(
    ensemble: MulticlassLinear,
    population: Population,
    drawn: Draw,
    panel: Panel,
    key: Key,
    ballot: Any,
) -> int:
    for member in range(ballot.weights.size):
        for k in range(ensemble.coefficients.shape[0]):
            draw_coefficients(draw(draw(key, member), k), ensemble.coefficients[k, member])
    classify_linear(panel, ensemble.coefficients, ensemble.best, ballot.labels)
    return int(ballot.weights.size)


class SmallStumps(NamedTuple):
    """Bagged two-class stumps on a small sample."""

    forest: Forest


class Bagged(NamedTuple):
    """Bagged stumps or trees on a sample of any size."""

    forest: Forest
    bank: Bank
    bags: Bags


class Boosted(NamedTuple):
    """AdaBoost of stumps."""

    forest: Forest
    bank: Stumps
    rounds: Rounds


class Grown(NamedTuple):
    """An ensemble of trees: a grower, and scratch for its votes."""

    grower: Any
    cuts: Codes
    reach: Words


@verb
def _grow(grower: Any, population: Population, drawn: Draw, key: Key, n_members: int) -> int:
    """Fill ``grower.forest``, and return the number of its trees."""
    raise NotImplementedError


@implements(_grow, SmallStumps)
def _small_stumps(
    grower: SmallStumps, population: Population, drawn: Draw, key: Key, n_members: int
) -> int:
    sort_sample(population, drawn)
    bag_small_stumps(grower.forest, drawn.sample, drawn.y, key)
    return n_members


@implements(_grow, SmallTrees)
def _small_trees(
    grower: SmallTrees, population: Population, drawn: Draw, key: Key, n_members: int
) -> int:
    rank_small_sample(population, drawn, grower.ranks)
    grow_small_trees(grower, drawn.sample.X, drawn.y, key)
    return n_members


@implements(_grow, Bagged)
def _bagged(grower: Bagged, population: Population, drawn: Draw, key: Key, n_members: int) -> int:
    sort_sample(population, drawn)
    return bagging(grower.bank, drawn.sample, drawn.y, grower.bags, key, signed(0), n_members)


@implements(_grow, Boosted)
def _boosted(grower: Boosted, population: Population, drawn: Draw, key: Key, n_members: int) -> int:
    sort_sample(population, drawn)
    fill(grower.rounds.weights, 1.0)
    size, reason = adaboost(
        grower.bank, drawn.sample, drawn.y, grower.rounds, key, signed(0), n_members
    )
    return max(size - (reason == NO_BETTER_THAN_CHANCE), 1)


@implements(cast_votes, Grown)
def _trees(
    ensemble: Grown, population: Population, drawn: Draw, panel: Panel, key: Key, ballot: Any
) -> int:
    copy_sample(population, drawn)
    n_members = _grow(ensemble.grower, population, drawn, key, ballot.weights.size)
    forest = ensemble.grower.forest
    find_cuts(forest, n_members, population.values, ensemble.cuts)
    enter_trees(ballot, panel, forest, n_members, ensemble.cuts, ensemble.reach)
    return n_members


@implements(set_weights, Grown)
def _grower_weights(ensemble: Grown, n_members: int, weights: Floats) -> int:
    return set_weights(ensemble.grower, n_members, weights)


@implements(set_weights, Boosted)
def _alphas(grower: Boosted, n_members: int, weights: Floats) -> int:
    norm = 0.0
    for member in range(n_members):
        norm += abs(grower.rounds.alphas[member])
    for member in range(n_members):
        weights[member] = grower.rounds.alphas[member] / norm
    return n_members if norm > 0 else 0  # no stump beat chance, so all are the same


def make_ensemble(
    kind: str, drawn: Draw, ballot: Any, max_features: int, random_ties: bool, bootstrap: bool
) -> Linear | MulticlassLinear | Grown:
    """Return scratch for one kind of ensemble. Only the three forests read ``max_features``."""
    (n_rows, width), n_classes = drawn.sample.X.shape, drawn.sample.n_classes
    n_members = ballot.weights.size
    if kind == "linear":
        shape = (n_members, padded(width + 1, 4))
        if n_classes == 2:
            return Linear(aligned_zeros(shape, np.float32), ballot.bits.view(f"u{TILE // 8}"))
        best = aligned_zeros((n_members, TILE), np.float32)
        return MulticlassLinear(aligned_zeros((n_classes, *shape), np.float32), best)

    has_stumps = kind in ("bagged-stumps", "adaboost")
    n_nodes = 3 if has_stumps else 2 * n_rows - 1
    forest = make_forest(n_members, n_members * n_nodes, n_classes if has_stumps else 2)
    n_draws = n_rows if bootstrap else 0
    features = np.ones((n_members, width), np.bool_)
    n_features = max_features if kind == "subspaces" else width
    bags = Bags(n_draws, n_features, np.zeros(0), np.ones(n_rows), features)
    grower: Any
    if has_stumps:
        stumps = make_stumps(forest, n_rows, width, n_classes, None, random_ties)
        if kind == "adaboost":
            grower = Boosted(forest, stumps, make_rounds(n_members, np.ones(n_rows), width))
        elif n_rows <= SMALL and n_classes == 2 and not random_ties:
            grower = SmallStumps(forest)
        else:
            grower = Bagged(forest, stumps, bags)
    else:
        n_tried = max_features if kind in ("forest", "extra-trees") else 0
        order = make_feature_order(width, random_ties and not n_tried, n_tried)
        min_split = int(math.log(n_rows)) if kind == "bagged-trees" else 2
        random_cuts = kind == "extra-trees"
        if n_rows <= SMALL and not random_cuts:
            grower = make_small_trees(forest, min_split, n_draws, n_features, order)
        else:
            rule = (n_rows, min_split, True, order, n_classes, None, random_cuts)
            grower = Bagged(forest, make_trees(forest, n_rows, width, *rule), bags)
    reach = aligned_zeros((n_nodes, 4), np.uint64)
    return Grown(grower, np.zeros(forest.nodes.size, np.int32), reach)

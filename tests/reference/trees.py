"""Stumps, CART and AdaBoost, by trying every split and counting.

A tree is a class (a leaf), or a tuple (feature, threshold, left tree, right tree).
"""

from functools import partial
from itertools import combinations

import numpy as np

from tests.reference import rng

TIE = 1e-11


def class_weights(y, weights, rows):
    return np.bincount(y[rows], weights[rows], minlength=y.max() + 1)


def heaviest(y, weights, rows):
    sums = class_weights(y, weights, rows)
    return int(np.argmax(sums >= sums.max() - TIE * weights[rows].sum()))


def error_of(y, weights, rows):
    return weights[rows].sum() - class_weights(y, weights, rows).max()


def gini_of(y, weights, rows):
    sums = class_weights(y, weights, rows)
    return sums.sum() * (1 - ((sums / sums.sum()) ** 2).sum())


def splits(X, rows, features):
    for feature in range(X.shape[1]) if features is None else features:
        values = np.unique(X[rows, feature])
        for threshold in (values[:-1] + values[1:]) / 2:
            left = X[:, feature] <= threshold
            yield int(feature), threshold, rows & left, rows & ~left


def best_split(X, weights, rows, features, cost, to_beat):
    best = None
    for split in splits(X, rows, features):
        if (value := cost(split[2]) + cost(split[3])) < to_beat - TIE * weights[rows].sum():
            best, to_beat = split, value
    return best


def stump(X, y, weights, features=None):
    rows, error = weights > 0, partial(error_of, y, weights)
    best = best_split(X, weights, rows, features, error, error(rows))
    if best is None:
        return heaviest(y, weights, rows)
    return (*best[:2], heaviest(y, weights, best[2]), heaviest(y, weights, best[3]))


def cart(X, y, weights, features=None, *, max_depth=np.inf, min_split=2, repeats=False):
    gini = partial(gini_of, y, weights)

    def grow(rows, depth):
        size = weights[rows].sum() if repeats else rows.sum()
        best = None
        if len(set(y[rows])) > 1 and depth < max_depth and size >= min_split:
            best = best_split(X, weights, rows, features, gini, np.inf)
        if best is None:
            return heaviest(y, weights, rows)
        return (*best[:2], grow(best[2], depth + 1), grow(best[3], depth + 1))

    return grow(weights > 0, 0)


def random_tree(X, y, weights, key, n_tried, extreme=False):
    """A forest's tree. Nodes go breadth first, and each deals on from the last one's order."""
    gini, order = partial(gini_of, y, weights), list(range(X.shape[1]))

    def random_splits(rows, feature, own):
        low, high, share = X[rows, feature].min(), X[rows, feature].max(), rng.uniform(own, feature)
        threshold = (1 - share) * low + share * high
        left = X[:, feature] <= threshold
        return [(feature, threshold, rows & left, rows & ~left)] if low < high else []

    nodes, found = [weights > 0], {}
    for index, rows in enumerate(nodes):
        own, best, least = rng.draw(rng.draw(key, rng.NODES), index), None, np.inf
        for place in range(len(order) if len(set(y[rows])) > 1 else 0):
            if place >= n_tried and best:
                break
            other = place + rng.below(own, place, len(order) - place)
            order[place], order[other] = order[other], order[place]
            offered = splits(X, rows, [order[place]])
            for split in (
                random_splits(rows, order[place], rng.draw(own, -1)) if extreme else offered
            ):
                if (cost := gini(split[2]) + gini(split[3])) < least - TIE * weights[rows].sum():
                    best, least = split, cost
        if best:
            found[index] = (*best[:2], len(nodes))
            nodes += best[2:]

    def nested(index):
        if index not in found:
            return heaviest(y, weights, nodes[index])
        feature, threshold, left = found[index]
        return feature, threshold, nested(left), nested(left + 1)

    return nested(0)


def predict(tree, X):
    if not isinstance(tree, tuple):
        return np.full(len(X), tree)
    feature, threshold, left, right = tree
    return np.where(X[:, feature] <= threshold, predict(left, X), predict(right, X))


def from_nodes(nodes, index=0):
    """The kernels' array of nodes as nested tuples."""
    node = nodes[index]
    if node["feature"] < 0:
        return int(node["label"])
    children = (from_nodes(nodes, node["left"] + side) for side in (0, 1))
    return (int(node["feature"]), float(node["threshold"]), *children)


def left_sides(column, rows):
    """Every way to send some of a frame's rows left: subsets or thresholds, gaps on each side."""
    values = sorted(set(column[rows].dropna()))
    sizes = range(len(values) + 1)
    if column.dtype.kind == "f":
        subsets = [values[:size] for size in sizes]
    else:
        subsets = [subset for size in sizes for subset in combinations(values, size)]
    for subset in subsets:
        present = column.isin(subset).to_numpy()
        for left in (rows & present, rows & (present | column.isna().to_numpy())):
            if 0 < left.sum() < rows.sum():
                yield left


def least_cost(frame, rows, cost):
    """The cost of the best split of a frame with text and gaps, or infinity if it has none."""
    sides = (left for _, column in frame.items() for left in left_sides(column, rows))
    return min((cost(left) + cost(rows & ~left) for left in sides), default=np.inf)


def goes_left(model, index, frame):
    """Which rows a fitted tree's split sends left, by what its attributes say."""
    node = model.nodes_[index]
    column = frame.iloc[:, node["feature"]]
    if np.isnan(node["threshold"]):
        left = column.isin(model.left_categories_[index])
    else:
        left = column <= node["threshold"]
    return np.where(column.isna(), model.missing_left_[index], left)


def visits(model, frame, rows, index=0):
    """Each node of a fitted tree, with the rows that reach it."""
    yield index, rows
    node = model.nodes_[index]
    if node["feature"] >= 0:
        left = goes_left(model, index, frame)
        yield from visits(model, frame, rows & left, node["left"])
        yield from visits(model, frame, rows & ~left, node["left"] + 1)


def adaboost(X, y, n_members, learn=stump, weights=None, n_classes=None):
    """Algorithm 1 for two classes, without its check of the error; SAMME for more."""
    n_classes = n_classes or max(y.max() + 1, 2)
    D = np.ones(len(y)) if weights is None else weights.astype(float)
    members, alphas = [], []
    for _ in range(n_members):
        D = D / D.sum()
        member = learn(X, y, D)
        wrong = predict(member, X) != y
        error = D[wrong].sum()
        if error == 0:
            return [*members, member], np.array([*alphas, 1 + np.abs(alphas).sum()])
        if n_classes == 2:
            alpha = np.log((1 - error) / error) / 2
            D = D * np.exp(np.where(wrong, alpha, -alpha))
        elif error >= 1 - 1 / n_classes - TIE:
            break
        else:
            alpha = np.log((1 - error) / error) + np.log(n_classes - 1)
            D = D * np.exp(alpha * wrong)
        members.append(member)
        alphas.append(alpha)
    return members, np.array(alphas)

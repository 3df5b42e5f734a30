"""The Hoeffding tree as linked nodes whose leaves keep every row, from MOA's definition."""

import math

import numpy as np
from scipy.special import ndtr

from tests.reference.learners import GaussianNB, Learner, moments


def entropy(weights):
    shares = weights[weights > 0] / weights.sum()
    return -(shares * np.log2(shares)).sum()


def weight_at_most(values, weights, threshold):
    """How much of one class lies to the left, if it is Gaussian between its extremes."""
    if not len(values) or threshold < values.min():
        return 0.0
    if threshold >= values.max():
        return weights.sum()
    (count,), (mean,), (scatter,) = moments(values[:, None], weights)
    if count <= 1:  # light rows give no variance
        return count * (mean <= threshold)
    return count * ndtr((threshold - mean) / math.sqrt(scatter / (count - 1)))


class Node:
    """A leaf until it has `children`. What it inherits is kept as rows that have no values."""

    def __init__(self, key, n_features, categorical, inherited=()):
        self.key, self.children, self.bayes = key, None, GaussianNB(1e-9, categorical).reset(key)
        for k, weight in enumerate(inherited):
            self.bayes.learn(np.full(n_features, np.nan), k, weight, len(inherited))
        self.since_attempt, self.credit = 0, {"majority": 0, "bayes": 0}

    def counts(self, n_classes):
        return np.array([sum(w for _, y, w in self.bayes.rows if y == k) for k in range(n_classes)])

    def candidates(self, feature, n_classes):
        """Each allowed split's information gain, threshold and class weights on the two sides."""
        rows = [(x[feature], y, w) for x, y, w in self.bayes.rows if not np.isnan(x[feature])]
        if len({value for value, _, _ in rows}) < 2:
            return
        x, y, w = map(np.array, zip(*rows, strict=True))
        if feature in self.bayes.categorical:
            yield from self.subsets(x, y, w, n_classes)
            return
        for j in range(1, 11):
            threshold = x.min() + j * (x.max() - x.min()) / 11
            left = [weight_at_most(x[y == k], w[y == k], threshold) for k in range(n_classes)]
            sides = np.array([left, np.bincount(y, w, n_classes) - left])
            shares = sides.sum(axis=1) / sides.sum()
            if shares.min() > 0.01:
                after = shares @ [entropy(side) for side in sides]
                yield entropy(self.counts(n_classes)) - after, threshold, sides

    def subsets(self, x, y, w, n_classes):
        """As `candidates`, with the side of each category in place of a threshold."""
        heaviest = self.counts(n_classes).argmax()
        score = {v: w[(x == v) & (y == heaviest)].sum() / w[x == v].sum() for v in set(x)}
        low, high = min(score.values()), max(score.values())
        for j in range(1, 11) if high > low else ():
            side = {v: int(score[v] > low + j * (high - low) / 11) for v in score}
            right = np.array([side[v] for v in x]) == 1
            sides = np.array([np.bincount(y[rows], w[rows], n_classes) for rows in (~right, right)])
            shares = sides.sum(axis=1) / sides.sum()
            if shares.min() > 0.01:
                after = shares @ [entropy(side) for side in sides]
                penalty = (len(score) - 2) / math.log(2) / w.sum()
                if (gain := entropy(self.counts(n_classes)) - after - penalty) > 0:
                    yield gain, side, sides

    def branch(self, value):
        if isinstance(self.threshold, dict):
            return self.threshold.get(value, self.heavier)
        return self.heavier if np.isnan(value) else int(value > self.threshold)


class HoeffdingTree(Learner):
    def __init__(self, n_features, grace_period, delta, tie_threshold, max_leaves, categorical=()):
        self.categorical = categorical
        self.n_features, self.grace_period, self.delta = n_features, grace_period, delta
        self.tie_threshold, self.max_leaves = tie_threshold, max_leaves

    def reset(self, key):
        self.root, self.n_leaves = Node(key, self.n_features, self.categorical), 1
        return self

    def leaf(self, x):
        node = self.root
        while node.children:
            node = node.children[node.branch(x[node.feature])]
        return node

    def vote(self, x, n_classes):
        leaf = self.leaf(x)
        if leaf.credit["majority"] > leaf.credit["bayes"]:
            return int(leaf.counts(n_classes).argmax())
        return leaf.bayes.vote(x, n_classes)

    def proba(self, x, n_classes):
        leaf = self.leaf(x)
        if leaf.credit["majority"] > leaf.credit["bayes"]:
            return leaf.counts(n_classes) / leaf.counts(n_classes).sum()
        return leaf.bayes.proba(x, n_classes)

    def learn(self, x, label, weight, n_classes):
        leaf = self.leaf(x)
        leaf.credit["majority"] += weight * (leaf.counts(n_classes).argmax() == label)
        leaf.credit["bayes"] += weight * (leaf.bayes.scores(x, n_classes).argmax() == label)
        leaf.bayes.learn(x, label, weight, n_classes)
        leaf.since_attempt += weight
        if leaf.since_attempt >= self.grace_period and self.n_leaves < self.max_leaves:
            leaf.since_attempt = 0
            if np.count_nonzero(leaf.counts(n_classes)) > 1:
                self.attempt_split(leaf, n_classes)

    def attempt_split(self, leaf, n_classes):
        def gain(split):
            return round(split[0], 10)  # of equal gains, the first wins

        bests = [
            (*max(splits, key=gain), feature)
            for feature in range(self.n_features)
            if (splits := list(leaf.candidates(feature, n_classes)))
        ]
        if not bests:
            return
        best, second, *_ = *sorted(bests, key=gain, reverse=True), [-math.inf]
        spread, n = math.log2(n_classes), leaf.counts(n_classes).sum()
        bound = math.sqrt(spread**2 * math.log(1 / self.delta) / (2 * n))
        if gain(best) - gain(second) > bound or bound < self.tie_threshold:
            _, leaf.threshold, sides, leaf.feature = best
            leaf.children = [
                Node(leaf.key, self.n_features, self.categorical, side) for side in sides
            ]
            leaf.heavier = int(sides.sum(axis=1).argmax())
            self.n_leaves += 1

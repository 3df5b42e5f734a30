"""The online forests and the adaptive tree, as MOA defines them, on the kernels' random draws."""

import math

import numpy as np

from tests.reference import drift
from tests.reference.hoeffding import HoeffdingTree, Node
from tests.reference.online import RESETS, Committee, Twin, poisson
from tests.reference.rng import NODES, POISSON, SUBSPACE, draw, uniform


def subspace(key, n_features, size):
    """Selection sampling: whether each feature is chosen."""
    key, chosen = draw(key, SUBSPACE), []
    for j in range(n_features):
        chosen.append(uniform(key, j) < (size - sum(chosen)) / (n_features - j))
    return np.array(chosen)


class Masked:
    """A learner to which all but some features are `blank`."""

    def __init__(self, learner, seen, blank=np.nan):
        self.learner, self.seen, self.blank = learner, seen, blank

    def __getattr__(self, name):
        found = getattr(self.learner, name)
        if name not in ("learn", "scores", "vote", "proba"):
            return found
        return lambda x, *rest: found(np.where(self.seen, x, self.blank), *rest)


class RandomTree(HoeffdingTree):
    """Each leaf draws `size` features, from its number in the order in which nodes are made."""

    def reset(self, key):
        self.key = key
        self.restrict(super().reset(key).root, 0)
        return self

    def restrict(self, leaf, number):
        key = draw(draw(self.key, NODES), number)
        leaf.bayes = Masked(leaf.bayes, subspace(key, self.n_features, self.size))

    def attempt_split(self, leaf, n_classes):
        super().attempt_split(leaf, n_classes)
        for side, child in enumerate(leaf.children or ()):
            self.restrict(child, 2 * self.n_leaves - 3 + side)


class Member:
    """A forest's learner, with its background learner and its two detectors."""

    def __init__(self, forest, key):
        self.forest, self.key, spec = forest, draw(key, RESETS), forest.spec
        self.main, self.background, self.tests = forest.new_learner(key), None, []
        self.warning, self.drift = drift.ADWIN(spec.warning_delta), drift.ADWIN(spec.drift_delta)

    def vote(self, x, n_classes):
        return self.main.vote(x, n_classes)

    def proba(self, x, n_classes):
        return self.main.proba(x, n_classes)

    def learn(self, x, y, k, background_weight, n_classes):
        forest, spec, time = self.forest, self.forest.spec, self.forest.stream.time
        self.main.learn(x, y, k, n_classes)
        if self.background:
            self.background.learn(x, y, background_weight, n_classes)
        error = int(self.vote(x, n_classes) != y)
        if self.warning.update(error) == drift.DRIFT:
            self.background = forest.new_learner(draw(self.key, 2 * time))
            self.warning = drift.ADWIN(spec.warning_delta)
            forest.events.append("warning")
        if self.drift.update(error) == drift.DRIFT:
            forest.events.append("swap" if self.background else "reset")
            if self.background:
                self.warning = drift.ADWIN(spec.warning_delta)
            self.main = self.background or forest.new_learner(draw(self.key, 2 * time + 1))
            self.background, self.drift, self.tests = None, drift.ADWIN(spec.drift_delta), []


class Forest(Committee):
    def reset(self, key):
        self.events = []
        return super().reset(key)

    def new_member(self, key):
        return Member(self, key)

    def subspace_size(self):
        given, n_features = self.spec.max_features, self.stream.n_features
        size = given if isinstance(given, int) else max(int(given * n_features + 0.5), 2)
        return min(size, n_features)

    def learn(self, x, y, weight, n_classes):
        for i, member in enumerate(self.members):
            member.tests.append((member.vote(x, n_classes) == y, weight))
            if k := self.count(i, self.spec.rate * weight):
                member.learn(x, y, k, self.background_weight(k, weight), n_classes)
            right = sum(weight for is_right, weight in member.tests if is_right)
            self.alpha[i] = right and right / sum(weight for _, weight in member.tests)


class AdaptiveRandomForest(Forest):
    def new_learner(self, key):
        settings, stream = self.spec._inner().get_params(), self.stream
        tree = RandomTree(stream.n_features, **settings, categorical=stream.categorical)
        tree.size = self.subspace_size()
        return tree.reset(key)

    def background_weight(self, k, weight):
        return weight


class RandomPatches(Forest):
    def new_learner(self, key):
        learner, stream = self.stream.twin(self.spec._inner()).reset(key), self.stream
        seen = subspace(key, stream.n_features, self.subspace_size())
        if not stream.scaler:
            return Masked(learner, seen)
        indicators = [seen[j] for j, size in stream.categorical.items() for _ in range(size)]
        return Masked(learner, np.r_[seen, indicators], 0.0)

    def background_weight(self, k, weight):
        return k


class LeveragingBagging(Committee):
    """A member that has learned nothing has no vote."""

    def reset(self, key):
        self.detectors = [drift.ADWIN(self.spec.drift_delta) for _ in range(self.spec.n_estimators)]
        self.resets_key, self.events = draw(key, RESETS), []
        return super().reset(key)

    def learn(self, x, y, weight, n_classes):
        found = []
        for i, member in enumerate(self.members):
            if k := self.count(i, self.spec.rate * weight):
                member.learn(x, y, k, n_classes)
                self.alpha[i] = 1
            found.append(self.detectors[i].update(int(member.vote(x, n_classes) != y)))
        if drift.DRIFT in found:
            worst = np.argmax([np.mean(detector.window) for detector in self.detectors])
            self.members[worst] = self.new_member(draw(self.resets_key, self.stream.time))
            self.detectors[worst].restart()
            self.alpha[worst] = 0
            self.events.append("reset")


class HoeffdingAdaptiveTree(Twin):
    """Recursive. Each node has an ADWIN, `errors`, and perhaps an `alternate`."""

    def reset(self, key):
        self.key, self.events = key, []
        self.root = self.new_leaf()
        return self

    def new_leaf(self):
        return self.watched(Node(self.key, self.stream.n_features, self.stream.categorical))

    def watched(self, node):
        node.errors, node.alternate = drift.ADWIN(self.spec.drift_delta), None
        return node

    def plain(self, node):
        """The Hoeffding tree below a node, which knows nothing of alternates."""
        settings = self.spec.grace_period, self.spec.delta, self.spec.tie_threshold
        tree = HoeffdingTree(self.stream.n_features, *settings, 0, self.stream.categorical)
        tree.root, tree.n_leaves = node, 0
        return tree

    def count_splits(self, node):
        below = [*node.children, node.alternate] if node and node.children else []
        return bool(below) + sum(map(self.count_splits, below))

    def voters(self, node, x):
        if not node.children:
            return [node]
        found = self.voters(node.children[node.branch(x[node.feature])], x)
        is_grown = node.alternate and node.alternate.children
        return found + (self.voters(node.alternate, x) if is_grown else [])

    def proba(self, x, n_classes):
        total = sum(
            self.plain(leaf).proba(x, n_classes) / (np.mean(leaf.errors.window or [0]) ** 2 or 1)
            for leaf in self.voters(self.root, x)
        )
        return total / total.sum()

    def vote(self, x, n_classes):
        return int(self.proba(x, n_classes).argmax())

    def learn(self, x, label, weight, n_classes):
        k = max(poisson(draw(self.key, POISSON), self.stream.time, 1), 1)
        self.n_splits = self.count_splits(self.root)
        self.root = self.teach(self.root, x, label, weight * k, n_classes)

    def teach(self, node, *example):
        """Returns the node that then stands in this one's place."""
        x, label, _, n_classes = example
        found = node.errors.update(int(self.plain(node).vote(x, n_classes) != label))
        if not node.children:
            tree = self.plain(node)
            tree.max_leaves = self.spec.max_leaves - 1 - self.n_splits
            tree.learn(*example)
            for new in [node, *node.children] if node.children else ():
                self.watched(new)
            self.n_splits += bool(node.children)
            return node
        if found == drift.DRIFT:
            node.alternate = self.new_leaf()
            self.events.append("alternate")
        elif node.alternate:
            own, other = node.errors.window, node.alternate.errors.window
            if min(len(own), len(other)) > 300:
                p, reach = np.mean(own), 1 / len(own) + 1 / len(other)
                bound = math.sqrt(2 * p * (1 - p) * math.log(2 / 0.05) * reach)
                if p - np.mean(other) > bound:
                    self.events.append("swap")
                    return self.teach(node.alternate, *example)
                if np.mean(other) - p > bound:
                    self.events.append("drop")
                    node.alternate = None
        side = node.branch(x[node.feature])
        node.children[side] = self.teach(node.children[side], *example)
        if node.alternate:
            node.alternate = self.teach(node.alternate, *example)
        return node

"""SAM-kNN with lists for memories, and every distance and test worked out afresh."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from tests.reference.learners import Learner
from tests.reference.rng import SAMPLE, below, draw, uniform


class Example(NamedTuple):
    x: np.ndarray
    label: int
    weight: float


class SAMKNeighbors(Learner):
    """Takes categories only unscaled. `events` counts the rarer steps, for tests to insist on."""

    def __init__(self, n_neighbors, max_rows, min_short_term, long_term_share, categorical):
        self.k, self.capacity, self.shortest = n_neighbors, max_rows, min_short_term
        self.quota, self.categorical = int(long_term_share * max_rows), list(categorical)

    def reset(self, key):
        self.short, self.long, self.levels, self.events = [], [], set(), Counter()
        self.hits = []  # for each example in the short-term memory: of it, the other and both
        self.suffixes = []  # the start and hits of each candidate
        self.key = draw(key, SAMPLE)
        return super().reset(key)

    def encode(self, x):
        """A missing number is 0, and a missing category stays NaN."""
        is_category = np.isin(np.arange(len(x)), self.categorical)
        return np.where(is_category, x, np.nan_to_num(x))

    def distances(self, x, examples):
        """Squared. A category that `x` lacks, or that was never learned, counts for nothing."""
        X = np.reshape([example.x for example in examples], (len(examples), len(x)))
        squares = (X - x) ** 2
        for j in self.categorical:
            squares[:, j] = 2 * (X[:, j] != x[j]) * ((j, x[j]) in self.levels)
        return squares.sum(axis=1)

    def nearest(self, x, examples, k=None):
        """Positions and squared distances. Of equals the later comes first."""
        distances = self.distances(x, examples)
        order = sorted(range(len(examples)), key=lambda i: (distances[i], -i))
        return [(i, distances[i]) for i in order[: k or self.k]]

    def votes(self, x, examples, n_classes):
        votes = np.zeros(n_classes)
        for i, distance in self.nearest(x, examples):
            votes[examples[i].label] += examples[i].weight / max(np.sqrt(distance), 1e-9)
        return votes

    def is_hit(self, example, examples):
        votes = self.votes(example.x, examples, self.n_classes)
        return bool(examples) and np.argmax(votes) == example.label

    def memories(self):
        return self.short, self.long, self.long + self.short

    def scores(self, x, n_classes):
        n_hits = np.sum(self.hits, axis=0)
        best = max((i for i in range(3) if self.memories()[i]), key=n_hits.__getitem__)
        self.events[["short", "long", "both"][best]] += 1
        return self.votes(self.encode(x), self.memories()[best], n_classes)

    def proba(self, x, n_classes):
        votes = self.scores(x, n_classes) if self.trained else np.ones(n_classes)
        return votes / votes.sum()

    def learn(self, x, label, weight, n_classes):
        if weight <= 0:
            return
        new, self.n_classes, self.trained = Example(self.encode(x), label, weight), n_classes, True
        self.hits.append([self.is_hit(new, memory) for memory in self.memories()])
        self.short.append(new)
        self.levels |= {(j, x[j]) for j in self.categorical if not np.isnan(x[j])}
        if len(self.short) + len(self.long) > self.capacity:
            self.make_room()
        self.long = self.cleaned(self.long, len(self.short) - 1, "cleaned")
        if n_dropped := self.best_start():
            dropped = self.drop(n_dropped)
            for i in range(len(self.short)):
                dropped = self.cleaned(dropped, i, "refused")
            self.long += dropped
            self.events["shrunk"] += 1

    def drop(self, count):
        dropped, self.short, self.hits = self.short[:count], self.short[count:], self.hits[count:]
        return dropped

    def cleaned(self, suspects, position, event):
        """The suspects that an example of the short-term memory does not contradict."""
        if len(self.short) <= self.k:
            return suspects
        x, label, _ = self.short[position]
        others = self.short[:position] + self.short[position + 1 :]
        radius = max((d for i, d in self.nearest(x, others) if others[i].label == label), default=0)
        near = {i for i, distance in self.nearest(x, suspects) if distance <= radius}
        kept = [e for i, e in enumerate(suspects) if i not in near or e.label == label]
        self.events[event] += len(suspects) - len(kept)
        return kept

    def extended(self, start, hits):
        """A suffix's hits, with those of the examples that it has not been tested on."""
        untested = range(start + self.k + len(hits), len(self.short))
        return hits + [self.is_hit(self.short[i], self.short[start:i]) for i in untested]

    def best_start(self):
        sizes, earlier = [len(self.short)], self.suffixes
        while sizes[-1] // 2 >= self.shortest:
            sizes.append(sizes[-1] // 2)
        starts, records = [len(self.short) - size for size in sizes], []
        for c, start in enumerate(starts):
            old_start, hits = earlier[c] if c < len(earlier) else (start, [])
            records.append(self.extended(start, hits[start - old_start :]))
        best = 0
        for c in range(1, len(starts)):
            if np.mean(records[c]) > np.mean(records[0]):
                seemed, records[c] = records[c], self.extended(starts[c], [])
                self.events["corrected"] += seemed != records[c]
                if np.mean(records[c]) > np.mean(records[best]):
                    best = c
        self.suffixes = [(starts[c] - starts[best], records[c]) for c in range(best, len(starts))]
        return starts[best]

    def make_room(self):
        if len(self.long) <= self.quota:
            self.long += self.drop(self.quota + 1 - len(self.long))
            self.suffixes = []
            self.events["cut"] += 1
        key, centroids = draw(self.key, self.events["compressed"]), []
        for label in sorted({example.label for example in self.long}):
            centroids += self.k_means([e for e in self.long if e.label == label], draw(key, label))
        self.long = centroids if len(centroids) < len(self.long) else centroids[1:]
        self.events["compressed"] += 1

    def k_means(self, points, key):
        centroids, owners = [points[below(key, 0, len(points))]], None
        while len(centroids) < len(points) // 2:
            costs = np.min([self.distances(seed.x, points) for seed in centroids], axis=0).cumsum()
            if costs[-1] == 0:
                break
            drawn = uniform(key, len(centroids)) * costs[-1]
            centroids.append(points[np.searchsorted(costs, drawn, side="right")])
        for _ in range(20):
            before, owners = owners, [self.nearest(point.x, centroids, 1)[0][0] for point in points]
            if owners == before:
                break
            for c in set(owners):
                centroids[c] = self.middle([p for i, p in enumerate(points) if owners[i] == c])
        return centroids

    def middle(self, points):
        X = np.array([point.x for point in points])
        x = X.mean(axis=0)
        for j in self.categorical:
            counts = Counter(X[~np.isnan(X[:, j]), j])
            x[j] = max(counts, key=counts.get, default=np.nan)
        return Example(x, points[0].label, np.mean([point.weight for point in points]))

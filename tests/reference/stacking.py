"""The logarithmic pool, nearest neighbors, logistic regression, and stacking."""

from collections import defaultdict

import numpy as np

from tests.reference.learners import Learner, softmax
from tests.reference.online import Twin


class Pool:
    def __init__(self, n_experts):
        self.weights, self.covariance = np.full(n_experts, 1 / n_experts), 0.05 * np.eye(n_experts)
        self.regrets = np.zeros(n_experts)

    def logs(self, opinions):
        return np.log(np.array(opinions) + 0.002 / len(opinions[0]))

    def proba(self, opinions):
        return softmax(self.weights @ self.logs(opinions))

    def learn(self, opinions, label, weight):
        logs, weight = self.logs(opinions), min(weight, 32)
        excess = logs[:, label] - self.logs([self.proba(opinions)])[0, label] - 1
        self.regrets = np.maximum(self.regrets + min(weight, 1) * excess, 0)
        if self.regrets.max() > 100:
            self.__init__(len(logs))
            return
        gradient = logs[:, label] - logs @ self.proba(opinions)
        hessian = np.linalg.inv(self.covariance) + weight * np.outer(gradient, gradient)
        self.weights = self.weights + np.linalg.solve(hessian, weight * gradient)
        self.covariance = (1 - 2e-5) * np.linalg.inv(hessian) + 2e-5 * 0.05 * np.eye(len(logs))


class KNeighbors(Learner, Twin):
    """Sorts each window afresh for every question."""

    def reset(self, key):
        self.rows, self.scales = [], np.ones(self.stream.n_features)
        self.windows = sorted(np.atleast_1d(self.spec.window))
        self.kinds = (
            ["distance", "steep"] if self.spec.weights == "learned" else [self.spec.weights]
        )
        self.pool = Pool(len(self.windows) * len(self.kinds))
        return super().reset(key)

    def read(self, x):
        """The scaled numbers, and the categories' codes."""
        row, columns = x[: self.stream.n_features].copy(), list(self.stream.categorical)
        row[columns] = self.stream.raw[columns]
        return row

    def differences(self, row, window):
        """Of each feature, for each of the window's rows, newest first."""
        stored = np.array([other for other, _, _ in self.rows])[::-1]
        gaps = np.abs(stored - row) ** (2 if self.spec.metric == "euclidean" else 1)
        for j in self.stream.categorical:
            gaps[:, j] = 2 * (stored[:, j] != row[j]) * (row[j] in stored[:, j])
        return gaps[:window]

    def neighbors(self, row, window):
        gaps = self.differences(row, window)
        ages = np.argsort((gaps @ self.scales).round(7), kind="stable")[: self.spec.n_neighbors]
        labels, weights = np.array([self.rows[-1 - age][1:] for age in ages]).T
        return gaps[ages], labels.astype(int), weights

    def ballot(self, row, window, kind, n_classes):
        gaps, labels, weights = self.neighbors(row, window)
        distances = (gaps @ self.scales) ** (0.5 if self.spec.metric == "euclidean" else 1) + 1e-6
        steep = (distances[0] / distances) ** 8 * 0.7 ** np.arange(len(labels))
        votes = weights * {"uniform": 1, "distance": 1 / distances, "steep": steep}[kind]
        return np.bincount(labels, votes, n_classes) / votes.sum()

    def ballots(self, x, n_classes):
        return [
            self.ballot(self.read(x), w, k, n_classes) for k in self.kinds for w in self.windows
        ]

    def proba(self, x, n_classes):
        if not self.rows:
            return np.full(n_classes, 1 / n_classes)
        ballots = self.ballots(x, n_classes)
        return ballots[0] if len(ballots) == 1 else self.pool.proba(ballots)

    scores = proba

    def learn_scales(self, found, label, rate):
        def chance(scales, gaps, labels):
            distances = gaps @ scales
            return softmax(-4 * distances / (distances + 1e-6).mean()) @ (labels == label)

        start, nudges = self.scales, 1 + 1e-5 * np.eye(len(self.scales))
        for gaps, labels, _ in found:
            if len(labels) == self.spec.n_neighbors and 0 < np.mean(labels == label) < 1:
                rises = [
                    chance(start * nudge, gaps, labels) - chance(start / nudge, gaps, labels)
                    for nudge in nudges
                ]
                scales = np.clip(self.scales * (1 + rate * np.array(rises) / 2e-5), 1 / 20, 20)
                self.scales = scales + 1e-4 * (1 - scales)

    def learn(self, x, label, weight, n_classes):
        if self.rows:
            self.pool.learn(self.ballots(x, n_classes), label, weight)
            if self.spec.learn_scales:
                found = [self.neighbors(self.read(x), window) for window in self.windows]
                self.learn_scales(found, label, 0.1 * min(weight, 1))
        self.rows.append((self.read(x), label, weight))
        self.trained = True


class LogisticRegression(Learner, Twin):
    """AdaGrad on named inputs: the bias, the numbers, their bins, and the categories."""

    def reset(self, key):
        self.weights, self.squares = defaultdict(float), defaultdict(float)
        return super().reset(key)

    def inputs(self, x):
        edges, found = np.linspace(-4, 4, self.spec.n_bins + 1)[1:-1], {"bias": 1}
        for j, value in enumerate(x[: self.stream.n_features]):
            if j in self.stream.categorical and not np.isnan(self.stream.raw[j]):
                found[j, self.stream.raw[j]] = 1
            elif value:
                found |= {j: value, (j, np.digitize(value, edges)): self.spec.n_bins > 0}
        return found.items()

    def scores(self, x, n_classes):
        inputs = self.inputs(x)
        return np.array([sum(self.weights[i, k] * v for i, v in inputs) for k in range(n_classes)])

    def learn(self, x, label, weight, n_classes):
        errors = weight * (self.proba(x, n_classes) - np.eye(n_classes)[label])
        for i, value in self.inputs(x):
            for k in range(n_classes == 2, n_classes):
                gradient = errors[k] * value
                self.squares[i, k] = self.spec.decay * self.squares[i, k] + gradient**2
                self.weights[i, k] -= (
                    self.spec.learning_rate * gradient / np.sqrt(1 + self.squares[i, k])
                )
        self.trained = True


class OnlineStacking(Twin):
    """Each member is a whole model, with a stream of its own."""

    def reset(self, key):
        whole = type(self.stream)
        self.members = [
            whole(member, self.stream.n_features, key ^ (i + 1 << 40), self.stream.categorical)
            for i, member in enumerate(self.spec._members().values())
        ]
        self.pool = Pool(len(self.members))
        return self

    def opinions(self, x, n_classes):
        return [member.model.proba(member.see(x), n_classes) for member in self.members]

    def proba(self, x, n_classes):
        return self.pool.proba(self.opinions(x, n_classes))

    def vote(self, x, n_classes):
        return int(self.proba(x, n_classes).argmax())

    def learn(self, x, y, weight, n_classes):
        if y < len(self.members[0].labels):
            self.pool.learn(self.opinions(x, n_classes), y, weight)
        for member in self.members:
            member.learn(x, y, weight)

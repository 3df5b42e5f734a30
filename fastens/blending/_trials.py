"""The loss of a blend with each candidate added, found quickly for each metric.

Where the loss is dear, a cheap bound rules out most candidates and only the rest are scored. So
the member that is chosen is always the one that double precision would choose.
"""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Executor
from functools import partial
from typing import NamedTuple

import numpy as np

from fastens._core.threads import map_chunks, split
from fastens.blending._metrics import EPSILON, Contrast, Metric, Truth, contrasts
from fastens_kernels import blending as kernels
from fastens_kernels.arrays import Array, Floats, Ints, aligned_zeros, padded

_NUMPY_CELLS = 1 << 16  # in a chunk of members, so that NumPy's temporaries stay in the cache
_LEAST_CELLS, _MOST_CELLS = 1 << 20, 1 << 24  # for a kernel: worth a thread, and open to Ctrl-C
_MOST_BINS = 1 << 16


class Workers(NamedTuple):
    """Threads that last for a whole call, since a step is too short to start its own."""

    n_jobs: int
    executor: Executor


class Trials:
    """Scores candidates one by one, with any metric."""

    def __init__(self, values: Floats, truth: Truth, metric: Metric, workers: Workers) -> None:
        self.truth, self.metric, self.workers = truth, metric, workers
        self.table = self._tabulate(values)
        self.everyone = np.arange(len(values))
        none = np.zeros(len(values))
        self.own_losses = self._exact(none, np.zeros_like(self.table[0]), self.everyone)
        # Losses that differ by less than this are equal but for rounding.
        self.tie = 1e-12 * (1 if metric.is_complement else abs(self.own_losses.min()))

    def _tabulate(self, values: Floats) -> Floats:
        """Return, for each member, what is added up when members are blended."""
        return values

    def losses(self, parts: Floats, sums: Floats, members: Ints) -> Floats:
        """Return the loss with each of `members` added. One that cannot be least may be infinite.

        `parts` counts how often each member is in the blend, and `sums` is ``parts @ table``.
        """
        if not parts.any():
            return self.own_losses[members]
        if (bounds := self._bounds(parts, sums, members)) is None:
            return self._exact(parts, sums, members)
        losses, likely = np.full(len(members), np.inf), [bounds.argmin()]
        losses[likely] = self._exact(parts, sums, members[likely])
        rivals = (bounds <= losses[likely] + self.tie) & np.isinf(losses)
        if rivals.any():
            bounds[rivals] += self._tightening(parts, sums, members[rivals])
            rivals &= bounds <= losses[likely] + self.tie
        if rivals.any():
            losses[rivals] = self._exact(parts, sums, members[rivals])
        return losses

    def loss(self, parts: Floats, sums: Floats) -> float:
        """Return the loss of a blend as it is: that of one part less, with that part added."""
        last, fewer = parts.argmax(), parts.copy()
        fewer[last] -= 1
        return float(self._exact(fewer, sums - self.table[last], np.array([last]))[0])

    def _exact(self, parts: Floats, sums: Floats, members: Ints) -> Floats:
        def work(some: Ints) -> Floats:
            blends = self.table[some]
            blends += sums
            blends /= parts.sum() + 1
            return self._score(blends)

        return self._in_chunks(work, members, _NUMPY_CELLS)

    def _score(self, blends: Floats) -> Floats:
        """Return the loss of each of some means of `table`, which may be overwritten."""
        return np.array([self.metric.loss(self.truth, each) for each in blends])

    def _bounds(self, parts: Floats, sums: Floats, members: Ints) -> Floats | None:
        """Return what each loss is at least, with room for rounding, or None if nothing is."""
        return None

    def _tightening(self, parts: Floats, sums: Floats, members: Ints) -> Floats:
        """Return what may be added to the bounds, found at a greater cost."""
        return np.zeros(len(members))

    def _in_chunks(self, work: Callable[[Ints], Floats], members: Ints, cells: int) -> Floats:
        size, (n_jobs, executor) = max(1, cells // self.table[0].size), self.workers
        if size >= len(members):
            return work(members)
        chunks = (members[start:stop] for start, stop in split(len(members), size))
        found = map_chunks(work, chunks, n_jobs, executor=executor if n_jobs > 1 else None)
        return np.concatenate(list(found))

    def _run(self, kernel: Callable[..., None], members: Ints) -> Floats:
        """Call a kernel whose last arguments are some members and their results."""

        def work(some: Ints) -> Floats:
            kernel(some, out := np.empty(len(some)))
            return out

        share = -(-len(members) // self.workers.n_jobs) * self.table[0].size
        return self._in_chunks(work, members, min(max(share, _LEAST_CELLS), _MOST_CELLS))


def _in_vectors(values: Array, dtype: type) -> Array:
    """Return a copy whose last axis is padded with zeros to whole vectors."""
    *lines, n = values.shape
    copy = aligned_zeros((*lines, padded(n, kernels.TILE)), dtype)
    copy[..., :n] = values
    return copy


class _LogLoss(Trials):
    """Needs only the probabilities of the true classes, and bounds them in single precision."""

    def _tabulate(self, values: Floats) -> Floats:
        self.shares = _in_vectors(self.truth.shares(), np.float64)
        self.rough_shares = self.shares.astype(np.float32)
        table = aligned_zeros((len(values), len(self.shares)), np.float64)
        for start, stop in split(len(values), max(1, _NUMPY_CELLS // len(self.shares))):
            table[start:stop, : values.shape[1]] = self.truth.likelihoods(values[start:stop])
        tiles = table.reshape(len(table), -1, kernels.TILE).swapaxes(0, 1)
        self.tiles = np.maximum(tiles, EPSILON, out=aligned_zeros(tiles.shape, np.float32))
        return table

    def _exact(self, parts: Floats, sums: Floats, members: Ints) -> Floats:
        kernel = partial(kernels.sum_logs, self.table, sums, parts.sum() + 1, EPSILON, self.shares)
        return -self._run(kernel, members)

    def _bounds(self, parts: Floats, sums: Floats, members: Ints) -> Floats:
        blend = np.maximum(sums / parts.sum(), EPSILON).astype(np.float32)
        step = 1 / float(parts.sum() + 1)
        rows = blend, step / blend, self.rough_shares
        gains = self._run(partial(kernels.bound_log_gains, self.tiles, *rows), members)
        rounding = 2e-6 * (np.abs(gains) + 3 * step)  # no row's term is below -1.4 steps
        return np.asarray(self.loss(parts, sums) - gains - rounding)


def residual_products(values: Floats, origin: Array, truth: Truth) -> Floats:
    """Return the mean product of each two members' differences from `origin`: a Gram matrix."""
    n_members, n_rows, width = values.shape
    products, scales = np.zeros((n_members, n_members)), np.sqrt(truth.shares())[:, None]
    for start, stop in split(n_rows, max(1, 512 // width)):
        residuals = values[:, start:stop] - origin[start:stop]
        if truth.weights is not None:
            residuals *= scales[start:stop]
        lines = residuals.reshape(n_members, -1)
        products += lines @ lines.T
    return products / n_rows if truth.weights is None else products


class SquaredError(Trials):
    """Works on the Gram matrix of the residuals, so that a step reads no rows."""

    def _tabulate(self, values: Floats) -> Floats:
        return residual_products(values, self.truth.targets(values.shape[2]), self.truth)

    def _exact(self, parts: Floats, sums: Floats, members: Ints) -> Floats:
        squares = parts @ sums + 2 * sums[members] + self.table.diagonal()[members]
        means: Floats = np.maximum(squares, 0) / (parts.sum() + 1) ** 2
        return np.sqrt(means) if self.metric.name == "rmse" else means


class _AbsoluteError(Trials):
    def _tabulate(self, values: Floats) -> Floats:
        return _in_vectors((values[..., 0] - self.truth.y) * self.truth.shares(), np.float64)

    def _exact(self, parts: Floats, sums: Floats, members: Ints) -> Floats:
        distances = self._run(partial(kernels.sum_distances, self.table, sums), members)
        return np.asarray(distances / (parts.sum() + 1))


class _ErrorRate(Trials):
    def _exact(self, parts: Floats, sums: Floats, members: Ints) -> Floats:
        truth, rival = self.truth.y, -np.inf
        if self.table.shape[2] == 1:  # the first of two classes has no column, and wins at half
            truth, rival = truth - 1, (parts.sum() + 1) / 2
        kernel = partial(kernels.weigh_errors, self.table, sums, rival, truth, self.truth.shares())
        return self._run(kernel, members)


class _AreaAboveCurve(Trials):
    """Bounds the area by binning the scores, and sorts only those of the likely candidates."""

    def _tabulate(self, values: Floats) -> Floats:
        found = contrasts(self.truth, values.shape[2])
        self.contrasts, table = list(found.values()), np.empty((len(found), *values.shape[:2]))
        for scores, (k, contrast) in zip(table, found.items(), strict=True):
            values[..., k].take(contrast.order, axis=1, out=scores, mode="clip")  # so, unbuffered
        self.binnings = list(map(_Binning, self.contrasts, table))
        return table.swapaxes(0, 1)

    def _score(self, blends: Floats) -> Floats:
        areas = sum(each.areas(blends[:, k]) for k, each in enumerate(self.contrasts))
        return np.asarray(1 - areas / len(self.contrasts))

    def _bounds(self, parts: Floats, sums: Floats, members: Ints) -> Floats:
        return 1 - self._mean_area(_Binning.bound_areas, parts, sums, members) - 1e-9

    def _tightening(self, parts: Floats, sums: Floats, members: Ints) -> Floats:
        return self._mean_area(_Binning.find_excesses, parts, sums, members)

    def _mean_area(
        self, method: Callable[..., None], parts: Floats, sums: Floats, members: Ints
    ) -> Floats:
        areas = [
            self._run(partial(method, each, each.widen(own), parts.sum() + 1), members)
            for each, own in zip(self.binnings, sums, strict=True)
        ]
        return np.asarray(np.mean(areas, axis=0))


class _Binning:
    """One class's scores in single precision, with every rounding in favor of the area."""

    def __init__(self, contrast: Contrast, scores: Floats) -> None:
        self.contrast, share = contrast, len(contrast.positive) / scores.shape[1]
        self.table = self.widen(scores)
        self.scale = (1 << 30) // contrast.negative.sum()
        self.counts = np.ceil(contrast.negative * self.scale).astype(np.int32)
        self.knee = share / max(1 - 2 * share, 0.1)  # the class's share falls in the middle bin

    def widen(self, scores: Floats) -> Array:
        """Return the negative rows' scores a little lower, and the positive rows' higher."""
        rough = scores.astype(np.float32)
        rough[..., : self.contrast.n_negative] *= 1 - 2.0**-22
        rough[..., self.contrast.n_negative :] *= 1 + 2.0**-22
        return rough

    def bound_areas(self, sums: Array, size: float, members: Ints, out: Floats) -> None:
        """Set what each member's area is at most, once it is added to `sums`."""
        kernels.bound_wins(self._binned(), sums, size, members, out)
        out /= self.scale * self.contrast.pairs

    def find_excesses(self, sums: Array, size: float, members: Ints, out: Floats) -> None:
        """Set by how much each of those bounds is too high, at least."""
        room = len(self.counts) + 8
        placed = np.zeros(room, np.float32), np.zeros(room, np.int32)
        kernels.weigh_near_losses(self._binned(), sums, size, placed, members, out)
        out /= self.scale * self.contrast.pairs

    def _binned(self) -> kernels.Binned:
        n_rows = self.table.shape[1]
        scratch = np.empty(n_rows, np.int32), np.empty(min(4 * n_rows, _MOST_BINS), np.int32)
        return kernels.Binned(self.table, self.knee, self.counts, self.contrast.positive, *scratch)


_QUICK: dict[str, type[Trials]] = {
    "log_loss": _LogLoss,
    "brier": SquaredError,
    "roc_auc": _AreaAboveCurve,
    "accuracy": _ErrorRate,
    "rmse": SquaredError,
    "mae": _AbsoluteError,
}


def prepare_trials(values: Floats, truth: Truth, metric: Metric, workers: Workers) -> Trials:
    """Return the quickest way to score candidates by this metric."""
    return (_QUICK[metric.name] if metric.needs else Trials)(values, truth, metric, workers)

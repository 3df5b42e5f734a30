"""Toy streams whose concept drifts."""

from collections.abc import Iterator
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastens._core.checks import check_bool, check_float, check_int
from fastens.datasets._generators import tile_colors
from fastens.datasets._sample import Chunk, Floats, Sample, Seed, take

N_SEVERITIES = 6
PLANE_DRAWS = 5

_SEA_THRESHOLDS = np.array([8, 9, 7, 9.5])
_OBJECTS = np.indices((3, 3, 3)).reshape(3, -1).T
_SIZE, _COLOR, _SHAPE = _OBJECTS.T
_STAGGER = np.array([(_SIZE == 0) & (_COLOR == 0), (_COLOR == 2) | (_SHAPE == 0), _SIZE > 0], int)


class Schedule(NamedTuple):
    """Concepts that take turns, for `period` rows each."""

    period: int
    width: float

    @classmethod
    def checked(cls, period: int, width: float) -> "Schedule":
        """Return the schedule of a user's options."""
        return cls(check_int("period", period, 1), check_float("width", width, 0, 1e15))

    def draws(
        self, seed: int, size: int, n_concepts: int, n_draws: int
    ) -> Iterator[tuple[NDArray[np.int64], Floats]]:
        """Yield, for each chunk, its rows' concepts and `n_draws` uniform numbers for each."""
        rng, blur = np.random.default_rng(seed).spawn(2)
        for start in count(0, size):
            time = np.arange(start, start + size)
            if self.width:  # logistic noise on the clock gives the sigmoid at every change
                time += np.floor(blur.logistic(0, self.width / 4, size)).astype(np.int64)
            yield np.maximum(time, 0) // self.period % n_concepts, rng.random((size, n_draws))


def make_plane(
    n_samples: int = 1000,
    *,
    severity: int = 1,
    period: int = 500,
    width: float = 0,
    random_state: Seed = None,
) -> Sample:
    """Draw Minku's Plane problem, in the form of Stapenhurst's thesis, appendix A.1.

    A point of [0, 1] x [0, 1] x [0, 5] is in class 1 if ``x3 <= h + (x1 + x2) / 10``. The two
    classes are equally likely, and each is uniform on its side of the plane.

    Parameters
    ----------
    n_samples : int, default=1000
        The number of rows.
    severity : int, default=1
        From 1 to 6. The height h alternates between ``1.6 - severity / 10`` and
        ``3.4 + severity / 10``, which relabels from 40% to 60% of the space.
    period : int, default=500
        The rows of each concept.
    width : float, default=0
        0 makes a change abrupt. Otherwise row t follows the concept that starts at row t0 with
        probability ``1 / (1 + exp(-4 (t - t0) / width))``.
    random_state : int, Generator, RandomState or None, default=None
        The seed. With the same one, a smaller sample is the start of a larger.

    Returns
    -------
    Sample
        ``X`` of shape (n_samples, 3) and ``y``, with ``.drifts`` and ``.chunks()``.

    Notes
    -----
    The thesis gives equal class priors and no method. We toss a coin for the class, and draw
    uniformly on its side of the plane.
    """
    schedule = Schedule.checked(period, width)
    source = partial(_plane, schedule, check_int("severity", severity, 1, N_SEVERITIES))
    return take(source, n_samples, random_state, schedule.period)


def _plane(schedule: Schedule, severity: int, seed: int, size: int) -> Iterator[Chunk]:
    for concept, draws in schedule.draws(seed, size, 2, PLANE_DRAWS):
        yield plane_rows(draws, concept, severity)


def plane_rows(draws: Floats, concept: NDArray[np.int64], severity: int) -> Chunk:
    """Turn uniform numbers, `PLANE_DRAWS` along the last axis, into rows of Plane.

    Given the class, the density of (x1, x2) is proportional to the room on that side of the plane.
    That is a mixture of a flat part and a ramp along each axis, so no draw is ever rejected.
    """
    coin, part, u1, u2, depth = np.moveaxis(draws, -1, 0)
    below = coin < 0.5
    height = np.where(concept, 3.4 + severity / 10, 1.6 - severity / 10)
    part = part * np.where(below, height + 0.1, 4.9 - height)
    u1 = np.where(part < 0.05, np.sqrt(u1), u1)
    u2 = np.where((part >= 0.05) & (part < 0.1), np.sqrt(u2), u2)
    x1, x2 = np.where(below, u1, 1 - u1), np.where(below, u2, 1 - u2)
    plane = height + (x1 + x2) / 10
    x3 = np.where(below, depth * plane, 5 - depth * (5 - plane))
    return np.stack([x1, x2, x3], axis=-1), below.astype(np.int64)


def make_stagger(
    n_samples: int = 120,
    *,
    balanced: bool = False,
    period: int = 40,
    width: float = 0,
    random_state: Seed = None,
) -> Sample:
    """Draw Schlimmer and Granger's STAGGER concepts.

    The features are size (small, medium, large), color (red, blue, green) and shape (circle,
    square, triangle), each coded 0 to 2. Class 1 is in turn: small and red; green or a circle;
    medium or large.

    Parameters
    ----------
    n_samples : int, default=120
        The number of rows.
    balanced : bool, default=False
        Choose each row's class by a fair coin. By default all 27 objects are equally likely.
    period : int, default=40
        The rows of each concept.
    width : float, default=0
        The length of a change, as for `make_plane`.
    random_state : int, Generator, RandomState or None, default=None
        The seed. With the same one, a smaller sample is the start of a larger.

    Returns
    -------
    Sample
        ``X`` of shape (n_samples, 3) and ``y``, with ``.drifts`` and ``.chunks()``.
    """
    schedule = Schedule.checked(period, width)
    source = partial(_stagger, schedule, check_bool("balanced", balanced))
    return take(source, n_samples, random_state, schedule.period)


def _stagger(schedule: Schedule, balanced: bool, seed: int, size: int) -> Iterator[Chunk]:
    n_positive = _STAGGER.sum(axis=1, keepdims=True)
    class_size = np.where(_STAGGER, n_positive, len(_OBJECTS) - n_positive)
    bounds = np.cumsum(1 / class_size if balanced else np.ones_like(class_size), axis=1)
    bounds = bounds / bounds[:, -1:]
    for concept, draws in schedule.draws(seed, size, len(_STAGGER), 1):
        objects = (bounds[concept] <= draws).sum(axis=1)
        yield _OBJECTS[objects].astype(np.float64), _STAGGER[concept, objects]


def make_sea(
    n_samples: int = 50_000,
    *,
    noise: float = 0.1,
    period: int = 12_500,
    width: float = 0,
    random_state: Seed = None,
) -> Sample:
    """Draw Street and Kim's SEA concepts.

    Three features are uniform on [0, 10]. A row is in class 1 if the sum of the first two exceeds
    a threshold, which is in turn 8, 9, 7 and 9.5.

    Parameters
    ----------
    n_samples : int, default=50_000
        The number of rows.
    noise : float, default=0.1
        The probability that a label is flipped.
    period : int, default=12_500
        The rows of each concept.
    width : float, default=0
        The length of a change, as for `make_plane`.
    random_state : int, Generator, RandomState or None, default=None
        The seed. With the same one, a smaller sample is the start of a larger.

    Returns
    -------
    Sample
        ``X`` of shape (n_samples, 3) and ``y``, with ``.drifts`` and ``.chunks()``.
    """
    schedule = Schedule.checked(period, width)
    source = partial(_sea, schedule, check_float("noise", noise, 0, 1))
    return take(source, n_samples, random_state, schedule.period)


def _sea(schedule: Schedule, noise: float, seed: int, size: int) -> Iterator[Chunk]:
    for concept, draws in schedule.draws(seed, size, len(_SEA_THRESHOLDS), 4):
        X = 10 * draws[:, :3]
        above = X[:, 0] + X[:, 1] > _SEA_THRESHOLDS[concept]
        yield X, (above ^ (draws[:, 3] < noise)).astype(np.int64)


def make_hyperplane(
    n_samples: int = 50_000,
    *,
    n_features: int = 10,
    n_drifting: int = 2,
    step: float = 0.001,
    reversal: float = 0.1,
    noise: float = 0.05,
    random_state: Seed = None,
) -> Sample:
    """Draw Hulten, Spencer and Domingos's rotating hyperplane.

    The features, and at first their weights w, are uniform on [0, 1]. A row is in class 1 if
    ``w @ x >= sum(w) / 2``.

    Parameters
    ----------
    n_samples : int, default=50_000
        The number of rows.
    n_features : int, default=10
        The number of features.
    n_drifting : int, default=2
        How many weights move; they are the first.
    step : float, default=0.001
        How far they move after each row, at first upward.
    reversal : float, default=0.1
        The probability that a weight turns round after a step.
    noise : float, default=0.05
        The probability that a label is flipped.
    random_state : int, Generator, RandomState or None, default=None
        The seed. With the same one, a smaller sample is the start of a larger.

    Returns
    -------
    Sample
        ``X`` of shape (n_samples, n_features) and ``y``, with ``.chunks()``.
    """
    source = partial(
        _hyperplane,
        n_features=check_int("n_features", n_features, 1),
        n_drifting=check_int("n_drifting", n_drifting, 0, n_features),
        step=check_float("step", step, 0, 1e6),
        reversal=check_float("reversal", reversal, 0, 1),
        noise=check_float("noise", noise, 0, 1),
    )
    return take(source, n_samples, random_state)


def _hyperplane(
    seed: int,
    size: int,
    *,
    n_features: int,
    n_drifting: int,
    step: float,
    reversal: float,
    noise: float,
) -> Iterator[Chunk]:
    rng = np.random.default_rng(seed)
    initial = rng.random(n_features)
    # Steps are counted in integers, whose sums do not depend on where a chunk ends.
    directions, steps = np.ones((1, n_drifting), int), np.zeros((1, n_drifting), int)
    while True:
        draws = rng.random((size, n_features + n_drifting + 1))
        X, turns, flips = draws[:, :n_features].copy(), draws[:, n_features:-1], draws[:, -1]
        directions = np.vstack([directions[-1], np.where(turns < reversal, -1, 1)]).cumprod(axis=0)
        steps = np.vstack([steps[-1], directions[:-1]]).cumsum(axis=0)
        weights = np.tile(initial, (size, 1))
        weights[:, :n_drifting] += step * steps[:-1]
        above = (weights * (X - 0.5)).sum(axis=1) >= 0
        yield X, (above ^ (flips < noise)).astype(np.int64)


def make_rotating_checkerboard(
    n_samples: int = 20_000, *, period: int = 20_000, edge: float = 0.5, random_state: Seed = None
) -> Sample:
    """Draw uniform points of [0, 1]^2, labeled by a checkerboard that turns about the origin.

    Parameters
    ----------
    n_samples : int, default=20_000
        The number of rows.
    period : int, default=20_000
        The rows in which the board makes one full turn, clockwise.
    edge : float, default=0.5
        The length of a tile's edge.
    random_state : int, Generator, RandomState or None, default=None
        The seed. With the same one, a smaller sample is the start of a larger.

    Returns
    -------
    Sample
        ``X`` of shape (n_samples, 2) and ``y``, with ``.chunks()``.
    """
    source = partial(_board, check_int("period", period, 1), check_float("edge", edge, 1e-9))
    return take(source, n_samples, random_state)


def _board(period: int, edge: float, seed: int, size: int) -> Iterator[Chunk]:
    rng = np.random.default_rng(seed)
    for start in count(0, size):
        X, turn = rng.random((size, 2)), np.arange(start, start + size) % period / period
        yield X, tile_colors(X, -2 * np.pi * turn, edge)

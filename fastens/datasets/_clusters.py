"""Streams of clusters whose centers move."""

from collections.abc import Iterator
from functools import partial
from itertools import count

import numpy as np

from fastens._core.checks import check_float, check_int
from fastens.datasets._drifting import Schedule
from fastens.datasets._sample import Chunk, Floats, Sample, Seed, take

_MEANS = np.array([[[0, 0], [2, 2]], [[2, 0], [0, 2]]])  # by concept and class


def make_shifting_gauss(
    n_samples: int = 200, *, period: int = 100, width: float = 0, random_state: Seed = None
) -> Sample:
    """Draw the two Gaussians of Figure 4.3 of Stapenhurst's thesis, whose centers jump.

    Two equally likely classes of unit variance are centered on (0, 0) and (2, 2), and in every
    second concept on (2, 0) and (0, 2). No classifier can expect more than 92.1%, and the best one
    for either concept is at chance on the other.

    Parameters
    ----------
    n_samples : int, default=200
        The number of rows.
    period : int, default=100
        The rows of each concept.
    width : float, default=0
        The length of a change, as for `make_plane`.
    random_state : int, Generator, RandomState or None, default=None
        The seed. With the same one, a smaller sample is the start of a larger.

    Returns
    -------
    Sample
        ``X`` of shape (n_samples, 2) and ``y``, with ``.drifts`` and ``.chunks()``.

    References
    ----------
    Stapenhurst, *Diversity, Margins and Non-Stationary Learning*.

    Examples
    --------
    >>> from fastens.datasets import make_shifting_gauss
    >>> make_shifting_gauss(random_state=0).drifts.tolist()
    [100]
    """
    schedule = Schedule.checked(period, width)
    return take(partial(_shifting_gauss, schedule), n_samples, random_state, schedule.period)


def _shifting_gauss(schedule: Schedule, seed: int, size: int) -> Iterator[Chunk]:
    rng = np.random.default_rng(seed)
    for concept, draws in schedule.draws(seed, size, len(_MEANS), 1):
        y = (draws[:, 0] < 0.5).astype(np.int64)
        yield _MEANS[concept, y] + rng.standard_normal((size, 2)), y


def make_random_rbf(
    n_samples: int = 50_000,
    *,
    n_features: int = 10,
    n_classes: int = 2,
    n_centers: int = 50,
    n_drifting: int | None = None,
    step: float = 0.0001,
    random_state: Seed = None,
) -> Sample:
    """Draw Bifet et al.'s random radial basis functions, whose centers drift.

    Each center has a random class, and a place, a weight and a deviation that are uniform on
    [0, 1]. A row picks a center by weight, and lies in a random direction from it, at a normal
    distance of that deviation.

    Parameters
    ----------
    n_samples : int, default=50_000
        The number of rows.
    n_features : int, default=10
        The number of features.
    n_classes : int, default=2
        The classes to choose from. With few centers, a class may get none.
    n_centers : int, default=50
        The number of centers.
    n_drifting : int, optional
        How many centers move; by default all.
    step : float, default=0.0001
        How far they move before each row, MOA's speed. Each keeps a straight line, and bounces off
        the walls of the unit cube. With 0, nothing changes.
    random_state : int, Generator, RandomState or None, default=None
        The seed. With the same one, a smaller sample is the start of a larger.

    Returns
    -------
    Sample
        ``X`` of shape (n_samples, n_features) and ``y``, with ``.chunks()``.

    References
    ----------
    Bifet, Holmes, Pfahringer, Kirkby and Gavaldà, "New ensemble methods for evolving data streams".

    Examples
    --------
    >>> import numpy as np
    >>> from fastens.datasets import make_random_rbf
    >>> X, y = make_random_rbf(1000, n_classes=5, step=0.001, random_state=0)
    >>> X.shape, np.unique(y).tolist()
    ((1000, 10), [0, 1, 2, 3, 4])
    """
    n_centers = check_int("n_centers", n_centers, 1)
    n_drifting = n_centers if n_drifting is None else n_drifting
    source = partial(
        _random_rbf,
        n_features=check_int("n_features", n_features, 1),
        n_classes=check_int("n_classes", n_classes, 2),
        n_centers=n_centers,
        n_drifting=check_int("n_drifting", n_drifting, 0, n_centers),
        step=check_float("step", step, 0, 1),
    )
    return take(source, n_samples, random_state)


def _random_rbf(
    seed: int,
    size: int,
    *,
    n_features: int,
    n_classes: int,
    n_centers: int,
    n_drifting: int,
    step: float,
) -> Iterator[Chunk]:
    model, rng, normal = np.random.default_rng(seed).spawn(3)
    starts, headings = model.random((2, n_centers, n_features))
    deviations, weights = model.random((2, n_centers))
    labels = model.integers(n_classes, size=n_centers)
    speeds = step * _unit(headings) * (np.arange(n_centers) < n_drifting)[:, None]
    bounds = weights.cumsum()[:-1] / weights.sum()
    # A coordinate stops at the wall that it would cross, so all later crossings take equally long.
    pace = np.maximum(speeds, 1e-30)
    first_wall, crossing = np.floor((1 - starts) / pace) + 1, np.floor(1 / pace) + 1
    for start in count(1, size):
        draws, time = rng.random((size, n_features + 1)), np.arange(start, start + size)[:, None]
        chosen = np.searchsorted(bounds, draws[:, 0], side="right")
        speed, since = speeds[chosen], time - first_wall[chosen]
        laps = np.floor(since / crossing[chosen])
        gone = speed * (since - laps * crossing[chosen])
        centers = np.where(laps.astype(np.int64) & 1, gone, 1 - gone)
        centers = np.where(since < 0, starts[chosen] + speed * time, centers)
        distances = deviations[chosen] * normal.standard_normal(size)
        yield centers + distances[:, None] * _unit(2 * draws[:, 1:] - 1), labels[chosen]


def _unit(vectors: Floats) -> Floats:
    units: Floats = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return units

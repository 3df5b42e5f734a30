"""The stationary toy problems of Stapenhurst's thesis, appendix A.1."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from fastens.datasets._sample import Chunk, Floats, Sample, Seed, take

_TILE_EDGE = 0.75
_BOARD_ANGLE = 1.0  # radians, anticlockwise


def make_gauss(n_samples: int = 2000, *, random_state: Seed = None) -> Sample:
    """Draw two equally likely Gaussian classes of unit variance, centered on (1, 1) and (3, 3).

    Parameters
    ----------
    n_samples : int, default=2000
        The number of rows.
    random_state : int, Generator, RandomState or None, default=None
        The seed. With the same one, a smaller sample is the start of a larger.

    Returns
    -------
    X : ndarray of shape (n_samples, 2)
        The points.
    y : ndarray of shape (n_samples,)
        0 for the class around (1, 1), and 1 for the other.
    """
    return take(_gauss, n_samples, random_state)


def _gauss(seed: int, size: int) -> Iterator[Chunk]:
    rng = np.random.default_rng(seed)
    while True:
        draws = rng.standard_normal((size, 3))
        y = (draws[:, 0] > 0).astype(np.int64)
        yield draws[:, 1:] + (1 + 2 * y[:, None]), y


def make_checkerboard(n_samples: int = 2000, *, random_state: Seed = None) -> Sample:
    """Draw uniform points of [-1, 1]^2, labeled by the color of a checkerboard.

    The tiles have edges of 0.75 and a corner at the origin, about which the board is turned by
    one radian.

    Parameters
    ----------
    n_samples : int, default=2000
        The number of rows.
    random_state : int, Generator, RandomState or None, default=None
        The seed. With the same one, a smaller sample is the start of a larger.

    Returns
    -------
    X : ndarray of shape (n_samples, 2)
        The points.
    y : ndarray of shape (n_samples,)
        The tile's color, 0 or 1.
    """
    return take(_checkerboard, n_samples, random_state)


def _checkerboard(seed: int, size: int) -> Iterator[Chunk]:
    rng = np.random.default_rng(seed)
    while True:
        X = rng.uniform(-1, 1, (size, 2))
        yield X, tile_colors(X, _BOARD_ANGLE, _TILE_EDGE)


def tile_colors(X: Floats, angle: float | Floats, edge: float) -> NDArray[np.int64]:
    """Return each point's color on a board that is turned anticlockwise about the origin."""
    (a, b), cos, sin = X.T, np.cos(angle), np.sin(angle)
    tiles = np.floor((a * cos + b * sin) / edge) + np.floor((b * cos - a * sin) / edge)
    colors: NDArray[np.int64] = tiles.astype(np.int64) % 2
    return colors

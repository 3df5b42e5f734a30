"""Breiman's faulty display of a digit."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from fastens._core.checks import check_float, check_int
from fastens.datasets._drifting import Schedule
from fastens.datasets._sample import Chunk, Sample, Seed, take

_N_SEGMENTS = 7
_DIGITS = "1110111 0010010 1011101 1011011 0111010 1101011 1101111 1010010 1111111 1111011"
_IS_LIT = np.array([list(digit) for digit in _DIGITS.split()]) == "1"


def make_led(
    n_samples: int = 50_000,
    *,
    n_features: int = 24,
    n_drifting: int = 0,
    noise: float = 0.1,
    period: int = 25_000,
    width: float = 0,
    random_state: Seed = None,
) -> Sample:
    """Draw the digits of Breiman, Friedman, Olshen and Stone's faulty seven-segment display.

    The ten digits are equally likely. At the default noise, no classifier can expect more than
    74.0%.

    Parameters
    ----------
    n_samples : int, default=50_000
        The number of rows.
    n_features : int, default=24
        Each is 0 or 1. Those after the 7th are fair coins. The usual forms have 7 and 24.
    n_drifting : int, default=0
        In every second concept, this many segments at the start trade places with the first of
        the coins. At most 7, and at most as many as there are coins; with 0, nothing changes.
    noise : float, default=0.1
        The probability that a segment is wrong.
    period : int, default=25_000
        The rows of each concept.
    width : float, default=0
        The length of a change, as for `make_plane`.
    random_state : int, Generator, RandomState or None, default=None
        The seed. With the same one, a smaller sample is the start of a larger.

    Returns
    -------
    Sample
        ``X`` of shape (n_samples, n_features) and ``y``, with ``.drifts`` and ``.chunks()``.

    Notes
    -----
    It follows MOA's definition, with other random numbers.

    References
    ----------
    Breiman, Friedman, Olshen and Stone, *Classification and Regression Trees*.

    Examples
    --------
    >>> from fastens.datasets import make_led
    >>> X, y = make_led(100, n_features=7, noise=0, random_state=0)
    >>> X[y == 1][0].tolist()
    [0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 0.0]
    """
    schedule = Schedule.checked(period, width)
    n_features = check_int("n_features", n_features, _N_SEGMENTS)
    n_drifting = check_int("n_drifting", n_drifting, 0, min(_N_SEGMENTS, n_features - _N_SEGMENTS))
    source = partial(_led, schedule, n_features, n_drifting, check_float("noise", noise, 0, 1))
    return take(source, n_samples, random_state, schedule.period if n_drifting else None)


def _led(
    schedule: Schedule, n_features: int, n_drifting: int, noise: float, seed: int, size: int
) -> Iterator[Chunk]:
    chances = np.where(np.arange(n_features) < _N_SEGMENTS, noise, 0.5)
    moved = np.arange(n_drifting)
    swapped = np.arange(n_features)
    swapped[moved], swapped[moved + _N_SEGMENTS] = moved + _N_SEGMENTS, moved
    for concept, draws in schedule.draws(seed, size, 2, n_features + 1):
        y, bits = (len(_IS_LIT) * draws[:, 0]).astype(np.int64), draws[:, 1:] < chances
        bits[:, :_N_SEGMENTS] ^= _IS_LIT[y]
        bits[concept == 1] = bits[concept == 1][:, swapped]
        yield bits.astype(np.float64), y

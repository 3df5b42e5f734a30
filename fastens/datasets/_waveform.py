"""Breiman's waveforms."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from fastens._core.checks import check_int
from fastens.datasets._drifting import Schedule
from fastens.datasets._sample import Chunk, Sample, Seed, take

_N_POINTS = 21
_PEAKS = np.array([[7, 15], [7, 11], [15, 11]])  # of each class's two waves
_WAVES = np.maximum(6 - np.abs(np.arange(1, _N_POINTS + 1) - _PEAKS[..., None]), 0)


def make_waveform(
    n_samples: int = 100_000,
    *,
    n_features: int = 21,
    n_drifting: int = 0,
    period: int = 50_000,
    width: float = 0,
    random_state: Seed = None,
) -> Sample:
    """Draw the waveforms of Breiman, Friedman, Olshen and Stone.

    Each of three equally likely classes is a random mixture of two of three triangular waves, read
    at 21 points with standard normal noise. No classifier can expect more than about 86.6%.

    Parameters
    ----------
    n_samples : int, default=100_000
        The number of rows.
    n_features : int, default=21
        Features after the 21st are pure noise. The usual forms have 21 and 40.
    n_drifting : int, default=0
        In every second concept, this many features at the start trade places with as many at the
        end. At most half of `n_features`; with 0, nothing changes.
    period : int, default=50_000
        The rows of each concept.
    width : float, default=0
        The length of a change, as for `make_plane`.
    random_state : int, Generator, RandomState or None, default=None
        The seed. With the same one, a smaller sample is the start of a larger.

    Returns
    -------
    Sample
        ``X`` of shape (n_samples, n_features) and ``y``, with ``.drifts`` and ``.chunks()``.
    """
    schedule = Schedule.checked(period, width)
    n_features = check_int("n_features", n_features, _N_POINTS)
    n_drifting = check_int("n_drifting", n_drifting, 0, n_features // 2)
    source = partial(_waveform, schedule, n_features, n_drifting)
    return take(source, n_samples, random_state, schedule.period if n_drifting else None)


def _waveform(
    schedule: Schedule, n_features: int, n_drifting: int, seed: int, size: int
) -> Iterator[Chunk]:
    rng = np.random.default_rng(seed)
    first, middle, last = np.split(np.arange(n_features), [n_drifting, n_features - n_drifting])
    swapped = np.concatenate([last, middle, first])
    for concept, draws in schedule.draws(seed, size, 2, 2):
        y, share = (3 * draws[:, 0]).astype(np.int64), draws[:, 1:]
        X = rng.standard_normal((size, n_features))
        X[:, :_N_POINTS] += share * _WAVES[y, 0] + (1 - share) * _WAVES[y, 1]
        X[concept == 1] = X[concept == 1][:, swapped]
        yield X, y

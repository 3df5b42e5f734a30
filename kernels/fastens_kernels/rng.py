"""Counter-based random numbers: each draw is a pure function of a key and a position.

``draw(key, i)`` is output i of the SplitMix64 generator seeded with ``key`` (Steele, Lea and
Flood, "Fast splittable pseudorandom number generators"). A draw serves as the key of a stream of
its own, so keys form a tree: seed, replicate, purpose, member, row. No state is shared, so no
result depends on the number of threads or on how work is cut into calls.
"""

import math
from typing import Any, TypeAlias

import numpy as np

from fastens_kernels.jit import inline

Key: TypeAlias = Any
"""A 64-bit integer. ``draw`` takes either sign and returns ``uint64``."""

# Purposes, which keep the streams under one key apart.
SAMPLE, MEMBERS, BOOTSTRAP, SUBSPACE, INITIAL, SHUFFLE, POISSON, STANDBY, RESETS, NODES = range(10)

_STEP = np.uint64(0x9E3779B97F4A7C15)
_FIRST = np.uint64(0xBF58476D1CE4E5B9)
_SECOND = np.uint64(0x94D049BB133111EB)


@inline
def draw(key: Key, position: int) -> Key:
    """Return 64 random bits."""
    z = np.uint64(key) + np.uint64(position + 1) * _STEP
    z = (z ^ (z >> np.uint64(30))) * _FIRST
    z = (z ^ (z >> np.uint64(27))) * _SECOND
    return z ^ (z >> np.uint64(31))


@inline
def uniform(key: Key, position: int) -> Any:
    """Return a float in [0, 1)."""
    return np.int64(draw(key, position) >> np.uint64(11)) * 2.0**-53


@inline
def below(key: Key, position: int, bound: int) -> Any:
    """Return an integer in [0, bound), with a bias under ``bound / 2**53``."""
    return np.int64(uniform(key, position) * bound)


@inline
def normal(key: Key, position: int) -> float:
    """Return a standard normal deviate, by the method of Box and Muller."""
    radius = math.sqrt(-2 * math.log(1 - uniform(key, 2 * position)))
    return radius * math.cos(2 * math.pi * uniform(key, 2 * position + 1))

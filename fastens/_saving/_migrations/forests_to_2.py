"""Version 1's trees and random hyperplanes, which knew no missing values and no categories."""

from __future__ import annotations

from typing import Any

import numpy as np

from fastens._saving._archive import Reader, require

_ROUNDING = 1e-12


def migrate(fitted: dict[str, Any], arrays: Reader) -> None:
    """Bring a model's trees or hyperplanes to version 2, if it has any."""
    if "state/roots" in arrays.names():
        _migrate_trees(arrays)
    elif "standardized" in fitted:
        _migrate_planes(fitted, arrays)


def _migrate_trees(arrays: Reader) -> None:
    """Keep only the classes that each leaf met, and send missing values to the heavier child."""
    weights = arrays.array("state/class_weights", np.float64, (None, None))
    splits = arrays.array("state/nodes.feature", np.int32, (len(weights),)) >= 0
    left = arrays.array("state/nodes.left", np.int32, (len(weights),))[splits]
    require(((left >= 0) & (left < len(weights) - 1)).all(), "the array nodes")
    require(((weights >= 0) & (weights < 1e100)).all(), "the array class_weights")

    masses, missing_left = weights.sum(axis=1), np.zeros(len(weights), np.bool_)
    missing_left[splits] = masses[left] > masses[left + 1] + _ROUNDING * masses[splits]
    arrays.put("state/nodes.missing_left", missing_left)
    met = (weights > 0) & ~splits[:, None]
    arrays.put("state/starts", np.append(0, np.cumsum(met.sum(axis=1))).astype("<i8"))
    arrays.put("state/codes", np.nonzero(met)[1].astype("<i4"))
    arrays.put("state/weights", weights[met].astype("<f8"))


def _migrate_planes(fitted: dict[str, Any], arrays: Reader) -> None:
    """Only categories need the keys. Planes that did not standardize kept no mean: it is 0."""
    n_members, _, width = arrays.array("state/coefficients", np.float32, (None, None, None)).shape
    arrays.put("state/keys", np.zeros(n_members, "<u8"))
    if not fitted["standardized"]:
        arrays.put("state/mean", np.zeros(width - 1, "<f8"))

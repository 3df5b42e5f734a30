"""Tell whether a user's functions are still those that filled a folder, by calling them."""

from __future__ import annotations

import time
from collections.abc import Iterable
from itertools import islice
from typing import Any

import numpy as np

from fastens.studies._running.folder import Folder
from fastens.studies._running.study import Study
from fastens.studies._running.summary import Floats, Records

_ENOUGH_REPLICATES, _SECONDS_TO_CHECK = 200, 1.0
_TOLERANCE = 1e-9


def check_functions(folder: Folder, study: Study) -> None:
    """Compute some stored records again, and refuse the folder if they come out otherwise."""
    if not study.is_opaque:
        return
    blocks = filter(None, (folder.read_block(*span) for span in folder.list_blocks()))
    find = _changed_measure if study.user_measures else _changed_replicate
    if change := find(study, blocks, time.monotonic() + _SECONDS_TO_CHECK):
        raise folder.refusal(change)


def _changed_replicate(study: Study, blocks: Iterable[Records], deadline: float) -> str | None:
    """One replicate is too few where a result is a yes or a no, so go on for a moment."""
    rows = ((block, i) for block in blocks for i in range(len(block["replicate"])))
    for block, i in islice(rows, _ENOUGH_REPLICATES):
        number = int(block["replicate"][i])
        ours = study.run_block(number, number + 1)
        if block.keys() != ours.keys() or not all(_is_same(block[k][i], ours[k][0]) for k in ours):
            return (
                f"holds other records for replicate {number}: the function has changed, or its "
                "results do not follow from its generator alone"
            )
        if time.monotonic() > deadline:
            break
    return None


def _changed_measure(study: Study, blocks: Iterable[Records], deadline: float) -> str | None:
    """Check one whole block, and more if they are small."""
    n_checked = 0
    for block in blocks:
        numbers = block["replicate"]
        ours = study.run_block(int(numbers[0]), int(numbers[-1]) + 1)
        for name in study.user_measures:
            if not (same := _is_close(block[name], ours[name])).all():
                at = same.argmin()
                return (
                    f"holds other values of the measure {name!r} ({block[name][at]:.12g} there and "
                    f"{ours[name][at]:.12g} here, in replicate {numbers[at]}): the function has "
                    "changed, or its results do not follow from its argument alone"
                )
        n_checked += len(numbers)
        if n_checked >= _ENOUGH_REPLICATES or time.monotonic() > deadline:
            break
    return None


def _is_same(a: Any, b: Any) -> bool:
    return bool(a == b or (a != a and b != b))


def _is_close(stored: Floats, ours: Floats) -> Any:
    """Allow for another machine's rounding, at the scale of the measure's usual values."""
    sizes = np.abs(stored[np.isfinite(stored)])
    usual = np.median(sizes) if len(sizes) else 0.0
    return np.isclose(ours, stored, _TOLERANCE, _TOLERANCE * usual, equal_nan=True)

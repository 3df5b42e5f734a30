"""Refuse at its start a run whose records would fill the memory hours later."""

from __future__ import annotations

import sys
from contextlib import suppress

import numpy as np
import psutil

from fastens.studies._running.summary import Records

_LEAST_BYTES = 9  # of a replicate: its number, and one yes or no
_ARRAY_BYTES = sys.getsizeof(np.empty(0))  # which count where blocks are small


def check_records_fit(n_replicates: int, sample: Records | None = None, n_blocks: int = 0) -> None:
    """Judge by the records of the first replicates, or without any by the least there can be."""
    size = n_replicates * _LEAST_BYTES
    if sample is not None:
        n_sampled = int(sample["replicate"].max()) + 1
        size = sum(column.nbytes for column in sample.values()) * n_replicates // n_sampled
        size += n_blocks * len(sample) * _ARRAY_BYTES
    if size <= psutil.virtual_memory().total:
        with suppress(MemoryError):
            np.empty(size, np.uint8)  # touches no page, but meets any limit on this process
            return
    raise ValueError(
        f"the records of {n_replicates:,} replicates need at least {size / 1e9:,.1f} GB, which do "
        "not fit in memory; ask for fewer, or give out (--out) to keep them in a folder"
    )

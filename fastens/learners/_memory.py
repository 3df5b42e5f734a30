"""Refuse a window of rows that would fill the memory.

The system grants each array that fits alone, and ends the process only when they are written.
"""

from contextlib import suppress

import numpy as np

from fastens_kernels.online.layout import Layout

_SMALL = 1 << 26  # bytes, which are not worth a question to the system


def check_window_fits(layout: Layout, name: str, n_rows: int, a_feature: int, a_row: int) -> None:
    """Judge the rows that the parameter `name` asks for, by their bytes for a feature and beside.

    The model must fit twice, as it is copied whenever it meets a new class, or is saved.
    """
    n_windows = len(layout.scratch((), np.bool_))
    size = n_windows * n_rows * (a_feature * layout.n_features + a_row)
    if size <= _SMALL:
        return
    import psutil

    built = sum(array.nbytes for array in layout.arrays.values())  # as by a stack's other members
    needed = 2 * (built + size)
    if needed <= psutil.virtual_memory().total:
        with suppress(MemoryError):
            np.empty(needed - built, np.uint8)  # touches no page, but meets this process's limit
            return
    each = f" in each of {n_windows:,} members" * (n_windows > 1)
    raise MemoryError(
        f"keeping {n_rows:,} rows of {layout.n_features:,} features{each} takes the model to about "
        f"{needed / 1e9:,.1f} GB, which do not fit in memory; lower {name}, or use fewer features"
    )

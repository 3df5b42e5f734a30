"""Which cells of a matrix hold categories.

Such a cell holds the category's *level*, as a float: a number from 0 that is unique across all
columns. NaN is a missing value in any column.
"""

from typing import NamedTuple

import numpy as np

from fastens_kernels.arrays import Codes


class Levels(NamedTuple):
    """The categorical columns of a matrix."""

    columns: Codes  # ascending
    owners: Codes  # each level's column


def make_levels(owners: Codes) -> Levels:
    """Describe a matrix by the column of each of its levels."""
    return Levels(np.unique(owners).astype(np.int32), np.array(owners, np.int32))


NO_LEVELS = make_levels(np.zeros(0, np.int32))

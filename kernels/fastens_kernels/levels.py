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
    by_column: Codes  # the levels of ``columns[i]`` run from ``starts[i]`` to ``starts[i + 1]``
    starts: Codes


def make_levels(owners: Codes) -> Levels:
    """Describe a matrix by the column of each of its levels."""
    sizes = np.bincount(owners)
    columns = sizes.nonzero()[0]
    parts = columns, owners, owners.argsort(kind="stable"), np.append(0, sizes[columns].cumsum())
    return Levels._make(np.array(part, np.int32) for part in parts)


NO_LEVELS = make_levels(np.zeros(0, np.int32))

"""Members whose labels follow the truth, but under other names."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import pandas as pd

from fastens._core.wording import natural_key

_MOST_CLASSES = 1000  # the matching takes the cube of their number


def recoding(labels: pd.Series[Any], y: pd.Series[Any]) -> list[str]:
    """Return phrases such as "0 for 1", if renaming its labels would make a member far better.

    Both are categorical, on the same rows and with no gaps.
    """
    from scipy.optimize import linear_sum_assignment

    own, classes, n = labels.cat.categories, y.cat.categories, len(y)
    if not 2 <= len(own) <= len(classes) + 1 or len(classes) > _MOST_CLASSES:
        return []
    cells = labels.cat.codes.to_numpy(np.int64) * len(classes) + y.cat.codes.to_numpy()
    table = np.bincount(cells, minlength=len(own) * len(classes)).reshape(len(own), -1)
    same = classes.get_indexer(own)
    right = table[same >= 0, same[same >= 0]].sum()

    # What the best of all renamings gains by luck alone is well under this.
    needed = (2 + math.sqrt(2 * math.log(len(classes)))) * math.sqrt(n)
    if (same < 0).any() and n >= 2 * len(classes):  # a label that is no class is evidence too
        needed = min(needed, n / 3)
    if table.max(axis=1).sum() - right < needed:
        return []
    rows, columns = linear_sum_assignment(table, maximize=True)
    matched = table[rows, columns].sum()
    chance = table.sum(axis=1)[rows] @ table.sum(axis=0)[columns] / n
    if matched - right < needed or matched - chance < 2 * math.sqrt(chance * (1 - chance / n)):
        return []
    meant = dict(zip(own[rows], classes[columns], strict=True))
    return [f"{a} for {meant[a]}" for a in sorted(meant, key=natural_key) if a != meant[a]]

"""Bagged two-class stumps on a small sample, 32 members at a time.

With at most ``SMALL`` rows every sum of bootstrap counts fits a byte, so one scan of a feature
serves a vector of members. The stumps are those of ``stump``, without their class weights.
"""

import numpy as np

from fastens_kernels.arrays import Codes
from fastens_kernels.batch.bagging import bootstrap
from fastens_kernels.batch.protocol import TrainingSet
from fastens_kernels.jit import inline
from fastens_kernels.rng import Key, draw
from fastens_kernels.trees.forest import Forest, set_leaf
from fastens_kernels.trees.order import entry
from fastens_kernels.trees.stump import split_after
from fastens_kernels.vector import load, scratch, select, splat, store, to_bits

SMALL = 127


@inline
def bag_small_stumps(forest: Forest, sample: TrainingSet, y: Codes, key: Key) -> None:
    """Fill a forest with stumps, each fitted to its own bootstrap sample."""
    n_rows, n_members = y.size, forest.roots.size - 1
    signed, found = scratch((SMALL, 32), np.int8), scratch((3, 32), np.int8)
    chosen = scratch(32, np.int32)
    for first in range(0, n_members, 32):
        width, zero = min(32, n_members - first), splat(np.int8(0))
        for row in range(n_rows):
            store(signed, (row, 0), zero)
        for lane in range(width):
            bootstrap(draw(key, first + lane), n_rows, signed[:n_rows, lane])
        surplus = zero  # of class 1 over class 0
        for row in range(n_rows):
            counts = load(signed, (row, 0))
            counts = select(y[row] == 1, counts, zero - counts)
            store(signed, (row, 0), counts)
            surplus += counts

        # A split's `lead` is the surplus on its right minus that on its left: the rows that it gets
        # right minus those it gets wrong, if it predicts class 1 on the right. A constant has
        # abs(surplus).
        best, best_lead, best_position = abs(surplus), surplus, zero - 1
        for feature in range(sample.X.shape[1]):
            lead, before = surplus, best
            for position in range(n_rows - 1):
                row, tied = entry(sample.order, feature, position)
                counts = load(signed, (row, 0))
                lead -= counts + counts
                score = abs(lead) & (np.int8(tied) - 1)
                best_lead = select(score > best, lead, best_lead)
                best_position = select(score > best, position, best_position)
                best = select(score > best, score, best)
            if to_bits(best > before):
                store(chosen, 0, select(best > before, np.int32(feature), load(chosen, 0, 32)))
        store(found, (0, 0), surplus)
        store(found, (1, 0), best_lead)
        store(found, (2, 0), best_position)

        for lane in range(width):
            root, position = forest.roots[first + lane], found[2, lane]
            set_leaf(forest, root, found[0, lane] > 0)
            if position >= 0:
                split_after(forest, root, sample, chosen[lane], position, signed[:n_rows, lane])
                set_leaf(forest, root + 1, found[1, lane] < 0)
                set_leaf(forest, root + 2, found[1, lane] > 0)
            forest.roots[first + lane + 1] = root + (3 if position >= 0 else 1)

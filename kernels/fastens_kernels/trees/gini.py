"""The best cut of a list of rows by Gini's index. See ``order.list_rows`` for such lists."""

from fastens_kernels.arrays import Codes, Floats, Ints, fill, unsigned
from fastens_kernels.jit import inline
from fastens_kernels.trees.forest import ROUNDING
from fastens_kernels.trees.order import ROW
from fastens_kernels.vector import maximum, minimum


@inline
def best_cut(
    rows: Ints, y: Codes, weights: Floats, sums: Floats, left: Floats, best: float
) -> tuple[int, float]:
    """Return how many rows go left in the best split that beats ``best``, or 0, and its score.

    The least Gini impurity is the greatest sum, over both sides, of (sum of squared class
    weights) / (weight). Moving one row changes one term of each sum.
    """
    fill(left, 0.0)
    mass = mass_left = squares_left = squares_right = 0.0
    for label in range(sums.size):
        mass += sums[label]
        squares_right += sums[label] ** 2
    cut = 0
    for i in range(rows.size - 1):
        row = rows[i] & ROW
        label, weight = unsigned(y[row]), weights[row]
        squares_left += weight * (2 * left[label] + weight)
        squares_right -= weight * (2 * (sums[label] - left[label]) - weight)
        left[label] += weight
        mass_left += weight
        if rows[i] >> 32 != rows[i + 1] >> 32:
            # The right side comes by subtraction. If it is light, keep its rounding in bounds.
            mass_right = maximum(mass - mass_left, 0.0)
            purity_right = maximum(minimum(squares_right / mass_right, mass_right), 0.0)
            score = squares_left / mass_left + purity_right
            if score > best + ROUNDING * mass:
                cut, best = i + 1, score
    return cut, best


@inline
def score_cut(rows: Ints, y: Codes, weights: Floats, sums: Floats, left: Floats) -> float:
    """Return the score of sending these rows left, and some others right."""
    fill(left, 0.0)
    for value in rows:
        left[unsigned(y[value & ROW])] += weights[value & ROW]
    mass_left = mass_right = squares_left = squares_right = 0.0
    for label in range(sums.size):
        right = sums[label] - left[label]
        mass_left, squares_left = mass_left + left[label], squares_left + left[label] ** 2
        mass_right, squares_right = mass_right + right, squares_right + right**2
    return squares_left / mass_left + squares_right / mass_right

"""Sums over the windows of a stream, taken row by row so that they do not depend on its chunks."""

from fastens_kernels.arrays import Codes, Floats, unsigned
from fastens_kernels.jit import kernel
from fastens_kernels.online import stream

COLUMNS = (
    "rows",
    "weight",  # of those rows; all that follows is weighted
    "right",
    "voted",  # rows with a prediction
    "paired",  # rows with two voters or more
    "margin",
    "abs_margin",
    "n_members",
    "disagreement",
    "double_fault",
)
ROWS, WEIGHT, RIGHT, VOTED, PAIRED = range(5)
_MARGIN, _ABS_MARGIN, _MEMBERS, _DISAGREEMENT, _DOUBLE_FAULT = range(5, 10)

MEANS = {
    "margin": VOTED,
    "abs_margin": VOTED,
    "disagreement": PAIRED,
    "double_fault": PAIRED,
    "n_members": VOTED,
}
"""The columns that are averaged, and the count that each is divided by."""


@kernel
def add_rows(
    start: int,
    window: int,
    y: Codes,
    weights: Floats,
    predictions: Codes,
    margins: Floats,
    windows: Floats,
    classes: Floats,
) -> None:
    """Add the rows from ``start`` on to their windows, and count true and predicted classes."""
    index, left = start // window, window - start % window
    for i in range(y.size):
        sums, weight = windows[unsigned(index)], weights[i] if weights.size else 1.0
        sums[ROWS] += 1
        sums[WEIGHT] += weight
        sums[RIGHT] += weight * (predictions[i] == y[i])
        classes[unsigned(y[i]), 0] += weight
        if predictions[i] >= 0:
            classes[unsigned(predictions[i]), 1] += weight
            sums[VOTED] += weight
            sums[_MARGIN] += weight * margins[stream.MARGIN, i]
            sums[_ABS_MARGIN] += weight * abs(margins[stream.MARGIN, i])
            sums[_MEMBERS] += weight * margins[stream.VOTERS, i]
            if margins[stream.VOTERS, i] > 1:
                sums[PAIRED] += weight
                sums[_DISAGREEMENT] += weight * margins[stream.DISAGREEMENT, i]
                sums[_DOUBLE_FAULT] += weight * margins[stream.DOUBLE_FAULT, i]
        left -= 1
        if left == 0:
            index, left = index + 1, window

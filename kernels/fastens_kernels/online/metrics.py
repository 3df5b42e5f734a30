"""What the metrics of a stream are made from: sums for each window and class, and histograms.

Rows are added one by one, so no bit depends on how the stream is cut. Rows with no prediction are
left out. ``sums`` is (windows, classes, `N_SUMS`), and starts with the window of the first row,
of which ``filled`` rows came before.

For ROC AUC each class has a histogram, (`N_BINS`, 2), of the probability that it was given: the
weight of the other classes' rows, and of its own. A window's histograms are emptied into the whole
stream's at its end. Only the blocks of bins that it touched are read, so short windows are cheap.
"""

import math
from typing import NamedTuple

from fastens_kernels.arrays import Array, Codes, Floats, unsigned
from fastens_kernels.jit import inline, kernel

N_SUMS = 6
TRUE, PREDICTED, HITS, LOG_LOSS, SQUARED_ERROR, AUC = range(N_SUMS)
"""The losses of a row are added under its true class. `AUC` is no sum: it is set once."""

EPSILON = 2.0**-52  # scikit-learn's floor under a probability
N_BINS, BLOCK = 8192, 64
_MIDDLE = N_BINS // 2
_KNEE = 4.0  # half of the bins serve the logits within this of 0


class Histograms(NamedTuple):
    """Each array has the classes along its first axis, and last one for any class yet to come.

    That one has every row as a negative of probability 0, so a late class starts as its copy.
    """

    window: Floats
    touched: Array  # for each block of the window's bins
    whole: Floats  # of the windows that have ended


@kernel
def add_sums(
    filled: int,
    window: int,
    y: Codes,
    weights: Floats,
    predictions: Codes,
    probabilities: Floats,
    sums: Floats,
) -> None:
    """Count each row's true and predicted class, and add its losses if there are probabilities."""
    for i in range(y.size):
        if predictions[i] < 0:
            continue
        classes, weight = sums[unsigned((filled + i) // window)], _weight(weights, i)
        own = classes[unsigned(y[i])]
        own[TRUE] += weight
        own[HITS] += weight * (predictions[i] == y[i])
        classes[unsigned(predictions[i]), PREDICTED] += weight
        if probabilities.size:
            squares = 0.0
            for k in range(probabilities.shape[1]):
                squares += (probabilities[i, k] - (k == y[i])) ** 2
            own[SQUARED_ERROR] += weight * squares
            given = min(max(probabilities[i, unsigned(y[i])], EPSILON), 1 - EPSILON)
            own[LOG_LOSS] -= weight * math.log(given)


@inline
def _weight(weights: Floats, i: int) -> float:
    return weights[unsigned(i)] if weights.size else 1.0


@inline
def _bin(probability: float) -> int:
    """Squeeze the logit into the bins, of which the first and last hold exactly 0 and 1."""
    if not probability > 0:
        return 0
    if probability >= 1:
        return N_BINS - 1
    logit = math.log(probability / (1 - probability))
    return int(_MIDDLE + 0.5 + (_MIDDLE - 2) * logit / (_KNEE + abs(logit)))


@inline
def _area(bins: Floats, touched: Array) -> float:
    """Return the share of pairs whose positive row is in the higher bin; a tie counts half."""
    negatives = positives = ordered = 0.0
    for block in range(touched.size):
        if touched[block]:
            for b in range(block * BLOCK, (block + 1) * BLOCK):
                negative, positive = bins[unsigned(b), 0], bins[unsigned(b), 1]
                ordered += positive * (negatives + negative / 2)
                negatives += negative
                positives += positive
    return ordered / (negatives * positives)  # NaN if there is no pair


@inline
def _end_window(histograms: Histograms, k: int) -> None:
    bins, touched, whole = histograms.window[k], histograms.touched[k], histograms.whole[k]
    for block in range(touched.size):
        if touched[block]:
            touched[block] = False
            for b in range(block * BLOCK, (block + 1) * BLOCK):
                for side in range(2):
                    whole[unsigned(b), side] += bins[unsigned(b), side]
                    bins[unsigned(b), side] = 0.0


@kernel
def add_ranks(
    filled: int,
    window: int,
    y: Codes,
    weights: Floats,
    predictions: Codes,
    probabilities: Floats,
    histograms: Histograms,
    sums: Floats,
) -> None:
    """Put the rows in the histograms, and set each class's `AUC` in the windows that end."""
    index, left, n_classes = 0, window - filled, sums.shape[1]
    for i in range(y.size):
        if predictions[i] >= 0:
            for k in range(n_classes + 1):
                b = _bin(probabilities[i, k]) if k < n_classes else 0
                histograms.window[k, unsigned(b), unsigned(k == y[i])] += _weight(weights, i)
                histograms.touched[k, unsigned(b // BLOCK)] = True
        left -= 1
        if left == 0:
            for k in range(n_classes + 1):
                if k < n_classes:
                    sums[index, k, AUC] = _area(histograms.window[k], histograms.touched[k])
                _end_window(histograms, k)
            index, left = index + 1, window


@kernel
def finish_ranks(histograms: Histograms, last: Floats, total: Floats) -> None:
    """Set each class's `AUC` in the sums of the unfinished window, and of the whole stream."""
    for k in range(total.shape[0]):
        touched = histograms.touched[k]
        last[k, AUC] = _area(histograms.window[k], touched)
        _end_window(histograms, k)
        for block in range(touched.size):
            touched[block] = True
        total[k, AUC] = _area(histograms.whole[k], touched)

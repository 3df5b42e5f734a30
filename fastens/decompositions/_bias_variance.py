"""Wood et al.'s decomposition, from *A Unified Theory of Diversity in Ensemble Learning*.

In the subscripts, d is a trial, n a row, l a member and k a class. Every term is a weighted mean
over trials and members, and a centroid is taken along one of the two with the same weights.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastens._core.checks import check_choice, check_int
from fastens._core.labels import Codebook, Codes, as_array
from fastens.decompositions._ambiguity import check_mixture, check_rows
from fastens.decompositions._trials import Trials
from fastens.measures._arguments import check_numbers, check_shares
from fastens.measures._inputs import normalize
from fastens.measures._packing import pack_labels, unpack_codes
from fastens_kernels.arrays import Floats

if TYPE_CHECKING:
    from pandas import DataFrame

_LEAST_PROBABILITY = 1e-12
_SUM_TOLERANCE = 1e-4  # loose enough for float32, and for five printed decimals
_EPSILON = float(np.finfo(np.float64).eps)


class BiasVarianceDiversity(NamedTuple):
    """The terms of ``loss = bias + variance - diversity``. The bias includes the labels' noise.

    Attributes
    ----------
    loss : float
        The ensemble's mean loss, over the rows and the training sets.
    bias : float
        The members' mean bias: the loss of a member's typical prediction.
    variance : float
        What a member loses by varying from one training set to the next.
    diversity : float
        What the ensemble gains because its members differ from each other.
    """

    loss: float
    bias: float
    variance: float
    diversity: float


def bias_variance_diversity(
    predictions: ArrayLike | Trials, y: ArrayLike, *, loss: str
) -> BiasVarianceDiversity:
    """Split an ensemble's mean loss over training sets into bias, variance and diversity.

    Parameters
    ----------
    predictions : array-like of shape (n_trials, n_samples, n_members), or Trials
        What each member predicts for the same test rows, after training on each of several
        training sets. For cross-entropy, a fourth axis holds the classes' probabilities.
        `Trials`, which `resample_members` returns, can also give weights and name the classes.
    y : array-like of shape (n_samples,)
        The test rows' targets or labels.
    loss : {"squared", "cross_entropy", "zero_one"}
        This also fixes how members combine: by their mean; by their normalized geometric mean,
        with probabilities raised to at least 1e-12; or by their vote, where a tie is wrong.

    Returns
    -------
    BiasVarianceDiversity
        The ensemble's ``loss``; the members' mean ``bias``, and ``variance`` over trials; and
        their spread around the ensemble, ``diversity``. For 0/1 loss the last two are effects on
        the loss, and can be negative.

    Notes
    -----
    The floor of 1e-12 decides the cross-entropy of members that give zeros, such as fully grown
    trees, so use smoother ones. For 0/1 loss, ties raise the loss at even sizes, and the bias with
    an even number of trials.

    Examples
    --------
    >>> from fastens.decompositions import bias_variance_diversity
    >>> bias_variance_diversity([[[1.0, 3.0]], [[3.0, 5.0]]], [2.0], loss="squared")
    BiasVarianceDiversity(loss=2.0, bias=2.0, variance=1.0, diversity=1.0)
    """
    decompose, n_members = _prepare(predictions, y, loss)
    return decompose(n_members)


def bias_variance_curve(
    predictions: ArrayLike | Trials, y: ArrayLike, *, loss: str, sizes: Iterable[int] | None = None
) -> DataFrame:
    """Tabulate `bias_variance_diversity` against ensemble size, for `fastens.plots.bias_variance`.

    Parameters
    ----------
    predictions, y, loss
        As for `bias_variance_diversity`.
    sizes : iterable of int, optional
        How many of the first members to keep. By default up to 15 odd sizes, which tie least, and
        the whole ensemble. If those kept all have weight zero, they count equally.

    Returns
    -------
    pandas.DataFrame
        The columns ``n_members``, ``loss``, ``bias``, ``variance`` and ``diversity``.
    """
    from pandas import DataFrame

    decompose, n_members = _prepare(predictions, y, loss)
    if sizes is None:
        odd = np.geomspace(1, n_members, 16)[:-1].astype(int) | 1
        sizes = sorted({*odd.tolist(), n_members})
    elif not isinstance(sizes, Iterable):
        raise TypeError(f"sizes must be a list of integers, got {sizes!r}")
    checked = [check_int("each size", size, 1, n_members) for size in sizes]
    rows = [(size, *decompose(size)) for size in checked]
    return DataFrame(rows, columns=["n_members", *BiasVarianceDiversity._fields])


def _prepare(
    predictions: Any, y: Any, loss: str
) -> tuple[Callable[[int], BiasVarianceDiversity], int]:
    """Check the input. Returns a function that decomposes the first members, and their number."""
    loss = check_choice("loss", loss, _TERMS)
    trials = predictions if isinstance(predictions, Trials) else Trials(predictions)
    outputs = as_array(trials.predictions, "predictions")
    axes = ["n_trials", "n_samples", "n_members"] + ["n_classes"] * (loss == "cross_entropy")
    if outputs.ndim != len(axes) or outputs.size == 0:
        raise ValueError(
            f"for {loss} loss, predictions must have shape ({', '.join(axes)}), got "
            f"{outputs.shape}; cross_entropy, and no other, takes probabilities (proba=True)"
        )
    n_trials, n_samples, n_members = outputs.shape[:3]
    weights = check_mixture(trials.weights, (n_trials, n_members))
    truth = check_rows(as_array(y, "y"), n_samples)
    if loss == "squared":
        outputs, truth = check_numbers(outputs, "predictions"), check_numbers(truth, "y")
    elif loss == "cross_entropy":
        outputs, truth = _logarithms(outputs), _columns(truth, trials.classes, outputs.shape[3])
    else:
        outputs, truth = _codes(outputs, truth, trials.classes)

    def decompose(size: int) -> BiasVarianceDiversity:
        kept = weights[:, :size]
        shares = normalize(kept + ~kept.any(axis=1, keepdims=True)) / n_trials
        return BiasVarianceDiversity(*map(float, _TERMS[loss](outputs[:, :, :size], truth, shares)))

    return decompose, n_members


def _ensembles(outputs: NDArray[Any], shares: Floats) -> Any:
    """Average over members, to (d, n, ...)."""
    return np.einsum("dnl...,dl->dn...", outputs, shares * len(shares))


def _centroids(outputs: NDArray[Any], shares: Floats) -> Any:
    """Average over trials, to (l, n, ...)."""
    totals = shares.sum(axis=0)
    return np.einsum("dnl...,dl->ln...", outputs, shares / np.where(totals > 0, totals, 1))


def _mean(values: NDArray[Any], shares: Floats) -> Any:
    """Average over trials, rows and members."""
    return np.sum(values.mean(axis=1) * shares)


def _squared(outputs: Floats, y: Floats, shares: Floats) -> tuple[float, ...]:
    residuals = outputs - y[:, None]
    ensembles, centroids = _ensembles(residuals, shares), _centroids(residuals, shares)
    return (
        np.mean(ensembles**2),
        np.mean(centroids**2, axis=1) @ shares.sum(axis=0),
        _mean((residuals - centroids.T) ** 2, shares),
        _mean((residuals - ensembles[:, :, None]) ** 2, shares),
    )


def _cross_entropy(logs: Floats, truth: Codes, shares: Floats) -> tuple[float, ...]:
    def loss_and_spread(mean_logs: Floats) -> tuple[Floats, Floats]:
        # The mean divergence from a normalized geometric mean is minus the log of its normalizer.
        spread = -np.log(np.exp(mean_logs).sum(axis=2)).mean(axis=1)
        return -mean_logs[:, np.arange(len(truth)), truth].mean(axis=1) - spread, spread

    loss, diversity = loss_and_spread(_ensembles(logs, shares))
    bias, variance = loss_and_spread(_centroids(logs, shares))
    totals = shares.sum(axis=0)
    return loss.mean(), float(bias @ totals), float(variance @ totals), diversity.mean()


def _zero_one(codes: Codes, truth: Codes, shares: Floats) -> tuple[float, ...]:
    right = codes == truth[:, None]

    def errors(average: Callable[[NDArray[Any], Floats], Any], n_voters: int) -> Any:
        support = average(right, shares)
        rival = np.zeros_like(support)
        for code in range(int(codes.max()) + 1):
            np.maximum(rival, average(codes == code, shares), out=rival, where=truth != code)
        return np.mean(support - rival <= 2 * n_voters * _EPSILON, axis=1)  # a tie, to rounding

    loss = errors(_ensembles, shares.shape[1]).mean()
    bias = errors(_centroids, shares.shape[0]) @ shares.sum(axis=0)
    member_loss = _mean(~right, shares)
    return loss, bias, member_loss - bias, member_loss - loss


_TERMS: dict[str, Callable[[Any, Any, Floats], tuple[float, ...]]] = {
    "squared": _squared,
    "cross_entropy": _cross_entropy,
    "zero_one": _zero_one,
}


def _logarithms(outputs: NDArray[Any]) -> Floats:
    probabilities = check_shares(outputs, "the probabilities in predictions")
    sums = probabilities.sum(axis=3)
    if (off := abs(sums - 1) > _SUM_TOLERANCE).any():
        trial, row, member = np.unravel_index(off.argmax(), off.shape)
        raise ValueError(
            "probabilities must sum to 1 over the last axis, but those of trial "
            f"{trial}, row {row}, member {member} sum to {sums[trial, row, member]:.6g}"
        )
    floored = np.maximum(probabilities, _LEAST_PROBABILITY)
    floored /= floored.sum(axis=3, keepdims=True)
    return np.log(floored, out=floored)


def _columns(y: NDArray[Any], classes: Any, n_classes: int) -> NDArray[np.intp]:
    """Return the column of probabilities that belongs to each row's label."""
    seen = Codebook("y")
    codes = seen.encode(y)
    if classes is None:
        classes = seen.sorted() if len(seen) == n_classes else range(n_classes)
    columns = {label: column for column, label in enumerate(classes)}
    if len(columns) != n_classes or len(classes) != n_classes:
        raise ValueError(f"classes must name each of the {n_classes:,} probabilities once")
    if unknown := [label for label in seen if label not in columns]:
        raise ValueError(
            f"y has the label {unknown[0]!r}, which is not among the classes of the "
            f"{n_classes:,} probabilities; name them with Trials(predictions, classes=...)"
        )
    return np.array([columns[label] for label in seen])[codes]


def _codes(outputs: NDArray[Any], y: NDArray[Any], classes: Any) -> tuple[Codes, Codes]:
    n_trials, n_samples, n_members = outputs.shape
    table = outputs.swapaxes(0, 1).reshape(n_samples, -1)
    bits, labels = pack_labels(table, y, () if classes is None else list(classes))
    codes = unpack_codes(bits, labels).reshape(n_samples, n_trials, n_members)
    return codes.swapaxes(0, 1), labels.truth

"""What test-then-train evaluation found."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from fastens_kernels.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


@dataclass(frozen=True)
class PrequentialResult:
    """How a model did on a stream.

    Attributes
    ----------
    n_samples : int
        The number of rows.
    accuracy : float
        The share of rows predicted correctly. A row met before any label counts as wrong.
    kappa : float
        Cohen's kappa: the gain over guessing with the model's own class frequencies.
    no_change_accuracy : float
        The accuracy of repeating the latest label that was revealed, where there was one.
    kappa_temporal : float
        The gain over that: (accuracy - no_change_accuracy) / (1 - no_change_accuracy).
    drifts : ndarray of int
        The rows, from 0, on learning which the model detected a drift.
    predictions : masked array or None
        The label predicted for each row, masked where the model knew no label yet.
    curve : DataFrame
        For each window: ``row``, the number of rows so far; its ``accuracy``, and the
        ``prequential_accuracy`` up to there; the means of the hard vote's ``margin`` and
        ``abs_margin``; the members' ``disagreement`` and ``double_fault``; the mean
        ``n_members``; ``holdout_accuracy`` at its end, if there is a hold-out set; and each of
        the `metrics`.
    majority_accuracy : float
        The share of the most common class: the accuracy of always predicting it.
    n_unpredicted : int
        The number of rows that got no prediction, because the model knew no label yet.
    scores : dict
        Each of the `metrics`, over all the rows that got a prediction.
    pos_label : label or None
        The class that ROC AUC, F1, precision and recall are for; None if they are averages.
    probabilities : ndarray or None
        If kept, each row's probability of each of ``model.classes_``; NaN with no prediction.
    member_curves : dict of str to DataFrame
        For an `OnlineStacking`, each member's curve by its name: ``row``, ``accuracy``,
        ``prequential_accuracy`` and its mean ``weight``.
    """

    n_samples: int
    accuracy: float
    kappa: float
    no_change_accuracy: float
    kappa_temporal: float
    drifts: NDArray[np.int64] = field(repr=False)
    predictions: np.ma.MaskedArray[Any, Any] | None = field(repr=False)
    curve: DataFrame = field(repr=False)
    majority_accuracy: float = math.nan
    n_unpredicted: int = 0
    scores: dict[str, float] = field(default_factory=dict)
    pos_label: Any = field(default=None, repr=False)
    probabilities: Floats | None = field(default=None, repr=False)
    member_curves: dict[str, DataFrame] = field(default_factory=dict, repr=False)

    def plot(self, ax: Axes | None = None, *, columns: str | Sequence[str] | None = None) -> Axes:
        """Draw accuracy, margin and diversity along the stream.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            The axes to draw on. By default a new figure is made.
        columns : str or sequence of str, optional
            The columns of `curve` to draw instead of those, such as metrics.

        Returns
        -------
        matplotlib.axes.Axes
            The axes that were drawn on.
        """
        from fastens import plots

        majority = self.majority_accuracy if columns is None else math.nan
        return plots.stream(
            self.curve, self.drifts, ax, columns=columns, majority_accuracy=majority
        )

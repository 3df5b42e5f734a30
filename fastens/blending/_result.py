"""A blend, with its scores and its explanation."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from fastens._core.wording import counted, printable
from fastens.blending._predictions import average, by_name, check_probabilities, collect
from fastens_kernels.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame, Series


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BlendResult:
    """What `blend` found. There is no need to construct one.

    Attributes
    ----------
    metric : str
        The name of the metric. Scores are in its units.
    summary : pandas.DataFrame
        Its rows are the ``blend``, the ``best`` member and the plain ``mean`` of all members.
        ``score`` is on the rows that they were chosen on. Unless ``cv=None``, ``cv_score`` is on
        held-out rows, and ``gain`` is how much better the blend is there, with the ``low`` and
        ``high`` ends of its 95% interval.
    table : pandas.DataFrame
        For each member: its own ``score``; its ``weight``; ``loss_if_dropped``, which is how much
        worse the blend scores when the others share that weight; and its nearest ``twin``, with
        the root mean square ``twin_distance`` between their predictions.
    path : pandas.DataFrame
        For each ``n_members``, the ``member`` that joins, and the ``score`` and ``cv_score`` of
        the best blend that was found among so many.
    decomposition : pandas.Series or None
        For log-loss, Brier and RMSE (squared), the losses of the ``best_member``, the weighted
        ``average_member`` and the ``blend``. The ``gain`` over the best member is ``accuracy``,
        the price of taking in worse members, plus ``diversity``, the ambiguity.
    best_member : hashable
        The name of the member with the best score.
    classes : list
        The sorted labels of ``y``; empty for regression.
    weights : pandas.Series
        Each member's weight, by name or position. They sum to 1.
    score : float
        The blend's score on the rows that it was chosen on, which flatters it.
    cv_score : float or None
        The score on held-out rows, averaged over the folds. This is the one to trust.
    verdict : str
        A sentence that says whether blending helps.

    Notes
    -----
    The interval of the gain is a jackknife over blocks of the held-out rows. It shows the luck of
    those rows, and not that of training the models again.

    For the Brier score and squared error, ``diversity`` is Krogh and Vedelsby's ambiguity: the
    members' weighted variance around the blend. For log-loss it is the same difference of losses,
    but it depends on the labels.
    """

    metric: str
    summary: DataFrame
    table: DataFrame
    path: DataFrame
    decomposition: Series[float] | None
    best_member: Any
    classes: list[Any]
    _parts: Floats
    _width: int
    _of_probabilities: bool

    @property
    def weights(self) -> Series[float]:
        """Each member's weight, by name or position. They sum to 1."""
        return self.table["weight"].copy()

    @property
    def score(self) -> float:
        """The blend's score on the rows that it was chosen on, which flatters it."""
        return float(self.summary["score"]["blend"])

    @property
    def cv_score(self) -> float | None:
        """The score that the selection earns on held-out rows, or None if ``cv=None``."""
        return float(self.summary["cv_score"]["blend"]) if "cv_score" in self.summary else None

    @property
    def verdict(self) -> str:
        """Whether blending helps, in words."""
        if np.count_nonzero(self._parts) == 1:
            best = self.best_member
            return f"Blending does not help: no blend that was tried beats {best!r} alone."
        if self.cv_score is None:
            return "Whether blending helps is not known: the blend was not tested in folds."
        gain, low, high = self.summary[["gain", "low", "high"]].to_numpy()[1]
        outcome = "helps" if low > 0 else "does not clearly help" if gain > 0 else "does not help"
        against_mean = " The plain mean of all members does as well."
        return (
            f"Blending {outcome}: on held-out rows its {self.metric} is {abs(gain):.3g} "
            f"{'better' if gain > 0 else 'worse'} than the best member's (the gain's 95% interval "
            f"is {low:.3g} to {high:.3g}).{against_mean * bool(self.summary['gain']['mean'] <= 0)}"
        )

    def predict(self, predictions: Any) -> Floats:
        """Blend the members' predictions for new rows.

        Parameters
        ----------
        predictions : array, DataFrame or dict
            As for `blend`. Named members are found by name, and only those with weight are needed.

        Returns
        -------
        ndarray of shape (n_samples,) or (n_samples, n_classes)
            Of the same shape as one member's predictions.
        """
        names, used = self.table.index, np.flatnonzero(self._parts)
        if (named := by_name(predictions)) is None:
            cells = np.atleast_1d(predictions)
            if cells.ndim not in (2, 3) or cells.shape[1] != len(names):
                raise ValueError(
                    f"predictions must have a column for each of {counted(len(names), 'member')}, "
                    f"got the shape {cells.shape}"
                )
            named = dict(zip(names, cells.swapaxes(0, 1), strict=True))
        if missing := [name for name in names[used] if name not in named]:
            raise ValueError(f"predictions lacks the member {missing[0]!r}, which has weight")
        found = collect({name: named[name] for name in names[used]}, self.classes)
        width = found.values.shape[2]
        if width != self._width and not (self._of_probabilities and max(width, self._width) == 2):
            raise ValueError(
                f"each member has {counted(width, 'column')}, but had {self._width:,} in the blend"
            )
        if self._of_probabilities:
            check_probabilities(found)
        blended = average(found.values, self._parts[used])
        return blended[:, 0] if width == 1 else blended

    def plot(self, ax: Axes | None = None) -> Axes:
        """Plot the score against the number of members.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            The axes to draw on. By default a new figure is made.

        Returns
        -------
        matplotlib.axes.Axes
            The axes that were drawn on.
        """
        from fastens.plots import blend_path

        return blend_path(self.path, self.metric, ax=ax)

    def __repr__(self) -> str:
        of_all = counted(len(self.table), "member")
        summary = self.summary.to_string(float_format="{:.5g}".format, na_rep="")
        title = f"Blend of {np.count_nonzero(self._parts):,} of {of_all}, by {self.metric}"
        return f"{printable(title)}\n{summary}\n{self.verdict}"

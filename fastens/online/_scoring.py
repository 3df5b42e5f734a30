"""The running scores of a stream, in memory that grows only by a row for each window."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from fastens_kernels.arrays import Codes, Floats
from fastens_kernels.online.scoring import COLUMNS, MEANS, RIGHT, ROWS, WEIGHT, add_rows

if TYPE_CHECKING:
    from pandas import DataFrame


class Scores:
    """The weight of right predictions, by window and by class, and that of the no-change rule."""

    def __init__(self, window: int, delay: int) -> None:
        self.n_rows = self._n_unpredicted = 0
        self._window, self._lag = window, delay + 1
        self._windows = np.zeros((0, len(COLUMNS)))
        self._classes = np.zeros((0, 2))  # how often each was true, and predicted
        self._latest = np.zeros(
            0, np.int32
        )  # the label revealed last, as of each of the latest rows
        self._unchanged = self._followers = 0.0

    def add(self, y: Codes, weights: Floats, predictions: Codes, margins: Floats) -> None:
        """Score the next rows. A prediction of -1 is none."""
        self._windows = _with_room(self._windows, (self.n_rows + len(y)) // self._window + 1)
        self._classes = _with_room(self._classes, max(y.max(), predictions.max()) + 1)
        margins = np.ascontiguousarray(margins)
        add_rows(
            self.n_rows,
            self._window,
            y,
            weights,
            predictions,
            margins,
            self._windows,
            self._classes,
        )
        self.n_rows += len(y)
        self._n_unpredicted += int(np.count_nonzero(predictions < 0))
        self._add_no_change(y, weights)

    def _add_no_change(self, y: Codes, weights: Floats) -> None:
        labels = np.concatenate([self._latest, y])
        if (
            not weights.all()
        ):  # a row of weight zero reveals nothing, so repeats the label before it
            reveals = np.r_[np.ones(len(self._latest), bool), weights > 0]
            source = np.maximum.accumulate(np.where(reveals, np.arange(len(labels)), -1))
            labels = np.r_[labels, -1][source].astype(np.int32)
        earlier, later = labels[: -self._lag], labels[self._lag :]
        if weights.size:
            counted = weights[len(y) - len(later) :] * (earlier >= 0)
            self._unchanged += float(counted @ (earlier == later))
            self._followers += float(counted.sum())
        else:
            self._unchanged += int(np.count_nonzero(earlier == later))
            self._followers += int(np.count_nonzero(earlier >= 0))
        self._latest = labels[-self._lag :]

    def totals(self) -> dict[str, Any]:
        """Return the scalar results."""
        weight = self._windows[:, WEIGHT].sum()
        if not weight:
            raise ValueError("every sample_weight is zero")
        accuracy = float(self._windows[:, RIGHT].sum() / weight)
        chance = float(self._classes[:, 0] @ self._classes[:, 1] / weight**2)
        no_change = self._unchanged / self._followers if self._followers else math.nan
        return {
            "n_samples": self.n_rows,
            "accuracy": accuracy,
            "kappa": _gain(accuracy, chance),
            "no_change_accuracy": no_change,
            "kappa_temporal": _gain(accuracy, no_change),
            "majority_accuracy": float(self._classes[:, 0].max() / weight),
            "n_unpredicted": self._n_unpredicted,
        }

    def curve(self) -> DataFrame:
        """Return a row for each window."""
        import pandas as pd

        sums = self._windows[: -(-self.n_rows // self._window)]
        weight, right = sums[:, WEIGHT], sums[:, RIGHT]
        with np.errstate(invalid="ignore"):
            columns = {
                "row": sums[:, ROWS].cumsum().astype(np.int64),
                "accuracy": right / weight,
                "prequential_accuracy": right.cumsum() / weight.cumsum(),
            }
            for name, count in MEANS.items():
                columns[name] = sums[:, COLUMNS.index(name)] / sums[:, count]
        return pd.DataFrame(columns)


class MemberScores:
    """Each named member's accuracy and mean weight, by window."""

    def __init__(self, names: Sequence[str], window: int) -> None:
        self._names, self._window, self._n_rows = names, window, 0
        self._windows = np.zeros((0, 1 + 2 * len(names)))

    def add(self, y: Codes, weights: Floats, votes: Codes, member_weights: Floats) -> None:
        """Score the next rows. A vote of -1 is none."""
        self._windows = _with_room(self._windows, (self._n_rows + len(y)) // self._window + 1)
        terms = np.column_stack([np.ones(len(y)), votes == y[:, None], member_weights])
        terms *= weights[:, None] if weights.size else 1.0
        windows = np.arange(self._n_rows, self._n_rows + len(y)) // self._window
        cells = windows[:, None] * terms.shape[1] + np.arange(terms.shape[1])
        np.add.at(self._windows.ravel(), cells.ravel(), terms.ravel())  # in order, however cut
        self._n_rows += len(y)

    def curves(self, rows: Any) -> dict[str, DataFrame]:
        """Return each member's curve, given the row at which each window ends."""
        import pandas as pd

        total, right, weights = np.split(
            self._windows[: len(rows)], [1, 1 + len(self._names)], axis=1
        )
        with np.errstate(invalid="ignore"):
            columns = {
                "accuracy": right / total,
                "prequential_accuracy": right.cumsum(axis=0) / total.cumsum(axis=0),
                "weight": weights / total,
            }
        return {
            name: pd.DataFrame({"row": rows} | {key: c[:, i] for key, c in columns.items()})
            for i, name in enumerate(self._names)
        }


def _gain(accuracy: float, baseline: float) -> float:
    return (accuracy - baseline) / (1 - baseline) if baseline < 1 else math.nan


def _with_room(table: Floats, n_rows: int) -> Floats:
    if n_rows <= len(table):
        return table
    return np.concatenate([table, np.zeros((max(n_rows, len(table)), table.shape[1]))])

"""A test-then-train run: rows become scripts, and the scripts' outputs become scores."""

from __future__ import annotations

from typing import Any

import numpy as np

from fastens._core.labels import Codebook, class_array
from fastens._core.schema import Schema
from fastens._engine.inputs import read_labels
from fastens._engine.rows import Rows, every_row
from fastens.online._metrics import OF_PROBABILITIES, Metrics
from fastens.online._probabilities import (
    by_sorted_class,
    settle_lone_class,
)
from fastens.online._result import PrequentialResult
from fastens.online._scoring import MemberScores, Scores
from fastens_kernels.arrays import Codes, Floats
from fastens_kernels.online.stream import LEARN, PREDICT, Script

_ROWS_AT_A_TIME = 1 << 15
_CELLS_AT_A_TIME = 1 << 20  # rows times classes, where each pair takes memory


class PrequentialRun:
    """Turns rows into scripts, and the scripts' reports into scores."""

    def __init__(
        self,
        model: Any,
        window: int,
        delay: int,
        holdout: Any,
        metrics: Metrics | None,
        keep_predictions: bool,
        keep_probabilities: bool,
    ) -> None:
        self.model, self.window, self.delay, self.holdout = model, window, delay, holdout
        if holdout is not None and not (isinstance(holdout, tuple | list) and len(holdout) == 2):
            raise TypeError("holdout must be a pair (X, y)")
        self.known: tuple[Schema, int] | None = None  # when the hold-out set was last coded
        self.scores, self.holdout_accuracy = Scores(window, delay), list[float]()
        self.waiting: Rows | None = None
        self.metrics, self.keep_predictions = metrics, keep_predictions
        self.predictions: list[Codes] = []
        self.probabilities: list[Floats] | None = [] if keep_probabilities else None
        self.needs_probabilities = keep_probabilities or bool(
            metrics and OF_PROBABILITIES.intersection(metrics.names)
        )
        self.drifts: list[Floats] = [np.zeros(0)]
        self.members: MemberScores | None = None
        self.start = model._machine.time if hasattr(model, "_machine") else 0

    def rows_at_a_time(self) -> int:
        if self.metrics is None and self.probabilities is None:
            return _ROWS_AT_A_TIME
        return min(_ROWS_AT_A_TIME, _CELLS_AT_A_TIME // max(len(self.model._book), 1))

    def feed(self, rows: Rows) -> None:
        """Test and train on some rows, pausing for the hold-out set at the end of each window."""
        while self.holdout is not None and len(rows.y) >= (
            rest := self.window - self.scores.n_rows % self.window
        ):
            self._play(rows.take(slice(rest)))
            self._test_holdout()
            rows = rows.take(slice(rest, None))
        if len(rows.y):
            self._play(rows)

    def _play(self, rows: Rows) -> None:
        script, tests = self._script(rows)
        n_seen, book = self.model._machine.n_seen, self.model._book
        names = self.model._machine.member_names
        outputs = self.model._play(
            script, margins=True, probabilities=self.needs_probabilities, members=bool(names)
        )
        predictions = outputs.predictions[tests]
        if names:
            self.members = self.members or MemberScores(names, self.window)
            votes = np.where(predictions[:, None] < 0, -1, outputs.votes[tests])
            self.members.add(rows.y, rows.weights, votes, outputs.weights[tests])
        self.scores.add(rows.y, rows.weights, predictions, outputs.margins[:, tests])
        if len(outputs.alarms):  # or an endless stream would leave an array for every chunk
            self.drifts.append(outputs.alarms[:, 1])
        probabilities = np.zeros((0, 0))
        if self.needs_probabilities:
            settle_lone_class(outputs.probabilities, script, n_seen)
            probabilities = np.ascontiguousarray(outputs.probabilities[tests, : max(len(book), 1)])
        if self.metrics is not None:
            self.metrics.add(rows.y, rows.weights, predictions, probabilities, book)
        if self.probabilities is not None:
            self.probabilities.append(probabilities)
        if self.keep_predictions or self.probabilities is not None:
            self.predictions.append(predictions)

    def _script(self, rows: Rows) -> tuple[Script, Any]:
        """Return the events of these rows, and which of them are predictions."""
        if not self.delay:
            return rows.script(PREDICT | LEARN), slice(None)
        n_new = len(rows.y)
        rows = rows if self.waiting is None else _joined(self.waiting, rows)
        new = np.arange(len(rows.y) - n_new, len(rows.y))
        order = np.column_stack([new, new - self.delay]).ravel()
        actions = np.tile(np.array([PREDICT, LEARN], np.uint8), n_new)[order >= 0]
        self.waiting = Rows._make(part.copy() for part in rows.take(slice(-self.delay, None)))
        return Script(*rows, order[order >= 0], actions), actions == PREDICT

    def read_holdout(self) -> None:
        """Code the hold-out set, unless the model's schema and classes are as they were."""
        model = self.model
        known = (model._schema, len(model._book))
        if self.holdout is None or known == self.known:
            return
        rows = model._encode(self.holdout[0])
        self.holdout_codes = read_labels(self.holdout[1], len(rows), model._book)[0]
        self.holdout_script, self.known = every_row(rows, None, PREDICT), known

    def _test_holdout(self) -> None:
        predicted = self.model._play(self.holdout_script).predictions
        self.holdout_accuracy.append(float(np.mean(predicted == self.holdout_codes)))

    def finish(self) -> PrequentialResult:
        if not self.scores.n_rows:
            raise ValueError("the stream has no rows")
        with self.model._machine.lock:
            if self.holdout is not None and self.scores.n_rows % self.window:
                self._test_holdout()
            if self.waiting is not None:
                self.drifts.append(self.model._play(self.waiting.script(LEARN)).alarms[:, 1])
        totals, curve, predictions = self.scores.totals(), self.scores.curve(), None
        if self.holdout is not None:
            curve["holdout_accuracy"] = self.holdout_accuracy
        if self.members is not None:
            totals["member_curves"] = self.members.curves(curve["row"])
        if self.metrics is not None:
            book = self.model._book
            classes = Codebook("y", dict.fromkeys([*book, *self.model._declared])).sorted()
            totals["scores"], columns = self.metrics.finish(book, classes)
            totals["pos_label"] = self.metrics.positive(classes)
            curve = curve.assign(**columns)
        if self.probabilities is not None:
            codes = np.concatenate(self.predictions)
            totals["probabilities"] = by_sorted_class(self.probabilities, codes, self.model)
        if self.keep_predictions:
            codes = np.concatenate(self.predictions)
            labels = class_array(list(self.model._book)).take(codes)
            predictions = np.ma.array(labels, mask=codes < 0)
        drifts = np.concatenate(self.drifts).astype(np.int64) - self.start
        return PrequentialResult(**totals, drifts=drifts, predictions=predictions, curve=curve)


def _joined(earlier: Rows, later: Rows) -> Rows:
    """Return two sets of rows as one. The later may have more keys, and either may have weights."""
    if earlier.weights.size and not earlier.weights.any():  # their keys may have been forgotten
        earlier = earlier._replace(X=np.full((len(earlier.y), later.X.shape[1]), np.nan))
    n_late = later.X.shape[1] - earlier.X.shape[1]
    X = np.pad(earlier.X, [(0, 0), (0, n_late)], constant_values=np.nan) if n_late else earlier.X
    weights = [r.weights if r.weights.size else np.ones(len(r.y)) for r in (earlier, later)]
    return Rows(np.concatenate([X, later.X]), np.r_[earlier.y, later.y], np.concatenate(weights))

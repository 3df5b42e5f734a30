"""What the drift studies share: models tested along a stream with one change of concept."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from fastens._core.checks import check_int
from fastens.studies._changes import PlaneChange, SwapChange
from fastens.studies._models import (
    check_models,
    learner_identity,
    make_learner,
    make_model,
)
from fastens.studies._running.study import Study
from fastens.studies._running.summary import Records, Summary
from fastens.studies._scripts import Block, Plan, draw, flatten, model_seeds, tabulate

if TYPE_CHECKING:
    from pandas import DataFrame


ROWS_A_CONCEPT = 100


class DriftStudy(Study):
    """Models on the same streams, whose rows are: both concepts' to learn, then those to test."""

    _whole_stream: bool  # test from the first row, and not only after the change
    _columns: tuple[str, ...]

    def __init__(
        self,
        change: PlaneChange | SwapChange,
        models: Any,
        learner: Any,
        n_members: int | None,
        detector: Any,
        seed: int,
        *,
        n_before: int,
        n_after: int,
        n_test: int,
    ) -> None:
        names = check_models(models)
        if learner is not None and make_learner(learner)._new_schema().categorical:
            raise ValueError(f"{learner!r} needs categories, but this study's features are real")
        n_train, n_held = n_before + n_after, n_test * (1 + self._whole_stream)
        if change.n_rows and n_train + n_held > change.n_rows:
            raise ValueError(
                f"too few rows: {n_before:,} before the change, {n_after:,} after it and "
                f"{n_held:,} to test on are more than the data's {change.n_rows:,}"
            )
        n_members = None if n_members is None else check_int("n_members", n_members, 1)
        self._change, self.seed, self.data = change, seed, change.data
        self._models = [
            make_model(n, learner, n_members=n_members, detector=detector) for n in names
        ]
        self._concepts = np.repeat([0, 1, 1, 0], [n_before, n_after, n_test, n_held - n_test])

        stops = np.arange(1 if self._whole_stream else n_before + 1, n_train + 1)
        old = stops <= n_before
        self._plan = Plan(stops, n_train + n_test * old[:, None] + np.arange(n_test))
        self._steps = stops if self._whole_stream else stops - n_before
        self.group_by = ("model", change.level, "step")
        self.parameters = {
            "models": names,
            change.level: change.levels,
            "learner": learner_identity(learner),
            "n_members": n_members,
            "n_before": n_before,
            "n_after": n_after,
            "n_test": n_test,
        }
        self.block_size = self._plan.block_size(
            len(names) * len(change.levels), n_members, change.n_features, change.n_rows or 0
        )

    def run_block(self, start: int, stop: int) -> Records:
        change, keys = self._change, draw(self.seed, np.arange(start, stop))
        outcomes = []
        for level in change.levels:
            X, y = change.draw(keys, self._concepts, level)
            block = Block(self._plan, keys, X, y, len(change.classes))
            outcomes.append([block.play(model) for model in self._models])
        axes = (range(start, stop), self.parameters["models"], change.levels, self._steps)
        return flatten(
            dict(zip(("replicate", *self.group_by), axes, strict=True)),
            {
                name: np.swapaxes([[getattr(o, name) for o in row] for row in outcomes], 0, 2)
                for name in self._columns
            },
        )

    def replicate(self, i: int) -> dict[int, dict[str, Any]]:
        keys, streams = draw(self.seed, [i]), {}
        train, test = slice(self._plan.stops[-1]), self._plan.tests[-1]
        for level in self._change.levels:
            (X,), (codes,) = self._change.draw(keys, self._concepts, level)
            y, seed = self._change.classes[codes], int(model_seeds(keys)[0])
            streams[level] = {"X": X[train], "y": y[train], "X_test": X[test], "y_test": y[test]}
            streams[level]["random_state"] = seed
        return streams

    def tabulate(self, summary: Summary) -> DataFrame:
        return tabulate(summary, self.parameters["models"])

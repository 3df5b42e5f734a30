"""What the studies without drift share: models of varied diversity, on random splits."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fastens._core.checks import check_float, check_int
from fastens._core.tables import read_table
from fastens.studies._data import check_data
from fastens.studies._models import learner_identity, listed, make_learner, make_model
from fastens.studies._running.study import Study
from fastens.studies._scripts import Block, Plan, draw, model_seeds, shuffled
from fastens_kernels.rng import SAMPLE

DIVERSITY_PARAMETERS = {
    "online-divboost": "target_margin",
    "online-bagging": "rate",
    "aceboost": "target_margin",
}


def check_positive(name: str, values: Any) -> list[float]:
    return sorted({check_float(name, value, 0, exclusive=True) for value in listed(name, values)})


class StationaryStudy(Study):
    """Models at several settings of their diversity, all on the same random splits."""

    def __init__(
        self,
        X: Any,
        y: ArrayLike,
        settings: dict[str, list[float]],
        learner: Any,
        n_members: int | None,
        sizes: list[int] | None,
        seed: int,
    ) -> None:
        data = check_data(X, y, two_classes=False)
        n_rows, n_features = data.X.shape
        sizes = sorted({check_int("n_train", n, 1, n_rows - 1) for n in sizes or [n_rows // 2]})
        n_members = None if n_members is None else check_int("n_members", n_members, 2)
        self.seed, self.data, self._classes = seed, (data.X, data.y), data.classes
        blank = make_learner("mlp" if learner is None else learner)._new_schema()
        table = read_table(data.standardized().X, categorical=blank.categorical)
        self._schema = blank.learn(table)
        self._X = self._schema.encode(table)
        self._plan = Plan(np.array(sizes), np.tile(np.arange(sizes[-1], n_rows), (len(sizes), 1)))
        self._models = [
            make_model(name, learner, n_members=n_members).set_params(
                **{DIVERSITY_PARAMETERS[name]: value}
            )
            for name, values in settings.items()
            for value in values
        ]
        self.parameters = {
            "models": list(settings),
            "values": next(iter(settings.values())),
            "learner": learner_identity(learner),
            "n_members": n_members,
            "n_train": sizes,
        }
        self.block_size = self._plan.block_size(len(self._models), n_members, n_features, n_rows)

    def _block(self, start: int, stop: int) -> Block:
        keys = draw(self.seed, np.arange(start, stop))
        rows = shuffled(draw(keys, SAMPLE), len(self._X))
        return Block(
            self._plan, keys, self._X[rows], self.data[1][rows], len(self._classes), self._schema
        )

    def replicate(self, i: int) -> dict[str, Any]:
        keys = draw(self.seed, [i])
        train, test = np.split(shuffled(draw(keys, SAMPLE), len(self._X))[0], self._plan.stops[-1:])
        X, y = self._X, self._classes[self.data[1]]
        seed = int(model_seeds(keys)[0])
        return {
            "X": X[train],
            "y": y[train],
            "X_test": X[test],
            "y_test": y[test],
            "random_state": seed,
        }

"""Replicates of an online experiment, played as one script.

All replicates of a study follow one `Plan`, each on its own rows. A block of them is that plan
repeated, with a restart before each, so no Python runs between one replicate and the next.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastens._core.schema import Schema
from fastens.studies._running.summary import Records, Summary
from fastens_kernels import rng
from fastens_kernels.arrays import Codes, Floats, Ints
from fastens_kernels.online.stream import LEARN, PREDICT, RESTART, Script

if TYPE_CHECKING:
    from pandas import DataFrame


Keys = NDArray[np.uint64]


def draw(keys: ArrayLike, positions: ArrayLike) -> Keys:
    """Return `rng.draw` of every key at every position: the keys' axes, then the positions'."""
    steps = (np.array(positions, np.uint64, ndmin=1) + np.uint64(1)) * rng._STEP
    z = np.add.outer(np.asarray(keys, np.uint64), steps.reshape(np.shape(positions)))
    z = (z ^ (z >> np.uint64(30))) * rng._FIRST
    z = (z ^ (z >> np.uint64(27))) * rng._SECOND
    bits: Keys = z ^ (z >> np.uint64(31))
    return bits


def uniform(keys: Keys, *shape: int) -> Floats:
    """Return, for each key, an array of numbers in (0, 1)."""
    bits = draw(keys, np.arange(np.prod(shape)).reshape(shape))
    return ((bits >> np.uint64(12)) + 0.5) * 2.0**-52


def shuffled(keys: Keys, n: int) -> Ints:
    """Return, for each key, a random order of ``range(n)``."""
    return draw(keys, np.arange(n)).argsort(axis=-1)


def model_seeds(keys: Keys) -> Ints:
    """Return the `random_state` of each replicate's models."""
    return (draw(keys, rng.MEMBERS) >> np.uint64(1)).astype(np.int64)


class Plan(NamedTuple):
    """Learn the first rows in order. After ``stops[i]`` of them, predict the rows ``tests[i]``."""

    stops: Ints  # ascending, from 1 or more
    tests: Ints  # (stops, test rows)

    def events(self) -> tuple[Ints, NDArray[np.uint8]]:
        """Return the rows and actions of one replicate, which starts with a restart."""
        at = 1 + self.stops.repeat(self.tests.shape[1])
        actions = np.array([RESTART, LEARN], np.uint8).repeat([1, self.stops[-1]])
        rows = np.insert(np.arange(-1, self.stops[-1]), at, self.tests.ravel())
        return rows, np.insert(actions, at, PREDICT)

    def block_size(self, n_models: int, n_members: int | None, n_features: int, n_rows: int) -> int:
        """Return the replicates of about 0.1 s, if each shuffles `n_rows` rows."""
        per_event = (n_members or 15) * (20 + n_features)
        nanoseconds = n_models * per_event * (4 * self.stops[-1] + self.tests.size) + 100 * n_rows
        return max(1, min(int(1e8 / nanoseconds), 1000))


class Outcome(NamedTuple):
    """What a model gave. The first two axes are replicates and stops."""

    accuracy: Floats
    alarms: Ints  # so far
    margins: Floats  # (..., test rows); no rows unless they were asked for
    disagreement: Floats  # likewise
    double_fault: Floats


class Block:
    """The script of some replicates: ``X[i]`` and ``y[i]`` are the rows of the one with key i."""

    def __init__(
        self,
        plan: Plan,
        keys: Keys,
        X: Floats,
        y: NDArray[Any],
        n_classes: int,
        schema: Schema | None = None,
    ) -> None:
        n_replicates, n_rows, n_features = X.shape
        rows, actions = plan.events()
        self._plan, self._n_classes = plan, n_classes
        self._schema = schema or Schema(n_columns=n_features, n_first=n_features)
        self._tested = np.tile(actions == PREDICT, n_replicates)
        self._shape, self._n_events = (n_replicates, *plan.tests.shape), len(rows)
        rows = rows + n_rows * np.arange(n_replicates)[:, None]
        rows[:, 0] = model_seeds(keys)
        self._script = Script(
            np.ascontiguousarray(X.reshape(-1, n_features)),
            _in_order_of_sight(y, n_classes).ravel(),
            np.zeros(0),
            rows.ravel(),
            np.tile(actions, n_replicates),
        )

    def play(self, model: Any, *, margins: bool = False) -> Outcome:
        """Run an unfitted model through every replicate."""
        script, shape = self._script, self._shape
        machine = model._machine_type(model, self._schema)
        machine.make_room(self._schema, self._n_classes)
        report = machine.play(script, margins=margins)

        right = report.predictions[self._tested] == script.y[script.rows[self._tested]]
        events, rows = report.alarms[:, :2].T.astype(np.int64)
        alarms = np.zeros(shape[:2], np.int64)
        np.add.at(alarms, (events // self._n_events, self._plan.stops.searchsorted(rows + 1)), 1)
        described = report.margins[:3, self._tested] if margins else np.zeros((3, 0))
        described = described.reshape(3, *shape[:2], shape[2] * margins)
        return Outcome(right.reshape(shape).mean(axis=2), alarms.cumsum(axis=1), *described)


def _in_order_of_sight(y: NDArray[Any], n_classes: int) -> Codes:
    """Recode each replicate's classes as an online model would."""
    first = np.full((len(y), n_classes), y.shape[1])
    np.minimum.at(first, (np.arange(len(y))[:, None], y), np.arange(y.shape[1]))
    codes = first.argsort(axis=1, kind="stable").argsort(axis=1).astype(np.int32)
    return np.take_along_axis(codes, y, axis=1)


def flatten(axes: Mapping[str, ArrayLike], values: Mapping[str, NDArray[Any]]) -> Records:
    """Make a record of each cell of arrays whose axes have these names and labels."""
    keys = np.meshgrid(*map(np.asarray, axes.values()), indexing="ij")
    columns = {**dict(zip(axes, keys, strict=True)), **values}
    return {
        name: np.broadcast_to(cells, keys[0].shape).flatten() for name, cells in columns.items()
    }


def tabulate(summary: Summary, models: Sequence[str] = ()) -> DataFrame:
    """Give each column's mean and 95% interval, with the models in the order of `models`."""
    table = summary.groups
    table["count"] = summary.count
    for name in summary.columns:
        table[f"mean_{name}"] = summary.mean(name)
        table[f"low_{name}"], table[f"high_{name}"] = summary.interval(name)
    if models:
        order = np.argsort(table["model"].map(models.index).to_numpy(), kind="stable")
        table = table.iloc[order].reset_index(drop=True)
    return table

"""An online model's compiled state, and the calls that play scripts on it."""

from __future__ import annotations

import threading
import time
from collections.abc import Mapping
from typing import Any

import numpy as np

from fastens_kernels.arrays import Array, Codes, Floats
from fastens_kernels.online.layout import Layout
from fastens_kernels.online.stream import RESTART, Outputs, Script, make_stream, play

MAX_DRIFTS = 10_000  # the latest that a model remembers, so that its memory is bounded
_SECONDS_A_CALL = 0.05
_MOST_EVENTS_A_CALL = 1 << 16


class Machine:
    """The banks that an unfitted estimator, the `blueprint`, builds for rows of `n_inputs` values.

    Predicting writes to scratch, so the `lock` lets one thread in at a time.
    """

    def __init__(
        self,
        blueprint: Any,
        n_inputs: int,
        capacities: Mapping[str, int] | None = None,
        arrays: Mapping[str, Array] | None = None,
        drifts: Floats | None = None,
    ) -> None:
        self.blueprint, self.n_inputs = blueprint, n_inputs
        self.drifts = np.zeros((0, 3)) if drifts is None else drifts  # row, width, severity
        self.lock = threading.RLock()
        self._build(capacities or {}, arrays or {})

    def __reduce__(self) -> tuple[Any, ...]:
        with self.lock:
            arrays = {name: array.copy() for name, array in self.layout.arrays.items()}
            return Machine, (
                self.blueprint,
                self.n_inputs,
                self.layout.capacities,
                arrays,
                self.drifts,
            )

    def _build(self, capacities: Mapping[str, int], arrays: Mapping[str, Array]) -> None:
        n_lags, lag_width = self.blueprint._lags()
        layout = Layout(1, self.n_inputs + n_lags * lag_width, capacities)
        bank = self.blueprint._build(layout)
        stream = make_stream(layout, self.blueprint._learner()._scaling(), n_lags, lag_width)
        layout.restore(arrays)
        n_voters = self.blueprint._n_voters(layout)
        self.layout, self.bank, self.stream, self.n_voters = layout, bank, stream, n_voters
        self._clock = stream.clock[0]
        self._one = Script(
            np.zeros((1, self.n_inputs)), np.zeros(1, np.int32), np.zeros(1, int), np.zeros(1, "u1")
        )
        self._one_report = self._report(1, 1, False, False, False)
        self._compiled: Any = None

    @property
    def n_seen(self) -> int:
        """The number of classes that the model has learned."""
        return int(self._clock["n_seen"])

    @property
    def time(self) -> int:
        """The number of rows that the model has learned."""
        return int(self._clock["time"])

    def reserve(self, **sizes: int) -> None:
        """Make room for this many ``classes`` and so on, where the model has any."""
        capacities = self.layout.capacities
        if any(size > capacities.get(name, size) for name, size in sizes.items()):
            grown = {name: max(size, sizes.get(name, 0)) for name, size in capacities.items()}
            self._build(grown, self.layout.arrays)

    def _grow_if_full(self) -> None:
        if self._clock["full"]:
            self.reserve(**{name: needed() for name, needed in self.layout.growth.items()})
            self._clock["full"] = False

    def _keep(self, alarms: Floats) -> None:
        if len(alarms):
            self.drifts = np.concatenate([self.drifts, alarms[:, 1:]])[-MAX_DRIFTS:]

    def restart(self, seed: int) -> None:
        """Forget everything, and draw the untrained state from a seed."""
        self.play(every_row(self._one.X, None, RESTART)._replace(rows=np.array([seed], np.int64)))

    def step(self, action: int, x: Any = 0, label: int = 0) -> int:
        """Do one thing with one checked row, as quickly as can be. Returns the predicted class."""
        script = self._one
        script.X[0], script.y[0], script.actions[0] = x, label, action
        arguments = (self.bank, self.stream, script, self._one_report, 0, 1)
        if self._compiled is None:  # finding the code by the arguments' types costs more than it
            self._compiled = _entry_point(arguments)
        if self._compiled(arguments)[1]:
            self._keep(self._one_report.alarms)
        predicted: int = self._one_report.predictions.item()
        self._grow_if_full()
        return predicted

    def _report(
        self, n_events: int, n_alarms: int, probabilities: bool, members: bool, margins: bool
    ) -> Outputs:
        n_classes, n_lines = self.layout.n_classes, n_events if members else int(margins)
        return Outputs(
            np.full(n_events, -1, np.int32),
            np.zeros((n_events * probabilities, n_classes)),
            np.full((n_lines, self.n_voters), -1, np.int32),
            np.zeros((n_lines, self.n_voters)),
            np.zeros((4, n_events * margins)),
            np.empty((n_alarms, 4)),
            np.zeros(n_classes),
        )

    def play(
        self,
        script: Script,
        *,
        probabilities: bool = False,
        members: bool = False,
        margins: bool = False,
    ) -> Outputs:
        """Play a script, in calls short enough for Ctrl-C, growing the model whenever it is full.

        The model must have room for the script's classes. `members`, which asks for every event's
        votes, suits only scripts that learn nothing.
        """
        n_events, alarms = len(script.rows), [np.zeros((0, 4))]
        room = min(n_events, _MOST_EVENTS_A_CALL)
        report = self._report(n_events, room, probabilities, members, margins)
        done, step = 0, 256
        while done < n_events:
            self._grow_if_full()
            if report.votes.shape[1] != self.n_voters:
                wider = self._report(0, 0, False, False, margins)
                report = report._replace(votes=wider.votes, weights=wider.weights)
            last, start = min(done + step, n_events), time.perf_counter()
            done, n_alarms = play(self.bank, self.stream, script, report, done, last)
            alarms.append(report.alarms[:n_alarms].copy())
            self._keep(alarms[-1])
            slow = time.perf_counter() - start > _SECONDS_A_CALL
            step = max(step // 2, 1) if slow else min(4 * step, _MOST_EVENTS_A_CALL)
        self._grow_if_full()
        return report._replace(alarms=np.concatenate(alarms))


def _entry_point(arguments: tuple[Any, ...]) -> Any:
    """Return the compiled `play` in a closure, where river's count of memory will not follow."""
    dispatcher: Any = play
    compiled = dispatcher.compile(tuple(map(dispatcher.typeof_pyval, arguments)))
    return lambda arguments: compiled(*arguments)


def every_row(X: Floats, y: Codes | None, action: int) -> Script:
    """Return the script that does the same with each row in turn."""
    y = np.zeros(len(X), np.int32) if y is None else y
    return Script(X, y, np.arange(len(X), dtype=np.int64), np.full(len(X), action, np.uint8))

"""An online model's compiled state, and the calls that play scripts on it."""

from __future__ import annotations

import functools
import struct
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from fastens._core.schema import Schema
from fastens._engine.parallel import is_faster_by_member, play_by_member
from fastens._engine.rows import every_row
from fastens_kernels.arrays import Floats, padded
from fastens_kernels.levels import make_levels
from fastens_kernels.online.layout import Layout, State
from fastens_kernels.online.stream import PREDICT, RESTART, Outputs, Script, make_stream, play

MAX_DRIFTS = 10_000  # the latest that a model remembers, so that its memory is bounded
_SECONDS_A_CALL = 0.05
_MOST_EVENTS_A_CALL = 1 << 16
_CALLS_BEFORE_BINDING = 50  # binding a kernel to its types costs as much as finding them so often

_Step = tuple[Script, Outputs, Callable[..., None]]


class Machine:
    """The banks that an unfitted estimator, the `blueprint`, builds for the rows of a `schema`.

    Predicting writes to scratch, so the `lock` lets one thread in at a time.
    """

    layout: Layout
    schema: Schema
    bank: Any
    stream: Any
    n_voters: int
    member_names: Sequence[str] = ()  # if the members are few, and unlike
    _steps: dict[tuple[int, bool], _Step]  # by action, and whether probabilities are wanted

    def __init__(
        self,
        blueprint: Any,
        schema: Schema,
        state: State | None = None,
        drifts: Floats | None = None,
    ) -> None:
        self.blueprint = blueprint
        self.drifts = np.zeros((0, 3)) if drifts is None else drifts  # row, width, severity
        self.lock = threading.RLock()
        self._play = entry_point(play)
        capacities, arrays = state or ({}, {})
        self._build(schema, capacities, lambda layout: layout.restore(arrays))
        # A flag is not state, so whether the model was full is found from the arrays themselves.
        self.layout.full[0] = self.layout.needs() != self.layout.capacities

    def __reduce__(self) -> tuple[Any, ...]:
        with self.lock:
            return type(self), (self.blueprint, self.schema, self.snapshot(), self.drifts)

    def snapshot(self) -> State:
        """Return a copy of all that the model has learned."""
        self.grow_if_full()
        return self.layout.snapshot()

    def _build(
        self, schema: Schema, capacities: Mapping[str, int], fill: Callable[[Layout], None]
    ) -> None:
        layout, bank, stream = allocate(self.blueprint, schema, capacities)
        fill(layout)
        self._install(schema, layout, bank, stream)

    def _install(self, schema: Schema, layout: Layout, bank: Any, stream: Any) -> None:
        vars(self).update(  # in one step, so that Ctrl-C leaves either the old model or the new
            schema=schema,
            layout=layout,
            bank=bank,
            stream=with_levels(stream, schema) if layout.n_levels else stream,
            n_voters=self.blueprint._n_voters(layout),
            _steps=self._steps if layout is getattr(self, "layout", None) else {},
        )

    @property
    def n_seen(self) -> int:
        """The number of classes that the model has learned."""
        return int(self.stream.clock["n_seen"][0])

    @property
    def time(self) -> int:
        """The number of rows that the model has learned."""
        return int(self.stream.clock["time"][0])

    @property
    def max_classes(self) -> int:
        """The most classes that earlier labels have indicators for, or 0 for no limit."""
        return int(self.stream.lag_width)

    def make_room(self, schema: Schema, n_classes: int) -> None:
        """Go over to a schema that extends the present one, and to this many classes."""
        old = self.layout
        if 0 < (limit := self.max_classes) < n_classes:
            raise ValueError(f"y has {n_classes:,} classes, but max_classes is {limit:,}")
        fits = n_classes <= old.n_classes and schema.n_columns == self.schema.n_columns
        if not fits or _n_levels(self.blueprint, schema) > old.n_levels:
            needs = old.needs() | {"classes": max(n_classes, old.n_classes)}
            self._build(schema, needs, lambda layout: layout.take_over(old))
        elif schema is not self.schema:
            self._install(schema, old, self.bank, self.stream)

    def grow_if_full(self) -> None:
        """Make room for one more row, if a bank has asked for it."""
        if (old := self.layout).full[0]:
            self._build(self.schema, old.needs(), lambda layout: layout.take_over(old))

    def _keep(self, alarms: Floats) -> None:
        if len(alarms):
            self.drifts = np.concatenate([self.drifts, alarms[:, 1:]])[-MAX_DRIFTS:]

    def restart(self, seed: int) -> None:
        """Forget everything, and draw the untrained state from a seed."""
        script = every_row(np.zeros((1, self.schema.n_columns)), None, RESTART)
        self.play(script._replace(rows=np.array([seed], np.int64)))

    def step(
        self, action: int, x: Any, label: int = 0, weight: float = 1.0, probabilities: bool = False
    ) -> Outputs:
        """Do one thing with one checked row, quickly. The next step overwrites the result."""
        if self.layout.full[0]:
            self.grow_if_full()
        kind = action, probabilities
        script, outputs, write = self._steps.get(kind) or self._new_step(*kind)
        write(script.X, 0, *x)
        if action != PREDICT:
            script.y[0], script.weights[0] = label, weight
        if probabilities:
            outputs.probabilities.fill(0.0)
        if self._play_events(script, outputs, 0, 1)[1]:
            self._keep(outputs.alarms)
        return outputs

    def _play_events(
        self, script: Script, outputs: Outputs, first: int, last: int
    ) -> tuple[int, int]:
        """Do as the kernel `play` does."""
        return self._play((self.bank, self.stream, script, outputs, first, last))

    def _new_step(self, action: int, probabilities: bool) -> _Step:
        width = self.schema.n_columns
        script = every_row(np.zeros((1, width)), None, action, np.ones(1))
        outputs = make_outputs(self.layout, self.n_voters, 1, probabilities, False, False)
        write = functools.partial(struct.pack_into, f"{width}d")  # faster than NumPy on a list
        return self._steps.setdefault((action, probabilities), (script, outputs, write))

    def play(
        self,
        script: Script,
        *,
        probabilities: bool = False,
        members: bool = False,
        margins: bool = False,
        n_threads: int = 1,
    ) -> Outputs:
        """Play a script, in calls short enough for Ctrl-C, growing the model whenever it is full.

        The model must have room for the script's classes. `members`, which asks for every event's
        votes, suits only scripts in which the voters stay as many. `n_threads` suits only a script
        with no restart, and an ensemble whose members are independent.
        """
        self.grow_if_full()
        n_events, alarms = len(script.rows), [np.zeros((0, 4))]
        outputs = make_outputs(
            self.layout, self.n_voters, n_events, probabilities, members, margins
        )
        done, step = 0, 256
        if is_faster_by_member(self, script, n_threads):
            play_by_member(self, script, outputs, n_threads)
            done = n_events
        while done < n_events:
            self.grow_if_full()
            if outputs.votes.shape[1] != self.n_voters:
                wider = make_outputs(self.layout, self.n_voters, 0, False, False, margins)
                outputs = outputs._replace(votes=wider.votes, weights=wider.weights)
            last, start = min(done + step, n_events), time.perf_counter()
            done, n_alarms = self._play_events(script, outputs, done, last)
            alarms.append(outputs.alarms[:n_alarms].copy())
            self._keep(alarms[-1])
            slow = time.perf_counter() - start > _SECONDS_A_CALL
            step = max(step // 2, 1) if slow else min(4 * step, _MOST_EVENTS_A_CALL)
        return outputs._replace(alarms=np.concatenate(alarms))


def allocate(
    blueprint: Any, schema: Schema, capacities: Mapping[str, int], kind: Any = Layout
) -> tuple[Layout, Any, Any]:
    """Return a model's layout, of this `kind`, with its bank and its stream, all blank."""
    n_lags, lag_width = blueprint._lags()
    n_levels, n_lagged = _n_levels(blueprint, schema), n_lags * lag_width
    if n_levels > capacities.get("levels", 0):  # with up to a quarter to spare, so growing is rare
        capacities = {**capacities, "levels": padded(n_levels, 1 << (n_levels >> 3).bit_length())}
    layout = kind(1, schema.n_columns + n_lagged, capacities, (schema.n_first or 0) + n_lagged)
    bank = blueprint._build(layout)
    return layout, bank, make_stream(layout, blueprint._learner()._scaling(), n_lags, lag_width)


def _n_levels(blueprint: Any, schema: Schema) -> int:
    n_lags, lag_width = blueprint._lags()
    return int(schema.n_levels + 2 * n_lags * lag_width * schema.categorical)


def with_levels(stream: Any, schema: Schema) -> Any:
    """Tell a stream which features are categories. To `CategoricalNB`, earlier labels are too."""
    lagged = stream.lags_at + np.arange(stream.recent.size * stream.lag_width)
    owners = schema.owners + len(lagged) * (schema.owners >= stream.lags_at)
    shifts = np.zeros_like(stream.shifts)
    if schema.categorical:  # each indicator has two levels, which come before the schema's
        shifts[:], shifts[lagged] = 2 * len(lagged), 2 * np.arange(len(lagged))
        owners = np.r_[lagged.repeat(2), owners]
    return stream._replace(levels=make_levels(owners), shifts=shifts)


def make_outputs(
    layout: Layout, n_voters: int, n_events: int, probabilities: bool, members: bool, margins: bool
) -> Outputs:
    n_lines = n_events if members else int(margins)
    return Outputs(
        np.full(n_events, -1, np.int32),
        np.zeros((n_events * probabilities, layout.n_classes)),
        np.full((n_lines, n_voters), -1, np.int32),
        np.zeros((n_lines, n_voters)),
        np.zeros((4, n_events * margins)),
        np.empty((min(n_events, _MOST_EVENTS_A_CALL), 4)),
        np.zeros(layout.n_classes),
    )


def entry_point(kernel: Any) -> Callable[[tuple[Any, ...]], tuple[int, int]]:
    """Return a kernel for arguments whose types never change, as finding those costs more than it.

    It is a closure, where river's count of memory will not follow.
    """
    compiled, n_calls = kernel, 0

    def call(arguments: tuple[Any, ...]) -> Any:
        nonlocal compiled, n_calls
        if compiled is kernel and (n_calls := n_calls + 1) > _CALLS_BEFORE_BINDING:
            compiled = kernel.compile(tuple(map(kernel.typeof_pyval, arguments)))
        return compiled(*arguments)

    return call

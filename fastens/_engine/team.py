"""The machine of a stack, whose members are whole models. See `online.stacking` for how."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from fastens._core.compiling import announcing_compilation
from fastens._core.schema import Schema
from fastens._engine.machine import Machine, entry_point, make_outputs, with_levels
from fastens_kernels.online.layout import Layout
from fastens_kernels.online.members import make_ballots
from fastens_kernels.online.stacking import Stacks, make_stacks, play_stack
from fastens_kernels.online.stream import PREDICT, RESTART, Outputs, Script, make_stream, play

_MOST_EVENTS, _MOST_PROBABILITIES = 2048, 1 << 20  # of a block


class Team(NamedTuple):
    """A stack's bank, and each member's bank and stream."""

    stack: Stacks
    banks: list[Any]
    streams: list[Any]


def make_team(layout: Layout, members: list[Any]) -> Team:
    """Allocate a stack and its members, each with a scaler and earlier labels of its own."""
    team = Team(make_stacks(layout, len(members)), [], [])
    for i, member in enumerate(members):
        n_lags, width = member._lags()
        with layout.apart(f"member{i}", n_lags * width) as own:
            team.banks.append(member._build(own))
            team.streams.append(make_stream(own, member._learner()._scaling(), n_lags, width))
    return team


class TeamMachine(Machine):
    """Plays each block of events through every member, and then through the stack."""

    _n_threads = 1

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._play = entry_point(play_stack)
        self.member_names = list(self.blueprint._members())
        self._players = [entry_point(play) for _ in self.bank.banks]

    def _install(self, schema: Schema, layout: Layout, bank: Any, stream: Any) -> None:
        streams = [with_levels(own, schema) for own in bank.streams]
        room = max(1, min(_MOST_EVENTS, _MOST_PROBABILITIES // (len(streams) * layout.n_classes)))
        ballots = make_ballots(len(streams), room, layout.n_classes)
        blank = make_outputs(layout, 1, room, False, False, False)
        outputs = [
            blank._replace(predictions=votes, probabilities=shares, alarms=blank.alarms.copy())
            for votes, shares in zip(ballots.votes, ballots.probabilities, strict=True)
        ]
        stack = bank.stack._replace(members=ballots)
        super()._install(schema, layout, _Playing(stack, bank.banks, streams, outputs), stream)

    @property
    def max_classes(self) -> int:
        """The least limit of any member, or 0 for none."""
        return min((own.lag_width for own in self.bank.streams if own.lag_width), default=0)

    def play(self, script: Script, *, n_threads: int = 1, **wanted: bool) -> Outputs:
        """Play a script, with up to a thread for each member."""
        self._n_threads = n_threads
        return super().play(script, **wanted)

    def restart(self, seed: int) -> None:
        """Forget everything. A new model's kernels compile here, which for a team takes a while."""
        with announcing_compilation():
            super().restart(seed)

    def _play_events(
        self, script: Script, outputs: Outputs, first: int, last: int
    ) -> tuple[int, int]:
        last = min(last, first + len(self.bank.outputs[0].predictions))
        if last - first == 1:
            return self._play_one(script, outputs, first)
        # Ctrl-C reaches only the main thread, so the block in hand ends, and members stay in step.
        with ThreadPoolExecutor(self._n_threads) as workers, ThreadPoolExecutor(1) as leader:
            each = workers.map if self._n_threads > 1 else map
            return leader.submit(self._play_block, script, outputs, first, last, each).result()

    def _play_one(self, script: Script, outputs: Outputs, event: int) -> tuple[int, int]:
        """Play an event with no thread. After Ctrl-C, all have learned its row, or none has."""
        try:
            return self._play_block(script, outputs, event, event + 1, map)
        except KeyboardInterrupt:
            done = [int(own.clock["time"][0] > self.time) for own in self.bank.streams]
            if any(done):
                self._play_block(script, outputs, event, event + 1, map, done)
            raise

    def _play_block(
        self,
        script: Script,
        outputs: Outputs,
        first: int,
        last: int,
        each: Callable[..., Any],
        done: list[int] | None = None,
    ) -> tuple[int, int]:
        """Play some events. `done` says how many of them each member has played already."""
        rows, restarts = script.rows[first:last], script.actions[first:last] == RESTART
        actions = script.actions[first:last] | (~restarts).view(np.uint8) * np.uint8(PREDICT)
        common, has_restart = Script(*script[:3], rows, actions), restarts.any()
        if done is None:
            done = [0] * len(self._players)
            self.bank.stack.members.probabilities[:, : len(rows)] = 0

        def play_member(i: int, done: int) -> int:
            # A restart's row number is its seed, which must differ between members.
            own = common._replace(rows=rows ^ restarts * (i + 1 << 40)) if has_restart else common
            _, banks, streams, answers = self.bank
            return self._players[i]((banks[i], streams[i], own, answers[i], done, len(rows)))[0]

        while min(done) < len(rows):
            self._grow_keeping_ballots()
            done = list(each(play_member, range(len(done)), done))
        self._grow_keeping_ballots()
        return self._play((self.bank.stack, self.stream, script, outputs, first, last))

    def _grow_keeping_ballots(self) -> None:
        if self.layout.full[0]:
            old = self.bank.stack.members
            self.grow_if_full()
            new = self.bank.stack.members
            new.votes[:], new.probabilities[:] = old.votes, old.probabilities


class _Playing(NamedTuple):
    """A `Team`, and where its members leave their answers."""

    stack: Any
    banks: list[Any]
    streams: list[Any]
    outputs: list[Outputs]

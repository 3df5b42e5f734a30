"""Independent members of an online ensemble, played on threads. See `online.members` for how."""

from __future__ import annotations

import time
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any

import numpy as np

from fastens._core.threads import split
from fastens._engine.rows import learning_events
from fastens_kernels.arrays import Ints
from fastens_kernels.online.members import (
    Ballots,
    Block,
    count_ballots,
    make_ballots,
    make_block,
    play_members,
    read_block,
    review_members,
)
from fastens_kernels.online.stream import RESTART, Outputs, Script

_SECONDS_A_BLOCK = 0.1
_CELLS_A_BLOCK = 1 << 21
_MOST_EVENTS = 8192
_TASKS_A_THREAD = 4  # of consecutive members: neighbors share cache lines, so are kept together
_FEWEST_FOR_THREADS = 64
_FEWEST_FOR_THE_CACHE = 1 << 16  # events times members, since this way compiles further kernels
_FEWEST_BETWEEN_REVIEWS = 1 << 19  # events times members, features and classes


def is_faster_by_member(machine: Any, script: Script, n_threads: int) -> bool:
    """Tell whether to play a script so. Even on one thread, a forest's tree then stays in cache."""
    n_events, layout = len(script.rows), machine.layout
    if n_threads > 1:
        work = _review_period(machine) * machine.n_voters * layout.n_features * layout.n_classes
        if 0 < work < _FEWEST_BETWEEN_REVIEWS:  # the threads would spend longer in meeting
            return False
        return n_events >= _FEWEST_FOR_THREADS
    return bool(
        getattr(machine.blueprint._voter(), "_outgrows_cache", False)
        and n_events >= _FEWEST_FOR_THREADS
        and n_events * machine.n_voters >= _FEWEST_FOR_THE_CACHE
        and not (script.actions == RESTART).any()
    )


def play_by_member(machine: Any, script: Script, outputs: Outputs, n_threads: int) -> None:
    """Play a script in blocks. Ctrl-C lets the block in hand end, so that members stay in step."""
    layout, n_members, n_events = machine.layout, machine.n_voters, len(script.rows)
    n_shares = layout.n_classes * machine.bank.soft
    room = _CELLS_A_BLOCK // (layout.n_features + n_members * (1 + n_shares))
    room = max(min(room, _MOST_EVENTS, n_events), 1)
    block, ballots = make_block(layout, room), make_ballots(n_members, room, n_shares)
    reviews = _reviews(machine, script)
    n_tasks = n_threads * (1 if len(reviews) else _TASKS_A_THREAD)
    groups = list(split(n_members, -(-n_members // n_tasks)))

    def play_block(first: int, last: int) -> None:
        cuts = reviews[slice(*np.searchsorted(reviews, [first, last], "right"))].tolist()
        for start, stop in pairwise(dict.fromkeys([first, *cuts, last])):
            read_block(machine.stream, script, start, stop, block)
            _play_members(machine, block, stop - start, ballots, groups, workers)
            tally = machine.bank._replace(members=ballots, weights=np.zeros((1, n_members)))
            count_ballots(tally, machine.stream, block, outputs, start, stop)
            if stop in cuts:
                machine.grow_if_full()
                review_members(machine.bank, machine.time - 1)

    # Ctrl-C reaches only the main thread, which therefore does nothing but wait.
    with ThreadPoolExecutor(n_threads) as workers, ThreadPoolExecutor(1) as leader:
        done, step = 0, min(256, room)
        while done < n_events:
            last, start = min(done + step, n_events), time.perf_counter()
            leader.submit(play_block, done, last).result()
            slow = time.perf_counter() - start > _SECONDS_A_BLOCK
            done, step = last, max(step // 2, 1) if slow else min(2 * step, room)


def _review_period(machine: Any) -> int:
    return getattr(machine.blueprint._voter(), "_review_period", 0)


def _reviews(machine: Any, script: Script) -> Ints:
    """Return the events before which the members are reviewed: one in so many rows learned."""
    period = _review_period(machine)
    if not period:
        return np.zeros(0, np.int64)
    return np.flatnonzero(learning_events(script))[(-machine.time - 1) % period :: period] + 1


def _play_members(
    machine: Any,
    block: Block,
    n_events: int,
    ballots: Ballots,
    groups: list[tuple[int, int]],
    workers: ThreadPoolExecutor,
) -> None:
    done, stamp = np.zeros(len(ballots.votes), np.int64), machine.stream.clock["stamp"].item()
    while done.min() < n_events:
        machine.grow_if_full()
        machine.stream.clock["stamp"] = stamp  # a new clock would repeat the block's stamps
        arguments = (machine.bank, machine.stream, block, n_events, ballots, done)
        for task in [workers.submit(play_members, *arguments, *group) for group in groups]:
            task.result()

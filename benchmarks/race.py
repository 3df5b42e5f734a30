"""Time a piece of work beside its peers, and judge it."""

from math import nan
from time import perf_counter
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from benchmarks.work import Allowance, Contest, Target, Verdict, Work


class Timing(NamedTuple):
    """One side's best time for a unit of work, and the check of its result, if it has one.

    A peer that did not run has no time, and `missing` says why.
    """

    name: str
    seconds: float
    verdict: Verdict | None
    missing: str | None = None


def race(work: Work, *, repeats: int = 3, scale: float = 1, alone: bool = False) -> list[Timing]:
    """Return our timing, then the peers', fastest first: warm, on one BLAS thread.

    Missing peers come last. If `alone`, every peer is left out.
    """
    contest = work.setup(scale)
    if alone:
        contest = Contest(contest.ours)
    sides = [contest.ours, *contest.peers]
    best, results = [float("inf")] * len(sides), [None] * len(sides)
    if work.warm_up:
        results = [side.call() for side in sides]
    # After the warm-up, because only libraries that are already loaded get limited.
    with threadpool_limits(1):
        for _ in range(repeats):  # in turns, so that a busy spell slows every side alike
            for i, side in enumerate(sides):
                start = perf_counter()
                results[i] = side.call()
                best[i] = min(best[i], perf_counter() - start)
    ours, *peers = (
        Timing(side.name, seconds / side.units, side.check and side.check(results[0], result))
        for side, seconds, result in zip(sides, best, results, strict=True)
    )
    missing = [Timing(name, nan, None, reason) for name, reason in contest.missing.items()]
    return [ours, *sorted(peers, key=lambda peer: peer.seconds), *missing]


def limit(goal: float | Allowance, timings: list[Timing]) -> float:
    """Return the seconds that a goal allows: NaN if it rests on a peer that did not run."""
    if not isinstance(goal, Allowance):
        return goal
    seconds = {timing.name: timing.seconds for timing in timings}
    return goal.seconds + sum(n * seconds.get(name, nan) for name, n in goal.multiples.items())


def meets(goal: float | Allowance, target: Target, timings: list[Timing]) -> bool:
    """Whether we reach `goal`, which is one of the two figures of `target`."""
    ours, *peers = timings
    if target.against is None:
        return ours.seconds < limit(goal, timings)
    (peer,) = (peer for peer in peers if peer.name == target.against)
    return peer.seconds / ours.seconds >= goal

"""Time fastens beside its peers. The exit status is 1 if any results disagree."""

import argparse
import platform
import sys
from importlib.metadata import version
from math import isnan

from threadpoolctl import threadpool_info

from benchmarks.areas import WORK
from benchmarks.race import Timing, limit, meets, race
from benchmarks.work import Target, UnavailableError
from fastens._core.checks import resolve_jobs

_QUICK_SCALE = 0.02


def main(arguments: list[str] | None = None) -> int:
    """Run the rows that the command line picks, and return the exit status."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("filters", nargs="*", metavar="FILTER", help=f"part of {', '.join(WORK)}")
    parser.add_argument("--repeats", type=int, default=3, help="take the best of this many (3)")
    parser.add_argument("--quick", action="store_true", help="only check that the rows run")
    parser.add_argument("--no-peers", action="store_true", help="time fastens alone")
    options = parser.parse_args(arguments)
    if options.repeats < 1:
        parser.error("--repeats must be at least 1")
    for part in options.filters:
        if not any(part in name for name in WORK):
            parser.error(f"no row matches {part!r}; the rows are {', '.join(WORK)}")
    repeats, scale = (1, _QUICK_SCALE) if options.quick else (options.repeats, 1)

    print(_describe_machine())
    print(f"Best of {repeats}, one thread a side unless stated. A ratio is their time over ours.")
    if options.quick:
        print("Quick run: the sizes are cut, so these times mean nothing.")
    agreed = True
    for name, work in WORK.items():
        if options.filters and not any(part in name for part in options.filters):
            continue
        print(f"\n{name}: {work.title}", flush=True)
        try:
            timings = race(work, repeats=repeats, scale=scale, alone=options.no_peers)
        except UnavailableError as reason:
            print(f"  skipped: {reason}")
            continue
        _print_timings(timings, work.unit)
        if work.target and not options.quick:
            _print_target(work.target, timings)
        agreed &= all(timing.verdict.ok for timing in timings if timing.verdict)
    return 0 if agreed else 1


def _describe_machine() -> str:
    from llvmlite.binding import get_host_cpu_name

    packages = [f"{name} {version(name)}" for name in ("numpy", "numba", "scikit-learn")]
    blas = [
        f"{pool['internal_api']} ({pool.get('architecture', 'kernel unknown')})"
        for pool in threadpool_info()
        if pool["user_api"] == "blas"
    ]
    software = ", ".join([f"Python {platform.python_version()}", *packages, *blas])
    return f"{platform.machine()} {get_host_cpu_name()}, {resolve_jobs(-1)} cores; {software}"


def _print_timings(timings: list[Timing], unit: str) -> None:
    ours = timings[0]
    for timing in timings:
        if timing.missing:
            print(f"  {timing.name:<38}missing: {timing.missing}")
            continue
        ratio = "" if timing is ours else _times(timing.seconds / ours.seconds)
        line = f"  {timing.name:<38}{_duration(timing.seconds):>9}/{unit:<9}{ratio:>8}"
        if timing.verdict:
            line += f"  {'ok' if timing.verdict.ok else 'WRONG'}: {timing.verdict.detail}"
        print(line.rstrip())


def _print_target(target: Target, timings: list[Timing]) -> None:
    ran = [timing.name for timing in timings if not timing.missing]
    if target.against and target.against not in ran:
        print(f"  target against {target.against}: not judged")
        return
    if isnan(limit(target.first, timings)):
        print("  target: not judged")
        return
    goals = [
        f"{stage} {_times(goal) if target.against else f'under {limit(goal, timings):.3g} s'} "
        + ("met" if meets(goal, target, timings) else "MISSED")
        for stage, goal in (("first", target.first), ("tuned", target.tuned))
        if goal is not None
    ]
    print(f"  target{f' against {target.against}' if target.against else ''}: {', '.join(goals)}")


def _times(ratio: float) -> str:
    """Round down, so that a ratio just short of its target never reads as equal to it."""
    hundredths = int(100 * ratio + 1e-9)
    return f"{hundredths // 100:,}x" if ratio >= 100 else f"{hundredths / 100:g}x"


def _duration(seconds: float) -> str:
    for unit, size in (("ns", 1e-9), ("us", 1e-6), ("ms", 1e-3)):
        if seconds < 999.5 * size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds:.3g} s"


if __name__ == "__main__":
    sys.exit(main())

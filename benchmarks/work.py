"""How a piece of work is described."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from fastens import datasets


class UnavailableError(NotImplementedError):
    """The machine lacks what the work needs. asv skips on the base class."""


class Verdict(NamedTuple):
    """Whether a result is right, and the figures that say so."""

    ok: bool
    detail: str


@dataclass(frozen=True)
class Side:
    """One contestant. Each `call` does `units` of the work, so a slow peer may do fewer.

    `check` judges a result of `call`, given ours: ``check(ours, result)``.
    """

    name: str
    call: Callable[[], Any]
    units: float = 1
    check: Callable[[Any, Any], Verdict] | None = None


@dataclass(frozen=True)
class Contest:
    """Our call and the peers', on the same data. `missing` says why a named peer cannot run."""

    ours: Side
    peers: Sequence[Side] = ()
    missing: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Allowance:
    """A limit on our time: so many times that of each peer named, plus some seconds."""

    multiples: Mapping[str, float]
    seconds: float = 0


@dataclass(frozen=True)
class Target:
    """Our speed as a multiple of the peer named `against`; with no peer, a limit on our time."""

    first: float | Allowance
    tuned: float | Allowance | None = None
    against: str | None = None


@dataclass(frozen=True, kw_only=True)
class Work:
    """One row of the benchmarks.

    Attributes
    ----------
    name, title : str
        What filters match, and what is printed.
    unit : str
        What a `Side` counts its work in.
    setup : callable
        ``setup(scale)`` makes the `Contest`, untimed. `scale` is 1 for full size.
    target : Target, optional
    track : callable, optional
        Reduces our result to a number that a change of speed should leave alone.
    script : callable, optional
        For work timed in a new interpreter: prepares it, and returns the code to time.
    warm_up : bool
        Whether an untimed call comes first.
    """

    name: str
    title: str
    unit: str
    setup: Callable[[float], Contest]
    target: Target | None = None
    track: Callable[[Any], float] | None = None
    script: Callable[[], str] | None = None
    warm_up: bool = True


def above_majority(_: Any, run: Any) -> Verdict:
    """Judge a stream's run with no peer, against always saying the most common class."""
    floor = run.majority_accuracy
    return Verdict(run.accuracy > floor, f"accuracy {run.accuracy:.4f} (floor {floor:.3f})")


def scaled(count: int, scale: float) -> int:
    """Scale a count, keeping enough for a standard error."""
    return max(5, round(count * scale))


def load_data(name: str) -> datasets.Dataset:
    """Load a data set, but never download it."""
    if name in {"breast", "iris", "wine", "digits", "gauss", "checkerboard"}:
        return datasets.load(name)
    folder = os.environ.get("FASTENS_DATA")
    if not folder or not any(Path(folder).glob(f"{name}.csv*")):
        raise UnavailableError(f"needs {name}.csv in the folder FASTENS_DATA")
    return datasets.load(name)

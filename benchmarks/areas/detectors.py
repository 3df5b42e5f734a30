"""The detectors' scan of a long run of errors, whose rate triples half way."""

from functools import partial
from typing import Any

import numpy as np

from benchmarks.work import Contest, Side, Verdict, Work, scaled
from fastens import drift

_N_ROWS, _LONGEST_DELAY = 2_000_000, 1_000


def _setup(kind: Any, scale: float) -> Contest:
    half = scaled(_N_ROWS // 2, scale)
    errors = np.random.default_rng(0).random(2 * half) < np.repeat([0.2, 0.6], half)

    def check(_: Any, alarms: Any) -> Verdict:
        delay = (alarms[alarms >= half] - half).min(initial=half)
        return Verdict(delay < _LONGEST_DELAY, f"an alarm {delay:,} rows after the change")

    return Contest(Side("fastens", lambda: kind().scan(errors), len(errors), check))


WORK = [
    Work(
        name=f"detector-{name}",
        title=f"{kind.__name__}.scan of {_N_ROWS:,} errors",
        unit="row",
        setup=partial(_setup, kind),
    )
    for name, kind in {
        "page-hinkley": drift.PageHinkley,
        "hddm-a": drift.HDDMA,
        "hddm-w": drift.HDDMW,
    }.items()
]

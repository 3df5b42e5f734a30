"""A long study on Dask's worker processes, against as many threads."""

import weakref

from benchmarks.areas.generalization import _same_records, _study
from benchmarks.work import Contest, Target, UnavailableError, Work, load_data, scaled
from fastens._core.checks import resolve_jobs

THREADS = "fastens, 2 threads"

# Even without a dashboard a scheduler serves HTTP, by default on a fixed port of every interface.
LOOPBACK = {
    "host": "127.0.0.1",
    "dashboard_address": None,
    "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
}


def _dask(scale):
    if resolve_jobs(-1) < 2:
        raise UnavailableError("needs 2 cores")
    try:
        from distributed import Client
    except ImportError:
        raise UnavailableError("needs Dask") from None
    client = Client(
        n_workers=2,
        threads_per_worker=1,
        **LOOPBACK,
        silence_logs=50,
        set_as_default=False,
    )
    data, size = load_data("breast"), scaled(3_000_000, scale)
    ours = _study(data, size, "fastens, 2 Dask workers", n_jobs=2, executor=client)
    weakref.finalize(ours.call, client.close)  # an idle cluster would disturb what is measured next
    return Contest(ours, [_study(data, size, THREADS, n_jobs=2, check=_same_records)])


WORK = [
    Work(
        name="dask",
        title="the linear study on 2 single-threaded Dask workers against 2 threads",
        unit="ensemble",
        setup=_dask,
        target=Target(0.8, against=THREADS),
    )
]

"""Run serial, GIL-free work on chunks in threads, and hand the results back in order."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from itertools import chain, islice
from typing import TypeVar

Chunk = TypeVar("Chunk")
Result = TypeVar("Result")


def split(n: int, size: int) -> Generator[tuple[int, int], None, None]:
    """Yield the ``(start, stop)`` of consecutive chunks of `size` that cover ``range(n)``."""
    for start in range(0, n, size):
        yield start, min(start + size, n)


def map_chunks(
    function: Callable[[Chunk], Result],
    chunks: Iterable[Chunk],
    n_jobs: int,
    *,
    executor: Executor | None = None,
) -> Generator[Result, None, None]:
    """Yield ``function(chunk)`` for each chunk, in order.

    At most ``2 * n_jobs`` chunks are in flight, so memory does not grow with their number.
    An error, Ctrl-C or closing the generator drops the chunks that have not begun, and
    does not wait for those that have.

    Parameters
    ----------
    function : callable
        Takes one chunk. It should release the GIL, and return in about 0.1 s.
    chunks : iterable
        Read lazily.
    n_jobs : int
        The number of threads, at least 1. One job, or one chunk, runs in the calling thread.
    executor : concurrent.futures.Executor, optional
        Runs the chunks in place of a thread pool, and is left open.
    """
    if executor is not None:
        yield from _map_bounded(executor, function, chunks, 2 * n_jobs)
        return
    rest = iter(chunks)
    head = list(islice(rest, 2))
    if n_jobs == 1 or len(head) < 2:
        yield from map(function, chain(head, rest))
        return
    pool = ThreadPoolExecutor(n_jobs, thread_name_prefix="fastens")
    try:
        yield from _map_bounded(pool, function, chain(head, rest), 2 * n_jobs)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _map_bounded(
    executor: Executor, function: Callable[[Chunk], Result], chunks: Iterable[Chunk], limit: int
) -> Generator[Result, None, None]:
    pending: deque[Future[Result]] = deque()
    try:
        for chunk in chunks:
            pending.append(executor.submit(function, chunk))
            if len(pending) == limit:
                yield _take_oldest(pending)
        while pending:
            yield _take_oldest(pending)
    finally:
        for future in pending:
            future.cancel()


def _take_oldest(pending: deque[Future[Result]]) -> Result:
    # Wake up now and then: an endless wait misses Ctrl-C on Windows, and in notebooks.
    while not pending[0].done():
        wait([pending[0]], timeout=0.1)
    return pending.popleft().result()

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from fastens._core.threads import map_chunks, split


def test_split_covers_the_range():
    assert list(split(7, 3)) == [(0, 3), (3, 6), (6, 7)]
    assert list(split(0, 3)) == []


def test_results_keep_their_order_when_a_later_chunk_finishes_first():
    second_done = threading.Event()

    def work(i):
        if i == 0:
            assert second_done.wait(30)
        second_done.set()
        return i

    assert list(map_chunks(work, range(20), 2)) == list(range(20))


@pytest.mark.parametrize(("n_chunks", "n_jobs"), [(3, 1), (1, 4), (0, 4)])
def test_one_job_or_one_chunk_needs_no_thread(n_chunks, n_jobs):
    threads = map_chunks(lambda _: threading.get_ident(), range(n_chunks), n_jobs)
    assert list(threads) == [threading.get_ident()] * n_chunks


def test_few_chunks_are_in_flight():
    chunks = iter(range(1000))
    results = map_chunks(abs, chunks, 2)
    assert next(results) == 0
    assert next(chunks) == 4
    results.close()


def test_an_error_does_not_wait_for_running_chunks():
    started, release, finished = threading.Event(), threading.Event(), threading.Event()

    def work(i):
        if i == 0:
            started.wait(30)
            raise ZeroDivisionError
        started.set()
        release.wait(30)
        finished.set()

    with pytest.raises(ZeroDivisionError):
        list(map_chunks(work, range(100), 2))
    assert not finished.is_set()
    release.set()


def test_a_given_executor_is_used_and_left_open():
    with ThreadPoolExecutor(1, thread_name_prefix="theirs") as pool:
        (name,) = map_chunks(lambda _: threading.current_thread().name, [0], 1, executor=pool)
        assert name.startswith("theirs")
        assert pool.submit(abs, -1).result() == 1

import multiprocessing
import os
import signal
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

from benchmarks.areas.cluster import LOOPBACK
from fastens import datasets, studies
from fastens.learners import GaussianNB
from fastens.online import Windowed
from fastens.studies._running.executors import _OnDask
from fastens.studies._running.runner import execute
from tests.studies.test_resuming import assert_same, blocks
from tests.studies.test_runner import Waves


def study(**options):
    iris = datasets.load("iris")
    options = {"n_replicates": 200_000, "random_state": 0} | options
    return studies.generalization(iris.X, iris.y, "bagged-stumps", **options)


@pytest.fixture(scope="module")
def client():
    distributed = pytest.importorskip("distributed")
    options = LOOPBACK | {"silence_logs": 50}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


def test_threads_shards_and_dask_agree(client, tmp_path):
    expected = study(n_jobs=2)
    assert_same(study(executor=client), expected)
    with ThreadPoolExecutor(2) as pool:
        assert_same(study(executor=pool), expected)
    assert_same([study(executor=studies.Shard(i, 3), out=tmp_path) for i in range(3)][-1], expected)


WINDOWS = {"all": GaussianNB(), "window": Windowed(GaussianNB(), 20)}
ANSWERING = {
    "noise": {"n_members": 10, "n_train": 150, "rates": [0, 0.2]},
    "adaptation": {"models": WINDOWS, "width": 20, "overlaps": 10},
    "detection": {"models": WINDOWS, "width": 20},
}


@pytest.mark.parametrize("name", ANSWERING)
def test_an_answer_is_the_same_however_it_was_run(name, client, tmp_path, monkeypatch):
    monkeypatch.setattr("fastens.studies._running.runner.write_study_report", lambda *_: None)
    data = datasets.load("breast")

    def run(n_replicates=24, **how):
        options = ANSWERING[name] | {"n_replicates": n_replicates, "random_state": 0}
        return getattr(studies, name)(data.X, data.y, **options, **how)

    expected = run()
    run(7, out=tmp_path / "resumed")
    for found in (
        run(n_jobs=2),
        run(executor=client),
        [run(executor=studies.Shard(i, 2), out=tmp_path / "shards") for i in range(2)][-1],
        run(out=tmp_path / "resumed"),
        studies.load(tmp_path / "resumed"),
    ):
        assert_same(found, expected)
        assert found.conclusion == expected.conclusion
    assert len(blocks(tmp_path / "shards")) > 1


def test_a_long_study_shares_tasks_among_blocks(client, monkeypatch):
    sizes, submit = [], _OnDask.submit

    def counting(self, function, spans):
        sizes.append(len(spans))
        return submit(self, function, spans)

    monkeypatch.setattr(_OnDask, "submit", counting)
    found = execute(Waves(), n_replicates=16 * 200 + 3, executor=client, n_jobs=2)
    assert_same(found, execute(Waves(), n_replicates=16 * 200 + 3))
    assert (sizes[:16], max(sizes), sum(sizes)) == ([1] * 16, 8, 201)


def test_a_lambda_runs_on_dask(client):
    found = studies.run(lambda rng: {"pid": os.getpid()}, 100, executor=client)
    assert set(found.records.pid) <= set(client.run(os.getpid).values())


def test_a_users_measure_runs_on_dask(client, tmp_path):
    def spread(correct):
        return correct.mean(axis=1).std(axis=1)

    def pid(correct):
        return np.full(len(correct), os.getpid())

    options = {"n_replicates": 20_000, "measures": ["q", spread]}
    assert_same(study(executor=client, out=tmp_path, **options), study(**options))
    assert len(blocks(tmp_path)) > 1
    found = study(n_replicates=10, measures=pid, executor=client)
    assert set(found.records.pid) <= set(client.run(os.getpid).values())


def test_a_sweep_runs_and_resumes_on_dask(client, tmp_path, monkeypatch):
    def sweep(members, **how):
        data = {name: datasets.load(name) for name in ("iris", "breast")}
        options = {"ensemble": "bagged-stumps", "n_replicates": 500, "random_state": 0}
        return studies.sweep(studies.generalization, data, {"n_members": members}, **options, **how)

    sent, submit = [], _OnDask.submit

    def noting(self, function, spans):
        sent.extend(spans)
        return submit(self, function, spans)

    monkeypatch.setattr(_OnDask, "submit", noting)
    monkeypatch.setattr("fastens.studies._sweeps.runner.write_sweep_report", lambda *_: None)
    sweep([3], executor=client, out=tmp_path)
    found = sweep([3, 5], executor=client, out=tmp_path)
    assert sum(stop - start for start, stop in sent) == 4 * 500
    assert_frame_equal(found.table, sweep([3, 5]).table, check_exact=True)


def test_a_dask_worker_may_die(client, tmp_path, monkeypatch):
    victims, submit = [next(iter(client.run(os.getpid).values()))], _OnDask.submit

    def killing(self, function, spans):
        future = submit(self, function, spans)
        if victims and blocks(tmp_path):
            os.kill(victims.pop(), signal.SIGKILL)
        return future

    monkeypatch.setattr(_OnDask, "submit", killing)
    found = study(n_replicates=750_000, executor=client, out=tmp_path)
    assert not victims
    assert_same(found, study(n_replicates=750_000))


class Spy(ProcessPoolExecutor):
    def __init__(self):
        super().__init__(2, multiprocessing.get_context("spawn"))
        self.sizes, self.futures, self.most_in_flight = [], [], 0

    def submit(self, function, task):
        self.sizes.append(len(task[1] or b""))
        self.futures.append(super().submit(function, task))
        self.most_in_flight = max(self.most_in_flight, sum(not f.done() for f in self.futures))
        return self.futures[-1]


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_data_is_not_sent_with_every_block(n_jobs):
    waves = Waves(data=np.arange(10_000))
    with Spy() as pool:
        found = execute(waves, n_replicates=16 * 200, executor=pool, n_jobs=n_jobs)
    assert_same(found, execute(waves, n_replicates=16 * 200))
    assert 1 <= np.count_nonzero(pool.sizes) < 20
    assert pool.most_in_flight <= 2 * n_jobs + 1

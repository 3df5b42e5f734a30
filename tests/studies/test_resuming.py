import errno
import json
import os
import pickle
import random
import shutil
import signal
import subprocess
import sys
import time
import tracemalloc

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

from fastens import datasets, studies
from fastens.studies import Shard
from fastens.studies._running.folder import Folder
from fastens.studies._running.runner import execute
from tests.studies.test_runner import Waves, contents


class Counted(Waves):
    def __init__(self, **options):
        super().__init__(**options)
        self.computed = []

    def run_block(self, start, stop):
        self.computed.append((start, stop))
        return super().run_block(start, stop)


def assert_same(result, expected):
    assert_frame_equal(result.records, expected.records, check_exact=True)
    assert_frame_equal(result.table, expected.table, check_exact=True)


def rerun(folder, n_replicates, **options):
    """Run into a folder, compare with an unbroken run, and return the blocks that were computed."""
    study = Counted()
    result = execute(study, n_replicates=n_replicates, out=folder, **options)
    assert_same(result, execute(Waves(), n_replicates=n_replicates))
    return study.computed


def blocks(folder):
    return sorted((folder / "blocks").glob("*.npz"))


def test_only_what_is_missing_is_computed(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        execute(Waves(fail_at=32), n_replicates=40, out=tmp_path)
    partial = studies.load(tmp_path)
    assert (partial.complete, partial.n_finished, partial.n_replicates) == (False, 32, 40)
    assert "32 of 40 replicates" in repr(partial)
    assert_same(partial, execute(Waves(), n_replicates=32))

    assert rerun(tmp_path, 40) == [(32, 40)]
    earlier, table = studies.load(tmp_path), (tmp_path / "table.csv").read_text()
    assert rerun(tmp_path, 70) == [(32, 48), (48, 64), (64, 70)]
    assert len(blocks(tmp_path)) == 5
    assert (tmp_path / "table.csv").read_text() != table
    assert_same(earlier, execute(Waves(), n_replicates=40))

    before = contents(tmp_path)
    assert rerun(tmp_path, 20) == []
    assert contents(tmp_path) == before
    assert_same(studies.load(tmp_path), execute(Waves(), n_replicates=70))


def test_damage_anywhere_in_a_block_is_harmless_or_recomputed(tmp_path):
    execute(Waves(), n_replicates=40, out=tmp_path / "study")
    execute(Waves(seed=1), n_replicates=40, out=tmp_path / "other")
    folder, rng = tmp_path / "study", random.Random(0)
    block, expected = blocks(folder)[1], studies.load(folder).records
    sound = block.read_bytes()
    others = [path.read_bytes() for path in (blocks(folder)[0], blocks(tmp_path / "other")[1])]
    for content in (b"", sound[:-1], sound[:300] + b"?" + sound[301:], *others):
        block.write_bytes(content)
        assert studies.load(folder).n_finished == 24
        assert rerun(folder, 40) == [(16, 32)]
        assert block.read_bytes() == sound
    for place in range(0, len(sound), 3):
        flipped = bytearray(sound)
        flipped[place] ^= 1 << rng.randrange(8)
        block.write_bytes(flipped)
        found = studies.load(folder)
        assert found.n_finished == 24 or found.records.equals(expected)


def test_the_table_is_written_again_with_a_recomputed_block(tmp_path):
    execute(Waves(), n_replicates=40, out=tmp_path)
    table = (tmp_path / "table.csv").read_text()
    (tmp_path / "table.csv").write_text("as another processor rounded it")
    blocks(tmp_path)[1].write_bytes(b"")
    assert rerun(tmp_path, 40) == [(16, 32)]
    assert (tmp_path / "table.csv").read_text() == table


def test_records_that_vanish_are_reported(tmp_path):
    result = execute(Waves(), n_replicates=40, out=tmp_path)
    blocks(tmp_path)[0].unlink()
    with pytest.raises(OSError, match="replicates 0 to 15"):
        result.records  # noqa: B018


def test_a_full_disk_is_named_and_keeps_the_finished_blocks(tmp_path, monkeypatch):
    replace = os.replace

    def fill_up(draft, target):
        if "000032-" in str(target):
            raise OSError(errno.ENOSPC, "No space left on device")
        replace(draft, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", fill_up)
        with pytest.raises(OSError, match=r"disk .* is full.*kept"):
            execute(Waves(), n_replicates=40, out=tmp_path)
    assert len(list((tmp_path / "blocks").iterdir())) == 2
    assert rerun(tmp_path, 40) == [(32, 40)]


@pytest.mark.parametrize("field", ["numerics_version", "processor"])
def test_other_numerics_are_reported(tmp_path, field):
    execute(Waves(), n_replicates=20, out=tmp_path)
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    (tmp_path / "manifest.json").write_text(json.dumps(manifest | {field: manifest[field] * 2}))
    with pytest.warns(UserWarning, match=field):
        assert rerun(tmp_path, 32) == [(16, 32)]


def test_what_is_no_study_is_not_loaded(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"no manifest\.json"):
        studies.load(tmp_path)
    execute(Waves(), n_replicates=20, out=tmp_path)
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    for change, message in [
        ({"format_version": 2}, "version 2.*upgrade"),
        ({"block_size": 0}, "block_size is damaged"),
        ({"study": "future"}, "no study called 'future'"),
    ]:
        (tmp_path / "manifest.json").write_text(json.dumps(manifest | change))
        with pytest.raises(ValueError, match=message):
            studies.load(tmp_path)


def test_a_function_resumes_with_the_folders_seed_unless_it_has_changed(tmp_path):
    first = studies.run(lambda rng: {"x": rng.random(), "gap": np.nan}, 150, out=tmp_path)
    longer = studies.run(lambda rng: {"x": rng.random(), "gap": np.nan}, 450, out=tmp_path)
    assert longer.seed == first.seed
    assert_frame_equal(longer.records.head(150), first.records)
    with pytest.raises(FileExistsError, match="function has changed"):
        studies.run(lambda rng: {"x": rng.normal(), "gap": np.nan}, 450, out=tmp_path)


@pytest.mark.parametrize("indices", [(2, 0, 1), (1, 2, 3)])
def test_shards_fill_one_folder(tmp_path, indices):
    for index in indices:
        assert not (tmp_path / "table.csv").exists()
        result = execute(Waves(), n_replicates=100, out=tmp_path, executor=Shard(index, 3))
        assert result.complete == (index == indices[-1])
    assert_same(result, execute(Waves(), n_replicates=100))
    assert (tmp_path / "report.html").exists()


def test_a_shard_reads_the_others_blocks_only_when_asked(tmp_path, monkeypatch):
    def shard(index):
        return execute(Waves(), n_replicates=100, out=tmp_path, executor=Shard(index, 3))

    read, read_block = [], Folder.read_block
    monkeypatch.setattr(Folder, "read_block", lambda *a: read.append(a[1]) or read_block(*a))
    first, second = shard(1), shard(2)
    assert (first.n_finished, second.n_finished, second.complete, read) == (36, 68, False, [])
    assert shard(2).n_finished == 68
    assert read == [16, 64]

    expected = studies.load(tmp_path)
    assert shard(3).complete
    execute(Waves(), n_replicates=120, out=tmp_path)
    assert_same(pickle.loads(pickle.dumps(second)), expected)  # as it was when the shard ended
    assert isinstance(second, studies.StudyResult)

    blocks(tmp_path)[0].write_bytes(b"")
    assert len(first.records) == first.table["count"].sum() == 2 * first.n_finished == 40
    shutil.rmtree(tmp_path / "blocks")
    with pytest.raises(OSError, match="no longer in"):
        second.table  # noqa: B018


def test_the_last_shard_writes_no_report_over_a_damaged_block(tmp_path):
    execute(Waves(), n_replicates=40, out=tmp_path, executor=Shard(1, 2))
    blocks(tmp_path)[0].write_bytes(b"")
    assert execute(Waves(), n_replicates=40, out=tmp_path, executor=Shard(2, 2)).n_finished == 24
    assert not (tmp_path / "table.csv").exists()
    assert execute(Waves(), n_replicates=40, out=tmp_path, executor=Shard(1, 2)).complete
    assert (tmp_path / "table.csv").exists()


def test_bad_shards(tmp_path):
    assert execute(Waves(), n_replicates=5, out=tmp_path, executor=Shard(2, 3)).records.empty
    with pytest.raises(ValueError, match="at most 3"):
        Shard(4, 3)
    with pytest.raises(ValueError, match="need out"):
        execute(Waves(), n_replicates=5, executor=Shard(1, 3))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("generalization", {}),
        ("polynomial", {"learners": "stump", "degrees": [2]}),
        ("margins", {}),
        ("tradeoff", {"values": [0.5], "models": "online-divboost"}),
        ("adaptation", {"models": "keep"}),
        ("detection", {"models": "keep"}),
    ],
)
def test_each_study_loads_without_its_data(name, options, tmp_path):
    iris = datasets.load("iris")
    result = getattr(studies, name)(iris.X, iris.y, n_replicates=3, out=tmp_path, **options)
    loaded = studies.load(shutil.move(tmp_path, f"{tmp_path}-moved"))
    assert_frame_equal(loaded.table, result.table, check_exact=True)
    from matplotlib.figure import Figure

    assert loaded.plot(Figure().add_subplot()).figure.axes
    with pytest.raises(ValueError, match="holds no data"):
        loaded.replicate(0)


def test_memory_does_not_grow_with_the_replicates(tmp_path, monkeypatch):
    monkeypatch.setattr("fastens.studies._running.runner.write_study_report", lambda *_: None)
    X, y = datasets.make_gauss(30, random_state=0)

    def peak(n_replicates):
        tracemalloc.start()
        out = tmp_path / str(n_replicates)
        studies.generalization(X, y, n_members=3, n_replicates=n_replicates, out=out)
        found = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return found

    peak(10)
    assert peak(1_000_000) < 1.1 * peak(100_000)


# Forked from one process, so that twenty runs do not import everything twenty times.
KILLED = """
import os, sys
import numpy as np
from fastens import studies
from fastens.studies._replicates import FusedReplicates
FusedReplicates._nanoseconds = lambda _: 1e8 / 200
X = np.random.default_rng(0).normal(size=(60, 3))
def run(n, out):
    studies.generalization(X, X[:, 0] > 0, n_replicates=n, random_state=1, n_jobs=2, out=out)
run(1, None)
for line in sys.stdin:
    if not (child := os.fork()):
        print(os.getpid(), flush=True)
        run(int(line), sys.argv[1])
        os._exit(0)
    print(os.waitpid(child, 0)[1], flush=True)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and SIGKILL")
def test_a_study_that_is_killed_twenty_times(tmp_path):
    rng, folder, sizes = random.Random(0), tmp_path / "study", []
    command = [sys.executable, "-c", KILLED, str(folder)]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as parent:
        for _ in range(20):
            print(10**7, file=parent.stdin, flush=True)
            child, deadline = int(parent.stdout.readline()), time.monotonic() + 60
            while len(blocks(folder)) <= max(sizes, default=0) and time.monotonic() < deadline:
                time.sleep(0.001)
            time.sleep(rng.uniform(0, 0.01))
            os.kill(child, signal.SIGKILL)
            assert int(parent.stdout.readline()) == signal.SIGKILL
            sizes.append(len(blocks(folder)))
    assert len(set(sizes)) == 20
    assert studies.load(folder).n_finished == 200 * sizes[-1]  # no block is half written

    X = np.random.default_rng(0).normal(size=(60, 3))
    options = {"n_replicates": 200 * sizes[-1] + 777, "random_state": 1}
    resumed = studies.generalization(X, X[:, 0] > 0, out=folder, **options)
    assert resumed.records.equals(studies.generalization(X, X[:, 0] > 0, **options).records)

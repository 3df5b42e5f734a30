import json
import socket
import sys

import pytest
import typer

from benchmarks.areas.cluster import LOOPBACK
from fastens.cli import _study
from fastens.studies._running.folder import Folder

STUDY = ("study", "generalization", "iris", "--replicates", 60_000)


def test_every_study_takes_both_options():
    commands = typer.main.get_command(_study.app).commands
    assert len(commands) >= 7
    for name, command in commands.items():
        assert {"scheduler", "shard"} <= {option.name for option in command.params}, name


def test_shards_say_how_complete_they_are(cli, tmp_path):
    status, out, _ = cli(*STUDY, "--out", tmp_path, "--shard", "1/2")
    assert status == 0
    assert "of 60,000 replicates are in" in out
    partial = json.loads(cli(*STUDY, "--out", tmp_path, "--shard", "1/2", "--json")[1])
    assert sum(row["count"] for row in partial["table"]) == partial["n_finished"] < 60_000
    last = cli(*STUDY, "--out", tmp_path, "--shard", "0/2", "--json")[1]
    assert last == cli(*STUDY, "--json")[1]
    assert (tmp_path / "report.html").exists()


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_a_shard_of_an_unfinished_study_reads_no_block(options, cli, tmp_path, monkeypatch):
    monkeypatch.setattr(Folder, "read_block", lambda *_: pytest.fail("a block was read"))
    for shard in ("1/3", "2/3"):
        status, out, _ = cli(*STUDY, "--out", tmp_path, "--shard", shard, *options)
        assert status == 0
    stop = int(max((tmp_path / "blocks").iterdir()).stem.split("-")[1])
    assert json.loads(out)["n_finished"] == stop if options else f"Partial: {stop:,} of" in out


@pytest.mark.parametrize(
    "study", ["generalization", "polynomial", "margins", "tradeoff", "adaptation", "detection"]
)
def test_a_shard_with_nothing_to_do(study, cli, tmp_path):
    status, out, _ = cli(
        "study", study, "iris", "--replicates", 1, "--out", tmp_path, "--shard", "2/2"
    )
    assert status == 0
    assert "Partial: 0 of 1 replicates" in out


def assert_refused(outcome, cause):
    status, out, error = outcome
    assert (status, out, error.count("\n")) == (2, "", 1)
    assert cause in error


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        *[(["--shard", text], "takes I/N") for text in ("3", "3/2", "0/0", "-1/2", "/8")],
        (["--shard", "1/2"], "--out"),
        (["--replicates", 10**12], "do not fit in memory"),
        (["--shard", "1/2", "--scheduler", ""], "not both"),
        (["--scheduler", ""], "HOST:PORT"),
    ],
)
def test_bad_options(options, cause, cli):
    assert_refused(cli(*STUDY, *options), cause)


@pytest.fixture
def closed_port():
    with socket.socket() as held:  # bound, so that nothing else can listen there
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


def test_without_dask(cli, closed_port, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert_refused(cli(*STUDY, "--scheduler", closed_port), "needs Dask")


def test_a_scheduler_that_does_not_answer(cli, closed_port):
    pytest.importorskip("distributed")
    import dask

    with dask.config.set({"distributed.comm.timeouts.connect": "0.3s"}):
        assert_refused(cli(*STUDY, "--scheduler", closed_port), "no Dask scheduler answers")


def test_a_scheduler_gives_the_same_table(cli):
    distributed = pytest.importorskip("distributed")
    options = LOOPBACK | {"silence_logs": 50}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **options) as cluster:
        status, out, _ = cli(*STUDY, "--scheduler", cluster.scheduler_address, "--json")
        assert cluster.scheduler.n_tasks > 1
    assert (status, out) == cli(*STUDY, "--json")[:2]

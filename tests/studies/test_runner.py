import json
import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from fastens import plots
from fastens.studies._running.runner import execute
from fastens.studies._running.study import Study


class Waves(Study):
    """Two rows for each replicate, with no kernel to compile."""

    name = "waves"
    block_size = 16
    group_by = ("side",)

    def __init__(self, seed=0, scale=1.0, data=(1, 2), fail_at=None):
        self.seed = seed
        self.parameters = {"scale": scale, "sides": ("a", "b"), "undefined": float("nan")}
        self.data = (np.array(data),)
        self.fail_at = fail_at

    def run_block(self, start, stop):
        if start == self.fail_at:
            raise KeyboardInterrupt
        replicate = np.arange(start, stop).repeat(2)
        return {
            "replicate": replicate,
            "side": np.tile(["a", "<b>|"], stop - start),
            "file": np.sin(replicate + self.seed) * self.parameters["scale"],
        }

    def tabulate(self, summary):
        low, high = summary.interval("file")
        return summary.groups.assign(
            count=summary.count, mean_file=summary.mean("file"), low_file=low, high_file=high
        )

    def plot(self, table, ax=None):
        return plots.means(table, ax)

    def describe(self):
        return "Some waves."


def contents(folder):
    return {p: (p.read_bytes(), p.stat().st_mtime_ns) for p in folder.rglob("*") if p.is_file()}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study") / "new" / "folder"
    return folder, execute(Waves(), n_replicates=40, out=folder)


def test_threads_and_processes_give_the_same_bits():
    expected = execute(Waves(), n_replicates=200)
    assert expected.records["replicate"].tolist() == np.arange(200).repeat(2).tolist()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        for how in [{"n_jobs": 3}, {"executor": pool}]:
            result = execute(Waves(), n_replicates=200, **how)
            assert_frame_equal(result.records, expected.records, check_exact=True)
            assert_frame_equal(result.table, expected.table, check_exact=True)


def test_result_describes_itself(finished):
    _, result = finished
    assert repr(result).startswith("Study waves: 40 replicates, seed 0\n")
    assert "mean_file" in repr(result)
    with pytest.raises(NotImplementedError, match="cannot rebuild"):
        result.replicate(39)
    with pytest.raises(ValueError, match="at most 39"):
        result.replicate(40)


@pytest.mark.parametrize(
    ("name", "value"),
    [("n_replicates", 0), ("n_replicates", 1.5), ("n_jobs", 0), ("executor", 2), ("out", 3)],
)
def test_bad_arguments_are_named(name, value):
    with pytest.raises((TypeError, ValueError), match=name):
        execute(Waves(), **{"n_replicates": 5, name: value})


def test_folder_holds_the_whole_study(finished):
    folder, result = finished
    names = {path.name for path in folder.iterdir()}
    assert names == {
        "manifest.json",
        "blocks",
        "table.csv",
        "table.tex",
        "figure.png",
        "figure.pdf",
        "report.html",
    }
    blocks = sorted((folder / "blocks").iterdir())
    assert blocks[-1].name == "000000000032-000000000040.npz"
    frames = []
    for path in blocks:
        with np.load(path, allow_pickle=False) as block:
            frames.append(pd.DataFrame(dict(block)))
    assert_frame_equal(pd.concat(frames, ignore_index=True), result.records)
    assert_frame_equal(pd.read_csv(folder / "table.csv"), result.table)
    manifest = json.loads((folder / "manifest.json").read_text(), parse_constant=pytest.fail)
    assert manifest["parameters"] == {"scale": 1.0, "sides": ["a", "b"], "undefined": "NaN"}
    assert (manifest["format_version"], manifest["n_replicates"]) == (1, 40)
    assert (folder / "figure.png").read_bytes().startswith(b"\x89PNG")
    assert "&lt;b&gt;|" in (folder / "report.html").read_text()


def test_the_same_study_may_run_again_and_changes_nothing(finished):
    folder, _ = finished
    before = contents(folder)
    execute(Waves(), n_replicates=40, n_jobs=2, out=folder)
    assert contents(folder) == before


@pytest.mark.parametrize(
    ("study", "n_replicates", "cause"),
    [
        (Waves(seed=1), 40, "seed is 0 there and 1 here"),
        (Waves(scale=2.0), 40, "scale is 1.0 there and 2.0 here"),
        (Waves(data=(1, 3)), 40, "other data"),
    ],
)
def test_another_study_is_refused(finished, study, n_replicates, cause):
    folder, _ = finished
    before = contents(folder)
    with pytest.raises(FileExistsError, match=cause):
        execute(study, n_replicates=n_replicates, out=folder)
    assert contents(folder) == before


@pytest.mark.parametrize("name", ["notes.txt", "table.csv", "manifest.json"])
def test_other_files_are_refused_and_kept(tmp_path, name):
    (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    for out in (tmp_path, tmp_path / name):
        with pytest.raises(FileExistsError, match=name):
            execute(Waves(), n_replicates=5, out=out)
    assert contents(tmp_path) == before


def test_an_interrupted_run_keeps_its_blocks_and_can_be_repeated(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        execute(Waves(fail_at=32), n_replicates=40, out=tmp_path)
    assert len(list((tmp_path / "blocks").iterdir())) == 2
    execute(Waves(), n_replicates=40, out=tmp_path)
    assert (tmp_path / "table.csv").exists()

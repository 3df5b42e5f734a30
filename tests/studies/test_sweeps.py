import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from pandas.testing import assert_frame_equal
from scipy import stats

from fastens import datasets, studies
from fastens.studies._generalization import _Generalization
from fastens.studies._sweeps.comparison import holm
from tests.studies.test_runner import contents

ODD = "../$a_b$ <i>&"
DATA = {name: datasets.make_gauss(60, random_state=i) for i, name in enumerate(["one", ODD, "3"])}
TWO = dict(list(DATA.items())[:2])


def sweep(data=TWO, members=(3, 5), **options):
    options = {"n_replicates": 300, "random_state": 0, "grid": {"n_members": members}} | options
    return studies.sweep(studies.generalization, data, **options)


@pytest.fixture
def computed(monkeypatch):
    """The number of replicates in each block that is computed. No report is written."""
    sizes, run_block = [], _Generalization.run_block
    monkeypatch.setattr("fastens.studies._sweeps.runner.write_sweep_report", lambda *_: None)
    monkeypatch.setattr(
        _Generalization, "run_block", lambda s, a, b: sizes.append(b - a) or run_block(s, a, b)
    )
    return sizes


def test_each_row_is_that_of_the_study_alone():
    found = sweep(grid={"n_members": np.array([3, 5]), "n_train": range(10, 30, 10)})
    assert list(found.table)[:5] == ["data", "n_members", "n_train", "measure", "corr"]
    assert len(found.table) == 16
    options = {"n_members": 5, "n_train": 10, "n_replicates": 300, "random_state": 0}
    alone = studies.generalization(*DATA[ODD], **options)
    rows = found.table.set_index(["data", "n_members", "n_train", "measure"]).sort_index()
    assert_frame_equal(rows.loc[ODD, 5, 10], alone.summary, check_exact=True)
    assert_frame_equal(found.results[ODD, 5, 10].records, alone.records)


def test_the_folder_holds_the_report_and_no_name_is_a_path(tmp_path):
    out = tmp_path / "sweep"
    found, loaded = sweep(out=out), studies.load(out)
    assert list(tmp_path.iterdir()) == [out]
    assert_frame_equal(loaded.table, found.table, check_exact=True)
    assert_frame_equal(pd.read_csv(out / "table.csv"), found.table)
    assert (out / "table.tex").read_text() == loaded.to_latex()
    assert r"../\$a\_b\$ \textless{}i\textgreater{}\& & $3$ & abs\_margin" in loaded.to_latex()
    assert (out / "figure.pdf").read_bytes().startswith(b"%PDF")
    page = (out / "report.html").read_text()
    assert "2 data sets are too few" in page
    assert "<i>" not in page


def test_a_larger_sweep_computes_only_what_is_new(tmp_path, computed):
    sweep(members=[3], out=tmp_path)
    for options, n_new in [
        ({}, 600),
        ({"data": DATA}, 600),
        ({"data": DATA, "grid": {"n_members": [5, 3], "n_train": [10, 20]}}, 1800),
        ({"random_state": None}, 0),
    ]:
        computed.clear()
        found = sweep(out=tmp_path, **options)
        assert sum(computed) == n_new
    assert_frame_equal(found.table, sweep().table, check_exact=True)
    assert len(studies.load(tmp_path).results) == 12  # the last, smaller sweep took none away


def test_more_replicates_extend_every_study(tmp_path, computed, monkeypatch):
    monkeypatch.setattr("fastens.studies._replicates.FusedReplicates._nanoseconds", lambda _: 1e6)
    sweep(out=tmp_path)
    computed.clear()
    sweep(out=tmp_path, n_replicates=400)
    assert computed == [100] * 4
    sweep(out=tmp_path, n_replicates=200)
    assert_frame_equal(studies.load(tmp_path).table, sweep(n_replicates=400).table)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"n_train": 10}, "one, n_members = 3, n_train is 20 there and 10 here"),
        ({"random_state": 1}, "seed is 0 there and 1 here"),
        ({"data": {"one": DATA["3"], ODD: DATA[ODD]}}, "on other data"),
        ({"members": [5, 7]}, "has a study of one, n_members = 3"),
    ],
)
def test_another_sweep_is_refused(tmp_path, computed, options, cause):
    sweep(out=tmp_path)
    before = contents(tmp_path)
    with pytest.raises(FileExistsError, match=cause):
        sweep(out=tmp_path, **options)
    assert contents(tmp_path) == before


def test_a_sweep_and_a_study_do_not_share_a_folder(tmp_path, computed):
    sweep(out=tmp_path)
    with pytest.raises(FileExistsError, match="holds a sweep"):
        studies.generalization(*DATA["one"], out=tmp_path)
    with pytest.raises(FileExistsError, match="holds a single study"):
        sweep(out=next(tmp_path.glob("studies/*")))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format_version": 2}, "upgrade"),
        ({"studies": []}, "damaged"),
        ({"studies": [{"labels": {}, "folder": "../x", "n_replicates": 1}]}, "damaged"),
    ],
)
def test_a_manifest_is_checked(tmp_path, computed, change, cause):
    sweep(out=tmp_path)
    path = tmp_path / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(ValueError, match=cause):
        studies.load(tmp_path)


def test_an_unfinished_sweep_opens(tmp_path, computed):
    sweep(out=tmp_path)
    for n_left, folder in zip((3, 2, 1, 0), list(tmp_path.glob("studies/*")), strict=True):
        shutil.rmtree(folder)
        found = studies.load(tmp_path)
        assert (found.n_finished, len(found.table)) == (300 * n_left, 2 * n_left)
        assert f"{300 * n_left} of 1,200" in repr(found)


def test_shards_share_small_studies_and_the_last_reports(tmp_path, computed, monkeypatch):
    reported = []
    monkeypatch.setattr(
        "fastens.studies._sweeps.runner.write_sweep_report", lambda _, r: reported.append(r)
    )
    first = sweep(out=tmp_path, executor=studies.Shard(1, 2))
    assert (first.n_finished, len(first.table), reported) == (600, 4, [])
    last = sweep(out=tmp_path, executor=studies.Shard(2, 2))
    assert (sum(computed), reported) == (1200, [last])
    with ThreadPoolExecutor(2) as pool:
        assert_frame_equal(last.table, sweep(executor=pool).table, check_exact=True)


def test_a_shard_that_is_overtaken_still_finds_the_sweep_complete(tmp_path, computed, monkeypatch):
    run_block = _Generalization.run_block

    def overtaken(study, start, stop):
        if len(computed) == 1:  # this shard has passed the second study, which is not its own
            computed.append(0)
            assert not sweep(out=tmp_path, executor=studies.Shard(2, 2)).complete
        return run_block(study, start, stop)

    monkeypatch.setattr(_Generalization, "run_block", overtaken)
    assert sweep(out=tmp_path, executor=studies.Shard(1, 2)).complete


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"grid": {"n_member": [3]}}, "key of the grid.*did you mean 'n_members'"),
        ({"n_trian": 3}, "an option.*did you mean 'n_train'"),
        ({"grid": {"n_train": [10, 60]}}, "one, n_train = 60: too few rows"),
        ({"grid": {"ensemble": "linear"}}, "must be a list"),
        ({"grid": {"n_jobs": [1, 2]}}, "cannot be in the grid"),
        ({"grid": ["n_members"]}, "grid must be a dict"),
        ({"members": []}, "is empty"),
        ({"members": [3, 3]}, "twice"),
        ({"n_members": 3}, "give it once"),
        ({"data": DATA["one"]}, "must name each data set"),
        ({"data": {"a": DATA["one"], "b": "iris"}}, r"data\['b'\] must be a pair"),
        ({"data": None, "grid": None}, "nothing to sweep"),
    ],
)
def test_bad_input_is_refused_before_any_work(tmp_path, computed, options, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        sweep(out=tmp_path / "out", **options)
    assert (computed, list(tmp_path.iterdir())) == ([], [])


def test_values_that_make_no_column_are_labeled_by_text():
    grid = {"n_test": [None, 10], "measures": [("q", "phi"), "q"]}
    table = sweep({"iris": datasets.load("iris")}, grid=grid).table
    assert table["n_test"].tolist() == ["None"] * 3 + ["10"] * 3
    assert table["measures"].tolist() == ["['q', 'phi']", "['q', 'phi']", "q"] * 2


def test_the_figure_has_a_panel_for_each_data_set():
    found = sweep(members=[5, 3])
    panels = found.plot(Figure().add_subplot()).figure.axes
    assert [panel.get_title() for panel in panels] == ["one", ODD.replace("$", r"\$")]
    expected = found.table.query("data == @ODD and measure == 'q'").sort_values("n_members")
    np.testing.assert_array_equal(panels[1].containers[1][0].get_ydata(), expected["corr"])


def score(rng, X, y, shift):
    return {"score": np.sin(X[0] * (1 + shift)) + shift + rng.random() / 100, "kind": "a"}


def scores(n_data, shifts=(0, 0.5, 3), **options):
    data = {f"set {i}": ([i], None) for i in range(n_data)}
    options = {"function": score, "n_replicates": 2, "random_state": 0} | options
    return studies.sweep(studies.run, data, {"shift": shifts}, **options)


def test_the_tests_are_scipys():
    found = scores(8, group_by="kind")
    wide = found.table.pivot_table("mean_score", "data", "shift").to_numpy().T
    tests = found.compare()
    assert tests.friedman["p"].item() == pytest.approx(stats.friedmanchisquare(*wide).pvalue)
    p = [stats.wilcoxon(wide[i], wide[j]).pvalue for i, j in [(0, 1), (0, 2), (1, 2)]]
    np.testing.assert_allclose(tests.wilcoxon[["p", "p_holm"]].T, [p, holm(np.array(p))])
    assert tests.wilcoxon["median_difference"][1] == np.median(wide[0] - wide[2])
    assert "too few" not in repr(tests)
    assert tests.to_latex().count(r"\toprule") == 2


def test_holms_correction():
    corrected = holm(np.array([0.04, 0.005, 0.6, 0.035, 0.7]))
    np.testing.assert_allclose(corrected, [0.14, 0.025, 1, 0.14, 1])


def test_too_few_data_sets_are_said_to_be():
    assert "with fewer than 7" in scores(6).compare().notes[-1]
    tests = scores(6, shifts=(0, 3)).compare()
    assert (len(tests.notes), tests.friedman["p"].isna().item()) == (1, True)
    with pytest.raises(ValueError, match="too few data sets"):
        scores(1).compare()


def test_measures_are_compared_in_one_direction():
    found = sweep(DATA, grid=None, measures=["disagreement", "hamann"])  # mirror images
    assert found.table["corr"].abs().min() > 1e-3
    assert found.compare().wilcoxon["median_difference"].item() == pytest.approx(0, abs=1e-12)
    for value in ("low", "high"):
        gap = found.compare(value=value).wilcoxon["median_difference"].item()
        assert gap == pytest.approx(0, abs=1e-9)
    notes = " ".join(found.compare().notes)
    assert "Signs are reversed for disagreement, so" in notes
    assert "Friedman" not in notes  # two settings have no such test


def test_a_changed_function_is_refused_before_a_new_study_runs(tmp_path, computed):
    def run(sizes, scale):
        def function(rng, size):
            return {"x": scale * rng.random(), "size": size}

        options = {"function": function, "n_replicates": 3, "group_by": "size", "out": tmp_path}
        return studies.sweep(studies.run, grid={"size": sizes}, **options)

    assert list(run([2], 1).table)[:2] == ["size", "count"]
    before = contents(tmp_path)
    with pytest.raises(FileExistsError, match="function has changed"):
        run([1, 2], 2)
    assert contents(tmp_path) == before


def test_a_changed_measure_is_refused_and_its_errors_name_the_study(tmp_path, computed):
    def measure(power):
        def spread(correct):
            return correct.mean(axis=2).std(axis=1) ** power

        return spread

    assert "a higher value by spread" in sweep(measures=measure(1), out=tmp_path).conclusion
    assert sweep(measures=measure(1), members=[3, 5, 7], out=tmp_path).complete
    with pytest.raises(FileExistsError, match="other values of the measure 'spread'"):
        sweep(measures=measure(2), out=tmp_path)
    with pytest.raises(TypeError, match=r"(?s)one, n_members = 3: .*the measure 'spread'"):
        sweep(measures=measure(None))

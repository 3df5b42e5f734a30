"""The summary of the generalization study, against pandas and SciPy."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from pandas.testing import assert_frame_equal
from scipy import stats

from fastens import datasets, studies
from fastens.studies._conclusions import conclude, conclude_sweep
from fastens.studies._correlations import CorrelationStudy
from fastens.studies._findings import Finding
from fastens.studies._running.runner import execute
from fastens.studies._running.summary import Summary


class Table(CorrelationStudy):
    """Serves the rows of a table as its records."""

    name, seed, block_size = "table", 0, 150

    def __init__(self, frame, functions=()):
        self.frame, self.is_opaque = frame, bool(functions)
        measures = [name for name in frame if "_error" not in name and name not in self.hidden]
        self.parameters = {"measures": measures, "functions": list(functions), "n_train": 10}

    def run_block(self, start, stop):
        columns = {name: cells.to_numpy()[start:stop] for name, cells in self.frame.items()}
        return {"replicate": np.arange(start, stop), **columns}


def records(n=700, seed=0):
    rng = np.random.default_rng(seed)
    group, (mean, variance, own, noise) = rng.integers(5, size=n), rng.normal(size=(4, n))
    frame = {
        "train_error": np.append(group[1:] / 10, 0.9),  # with a group of one
        "test_error": (group + (1 + group) * (mean + own + noise)).round(1),
        "q": np.where(rng.random(n) < 0.2, np.nan, own + mean - group),
        "abs_margin": (variance + mean).round(1),
        "disagreement": 1 - mean**2 - variance + mean / 3,
        "_margin_mean": mean,
        "_margin_variance": variance,
    }
    return pd.DataFrame(frame)


def run(frame, functions=(), **how):
    return execute(Table(frame, functions), n_replicates=len(frame), **how)


def centered(frame):
    return frame - frame.groupby("train_error").transform("mean")


def ranked(frame):
    groups = frame.groupby("train_error")
    return centered(groups.rank(pct=True).assign(train_error=frame["train_error"]))


def partial(frame, name):
    frame = frame.dropna(subset=[name, "_margin_mean"])
    mean = frame["_margin_mean"]
    known = np.column_stack(
        [pd.get_dummies(frame["train_error"]), mean, mean**2, frame["_margin_variance"]]
    )
    both = frame[[name, "test_error"]].to_numpy()
    return stats.pearsonr(*(both - known @ np.linalg.lstsq(known, both)[0]).T).statistic


@pytest.mark.parametrize("name", ["q", "abs_margin"])
def test_the_summary_is_that_of_the_definitions(name):
    frame = records()
    found, rows = run(frame).summary.loc[name], frame.dropna(subset=name)
    assert found["corr"] == pytest.approx(centered(rows).corr().loc[name, "test_error"])
    assert found["spearman"] == pytest.approx(ranked(rows).corr().loc[name, "test_error"])
    assert found["corr_given_margins"] == pytest.approx(partial(frame, name))
    assert found["low"] < found["corr"] < found["high"]


def test_a_function_of_the_margins_has_exactly_nothing_left():
    iris = datasets.load("iris")
    measures = ["disagreement", "double_fault", "q"]
    result = studies.generalization(iris.X, iris.y, n_replicates=2000, measures=measures)
    assert (result.summary["corr_given_margins"] == 0).tolist() == [True, True, False]
    assert list(result.records) == ["replicate", "train_error", "test_error", *measures]


def test_with_one_group_and_light_tails_the_interval_is_fishers():
    x, y = np.random.default_rng(0).choice([-1.0, 1.0], (2, 40))
    frame = pd.DataFrame({"train_error": 0.0, "test_error": x + y, "q": x})
    expected = stats.pearsonr(x, x + y).confidence_interval()
    np.testing.assert_allclose(run(frame).summary.loc["q", ["low", "high"]], expected)


def test_intervals_cover_where_the_groups_spreads_differ():
    rng, covered = np.random.default_rng(0), []
    for _ in range(200):
        group = rng.integers(6, size=600)
        x, y = rng.normal(size=(2, 600)) * np.where(group == 0, 10, 1)
        block = {"replicate": np.arange(600), "train_error": group / 10, "test_error": y, "q": x}
        study = Table(pd.DataFrame(columns=["q"]))
        (found,) = study.findings(study.summarize(block), [block]).measures
        covered.append(found.low < 0 < found.high)
    assert 0.9 < np.mean(covered) < 0.99  # Fisher's own covers 60%


def test_what_does_not_vary_or_is_not_known_has_no_correlation():
    frame = records()
    rounding = np.resize([0, 2e-16], len(frame))
    frame = frame.assign(q=np.nan, abs_margin=1 + frame["train_error"] + rounding)
    result = run(frame)
    assert result.summary.isna().all(axis=1).tolist() == [True, True, False]
    assert "no correlation for q and abs_margin" in result.conclusion
    assert run(records(3)).summary.isna().all(axis=None)


def test_ranks_use_the_first_replicates_and_the_rest_uses_all(monkeypatch):
    frame = records()
    whole, first = run(frame).summary, run(frame[:200]).summary
    monkeypatch.setattr("fastens.studies._findings.MOST_RANKED", 200)
    assert_frame_equal(run(frame).summary[["spearman"]], first[["spearman"]])
    assert_frame_equal(run(frame).summary.filter(like="corr"), whole.filter(like="corr"))


def test_threads_shards_and_a_folder_give_the_same_summary(tmp_path):
    frame = records()
    expected = run(frame).summary
    for i in (1, 2):
        last = run(frame, out=tmp_path, executor=studies.Shard(i, 2))
    for result in (run(frame, n_jobs=2), last, studies.load(tmp_path)):
        assert_frame_equal(result.summary, expected, check_exact=True)
    assert_frame_equal(pd.read_csv(tmp_path / "summary.csv", index_col=0), expected)
    assert (tmp_path / "summary.tex").read_text() == last.to_latex("summary")
    assert (tmp_path / "table.tex").read_text() == last.to_latex()
    for name in ("figure", "measures"):
        assert (tmp_path / f"{name}.pdf").read_bytes().startswith(b"%PDF")


def test_blocks_without_the_margins_count_for_all_else(tmp_path, monkeypatch):
    monkeypatch.setattr("fastens.studies._running.runner.write_study_report", lambda *_: None)
    frame = records()
    old = run(frame[:300].drop(columns=list(Table.hidden)), out=tmp_path).summary
    assert old.isna().any().tolist() == [False, False, False, False, True]
    mixed = run(frame, out=tmp_path).summary
    assert_frame_equal(mixed.iloc[:, :4], run(frame).summary.iloc[:, :4])
    assert mixed.loc["q", "corr_given_margins"] == pytest.approx(partial(frame[300:], "q"))


def test_alike_measures_stand_together():
    frame = records().dropna()
    frame["phi"] = -frame["q"] + frame["abs_margin"] / 10
    result = run(frame)
    table, names = result.measure_correlations, list(result.measure_correlations)
    assert_frame_equal(table, ranked(frame).corr().loc[names, names], check_names=False)
    assert abs(names.index("q") - names.index("phi")) == 1
    clusters = sorted(map(sorted, result.measure_clusters))
    assert clusters == [["abs_margin"], ["disagreement"], ["phi", "q"]]
    ax = result.plot_measures(Figure().add_subplot())
    assert [label.get_text() for label in ax.get_yticklabels()] == names


@pytest.mark.parametrize("n", [3, 4, 10, 1000])
def test_the_stars_are_those_of_the_p_values(n):
    x, y = np.linalg.qr(np.vander(np.linspace(0, 1, n), 3, increasing=True))[0].T[1:]
    for p in (0.5, 0.02, 0.010001, 0.009999, 0.005, 1e-6):
        t = stats.t.isf(p / 2, n - 2)
        block = {"replicate": np.arange(n), "x": x, "y": t * x + np.sqrt(n - 2) * y}
        assert Summary.of(block, (), "y").is_significant("x", 0.01).tolist() == [p < 0.01]


def finding(name, high_is_diverse, corr, half=0.01, left=0.0):
    return Finding(name, high_is_diverse, corr, corr - half, corr + half, corr, left)


@pytest.mark.parametrize(
    ("findings", "words"),
    [
        ([finding("q", False, -0.35)], "means worse test error by q (moderate, size 0.35)."),
        ([finding("q", False, 0.15)], "means better test error by q (weak"),
        ([finding("d", True, 0.6)], "means worse test error by d (strong"),
        ([finding("q", False, 0.04)], "neither better nor worse test error by q (negligible"),
        ([finding("q", False, 0.2, half=0.3)], "too few ensembles to tell for q"),
        ([finding("mine", None, -0.2)], "A higher mine means better test error"),
        ([finding("q", False, 0.2), finding("d", True, 0.3)], "The measures disagree"),
        ([finding("q", False, 0.2), finding("d", True, -0.3)], "For this ensemble"),
        ([finding("q", False, 0.2, left=-0.15)], "q still tells more (weak, size 0.15)"),
        ([finding("q", False, 0.2, left=-0.05)], "no measure clearly tells more"),
    ],
)
def test_the_conclusion_gives_direction_and_size(findings, words):
    assert words in " ".join(conclude(findings))


def test_a_sweeps_conclusion_counts_the_verdicts():
    found = [[finding("q", False, r), finding("d", True, 0.3)] for r in (-0.3, -0.2, 0.3, 0.0)]
    text = " ".join(conclude_sweep(found))
    assert "q, the test error is worse in 2, better in 1 and about the same in 1 of the 4" in text
    assert "disagree in 1 of them" in text
    assert "worse in 1 of 1 study." in conclude_sweep(found[:1])[0]


def test_other_studies_have_no_summary():
    result = studies.run(lambda rng: {"x": rng.random()}, 5)
    with pytest.raises(AttributeError, match=r"only the generalization study.*\.table"):
        result.summary  # noqa: B018


def test_a_changed_measure_is_refused_and_rounding_is_not(tmp_path, monkeypatch):
    monkeypatch.setattr("fastens.studies._running.runner.write_study_report", lambda *_: None)
    frame = records().eval("q = q * 1e-12")
    run(frame[:300], ["q"], out=tmp_path)
    changed = frame.copy()
    changed.loc[149, "q"] = 1e-12
    with pytest.raises(FileExistsError, match=r"measure 'q'.*replicate 149.*has changed"):
        run(changed, ["q"], out=tmp_path)
    assert run(frame.eval("q = q * (1 + 1e-12)"), ["q"], out=tmp_path).complete

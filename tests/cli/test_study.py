import json

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from fastens import datasets, studies
from fastens.measures import MEASURES


@pytest.fixture
def study(cli):
    return lambda data, *args: cli("study", "generalization", data, "--replicates", 2000, *args)


def table_of(out):
    content = json.loads(out, parse_constant=pytest.fail)
    assert list(content) == ["table", "summary", "conclusion"]
    return pd.DataFrame(content["table"])


def library_table(name, **options):
    data = datasets.load(name)
    options = {"n_replicates": 2000, "random_state": 0} | options
    return studies.generalization(data.X, data.y, **options).table


@pytest.mark.parametrize(
    ("name", "flags", "options"),
    [
        ("iris", "", {}),
        ("iris", "--no-standardize", {"standardize": False}),
        ("gauss", "", {"standardize": False}),
        ("gauss", "--standardize", {}),
        ("iris", "--members 7 --train 10 --test 30", {"n_members": 7, "n_train": 10, "n_test": 30}),
        ("iris", "--measures phi --seed 3 --jobs 1", {"measures": ["phi"], "random_state": 3}),
        ("iris", "--ensemble bagged-stumps", {"ensemble": "bagged-stumps"}),
        (
            "iris",
            "--ensemble bagged-stumps --random-ties",
            {"ensemble": "bagged-stumps", "random_ties": True},
        ),
        ("wine", "--ensemble forest --max-features 0.5", {"ensemble": "forest", "max_features": 6}),
        ("wine", "--ensemble subspaces --bootstrap", {"ensemble": "subspaces", "bootstrap": True}),
    ],
)
def test_json_is_the_librarys_table(study, name, flags, options):
    status, out, _ = study(name, "--json", *flags.split())
    assert status == 0
    assert_frame_equal(table_of(out), library_table(name, **options), check_exact=True)


def test_table_marks_significance_and_explains_the_sign(study):
    status, out, _ = study("iris", "--measures", "abs_margin, q,disagreement")
    assert status == 0
    table = library_table("iris", measures=["abs_margin", "q", "disagreement"])
    rows = [line.split() for line in out.splitlines() if line.strip()[:2] in ("0.", "1.")]
    marks = np.array([[cell.endswith("*") for cell in row[2:]] for row in rows])
    assert marks.any()
    assert (marks == (table[["p_abs_margin", "p_q", "p_disagreement"]] < 0.01)).all(axis=None)
    assert "Negative for abs_margin, q means: more diverse, worse test error" in out
    assert "Positive for disagreement means: more diverse, worse test error" in out


def test_the_command_ends_with_the_summary_and_its_conclusion(study):
    iris = datasets.load("iris")
    result = studies.generalization(iris.X, iris.y, n_replicates=2000, random_state=0)
    lines = study("iris")[1].splitlines()
    assert lines[-1] == result.conclusion
    (row,) = (line.split() for line in lines if line.split()[:1] == ["q"])
    assert row[1:3] + row[4:] == [f"{value:+.3f}" for value in result.summary.loc["q"]]
    summary = pd.DataFrame(json.loads(study("iris", "--json")[1])["summary"])
    assert_frame_equal(summary.set_index("measure"), result.summary, check_exact=True)


def test_all_measures_come_with_their_clusters(study):
    out = study("iris", "--measures", "all")[1]
    assert all(f" {name} " in out for name in MEASURES)
    (alike,) = (line for line in out.splitlines() if line.startswith("Alike"))
    assert any("hamann" in part and "disagreement" in part for part in alike.split(";"))


def test_several_data_sets_and_lists_make_a_sweep(study):
    content = json.loads(study("iris", "gauss", "--members", "3,5,7", "--train", 10, "--json")[1])
    table = pd.DataFrame(content["table"]).set_index(["data", "n_members"]).sort_index()
    for name in ("iris", "gauss"):  # of which only one is standardized
        alone = json.loads(study(name, "--members", 5, "--train", 10, "--json")[1])
        assert table.loc[name, 5].to_dict("records") == alone["summary"]
    assert (len(content["friedman"]), len(content["wilcoxon"])) == (2, 6)
    out = study("iris", "gauss", "--members", "3,5,7", "--train", 10)[1]
    assert "2 data sets are too few" in out
    assert out.splitlines()[-1] == content["conclusion"]


def test_one_feature_is_not_a_share_of_one(study):
    args = "wine", "--ensemble", "forest", "--members", 3, "--json", "--max-features"
    table = pd.DataFrame(json.loads(study(*args, "1,1.0,log2")[1])["table"])
    assert table["max_features"].unique().tolist() == ["1", "1.0", "log2"]
    assert table["corr"].is_unique


def test_a_files_options_leave_a_named_data_set_alone(study, tmp_path):
    iris, path = datasets.load("iris"), tmp_path / "mine.csv"
    iris.frame.assign(outcome=iris.y, note=0).to_csv(path, index=False)
    status, out, _ = study("iris", path, "--label", "outcome", "--drop", "note", "--json")
    assert status == 0
    corr = [row["corr"] for row in json.loads(out)["table"]]
    assert corr[:2] == corr[2:]
    assert "'outcome' is not a column" in study("iris", "wine", "--label", "outcome")[2]


@pytest.mark.parametrize("members", ["3", "3,5"])
def test_a_part_of_a_folder_claims_no_report(study, tmp_path, members):
    args = "iris", "--members", members, "--out", tmp_path
    study(*args, "--replicates", 100_000, "--shard", "1/4")
    assert "for a larger run" in study(*args)[1].splitlines()[-1]
    assert not (tmp_path / "report.html").exists()


def test_a_shard_of_a_sweep_says_how_far_it_is(study, tmp_path):
    args = "iris", "--members", "3,5", "--out", tmp_path, "--shard", "1/2"
    assert "Partial: 2,000 of 4,000" in study(*args)[1]
    assert json.loads(study(*args, "--json")[1])["n_finished"] == 2000


def test_a_stream_study_sweeps_too(cli):
    args = "study", "adaptation", "plane", "--model", "keep", "--severities", 6, "--replicates", 2
    out = cli(*args, "--after", "5,12")[1]
    assert "plane, n_after = 12" in out
    assert cli(*args, "--after", 5)[1].splitlines()[5] in out


@pytest.mark.parametrize("label", ["kind", "1"])
def test_a_csv_file_with_a_label_column(study, tmp_path, label):
    iris, path = datasets.load("iris"), tmp_path / "[red]iris.csv"
    frame = pd.DataFrame(iris.X, columns=list("abcd"))
    frame.insert(0, "kind", iris.y)
    frame.to_csv(path, index=False)
    status, out, _ = study(path, "--label", label, "--out", tmp_path / "out")
    assert status == 0
    assert "[red]iris.csv" in out
    assert_frame_equal(pd.read_csv(tmp_path / "out" / "table.csv"), library_table("iris"))


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["[bold]nothing"], "[bold]nothing"),
        (["iris", "--ensemble", "jungle"], "jungle"),
        (["iris", "--members", "5,x"], "--members takes whole numbers"),
        (["iris", "--members", ","], "empty"),
        (["iris", "--train", "20,150"], "iris, n_train = 150: too few rows"),
        (["iris", "iris"], "twice"),
        (["iris", "--measures", "q,kappa"], "kappa"),
        (["iris", "--measures", ","], "measure"),
        (["iris", "--train", "150"], "150"),
        (["iris", "--replicates", "0"], "replicates"),
        (["iris", "--members", "0"], "members"),
        (["iris", "--jobs", "0"], "jobs"),
        (["iris", "--seed", "-1"], "--seed"),
        (["iris", "--out", __file__], "is a file"),
    ],
)
def test_bad_input_is_one_line(study, args, cause):
    status, out, err = study(*args, "--json")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err

import json

import pytest

from fastens import datasets, online, studies
from fastens.drift import DDM, Scheduled
from fastens.learners import MLP, LinearSVM
from fastens.studies._models import DETECTORS, LEARNERS, MODELS

SCORES = ["accuracy", "kappa", "kappa_temporal", "no_change_accuracy"]
SCORES += ["majority_accuracy", "n_unpredicted"]


def test_one_model_gives_the_scores_of_prequential(cli):
    status, out, _ = cli("stream", "sea", "--members", 3, "--delay", 7, "--seed", 2, "--json")
    data, model = datasets.load("sea"), online.OnlineDivBoost(MLP(), 3, random_state=2)
    run = online.prequential(model, data.X, data.y, delay=7)
    scores = {name: getattr(run, name) for name in SCORES}
    assert (status, json.loads(out)) == (0, {"n_samples": 50_000, **scores, "drifts": []})


def test_aceboost_gets_its_own_learner_and_the_previous_label(cli):
    _, out, _ = cli("stream", "plane", "--model", "aceboost", "--previous-label", "--json")
    data = datasets.load("plane")
    model = online.WithPreviousLabel(online.AceBoost(LinearSVM()), max_classes=2, random_state=0)
    assert json.loads(out)["accuracy"] == online.prequential(model, data.X, data.y).accuracy


@pytest.mark.parametrize("sweep", [None, "diversity", "overlap"])
def test_the_aceboost_study_prints_the_table_of_its_function(cli, sweep):
    options = {"models": "aceboost", "n_samples": 500, "n_replicates": 2, "random_state": 0}
    table = studies.aceboost("waveform", sweep=sweep, **options).table
    command = [
        "study",
        "aceboost",
        "waveform",
        "--model",
        "aceboost",
        "--rows",
        "500",
        "--replicates",
        "2",
    ]
    command += ["--sweep", sweep] if sweep else []
    rows = json.loads(cli(*command, "--json")[1])["table"]
    assert [row["mean_accuracy"] for row in rows] == table["mean_accuracy"].tolist()
    status, out, _ = cli(*command)
    assert status == 0
    assert f"{table['mean_accuracy'].iloc[-1]:.{3 if sweep else 4}f} (" in out


def test_forced_alarms_reach_the_models_that_heed_them(cli):
    _, out, _ = cli("stream", "plane", "--model", "keep,replace", "--alarm-every", 300, "--json")
    models, data = json.loads(out)["models"], datasets.load("plane")
    detector = Scheduled(period=300, detector=DDM())
    model = online.ResetOnDrift(online.OnlineDivBoost(MLP()), detector=detector, random_state=0)
    assert models["replace"]["accuracy"] == online.prequential(model, data.X, data.y).accuracy
    assert {300, 600, 900} <= set(models["replace"]["drifts"])
    assert models["keep"]["drifts"] == []


@pytest.mark.parametrize("models", ["replace", "keep,replace"])
def test_a_figure_is_drawn_and_never_replaced(cli, tmp_path, models):
    command = ["stream", "plane", "--model", models, "--plot", tmp_path / "run.png"]
    status, out, _ = cli(*command)
    figure = (tmp_path / "run.png").read_bytes()
    assert (status, figure[:4]) == (0, b"\x89PNG")
    assert "kappa temporal" in out
    assert cli(*command, "--seed", 1)[0] == 2
    assert (tmp_path / "run.png").read_bytes() == figure


def test_help_lists_every_name(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "400")
    out = cli("stream", "--help")[1]
    assert [name for name in [*MODELS, *LEARNERS, *DETECTORS] if name not in out] == []


@pytest.mark.parametrize(
    ("name", "data", "arguments", "options"),
    [
        ("margins", "iris", "--targets 0.5,1 --train 30", {"targets": [0.5, 1], "n_train": 30}),
        ("tradeoff", "iris", "--values 0.1 --train 9,30", {"values": 0.1, "n_train": [9, 30]}),
        (
            "adaptation",
            "iris",
            "--model keep,replace --overlaps 1 --delay 3 --after 12",
            {"models": ["keep", "replace"], "overlaps": 1, "delay": 3, "n_after": 12},
        ),
        (
            "detection",
            "plane",
            "--model replace --severities 2 --detector eddm --before 60",
            {"models": "replace", "severities": 2, "detector": "eddm", "n_before": 60},
        ),
    ],
)
def test_a_study_prints_the_table_of_its_function(cli, name, data, arguments, options):
    iris = datasets.load("iris")
    problem = [data] if data == "plane" else [iris.X, iris.y]
    result = getattr(studies, name)(*problem, **options, n_replicates=3, random_state=0)
    table = result.table
    command = ["study", name, data, *arguments.split(), "--replicates", 3]
    printed = json.loads(cli(*command, "--json")[1])
    assert printed.pop("conclusion", None) == getattr(result, "conclusion", None)
    assert printed == {"table": table.to_dict("records")}
    status, out, _ = cli(*command)
    assert status == 0
    assert f"{table['mean_accuracy'].iloc[-1]:.3f} (" in out


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("stream iris --model dwn", "did you mean 'dwm'"),
        ("stream iris --learner tree", "learner must be one of"),
        ("stream iris --members 0", "n_members"),
        ("stream iris --alarm-every 0", "--alarm-every"),
        ("stream iris --plot run.txt", ".png"),
        ("study margins iris --targets a", "--targets takes numbers"),
        ("study adaptation plane --overlaps 1", "Plane takes severities"),
    ],
)
def test_bad_input_takes_one_line(cli, command, cause):
    status, out, err = cli(*command.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


def test_out_writes_the_scores_and_keeps_labels_as_text(cli, tmp_path):
    rows = "".join(f"{i % 7},{'<b>x</b>' if i % 7 < 3 else '=1+1'}\n" for i in range(100))
    (tmp_path / "rows.csv").write_text(f"a,y\n{rows}")
    args = ("stream", tmp_path / "rows.csv", "--out", tmp_path / "out", "--json")
    accuracy = json.loads(cli(*args)[1])["accuracy"]
    assert f"online-divboost,{accuracy}," in (tmp_path / "out" / "scores.csv").read_text()
    page = (tmp_path / "out" / "report.html").read_text("utf-8")
    assert "<b>" not in page
    assert "&lt;b&gt;x&lt;/b&gt;" in page
    assert "not empty" in cli(*args)[2]


def test_a_class_takes_its_arguments_and_can_be_resumed(cli, tmp_path):
    saved, data = tmp_path / "saved", datasets.load("plane")
    options = ("--model", "short=Windowed(window=20)", "--members", 3, "--save", saved, "--json")
    _, out, err = cli("stream", "plane", *options)
    model = online.Windowed(window=20, random_state=0)
    assert json.loads(out)["accuracy"] == online.prequential(model, data.X, data.y).accuracy
    assert "--members has no effect on short" in err
    _, out, _ = cli("stream", "plane", "--resume", saved, "--json")
    assert json.loads(out)["accuracy"] == online.prequential(model, data.X, data.y).accuracy
    assert "contradicts" in cli("stream", "plane", "--resume", saved, "--model", "Windowed()")[2]
    assert "online models" in cli("stream", "plane", "--model", "Bagging()")[2]

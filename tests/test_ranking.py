import pytest

from benchmarks import ranking
from fastens import datasets, learners, online


def test_the_table_is_sorted_and_holds_prequential_accuracies(capsys, monkeypatch):
    monkeypatch.delenv("FASTENS_DATA", raising=False)
    ranking.main(
        ["GaussianNB", "MLP", "--rows", "5000", "--streams", "covertype,rotating-checkerboard"]
    )
    out, err = capsys.readouterr()
    header, _, first, second, _, baseline = (
        line.strip("| ").split(" | ") for line in out.splitlines() if line.startswith("|")
    )
    data = datasets.load("rotating-checkerboard")
    run = online.prequential(
        learners.MLP(random_state=0), data.X[:5000], data.y[:5000], metrics="log_loss"
    )
    assert "Skipping covertype" in err
    assert (header[4], first[0]) == ("rotating-checkerboard", "`MLP`")
    assert first[4] == f"{100 * run.accuracy:.1f}"
    assert float(first[2]) == pytest.approx(run.scores["log_loss"], abs=0.02)
    assert float(first[1]) > float(second[1]) > float(baseline[1])


def test_an_unknown_model_is_refused(capsys):
    with pytest.raises(SystemExit):
        ranking.main(["Ace"])
    assert "AceBoost" in capsys.readouterr().err

import io
import json

import pytest

from fastens import datasets, online
from fastens.learners import CategoricalNB

MIXED = "size,color,y\n" + "".join(
    f"{'?' if i == 5 else i % 7},{['red', 'green', 'blue'][i % 3]},{'uv'[i % 3 == 1]}\n"
    for i in range(90)
)


@pytest.fixture
def mixed(tmp_path):
    (path := tmp_path / "mixed.csv").write_text(MIXED)
    return path


@pytest.fixture
def piped(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(MIXED.encode())))


def test_info_says_what_was_read(cli, mixed):
    status, out, err = cli("info", mixed)
    assert (status, err) == (0, "")
    assert out.splitlines() == [
        "Read mixed.csv: 90 rows, 2 features.",
        "Label 'y', 2 classes: 'u' (60), 'v' (30).",
        "Read as categories: 'color'.",
        "1 missing value in 'size'.",
    ]


def test_info_as_json_from_standard_input(cli, piped):
    classes = {"blue": 30, "green": 30, "red": 30}
    expected = {"n_samples": 90, "n_features": 2, "label": "color", "classes": classes}
    assert json.loads(cli("info", "-", "--label", 2, "--json")[1]) == expected


def test_text_from_a_file_stays_text(cli, tmp_path):
    (path := tmp_path / "t.csv").write_text("a,[red]\n1,<b>x</b>\n2,=1+1\n3,$x$\n4,\x1b[2J\n")
    for out in cli("info", path)[1], cli("info", path, "--json")[2]:
        assert all(text in out for text in ["[red]", "<b>x</b>", "=1+1", "$x$", r"\x1b[2J"])
        assert "\x1b" not in out


@pytest.mark.parametrize("study", ["generalization", "margins"])
def test_a_study_fills_in_and_encodes_and_says_so(cli, mixed, study):
    status, out, err = cli("study", study, mixed, "--replicates", 5, "--json")
    assert (status, next(iter(json.loads(out)))) == (0, "table")
    assert all(text in err for text in ["90 rows", "median", "0/1 column per category of 'color'"])


@pytest.mark.parametrize("options", [[], ["--model", "keep,replace"], ["--previous-label"]])
def test_a_pipe_streams_as_its_file_does(cli, mixed, piped, options):
    status, out, err = cli("stream", "-", "--json", *options)
    assert (status, out) == cli("stream", mixed, "--json", *options)[:2]
    assert "Read standard input: 90 rows" in err


def test_categorical_bayes_gets_the_codes(cli, mixed):
    _, out, err = cli(
        "stream", mixed, "--model", "single", "--learner", "categorical-bayes", "--json"
    )
    run = online.prequential(CategoricalNB(), datasets.read_chunks(mixed))
    assert json.loads(out)["accuracy"] == run.accuracy
    assert "0/1 column" not in err

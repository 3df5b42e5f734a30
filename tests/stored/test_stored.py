"""Files that earlier versions wrote still open, and their runs go on."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest

from fastens import load, studies
from fastens.cli._app import run
from tests.stored.make import (
    BLOCK_SIZE,
    HERE,
    MODEL_VERSION,
    N_REPLICATES,
    STUDY_VERSION,
    SWEEP_VERSION,
    features,
    go_on,
    rows_of,
    study,
    sweep,
)

MODELS = [
    pytest.param(path.parent, case, id=f"{path.parent.name}/{case['name']}")
    for path in sorted(HERE.glob("models-*/expected.jsonl"))
    for case in map(json.loads, path.read_text().splitlines())
]


def test_the_examples_are_found():
    assert len(MODELS) > 20 * MODEL_VERSION
    assert all((HERE / f"models-{n + 1}").is_dir() for n in range(MODEL_VERSION))
    assert all((HERE / f"study-{n + 1}").is_dir() for n in range(STUDY_VERSION))
    assert all((HERE / f"sweep-{n + 1}").is_dir() for n in range(SWEEP_VERSION))


@pytest.mark.parametrize(("folder", "case"), MODELS)
def test_a_stored_model_goes_on(folder, case):
    rows, kind = rows_of(folder), case["rows"]
    model = load(folder / f"{case['name']}.fastens")
    found = go_on(model, features(rows, kind), rows[f"{kind}.y"])
    for name, expected in case["results"].items():
        # Another processor rounds differently, which may turn a close vote on a row or two.
        close = np.isclose(found[name], expected, rtol=0, atol=1e-3).reshape(len(expected), -1)
        assert np.sum(~close.all(axis=1)) <= (0 if name == "alarms" else 2), name
    if kind == "errors":
        assert any(found["alarms"])


@pytest.mark.parametrize("folder", sorted(HERE.glob("models-*")), ids=lambda path: path.name)
def test_the_command_resumes(folder, capsys):
    saved = str(folder / "command.fastens")
    assert run(["stream", str(folder / "table.csv"), "--resume", saved, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["accuracy"] == 1  # a new model errs on its first row


@pytest.mark.filterwarnings("ignore:.*its records may differ")
@pytest.mark.parametrize("folder", sorted(HERE.glob("study-*")), ids=lambda path: path.name)
def test_a_stored_study_opens_resumes_and_extends(folder, tmp_path):
    expected = pd.read_csv(folder / "expected.csv")
    partial = studies.load(folder / "folder")
    assert (partial.n_finished, partial.n_replicates) == (N_REPLICATES - BLOCK_SIZE, N_REPLICATES)
    np.testing.assert_allclose(partial.records, expected.loc[partial.records.replicate], atol=1e-12)

    out = shutil.copytree(folder / "folder", tmp_path / "study")
    kept = {path: path.stat().st_ino for path in out.glob("blocks/*")}
    resumed = study(rows_of(folder), n_replicates=len(expected), out=out)
    np.testing.assert_allclose(resumed.records, expected, atol=1e-9)
    assert kept == {path: path.stat().st_ino for path in kept}
    assert partial.summary["corr"].notna().all()
    assert resumed.summary.notna().all(axis=None)


@pytest.mark.filterwarnings("ignore:.*its records may differ")
@pytest.mark.parametrize("folder", sorted(HERE.glob("sweep-*")), ids=lambda path: path.name)
def test_a_stored_sweep_opens_resumes_and_extends(folder, tmp_path):
    expected, partial = pd.read_csv(folder / "expected.csv"), studies.load(folder / "folder")
    assert (partial.n_finished, partial.n_replicates) == (N_REPLICATES, 2 * N_REPLICATES)
    pd.testing.assert_frame_equal(partial.table, expected[:2])

    out = shutil.copytree(folder / "folder", tmp_path / "sweep")
    kept = {path: path.stat().st_ino for path in out.glob("studies/*/blocks/*")}
    resumed = sweep(rows_of(folder), [3, 5, 7], out=out)
    np.testing.assert_allclose(resumed.table["corr"], expected["corr"], atol=1e-9)
    assert len(list(out.glob("studies/*"))) == 3
    assert kept == {path: path.stat().st_ino for path in kept}

"""A folder takes the study that filled it, from any process, and no other."""

from functools import partial

import numpy as np
import pytest
from pandas.testing import assert_frame_equal
from sklearn.ensemble import VotingClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from fastens import studies
from fastens.ensembles import Bagging
from fastens.learners import MLP, DecisionStump
from fastens.studies._running.folder import Folder
from fastens.studies._running.identity import identity


def majority(rng, p):
    return {"right": (rng.random(25) < p).sum() > 12}


def test_an_estimator_is_spelled_without_defaults_or_addresses():
    assert identity(Bagging(MLP(n_hidden=3))) == "Bagging(estimator=MLP(n_hidden=3))"
    text = identity(
        make_pipeline(FunctionTransformer(majority, kw_args={"p": object()}), Bagging())
    )
    assert "func=majority" in text
    assert "0x" not in text


@pytest.mark.parametrize("size", [35, 5000])
@pytest.mark.parametrize("kind", [list, np.array])
def test_every_item_of_a_long_parameter_counts(size, kind):
    def voting(middle):
        return VotingClassifier([("a", DecisionStump())], weights=kind([1] * size + [middle, 1]))

    assert identity(voting(1)) == identity(voting(1)) != identity(voting(2))
    assert len(identity(voting(1))) < 500


def test_other_arguments_of_a_partial_are_refused(tmp_path):
    studies.run(partial(majority, p=0.6), 50, random_state=0, out=tmp_path)
    with pytest.raises(FileExistsError, match=r"p=0\.6.*p=0\.9"):
        studies.run(partial(majority, p=0.9), 50, random_state=0, out=tmp_path)


def test_a_changed_function_is_noticed_though_its_first_result_is_the_same(tmp_path, monkeypatch):
    monkeypatch.setattr("fastens.studies._running.functions._SECONDS_TO_CHECK", np.inf)
    first = studies.run(lambda rng: majority(rng, 0.6), 200, random_state=0, out=tmp_path)
    assert first.records["right"][0]
    with pytest.raises(FileExistsError, match="function has changed"):
        studies.run(lambda rng: majority(rng, 0.9), 200, random_state=0, out=tmp_path)


def test_of_two_jobs_that_claim_a_new_folder_at_once_one_is_refused(tmp_path, monkeypatch):
    check, function = Folder._check_contents, partial(majority, p=0.6)
    n_checks = 0

    def overtaken(folder):
        nonlocal n_checks
        found, n_checks = check(folder), n_checks + 1
        if n_checks == 2:  # the last look before the manifest is written
            studies.run(function, 20, random_state=1, out=tmp_path)
        return found

    monkeypatch.setattr(Folder, "_check_contents", overtaken)
    with pytest.raises(FileExistsError, match="seed is 1 there and 0 here"):
        studies.run(function, 20, random_state=0, out=tmp_path)
    assert studies.load(tmp_path).complete
    assert (tmp_path / "table.csv").exists()


def test_blocks_grow_when_a_pilot_is_extended(tmp_path):
    function = partial(majority, p=0.6)
    for n_replicates in (50, 1234, 5000):
        found = studies.run(function, n_replicates, random_state=0, out=tmp_path)
    assert len(list(tmp_path.glob("blocks/*"))) < 600
    expected = studies.run(function, 5000, random_state=0).records
    assert_frame_equal(found.records, expected)
    assert_frame_equal(studies.load(tmp_path).records, expected)

"""The data sets that are read from scikit-learn's folder."""

import subprocess
import sys
from dataclasses import asdict

import numpy as np
import pytest
from numpy.testing import assert_array_equal, assert_equal
from sklearn.datasets import load_breast_cancer, load_digits, load_iris, load_wine

from fastens import datasets

LOADERS = {
    "breast": load_breast_cancer,
    "iris": load_iris,
    "wine": load_wine,
    "digits": load_digits,
}
OWN_FILE = "a,class\n0.5,yes\n1.5,no\n"


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    """An empty working folder, with an empty data folder in it."""
    (tmp_path / "data").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FASTENS_DATA", "data")


@pytest.mark.parametrize("name", LOADERS)
def test_it_is_what_scikit_learn_loads(name):
    ours, theirs = datasets.load(name), LOADERS[name]()
    y = theirs.target_names[theirs.target] == "virginica" if name == "iris" else theirs.target
    assert_array_equal(ours.X, theirs.data, strict=True)
    assert_array_equal(ours.y, y.astype(np.int64), strict=True)
    assert ours.feature_names == tuple(theirs.feature_names)
    assert ours.X.flags.carray


@pytest.mark.parametrize("name", LOADERS)
def test_the_reader_gives_the_same(name):
    direct, read = datasets.load(name), datasets.load(name, label="class")
    assert_equal(asdict(direct), asdict(read))
    assert (direct.X.dtype, direct.y.dtype) == (read.X.dtype, read.y.dtype)


def test_options_are_followed():
    assert datasets.load("wine", drop="ash").X.shape == (178, 12)
    assert datasets.load("digits", label="pixel_0_2").feature_names[-1] == "class"


@pytest.mark.parametrize(
    ("name", "file", "n_rows"),
    [
        ("wine", "data/wine.csv", 2),
        ("digits", "data/digits.csv", 2),
        ("wine", "wine", 2),
        ("wine", "wine.csv", 178),
        ("iris", "data/iris.csv", 150),
        ("iris", "iris", 150),
    ],
)
def test_a_name_leads_to_the_file_that_it_did_in_the_first_release(tmp_path, name, file, n_rows):
    (tmp_path / file).write_text(OWN_FILE)
    assert len(datasets.load(name).y) == n_rows
    assert sum(len(y) for _, y in datasets.read_chunks(name)) == n_rows


def test_a_folder_of_the_same_name_is_no_obstacle(tmp_path):
    (tmp_path / "wine").mkdir()
    assert len(datasets.load("wine").y) == 178


def test_neither_scikit_learn_nor_pandas_is_imported():
    script = f"""
import sys
from fastens.datasets import load
from fastens.datasets._dataset import for_studies
for name in {list(LOADERS)}:
    for_studies(load(name))
print(*sys.modules)
"""
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"numpy", "sklearn", "pandas"} & set(modules) == {"numpy"}

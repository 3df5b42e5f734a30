import dataclasses
import math
import socket
from types import SimpleNamespace
from unittest.mock import Mock
from urllib.error import URLError

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from fastens import datasets


@pytest.fixture
def openml(monkeypatch):
    """A stand-in for scikit-learn's fetcher, and no data folder."""
    fetcher = Mock(
        return_value=SimpleNamespace(
            data=pd.DataFrame({"a": [1, 2], "b": pd.Categorical(["0", "1"])}),
            target=pd.Series(["no", "yes"], dtype="category"),
        )
    )
    monkeypatch.setattr("sklearn.datasets.fetch_openml", fetcher)
    monkeypatch.delenv("FASTENS_DATA", raising=False)
    return fetcher


@pytest.mark.parametrize(
    ("name", "shape", "minority"),
    [
        ("breast", (569, 30), 212),
        ("iris", (150, 4), 50),
        ("heart", (270, 13), 120),
        ("transfusion", (748, 4), 178),
        ("ionosphere", (351, 34), 126),
        ("diabetes", (768, 8), 268),
    ],
)
def test_real_sets_have_their_published_sizes(load_data, name, shape, minority):
    data = load_data(name)
    assert (data.name, data.label, len(data.feature_names)) == (name, "class", shape[1])
    assert (data.X.shape, data.X.dtype, data.X.flags.carray) == (shape, np.float64, True)
    assert sorted(np.unique(data.y, return_counts=True)[1]) == [minority, shape[0] - minority]


def test_iris_is_virginica_against_the_rest():
    assert_array_equal(datasets.load("iris").y, [0] * 100 + [1] * 50)


def test_a_dataset_is_frozen_and_shares_nothing_with_the_next():
    data = datasets.load("iris")
    with pytest.raises(dataclasses.FrozenInstanceError):
        data.label = "other"
    data.X[:] = data.y[0] = -1
    assert datasets.load("iris").X.min() > 0
    assert repr(data) == "Dataset('iris', n_samples=150, n_features=4, label='class')"


@pytest.mark.parametrize("name", ["gauss", "checkerboard"])
def test_a_toy_set_is_the_start_of_its_generator_at_seed_0(name):
    make = getattr(datasets, f"make_{name}")
    data, (X, y) = datasets.load(name), make(3000, random_state=0)
    assert_array_equal(data.X, X[:2000])
    assert_array_equal(data.y, y[:2000])
    assert not np.array_equal(X, make(3000, random_state=1)[0])
    with pytest.raises(ValueError, match="n_samples"):
        make(0)


def test_gauss_has_the_stated_moments():
    X, y = datasets.make_gauss(100_000, random_state=0)
    assert y.mean() == pytest.approx(0.5, abs=0.01)
    for label, center in enumerate([1, 3]):
        assert_allclose(X[y == label].mean(axis=0), center, atol=0.02)
        assert_allclose(np.cov(X[y == label].T), np.eye(2), atol=0.03)


def test_checkerboard_is_turned_by_one_radian():
    X, y = datasets.make_checkerboard(random_state=0)
    turned_back = (X[:, 0] + 1j * X[:, 1]) * np.exp(-1j)
    waves = np.sin(math.pi * turned_back.real / 0.75) * np.sin(math.pi * turned_back.imag / 0.75)
    assert_array_equal(y, waves < 0)
    assert_allclose([X.min(), X.max()], [-1, 1], atol=0.01)


@pytest.mark.parametrize("file", ["heart.csv", "heart.csv.gz", "mine.csv.xz"])
def test_the_data_folder_comes_before_a_download(openml, tmp_path, monkeypatch, file):
    pd.DataFrame({"x": [7.5], "class": ["u"]}).to_csv(tmp_path / file, index=False)
    monkeypatch.setenv("FASTENS_DATA", str(tmp_path))
    assert datasets.load(file.partition(".")[0]).X.tolist() == [[7.5]]
    openml.assert_not_called()


def test_a_download_becomes_a_dataset(openml):
    data = datasets.load("diabetes")
    assert openml.call_args.kwargs["data_id"] == 37
    assert (data.X.tolist(), data.y.tolist()) == ([[1, 0], [2, 1]], ["no", "yes"])


@pytest.mark.parametrize(
    ("name", "nominal"), [("electricity", ["day"]), ("transfusion", []), ("car", []), ("heart", [])]
)
def test_a_download_gives_the_arrays_of_a_local_copy(name, nominal, load_data, request):
    local = load_data(name)
    frame = local.frame.astype(dict.fromkeys(nominal, int)).astype(dict.fromkeys(nominal, str))
    labels = local.y + 1 if name == "transfusion" else local.y
    request.getfixturevalue("openml").return_value = SimpleNamespace(
        data=frame.astype(dict.fromkeys(nominal, "category")),
        target=pd.Series(labels.astype(str), dtype="category"),
    )
    fetched = datasets.load(name)
    assert_array_equal(fetched.X, local.X)
    assert (fetched.y.tolist(), fetched.categories) == (local.y.tolist(), {})


@pytest.mark.parametrize("error", [URLError("no route"), TimeoutError("timed out")])
def test_offline_the_error_says_which_file_to_put_where(openml, tmp_path, monkeypatch, error):
    openml.side_effect = error
    with pytest.raises(FileNotFoundError, match=r"put heart\.csv.*set FASTENS_DATA"):
        datasets.load("heart")
    monkeypatch.setenv("FASTENS_DATA", str(tmp_path))
    with pytest.raises(FileNotFoundError, match=rf"put heart\.csv.*{tmp_path.name}"):
        datasets.load("heart")


def test_a_download_has_a_timeout_that_does_not_outlive_it(openml):
    seen, before = [], socket.getdefaulttimeout()
    openml.side_effect = lambda **_: seen.append(socket.getdefaulttimeout()) or openml.return_value
    datasets.load("heart")
    assert 0 < seen[0] <= 10
    assert socket.getdefaulttimeout() == before


def test_covertype_has_its_own_fetcher(openml, monkeypatch):
    fetcher = Mock(return_value=openml.return_value)
    monkeypatch.setattr("sklearn.datasets.fetch_covtype", fetcher)
    assert datasets.load("covertype").y.tolist() == ["no", "yes"]
    assert not fetcher.call_args.kwargs.get("shuffle")
    fetcher.side_effect = URLError("no route")
    with pytest.raises(FileNotFoundError, match=r"put covertype\.csv.*FASTENS_DATA.*uci"):
        datasets.load("covertype")
    openml.assert_not_called()


@pytest.mark.parametrize(("typo", "meant"), [("brest", "breast"), ("IRIS", "iris")])
def test_an_unknown_name_gets_a_suggestion(openml, typo, meant):
    with pytest.raises(ValueError, match=f"unknown data set.*did you mean '{meant}'.*diabetes"):
        datasets.load(typo)
    openml.assert_not_called()

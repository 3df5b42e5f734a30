from functools import reduce

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from fastens._core.threads import split
from fastens.studies._running.summary import Summary


def summarize(columns, size, group_by=(), against="y"):
    records = {name: np.asarray(column) for name, column in columns.items()}
    records["replicate"] = np.arange(len(records["x"]))
    blocks = (
        {name: column[start:stop] for name, column in records.items()}
        for start, stop in split(len(records["x"]), size)
    )
    return reduce(Summary.merge, (Summary.of(block, group_by, against) for block in blocks))


@pytest.mark.parametrize("size", [1, 7, 600])
@pytest.mark.parametrize("missing", [0, 0.2])
def test_agrees_with_scipy_on_each_group(size, missing):
    rng = np.random.default_rng(0)
    x = rng.normal(size=600)
    columns = {
        "kind": rng.choice(["b", "a", "long"], 600),
        "level": rng.choice([0.5, -1, np.nan], 600),
        "x": np.where(rng.random(600) < missing, np.nan, x),
        "y": np.where(rng.random(600) < missing, np.nan, rng.normal(size=600) - 0.3 * x),
    }
    summary = summarize(columns, size, ("kind", "level"))
    groups = pd.DataFrame(columns).groupby(["kind", "level"], dropna=False)
    sizes = groups.size().reset_index(name="count")
    pd.testing.assert_frame_equal(summary.groups.assign(count=summary.count), sizes)
    for g, (_, rows) in enumerate(groups):
        for name in "xy":
            test = stats.ttest_1samp(rows[name].dropna(), 0)
            assert_allclose(summary.mean(name)[g], rows[name].mean())
            assert_allclose(np.array(summary.interval(name))[:, g], test.confidence_interval())
        both = rows[["x", "y"]].dropna()
        assert_allclose(np.array(summary.correlation("x"))[:, g], stats.pearsonr(both.x, both.y))


@pytest.mark.parametrize("size", [3, 1000])
def test_a_constant_is_exact_and_has_no_correlation(size):
    noise = np.random.default_rng(0).random(1000)
    summary = summarize({"x": np.full(1000, 0.1), "y": noise}, size)
    assert summary.mean("x") == 0.1
    assert summary.interval("x") == (0.1, 0.1)
    assert np.isnan(summary.correlation("x")).all()
    assert np.isnan(summarize({"x": noise, "y": np.full(1000, 0.1)}, size).correlation("x")).all()


def test_a_large_offset_costs_no_precision():
    x, noise = np.random.default_rng(0).normal(size=(2, 1000))
    r, _ = summarize({"x": x + 1e9, "y": x + noise - 1e9}, 64).correlation("x")
    assert_allclose(r, np.corrcoef(x, x + noise)[0, 1], rtol=1e-6)


def test_too_few_rows_give_nan():
    columns = {
        "g": [0, 1, 2, 2, 3, 3, 3],
        "x": [np.nan, 1, 1, 2, 1, 2, 3],
        "y": [1, 1, 1, 2, 3, 2, 1],
    }
    summary = summarize(columns, 3, ("g",))
    assert_allclose(summary.mean("x"), [np.nan, 1, 1.5, 2])
    assert np.isnan(summary.interval("x")[0]).tolist() == [True, True, False, False]
    r, p = summary.correlation("x")
    assert_allclose(r, [np.nan, np.nan, np.nan, -1])
    assert_allclose(p, [np.nan, np.nan, np.nan, 0], atol=1e-7)


def test_more_groups_than_fit_in_a_byte():
    key = np.tile(np.arange(300)[::-1], 2)
    summary = summarize({"g": key, "x": 2 * key}, 400, ("g",), None)
    assert summary.mean("x").tolist() == list(range(0, 600, 2))

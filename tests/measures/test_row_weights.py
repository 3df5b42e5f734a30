"""Row weights hold in everything that reads a `Votes`."""

import pickle

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.ensemble import RandomForestClassifier

from fastens import Votes, batch_diversity, bounds, decompositions, plots
from fastens.measures import MEASURES
from fastens.pruning import error_by_size, kappa_error, prune
from fastens.pruning._choosing import METHODS
from tests.measures.helpers import draw
from tests.reference import measures as plain
from tests.reference import row_weights as twin

SHAPES = [(5, 3, 2), (63, 7, 2), (65, 4, 3), (257, 9, 2), (300, 6, 5), (1100, 5, 2)]
shapes = pytest.mark.parametrize("shape", SHAPES)
members_weighted = pytest.mark.parametrize("weighted", [False, True])


def problem(shape, weighted, seed=0):
    """Predictions, truth, members' weights, and counts with zeros, the first row's among them."""
    (P, y), random = draw(*shape, seed), np.random.default_rng(seed)
    counts = random.integers(5, size=shape[0])
    counts[:2] = 0, 3
    weights = random.uniform(-0.2 if shape[2] == 2 else 0, 1, shape[1]) if weighted else None
    return P, y, weights, counts


def pair(shape, weighted, seed=0, scale=1):
    P, y, weights, counts = problem(shape, weighted, seed)
    votes = Votes(P, y, weights, sample_weight=counts * scale)
    return votes, Votes(*twin.repeated(counts, P, y), weights)


def close(actual, expected):
    if isinstance(actual, dict):
        actual, expected = list(actual.values()), [expected[name] for name in actual]
    assert_allclose(actual, expected, rtol=1e-10, atol=1e-11)


@pytest.mark.parametrize("shape", SHAPES[:5])
@members_weighted
def test_measures_match_the_twin_on_repeated_rows(shape, weighted):
    P, y, weights, counts = problem(shape, weighted)
    votes = Votes(P, y, weights, sample_weight=counts)
    expected = plain.statistics(*twin.repeated(counts, P, y), weights)
    close(votes.diversity() | {"error": votes.error}, expected)
    assert_array_equal(votes.margins(), Votes(P, y, weights).margins())


@shapes
@members_weighted
@pytest.mark.parametrize("scale", [1, 10**9, 0.1, 1e-200, 1e200])
def test_weights_at_any_scale_equal_repeated_rows(shape, weighted, scale):
    votes, repeated = pair(shape, weighted, 1, scale)
    close(votes.diversity(), repeated.diversity())
    close(votes.diversity(undefined=0), repeated.diversity(undefined=0))
    close(votes.error, repeated.error)
    close(votes.member_accuracies, repeated.member_accuracies)
    close(np.divide(votes.contingency(), scale), repeated.contingency())
    for name in plain.PAIRWISE:
        close(votes.pairwise(name), repeated.pairwise(name))
    for function in (decompositions.good_bad_diversity, decompositions.information_curve):
        close(function(votes), function(repeated))
    order = np.arange(shape[1])[::-1]
    close(error_by_size(votes, order), error_by_size(repeated, order))
    close(kappa_error(votes).kappa, kappa_error(repeated).kappa)


def test_counts_of_many_members_are_exact_integers():
    votes, repeated = pair((130, 300, 2), False)
    assert votes.contingency().n11.dtype == np.int64
    assert_array_equal(votes.contingency(), repeated.contingency())


def test_fine_weights_on_many_members_overflow_nothing():
    correct = np.random.default_rng(0).random((6, 9000)) < 0.6
    names = [name for name in MEASURES if name not in ("q", "phi", "pairwise_kappa")]
    counts = np.arange(1, 7)
    close(
        Votes.from_oracle(correct, sample_weight=counts / 7).diversity(names),
        Votes.from_oracle(*twin.repeated(counts, correct)).diversity(names),
    )


@pytest.mark.parametrize("seed", range(5))
def test_fractions_leave_undefined_pairs_undefined(seed):
    random = np.random.default_rng(seed)
    correct, weights = random.random((70, 5)) < 0.6, random.lognormal(0, 2, 70)
    correct[:, 0], correct[:, 1], weights[3] = True, False, 0
    correct[3, 0] = False
    votes = Votes.from_oracle(correct, sample_weight=weights)
    expected = [[twin.coefficients(a, b, weights) for b in correct.T] for a in correct.T]
    for name in ("q", "phi", "pairwise_kappa"):
        close(votes.pairwise(name), [[cell[name] for cell in row] for row in expected])
    assert np.isnan(votes.pairwise("q")[:2]).all()
    cells = twin.contingency(correct[:, 2], correct[:, 4], weights)
    close(np.array(votes.contingency())[:, 2, 4], np.array(cells, float))


def test_a_tiny_weight_is_not_zero():
    votes = Votes.from_oracle([[1, 1], [0, 0]], sample_weight=[1, 1e-300])
    assert votes.diversity("q") == {"q": 1}
    assert 0 < votes.error < 1e-15


@shapes
@members_weighted
@pytest.mark.parametrize("seed", range(3))
def test_pruning_chooses_as_on_repeated_rows(shape, weighted, seed):
    votes, repeated = pair(shape, weighted, seed)
    for method in METHODS:
        for size in (None, 2, shape[1]):
            assert_array_equal(prune(votes, size, method, 0), prune(repeated, size, method, 0))
    for found, expected in zip(kappa_error(votes), kappa_error(repeated), strict=True):
        assert_array_equal(found, expected)


@pytest.mark.parametrize("method", METHODS)
def test_pruning_takes_fractions(method):
    P, y = draw(400, 12, 3)
    counts = np.random.default_rng(0).integers(1000, size=400)
    chosen = [prune(Votes(P, y, sample_weight=w), 6, method, 0) for w in (counts, counts / 777)]
    assert_array_equal(*chosen)
    assert not np.array_equal(chosen[0], prune(Votes(P, y), 6, method, 0))


def test_bounds_equal_those_of_repeated_rows():
    votes, repeated = pair((500, 7, 2), False)
    fractions, _ = pair((500, 7, 2), False, scale=0.3)
    for name in ["chebyshev", "cantelli", "breiman", "success_pattern", "failure_pattern"]:
        bound = getattr(bounds, f"{name}_bound")
        close([bound(votes), bound(fractions)], bound(repeated))
    close(bounds.breiman_estimate(votes), bounds.breiman_estimate(repeated))
    for threshold in (None, 0.3):
        found = [bounds.schapire_bound(v, 2, threshold=threshold) for v in (votes, repeated)]
        assert found[0] == found[1]
    with pytest.raises(ValueError, match="sample_weight must be whole numbers"):
        bounds.schapire_bound(fractions, 2)
    assert bounds.minimum_margin(Votes.from_oracle([[0], [1]], sample_weight=[0, 1])) == 1


def test_the_plot_of_margins_is_that_of_repeated_rows():
    votes, repeated = pair((40, 7, 2), True)

    def curve(margins, **options):
        return plots.margin_distribution(margins, Figure().gca(), **options).lines[-1].get_xydata()

    margins, weights = {"a": votes.margins()}, votes.sample_weight
    close(curve(margins["a"], sample_weight=weights), curve(repeated.margins()))
    close(curve(margins, sample_weight={"a": weights}), curve(repeated.margins()))
    for bad in (weights[1:], -weights, 0 * weights, {"b": weights}):
        with pytest.raises(ValueError, match="sample_weight"):
            curve(margins, sample_weight=bad)


@shapes
@members_weighted
def test_counts_give_the_intervals_of_repeated_rows(shape, weighted):
    votes, repeated = pair(shape, weighted)
    options = {"n_resamples": 30, "random_state": 5}
    close(votes.intervals(**options, n_jobs=2), repeated.intervals(**options))


@pytest.mark.parametrize("shape", SHAPES[1:5])
@members_weighted
def test_fractions_go_with_their_rows_into_each_resample(shape, weighted):
    P, y, weights, counts = problem(shape, weighted)
    votes = Votes(P, y, weights, sample_weight=counts / counts.sum())
    kept = np.flatnonzero(counts)
    drawn = [kept[twin.drawn_rows(3, i, len(kept))] for i in range(20)]
    samples = [Votes(P, y, weights).subset(np.repeat(r, counts[r])).diversity() for r in drawn]
    expected = {name: np.quantile([s[name] for s in samples], [0.1, 0.9]) for name in MEASURES}
    close(votes.intervals(confidence=0.8, n_resamples=20, random_state=3), expected)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_huge_counts_narrow_the_intervals_by_their_square_root(n_classes):
    P, y, _, counts = problem((200, 5, n_classes), False)

    def intervals(scale, n_jobs=None):
        votes = Votes(P, y, sample_weight=counts * scale)
        found = votes.intervals(n_resamples=4000, random_state=0, n_jobs=n_jobs)
        return np.array(list(found.values())) - np.c_[list(votes.diversity().values())]

    huge = intervals(10**11)
    assert_allclose(huge * 1e5, intervals(10), rtol=0.15)
    assert_array_equal(huge, intervals(10**11, n_jobs=2))


def test_every_way_to_make_votes_keeps_the_weights():
    P, y, _, counts = problem((80, 5, 2), False)
    given = pd.Series(counts, index=np.arange(80)[::-1], dtype="Int64")
    votes, rows = Votes(P, y, sample_weight=given), [5, 1, 1, 70]
    forest = RandomForestClassifier(3, random_state=0).fit(P, y)
    for made in (
        votes,
        votes.subset(members=[0, 2]),
        pickle.loads(pickle.dumps(votes)),
        Votes.from_oracle(votes.correct, sample_weight=counts.tolist()),
        Votes.from_estimator(forest, P, y, sample_weight=counts),
    ):
        assert_array_equal(made.sample_weight, counts)
        close(made.error, np.average(made.margins() <= 0, weights=counts))
    expected = Votes(P[rows], y[rows], sample_weight=counts[rows])
    close(votes.subset(rows).diversity(), expected.diversity())
    batch = batch_diversity([votes.correct], sample_weight=counts)
    close(votes.diversity(), {name: values[0] for name, values in batch.items()})
    assert "80 weighted rows" in repr(votes)
    assert Votes(P, y).sample_weight.tolist() == [1] * 80


def test_the_weights_are_copied_in_and_out():
    weights = np.array([1.0, 3.0])
    votes = Votes.from_oracle([[1], [0]], sample_weight=weights)
    weights[0] = votes.sample_weight[0] = 9
    assert (votes.error, votes.sample_weight.tolist()) == (0.75, [1, 3])


def test_a_subset_of_fractions_is_not_taken_for_counts():
    P, y = draw(60, 5)
    votes = Votes(P, y, sample_weight=[0.5] + [4] * 59).subset(slice(1, None))
    close(votes.intervals(random_state=0), Votes(P[1:], y[1:]).intervals(random_state=0))


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ([1, -1], "not negative, but row 1 has -1"),
        ([np.nan, 1], "row 0 has nan"),
        ([1, None], "row 1 has nan"),
        ([1, np.inf], "finite"),
        ([0, 0], "zero for every row"),
        ([1e308, 1e308], "overflows"),
        ([1, 2, 3], r"shape \(2,\), one for each row"),
        ([[1], [2]], "one for each row"),
        (2, "one for each row"),
        ("balanced", "one for each row"),
        (["1", "2"], "not text"),
        (np.array(["1", "2"]), "not text"),
        ([1j, 1], "must be numbers"),
        ([pd.NA, 1], "must be numbers"),
        ([10**400, 1], "must be numbers"),
    ],
)
def test_bad_weights_are_refused(bad, message):
    with pytest.raises(ValueError, match=f"sample_weight .*{message}"):
        Votes([[0], [1]], [0, 1], sample_weight=bad)


def test_a_subset_needs_some_weight():
    with pytest.raises(ValueError, match="zero for every row"):
        Votes([[0], [1]], [0, 1], sample_weight=[0, 1]).subset([0])

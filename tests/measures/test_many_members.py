"""The table of pairs is taken a strip at a time, and a large one in many calls."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from fastens import Votes, batch_diversity
from fastens.measures import _pairs
from fastens_kernels.measures.pairs import STRIP
from tests.measures.helpers import draw
from tests.reference import measures as twin


def oracle(n_rows, n_members):
    predictions, y = draw(n_rows, n_members)
    correct = predictions == y[:, None]
    correct[:, n_members // 2] = True  # its pairs are undefined
    return correct


@pytest.mark.parametrize("undefined", [None, 0.5])
@pytest.mark.parametrize("n_members", [STRIP, STRIP + 3])
def test_strips_give_the_twin_s_means(n_members, undefined):
    correct = oracle(70, n_members)
    expected = twin.pair_means(correct, undefined)
    assert Votes.from_oracle(correct).diversity(expected, undefined) == pytest.approx(expected)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("n_rows", "n_members"), [(1, STRIP + 1), (700, 300), (20_000, 131)])
@pytest.mark.parametrize("words", [1 << 12, 1 << 20])
def test_the_length_of_a_call_changes_no_bit(monkeypatch, n_rows, n_members, weighted, words):
    correct = oracle(n_rows, n_members)
    weights = 1 + np.arange(n_rows) % 5 if weighted else None
    at_once = batch_diversity(correct[None], undefined=0, sample_weight=weights)
    monkeypatch.setattr(_pairs, "_WORDS_A_CALL", words)
    votes = Votes.from_oracle(correct, sample_weight=weights)
    for name, value in votes.diversity(undefined=0).items():
        assert_array_equal(value, at_once[name][0], name)
    assert_array_equal(votes.contingency().n11, (correct.T * votes.sample_weight) @ correct)


def test_many_members_are_measured_in_brief_calls(monkeypatch):
    sizes = []

    def weigh_pairs(bits, first, start, stop, counts, both):
        sizes.append(len(both) * (first + len(both)) * (stop - start))

    monkeypatch.setattr(_pairs, "weigh_pairs", weigh_pairs)
    Votes._from_bits(np.zeros((5000, 1000), np.uint64), 64_000).diversity()
    assert max(sizes) <= _pairs._WORDS_A_CALL
    assert sum(sizes) >= 5000**2 // 2 * 1000

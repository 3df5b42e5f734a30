"""Measures, contingency tables and margins, against NumPy."""

from functools import partial
from operator import itemgetter

import numpy as np

import fastens
from benchmarks.work import Contest, Side, Target, Verdict, Work, scaled

GRAM = "NumPy float32 Gram matrix"
BYTES = "NumPy, a sum of bytes"
_BLOCK = 4096


def _oracle(n_samples, n_members):
    """Correlated members, right 70% of the time; made in bytes to keep peak memory honest."""
    rng = np.random.default_rng(0)
    draws = rng.integers(200, size=(n_samples, n_members), dtype=np.uint8)
    ease = rng.integers(80, 201, size=(n_samples, 1), dtype=np.uint8)
    return np.less(draws, ease, out=draws.view(np.bool_))


def _gram(correct):
    floats = correct.astype(np.float32)
    return floats.T @ floats


def _blocked_gram(correct):
    return sum(_gram(correct[start : start + _BLOCK]) for start in range(0, len(correct), _BLOCK))


def _same_measures(ours, gram, *, n_samples):
    # float32 counts are exact below 2**24 rows.
    j, k = np.triu_indices(len(gram), 1)
    n11, right = gram[j, k].astype(np.float64), np.diag(gram).astype(np.float64)
    n10, n01 = right[j] - n11, right[k] - n11
    n00 = n_samples - n11 - n10 - n01
    theirs = {
        "q": (n11 * n00 - n10 * n01) / (n11 * n00 + n10 * n01),
        "disagreement": (n10 + n01) / n_samples,
        "double_fault": n00 / n_samples,
    }
    gap = np.max([abs(ours[name] - pairs.mean()) for name, pairs in theirs.items()])
    return Verdict(gap < 1e-9, f"{', '.join(theirs)} differ by at most {gap:.0e}")


def _setup(n_samples, n_members, scale):
    correct = _oracle(scaled(n_samples, scale), n_members)
    check = partial(_same_measures, n_samples=len(correct))
    return Contest(
        Side("fastens", lambda: fastens.Votes.from_oracle(correct).diversity()),
        [
            Side(GRAM, partial(_gram, correct), check=check),
            Side(f"{GRAM}, in blocks", partial(_blocked_gram, correct), check=check),
        ],
    )


def _contingency(scale):
    correct = _oracle(scaled(200_000, scale), 200)

    def check(ours, gram):
        same = np.array_equal(ours.n11, gram)
        return Verdict(same, "the same n11" if same else "another n11")

    return Contest(
        Side("fastens", lambda: fastens.Votes.from_oracle(correct).contingency()),
        [Side(f"{GRAM}, in blocks", partial(_blocked_gram, correct), check=check)],
    )


def _same_margins(ours, theirs):
    gap = np.abs(ours - theirs).max()
    return Verdict(gap < 1e-12, f"margins within {gap:.0e}")


def _margins(scale):
    correct = _oracle(scaled(1_000_000, scale), 100)

    def by_sum():
        return correct.view(np.uint8).sum(axis=1, dtype=np.uint8) / 50 - 1

    return Contest(
        Side("fastens", lambda: fastens.Votes.from_oracle(correct).margins()),
        [Side(BYTES, by_sum, check=_same_margins)],
    )


def _multiclass_margins(scale):
    rng, n_samples = np.random.default_rng(0), scaled(200_000, scale)
    y, weights = rng.integers(10, size=n_samples, dtype=np.uint8), rng.dirichlet(np.ones(100))
    guesses = rng.integers(10, size=(n_samples, 100), dtype=np.uint8)
    predictions = np.where(_oracle(n_samples, 100), y[:, None], guesses)

    def by_class():
        shares = np.array([(predictions == label) @ weights for label in range(10)])
        truth = y == np.arange(10)[:, None]
        return (shares * truth).sum(axis=0) - (shares * ~truth).max(axis=0)

    return Contest(
        Side("fastens", lambda: fastens.Votes(predictions, y, weights).margins()),
        [Side("NumPy, a product a class", by_class, check=_same_margins)],
    )


def _mean(values):
    return float(np.mean(values))


WORK = [
    Work(
        name=name,
        title=f"all 18 measures, {n_samples:,} rows x {n_members:,} members",
        unit="call",
        setup=partial(_setup, n_samples, n_members),
        target=target,
        track=itemgetter("q"),
    )
    for name, n_samples, n_members, target in [
        ("measures-tall", 1_000_000, 100, Target(4, 8, GRAM)),
        ("measures-wide", 100_000, 1_000, Target(4, 6, GRAM)),
        ("measures-many-members", 1_000, 5_000, Target(1, 2, GRAM)),
    ]
]
WORK += [
    Work(
        name="contingency",
        title="every pair's table, 200,000 rows x 200 members, from booleans",
        unit="call",
        setup=_contingency,
        track=lambda tables: _mean(tables.n00),
    ),
    Work(
        name="margins-binary",
        title="margins, 1,000,000 rows x 100 members, from booleans",
        unit="call",
        setup=_margins,
        target=Target(1, 3, BYTES),
        track=_mean,
    ),
    Work(
        name="margins-multiclass",
        title="weighted margins, 200,000 rows x 100 members, from labels of 10 classes",
        unit="call",
        setup=_multiclass_margins,
        track=_mean,
    ),
]

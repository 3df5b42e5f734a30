"""The generalization study with each kind of ensemble, and on two threads."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

import fastens
from benchmarks.peers import generalization as peers
from benchmarks.work import (
    Contest,
    Side,
    Target,
    UnavailableError,
    Verdict,
    Work,
    load_data,
    scaled,
)
from fastens._core.checks import resolve_jobs

MATMUL = "NumPy float32 matmul, the same flops"
BAGGING = "scikit-learn BaggingClassifier"
ADABOOST = "scikit-learn AdaBoostClassifier"
FOREST = "scikit-learn RandomForestClassifier"
TWO_CLASSES = "fastens, 2 of the classes"
BUILT_IN = "fastens, without that measure"
ONE_THREAD = "fastens, 1 thread"

# scikit-learn splits by Gini and breaks ties at random, and its bagging averages probabilities.
# So its ensembles are close kin of the thesis's, not the same: allow this much beyond noise.
_TREE_ALLOWANCE = 0.02


def _study(data, n_replicates, name="fastens", *, n_jobs=1, check=None, **options):
    def call():
        return fastens.studies.generalization(
            data.X, data.y, n_replicates=n_replicates, random_state=0, n_jobs=n_jobs, **options
        )

    return Side(name, call, n_replicates, check)


def _peer(name, function, data, n_replicates, check, **options):
    call = partial(function, data.X, data.y, n_replicates, **options)
    return Side(name, call, n_replicates, check)


def _mean_error(result):
    return float(result.records["test_error"].mean())


def _same_mean_error(result, errors):
    ours, theirs = result.records["test_error"], errors.mean()
    standard_error = ours.std() * math.sqrt(1 / len(ours) + 1 / len(errors))
    tolerance = _TREE_ALLOWANCE + 4 * standard_error
    return Verdict(
        abs(ours.mean() - theirs) <= tolerance,
        f"mean test error {theirs:.3f}, ours {ours.mean():.3f} (tolerance {tolerance:.3f})",
    )


def _same_errors(result, errors):
    # The peer follows the very same definition, so the whole distribution must agree.
    from scipy.stats import ks_2samp

    p = ks_2samp(result.records["test_error"], errors, method="asymp").pvalue
    return Verdict(
        p > 1e-4,
        f"mean test error {errors.mean():.3f}, ours {_mean_error(result):.3f} (KS p = {p:.2g})",
    )


def _same_records(ours, theirs):
    same = ours.records.equals(theirs.records)
    return Verdict(same, "identical records" if same else "different records")


def _linear(scale):
    data, sizes = load_data("breast"), {"n_members": 25, "n_train": 20}
    n_samples, n_features = data.X.shape
    flops_per_ensemble = 2 * sizes["n_members"] * n_samples * (n_features + 1)
    order = scaled(2048, scale ** (1 / 3))  # large and square: BLAS at its best
    a, b, out = np.random.default_rng(0).random((3, order, order), dtype=np.float32)
    return Contest(
        _study(data, scaled(100_000, scale), ensemble="linear", **sizes),
        [
            Side(MATMUL, partial(np.matmul, a, b, out=out), 2 * order**3 / flops_per_ensemble),
            _peer(
                "NumPy, in batches",
                peers.numpy_linear,
                data,
                scaled(10_000, scale),
                _same_errors,
                **sizes,
            ),
        ],
    )


def _tree_work(name, title, target, *, data="breast", n_replicates=100_000, **options):
    def setup(scale):
        dataset = load_data(data)
        rivals = [(target.against, peers.sklearn_estimator, 30)]
        if peers.has_builder() and target.against != FOREST:
            rivals.append(("scikit-learn's private tree builder", peers.sklearn_builder, 200))
        return Contest(
            _study(dataset, scaled(n_replicates, scale), **options),
            [
                _peer(rival, function, dataset, scaled(count, scale), _same_mean_error, **options)
                for rival, function, count in rivals
            ],
        )

    return Work(
        name=name, title=title, unit="ensemble", setup=setup, target=target, track=_mean_error
    )


def _rebuilds(_, result):
    last = result.n_replicates - 1
    same = result.replicate(last).test_votes.error == result.records["test_error"][last]
    return Verdict(same, "the last replicate's votes give its test error")


def _three_classes(scale):
    wine, count = load_data("wine"), scaled(100_000, scale)
    two = replace(wine, X=wine.X[wine.y < 2], y=wine.y[wine.y < 2])
    return Contest(_study(wine, count, check=_rebuilds), [_study(two, count, TWO_CLASSES)])


def spread(correct):
    """Return the standard deviation of the members' accuracies."""
    return correct.mean(axis=1).std(axis=1)


def _own_measure(scale):
    def same_but_for_it(ours, theirs):
        same = ours.records.drop(columns="spread").equals(theirs.records)
        return Verdict(same, "the other columns are " + ("identical" if same else "different"))

    study = partial(_study, load_data("breast"), scaled(100_000, scale))
    ours = study(measures=("abs_margin", "q", spread))
    return Contest(ours, [study(BUILT_IN, check=same_but_for_it)])


def _threads(scale):
    if resolve_jobs(-1) < 2:
        raise UnavailableError("needs 2 cores")
    study = partial(_study, load_data("breast"), scaled(200_000, scale), ensemble="linear")
    return Contest(study("fastens, 2 threads", n_jobs=2), [study(ONE_THREAD, check=_same_records)])


WORK = [
    Work(
        name="generalization-linear",
        title="25 random linear classifiers, breast",
        unit="ensemble",
        setup=_linear,
        target=Target(0.55, 0.8, MATMUL),
        track=_mean_error,
    ),
    _tree_work(
        "generalization-stumps",
        "25 bagged stumps, breast",
        Target(2_000, 8_000, BAGGING),
        ensemble="bagged-stumps",
        n_members=25,
        n_train=20,
    ),
    _tree_work(
        "generalization-trees",
        "25 bagged trees, breast",
        Target(1_500, 8_000, BAGGING),
        ensemble="bagged-trees",
        n_members=25,
        n_train=20,
    ),
    _tree_work(
        "generalization-deep-trees",
        "25 bagged trees, diabetes, 100 training rows",
        Target(150, 700, BAGGING),
        data="diabetes",
        n_replicates=5_000,
        ensemble="bagged-trees",
        n_members=25,
        n_train=100,
    ),
    _tree_work(
        "generalization-adaboost",
        "AdaBoost of 15 stumps, breast",
        Target(300, 1_500, ADABOOST),
        ensemble="adaboost",
        n_members=15,
        n_train=20,
    ),
    _tree_work(
        "generalization-forest",
        "forests of 25 trees, wine, 30 training rows",
        Target(1_000, 2_500, FOREST),
        data="wine",
        n_replicates=30_000,
        ensemble="forest",
        n_members=25,
        n_train=30,
    ),
    Work(
        name="generalization-classes",
        title="the linear study on wine's 3 classes against 2",
        unit="ensemble",
        setup=_three_classes,
        target=Target(1 / 4, 1 / 3, TWO_CLASSES),
        track=_mean_error,
    ),
    Work(
        name="generalization-own-measure",
        title="the linear study with a measure in NumPy, breast",
        unit="ensemble",
        setup=_own_measure,
        target=Target(1 / 3, 1 / 2, BUILT_IN),
    ),
    Work(
        name="threads",
        title="the linear study on 2 threads against 1",
        unit="ensemble",
        setup=_threads,
        target=Target(1.7, 1.85, ONE_THREAD),
    ),
]

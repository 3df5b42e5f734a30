"""Seeded results of public calls on tame numbers, and how two sets of them are compared.

A recorded case stays as it is; something new gets a new case. Each pair of a model and a learner
is a compilation, so the pairs are those that other tests use.
"""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd
from sklearn.base import clone

from fastens import (
    Votes,
    batch_diversity,
    bounds,
    datasets,
    decompositions,
    drift,
    ensembles,
    learners,
    online,
    pruning,
    studies,
)
from fastens.learners import (
    MLP,
    CategoricalNB,
    DecisionTree,
    GaussianNB,
    HoeffdingTree,
    LinearSVM,
    Perceptron,
)

# Tolerances, both absolute and relative.
DOUBLE = 1e-6  # the seven digits that are recorded
SINGLE = 1e-3  # a model in single precision, whose rounding builds up as it learns
ONE_VOTE = 5e-3  # a mean over 500 rows, in which rounding has turned one close vote

CASES = {}


def case(function):
    CASES[function.__name__] = function
    return function


def computed(name):
    """The case's results, each as a flat list."""
    return dict(flattened(CASES[name]()))


def flattened(results, prefix=""):
    for name, value in results.items():
        if hasattr(value, "_asdict"):
            value = value._asdict()
        if isinstance(value, Mapping | pd.DataFrame):
            yield from flattened(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", [rounded(each) for each in np.ravel(value).tolist()]


def rounded(value):
    return float(f"{value:.7g}") if isinstance(value, float) else value


def changes(name, old, new):
    """Sentences on the recorded results of a case that are gone or differ."""
    for key, before in old.items():
        tolerance = SINGLE if name.startswith(("batch", "stream", "study")) else DOUBLE
        if key not in new:
            yield f"{key} is gone"
        elif not agree(before, new[key], ONE_VOTE if key.startswith("curve.") else tolerance):
            yield f"{key} was {before}, and is {new[key]}"


def agree(before, after, tolerance):
    if len(before) != len(after) or not all(isinstance(value, float) for value in before):
        return before == after
    return np.allclose(after, before, rtol=tolerance, atol=tolerance, equal_nan=True)


def sea():
    X, y = datasets.make_sea(3000, period=1000, random_state=1)
    return X.round(3), y  # rounded, so that every processor starts from the same numbers


def waves():
    """Three classes, of which two swap half way, with 3% of the cells missing."""
    X, y = datasets.make_waveform(3000, random_state=2)
    X = X[:, 4:17:2].round(3)
    X.flat[::33] = np.nan
    return X, np.where((np.arange(3000) >= 1500) & (y < 2), 1 - y, y)


def table(n_classes):
    X, y = datasets.make_waveform(400, random_state=3)
    return X[:, 4:17:2].round(3), y % n_classes


def some_votes(n_classes, weighted):
    """Nine members, each of which guesses on the rows where one feature is high."""
    X, y = datasets.make_waveform(300, random_state=4)
    X, y = X.round(3), y % n_classes
    guesses = np.abs(X[:, :9] * 1000).round().astype(int) % n_classes
    predictions = np.where(X[:, 6:15] > np.linspace(2.5, 4, 9), guesses, y[:, None])
    return Votes(predictions, y, np.sqrt(np.arange(2, 11)) if weighted else None)


def of_votes(n_classes, weighted):
    votes = some_votes(n_classes, weighted)
    found = {
        "error": votes.error,
        "weights": votes.weights,
        "member_accuracies": votes.member_accuracies,
        "margins": votes.margins()[:20],
        "diversity": votes.diversity(),
        "intervals": votes.intervals(n_resamples=200, random_state=0),
        "pairwise": votes.pairwise("q")[0, 1:],
        "contingency": np.ravel(votes.contingency())[::13],
        "subset": votes.subset(range(50), [4, 0, 2]).diversity(["q", "disagreement"]),
        "error_by_size": pruning.error_by_size(votes, [8, 0, 3, 5, 1]),
        "kappa_error": {
            name: values[:8] for name, values in pruning.kappa_error(votes)._asdict().items()
        },
        "information": decompositions.information_diversity(votes),
        "minimum_margin": bounds.minimum_margin(votes),
        "chebyshev_bound": bounds.chebyshev_bound(votes),
        "cantelli_bound": bounds.cantelli_bound(votes),
    }
    for method in ("kappa", "hull", "pareto", "gasen", "reduced_error", "margin_distance"):
        found[f"prune.{method}"] = pruning.prune(votes, method=method, random_state=0)
    return found


CASES["votes"] = partial(of_votes, 2, weighted=False)
CASES["votes-weighted-3-classes"] = partial(of_votes, 3, weighted=True)


@case
def theory():
    votes, (X, y) = some_votes(2, weighted=False), table(2)
    return {
        "adaboost_training": bounds.adaboost_training_bound([0.1, 0.3, 0.4]),
        "added_error": bounds.added_error_estimate(0.1, 9, correlation=0.3),
        "breiman": [bounds.breiman_bound(votes), bounds.breiman_estimate(votes)],
        "patterns": [bounds.success_pattern_bound(votes), bounds.failure_pattern_bound(votes)],
        "geometric": bounds.geometric_margins(X[:5], y[:5], np.arange(7), -40),
        "independent": bounds.independent_errors_estimate(0.6, 9),
        "schapire": bounds.schapire_bound(votes, 1, threshold=0.5),
        "good_bad": decompositions.good_bad_diversity(votes),
        "ambiguity": decompositions.regression_ambiguity(X[:, 1:], X[:, 0]),
        "batch_diversity": batch_diversity(votes.correct.reshape(3, 100, 9)),
    }


@case
def batch_bias_variance():
    X, y = table(3)
    model = ensembles.Bagging(DecisionTree(), 5)
    trials = decompositions.resample_members(
        model, X[:200], y[:200], X[200:], n_trials=4, random_state=0
    )
    return {"zero_one": decompositions.bias_variance_diversity(trials, y[200:], loss="zero_one")}


def of_generator(make):
    sample = make(600, random_state=0)
    X, y = sample
    return {
        "last": X[-1],
        "means": X.mean(axis=0),
        "labels": "".join(map(str, y[::10])),
        "counts": np.bincount(y),
        "drifts": sample.drifts,
    }


GENERATORS = {
    "checkerboard": datasets.make_checkerboard,
    "gauss": datasets.make_gauss,
    "hyperplane": datasets.make_hyperplane,
    "plane": datasets.make_plane,
    "rotating-checkerboard": partial(datasets.make_rotating_checkerboard, period=500),
    "sea": partial(datasets.make_sea, period=200, width=50),
    "stagger": datasets.make_stagger,
    "waveform": partial(datasets.make_waveform, n_drifting=5, period=300),
    "feature-swap": lambda n, **seed: datasets.make_feature_swap(
        *table(3), overlap=2, n_samples=n, **seed
    ),
}
CASES |= {f"make-{name}": partial(of_generator, make) for name, make in GENERATORS.items()}


@case
def built_in_data():
    found = {name: datasets.load(name) for name in ("breast", "iris", "gauss", "stagger")}
    return {
        name: {
            "shape": data.X.shape,
            "mean": data.X.mean(),
            "counts": np.bincount(data.y),
            "label": data.label,
        }
        for name, data in found.items()
    }


def of_detector(detector):
    uniform = datasets.make_checkerboard(4000, random_state=5)[0][:, 0].round(6) / 2 + 0.5
    errors = uniform < np.repeat([0.1, 0.5, 0.15, 0.7], 1000)
    fresh = clone(detector)
    warned = [fresh.update(error).warning_detected for error in errors]
    return {"alarms": detector.scan(errors), "n_warnings": sum(warned)}


DETECTORS = {
    "adwin": drift.ADWIN(),
    "ddm": drift.DDM(),
    "eddm": drift.EDDM(),
    "scheduled": drift.Scheduled([5], period=900, detector=drift.DDM()),
}
CASES |= {f"detector-{name}": partial(of_detector, each) for name, each in DETECTORS.items()}


def seeded(model):
    model = clone(model)
    return model.set_params(random_state=7) if "random_state" in model.get_params() else model


def answers(model, X):
    asked = ["predict", "predict_proba"]
    stated = [
        "classes_",
        "drifts_",
        "estimator_errors_",
        "estimator_weights_",
        "n_leaves_",
        "n_samples_seen_",
        "stop_reason_",
    ]
    found = {name: getattr(model, name)(X) for name in asked if hasattr(model, name)}
    return found | {name: getattr(model, name) for name in stated if hasattr(model, name)}


def readable_by(model, X):
    return X.round() if "CategoricalNB" in repr(model) else X


def of_batch(model, n_classes):
    X, y = table(n_classes)
    X = readable_by(model, X)
    model = seeded(model).fit(X[:300], y[:300])
    found = answers(model, X[300:306]) | {"labels": "".join(map(str, model.predict(X[300:])))}
    if not isinstance(model, HoeffdingTree):
        found["weighted"] = answers(model.fit(X[:300], y[:300], 1 + np.arange(300) % 3), X[300:303])
    return found


EAGER = HoeffdingTree(grace_period=15, delta=0.1, tie_threshold=0.3)
BATCH = {
    "stump": learners.DecisionStump(),
    "tree": DecisionTree(),
    "gaussian-bayes": GaussianNB(),
    "categorical-bayes": CategoricalNB(),
    "perceptron": Perceptron(),
    "mlp": MLP(),
    "svm": LinearSVM(),
    "hoeffding": EAGER,
    "random-linear": learners.RandomLinear(),
    "bagging": ensembles.Bagging(),
    "bagged-mlps": ensembles.Bagging(MLP(), 4, max_features=3),
    "adaboost": ensembles.AdaBoost(),
    "boosted-trees": ensembles.AdaBoost(DecisionTree(max_depth=2), 8),
}
TWO_CLASSES = {"divboost": ensembles.DivBoost()} | {
    f"anyboost-{loss}": ensembles.AnyBoost(n_estimators=8, loss=loss)
    for loss in ("exponential", "polynomial", "gaussian", "sigmoid")
}
CASES |= {f"batch-{name}": partial(of_batch, model, 3) for name, model in BATCH.items()}
CASES |= {f"batch-{name}": partial(of_batch, model, 2) for name, model in TWO_CLASSES.items()}


def of_stream(model, stream):
    X, y = stream()
    X, model = readable_by(model, X), seeded(model)
    curve = online.prequential(model, X, y, window=500).curve
    kept = curve.filter(["accuracy", "margin", "disagreement"])
    return {
        "curve": kept,
    } | answers(model, X[-6:])


NERVOUS = drift.DDM(min_samples=10, warning_threshold=1.6, drift_threshold=2.4)
ONLINE = {
    "bayes": GaussianNB(),
    "tree": HoeffdingTree(grace_period=50, delta=0.01, tie_threshold=0.15),
    "bagging": online.OnlineBagging(CategoricalNB(), 5, voting="soft"),
    "adaboost": online.OnlineAdaBoost(GaussianNB(), 5),
    "divboost": online.OnlineDivBoost(),
    "divboost-diverse": online.OnlineDivBoost(MLP(), 5, target_margin=0.4, voting="soft"),
    "adaptive": online.AdaptiveDivBoost(Perceptron(), 5, detector=NERVOUS),
    "diverse-bagging": online.DiverseBagging(MLP(), 5, detector=drift.Scheduled([1500])),
    "dwm": online.DWM(GaussianNB(), period=20),
    "dwm-capped": online.DWM(GaussianNB(), beta=0.5, max_estimators=3, voting="soft"),
    "reset": online.ResetOnDrift(GaussianNB(), detector=NERVOUS, standby=True),
    "replace": online.ResetOnDrift(online.OnlineDivBoost(MLP(), 3)),
    "bagged-resets": online.OnlineBagging(
        online.ResetOnDrift(Perceptron(), detector=drift.EDDM()), 5
    ),
    "adob": online.ADOB(online.ResetOnDrift(EAGER, detector=drift.DDM(), standby=True), 4),
    "bole": online.BOLE(online.ResetOnDrift(EAGER, detector=NERVOUS, standby=True), 4),
    "aceboost": online.AceBoost(LinearSVM(), 5, detector=NERVOUS),
    "ddd": online.DDD(Perceptron(), 5, detector=NERVOUS),
    "previous": online.WithPreviousLabel(online.OnlineDivBoost(MLP(), 5)),
}
CASES |= {
    f"stream-{name}-{stream.__name__}": partial(of_stream, model, stream)
    for name, model in ONLINE.items()
    for stream in (sea, waves)
}


@case
def stream_scores():
    X, y = waves()
    run = online.prequential(
        GaussianNB(), X[:1000], y[:1000], window=250, delay=10, holdout=(X[1000:1200], y[1000:1200])
    )
    names = ["n_samples", "accuracy", "kappa", "kappa_temporal", "no_change_accuracy"]
    return {"curve": run.curve} | {name: getattr(run, name) for name in names}


def of_study(study):
    """The mean of each column of the records and of the table, which any changed record moves."""
    result = study(n_replicates=study.keywords.get("n_replicates", 3), random_state=0)
    frames = {"records": result.records, "table": result.table}
    return {
        name: {"n_rows": len(frame), **frame.mean(numeric_only=True)}
        for name, frame in frames.items()
    }


def on_table(study, **options):
    return study(*table(2), **options)


BOOSTED = ("adaptive-divboost", "keep", "replace")
STUDIES = {
    f"generalization-{ensemble}": partial(
        on_table, studies.generalization, ensemble=ensemble, n_replicates=300
    )
    for ensemble in ("linear", "bagged-stumps", "bagged-trees", "adaboost")
} | {
    "polynomial": partial(on_table, studies.polynomial, degrees=[2, 8]),
    "margins": partial(on_table, studies.margins, targets=[0.5, 1.5]),
    "tradeoff": partial(on_table, studies.tradeoff, values=[0.1, 1], n_train=[10, 40]),
    "adaptation": partial(
        on_table, studies.adaptation, models=BOOSTED, overlaps=[0, 2], n_after=12
    ),
    "detection": partial(
        studies.detection, "plane", models=BOOSTED, detector=NERVOUS, n_replicates=20
    ),
    "aceboost": partial(studies.aceboost, "waveform", n_samples=730),
    "run": partial(studies.run, lambda rng: {"bits": int(rng.bit_generator.random_raw()) % 1000}),
}
CASES |= {f"study-{name}": partial(of_study, study) for name, study in STUDIES.items()}

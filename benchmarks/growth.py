"""Multiply each size of a call by ten, and set its growth beside what the algorithm needs."""

import argparse
import io
import sys
import tracemalloc
from collections.abc import Callable
from functools import partial
from time import process_time
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone
from threadpoolctl import threadpool_limits

import fastens
from fastens import datasets, decompositions, drift, ensembles, learners, online, pruning, studies
from fastens.measures import Votes, read_predictions, read_votes

_SLACK = 1.2  # ten times the input may cost twelve times as much
_SECONDS = 0.05  # a short call is repeated for this long, and its best time kept
_SMALL = 1e6  # bytes, below which growth in memory is not marked
_CHUNK = 1_000  # rows of a stream that come at a time

Call = Callable[[], Any]
Sizes = dict[str, tuple[int, float, float]]


class Case(NamedTuple):
    """``make(**sizes)`` returns the call. `sizes` maps each to (base, time need, memory need).

    A need is the factor by which the algorithm's largest term grows.
    """

    make: Callable[..., Call]
    sizes: Sizes


def _table(rows: int, features: int = 3, classes: int = 2, categories: int = 0) -> tuple[Any, Any]:
    """Noisy classes, so that no ensemble stops early and no tree stays small.

    With `categories`, three more columns have that many each, and tell a little of the class.
    """
    rng = np.random.default_rng(0)
    y = rng.permutation(rows) % classes
    X = rng.normal(size=(rows, features))
    X[:, :3] += 0.7 * rng.normal(size=(classes, 3))[y]
    if not categories:
        return X, y
    codes = (rng.integers(categories * 3 // 4, size=(3, rows)) + y * (categories // 4)) % categories
    columns = {name: pd.Categorical(own) for name, own in zip("abc", codes, strict=True)}
    return pd.DataFrame(X).add_prefix("x").assign(**columns), y


def _predictions(rows: int, members: int, classes: int) -> tuple[Any, Any]:
    rng = np.random.default_rng(0)
    y, guesses = rng.integers(classes, size=rows), rng.integers(classes, size=(rows, members))
    return np.where(rng.random((rows, members)) < 0.4, y[:, None], guesses), y


def _probabilities(rows: int, members: int, classes: int = 2) -> tuple[Any, Any]:
    rng = np.random.default_rng(0)
    y, odds = rng.permutation(rows) % classes, rng.exponential(size=(rows, members, classes))
    odds[np.arange(rows), :, y] += 0.3 * rng.exponential(size=(rows, 1))
    return odds / odds.sum(axis=2, keepdims=True), y


def _votes(rows: int, members: int, classes: int, weighted: bool = False) -> Call:
    weights = np.linspace(1, 2, rows) if weighted else None
    return partial(Votes, *_predictions(rows, members, classes), sample_weight=weights)


def _on_votes(
    function: Any, rows: int, members: int, classes: int = 2, weighted: bool = False, **options: Any
) -> Call:
    return partial(function, _votes(rows, members, classes, weighted)(), **options)


def _intervals(replicates: int, **sizes: Any) -> Call:
    return _on_votes(Votes.intervals, **sizes, n_resamples=replicates, random_state=0)


def _batch(rows: int, members: int, replicates: int) -> Call:
    correct = np.random.default_rng(0).integers(3, size=(replicates, rows, members), dtype="u1")
    return partial(fastens.batch_diversity, correct > 0)


def _prune(method: str, *, members: Any, classes: Any = (3, 1, 1)) -> Case:
    make = partial(_on_votes, pruning.prune, n_members=10, method=method, random_state=0)
    return Case(make, {"rows": (5_000, 10, 10), "members": members, "classes": classes})


def _blend(metric: Any, steps: int = 20, folds: int | None = None, **sizes: int) -> Call:
    predictions, y = _probabilities(**sizes)
    if "classes" not in sizes:
        predictions = predictions[..., 1].copy()
    return partial(fastens.blend, predictions, y, metric, steps, cv=folds, random_state=0)


def _own_loss(y: Any, prediction: Any) -> float:
    return float(np.mean((y - prediction) ** 4))


def _agreement(rows: int, members: int, classes: int, level: str = "nominal") -> Call:
    """Every figure of a panel, after a fixed number of Dawid and Skene's rounds."""
    verdicts = _predictions(rows, members, classes)[0]
    return lambda: _figures(fastens.agreement(verdicts, level=level, max_iter=20, tol=0))


def _crowd(rows: int, members: int) -> Call:
    """A long table in which five of many judges see each item."""
    judges = (np.random.default_rng(0).integers(members, size=(rows, 1)) + np.arange(5)) % members
    columns = {"item": np.arange(rows).repeat(5), "judge": judges.ravel()}
    table = pd.DataFrame(columns | {"verdict": _predictions(rows, 5, 3)[0].ravel()})
    names = {name: name for name in table}
    return lambda: _figures(fastens.agreement(table, **names, max_iter=20, tol=0))


def _figures(panel: Any) -> Any:
    return panel.table, panel.items, panel.krippendorff_alpha, panel.effective_members


def _study(study: Any, members: int = 25, replicates: int = 500, **sizes: int) -> Call:
    options = {"n_members": members, "n_replicates": replicates, "random_state": 0, "n_jobs": 1}
    return partial(study, *_table(**sizes), **options)


def _generalization(ensemble: str, sizes: Sizes, **options: Any) -> Case:
    study = partial(studies.generalization, ensemble=ensemble, **options)
    return Case(partial(_study, study), sizes)


def _sweep(tables: int, points: int, replicates: int) -> Call:
    data = dict.fromkeys(map(str, range(tables)), _table(200))
    grid = {"undefined": np.linspace(0, 1, points).tolist()}
    options = {"n_replicates": replicates, "random_state": 0, "n_jobs": 1}
    return lambda: studies.sweep(studies.generalization, data, grid, **options).table


def _sized(model: Any, members: int | None = None, window: int | None = None) -> Any:
    """Return a seeded copy of a model, with these sizes under whatever names it gives them."""
    values = {"random_state": 0, "n_estimators": members, "max_estimators": members}
    values |= {"window": window, "batch_size": window, "max_rows": window}
    own = model.get_params(deep=False)
    return clone(model).set_params(
        **{k: v for k, v in values.items() if k in own and v is not None}
    )


def _fit(model: Any, members: int | None = None, **sizes: int) -> Call:
    return partial(_sized(model, members).fit, *_table(**sizes))


def _predict(model: Any, rows: int, members: int, **sizes: int) -> Call:
    fitted = _fit(model, members, rows=1_000, **sizes)()
    return partial(fitted.predict, _table(rows, **sizes)[0])


def _stream(
    model: Any, members: int | None = None, window: int | None = None, **sizes: int
) -> Call:
    (X, y), model = _table(**sizes), _sized(model, members, window)
    chunks = _chunks(X, y, _CHUNK)
    return lambda: online.prequential(clone(model), chunks, keep_predictions=False)


def _stack(members: int, **sizes: int) -> Call:
    return _stream(online.OnlineStacking([learners.GaussianNB()] * members), **sizes)


def _long_stream(rows: int, classes: int = 3, chunk: int | None = None, **options: Any) -> Call:
    X, y = _table(rows, 10, classes)
    data = [_chunks(X, y, chunk)] if chunk else [X, y]
    options |= {"keep_predictions": False}
    return lambda: online.prequential(learners.GaussianNB(), *data, **options)


def _chunks(X: Any, y: Any, size: int) -> list[tuple[Any, Any]]:
    return [(X[i : i + size], y[i : i + size]) for i in range(0, len(y), size)]


def _dicts(**sizes: int) -> Call:
    """Row by row, with categories that keep coming."""
    X, y = _table(**sizes)
    rows = X.astype(dict.fromkeys("abc", str)).to_dict("records")

    def call() -> None:
        model = learners.LogisticRegression(random_state=0)
        for x, label in zip(rows, y, strict=True):
            model.predict_proba_one(x)
            model.learn_one(x, label)

    return call


def _scan(detector: Any, rows: int) -> Call:
    errors = np.random.default_rng(0).random(rows) < 0.2
    return lambda: clone(detector).scan(errors)


def _file(form: str, read: Any, **sizes: int) -> Call:
    X, y = _table(**sizes)
    frame = pd.DataFrame(X).round(6).add_prefix("x").assign(label=y)
    kinds = dict.fromkeys(frame, "numeric")
    for name in [*frame.select_dtypes("category"), "label"]:
        frame[name] = "v" + frame[name].astype(str)
        kinds[name] = f"{{{','.join(frame[name].unique())}}}"
    text = frame.to_csv(index=False, header=form == "csv")
    if form == "arff":
        header = "".join(f"@attribute {name} {kind}\n" for name, kind in kinds.items())
        text = f"@relation r\n{header}@data\n{text}"
    return partial(_read, read, text.encode())


def _members_file(read: Any, rows: int, members: int, classes: int) -> Call:
    predictions, y = _probabilities(rows, members, classes)
    names = [f"model{i}_{k}" for i in range(members) for k in range(classes)]
    frame = pd.DataFrame(predictions.reshape(rows, -1).round(6), columns=names).assign(label=y)
    return partial(_read, read, frame.to_csv(index=False).encode())


def _read(read: Any, content: bytes) -> Any:
    return read(io.BytesIO(content))


def _count_chunks(file: Any) -> int:
    return sum(1 for _ in datasets.read_chunks(file))


def _linear(**bases: int) -> Sizes:
    """Return sizes of which ten times as much needs ten times the time and the memory."""
    return {size: (base, 10, 10) for size, base in bases.items()}


def _sorted(rows: int) -> Sizes:
    """Return rows that must be sorted, which adds a logarithm."""
    return {"rows": (rows, 13, 10)}


def _with_categories(name: str, make: Any, sizes: Sizes, memory: float = 10) -> dict[str, Case]:
    """Return a case, and another for its categories, with few features and rows enough for all."""
    fixed = {size: sizes[size][0] for size in sizes if size != "features"} | {"rows": 10_000}
    categories = Case(partial(make, **fixed), {"categories": (300, 10, memory)})
    return {name: Case(make, sizes), f"{name}-categories": categories}


def _fitting(name: str, model: Any, rows: int, **changes: Any) -> dict[str, Case]:
    sizes = _sorted(rows) | _linear(members=20, features=30, classes=10)
    return _with_categories(f"fit-{name}", partial(_fit, model), sizes | changes)


def _streaming(
    name: str, model: Any, rows: int, grows: float = 1, **changes: Any
) -> dict[str, Case]:
    sizes = {"rows": (rows, 10, grows), **_linear(features=50, classes=10)}
    if model.get_params(deep=False).keys() & {"n_estimators", "max_estimators"}:
        sizes |= _linear(members=20)
    # Only the many categories outlast the first chunk, and a model that grows is held twice.
    return _with_categories(f"stream-{name}", partial(_stream, model), sizes | changes, memory=20)


_VOTES = {"rows": (20_000, 10, 10), "members": (30, 10, 10), "classes": (3, 1, 1)}
_PAIRS = {"rows": (20_000, 10, 1), "members": (50, 100, 100)}
_BLEND = _linear(rows=20_000, members=50) | {"steps": (30, 10, 1)}
# Every pair of judges has a kappa, and every judge a table of classes by classes.
_PANEL = _linear(rows=10_000) | {"members": (20, 100, 100), "classes": (10, 100, 100)}
_STUDY = _linear(rows=1_000, features=30, replicates=200, classes=3)
_STUDY |= {"members": (25, 100, 100)}  # Q is a mean over pairs
_STUDIED = ("linear", "bagged-stumps", "bagged-trees", "adaboost")
_FORESTS = ("forest", "extra-trees", "subspaces")
_BOOSTING = _sorted(20_000) | _linear(members=50, features=20)
_FILE = _linear(rows=20_000, features=20, classes=10)
_MEMBERS_FILE = _linear(rows=5_000, members=20, classes=3)
_WINDOW, _FEW = (500, 10, 10), (5, 10, 10)
_TREE = learners.DecisionTree(max_depth=5)

CASES = {
    "votes": Case(_votes, _VOTES),
    "margins": Case(partial(_on_votes, Votes.margins), _VOTES | {"members": (30, 10, 1)}),
    "contingency": Case(partial(_on_votes, Votes.contingency), _PAIRS),
    "diversity": Case(partial(_on_votes, Votes.diversity), _PAIRS),
    "diversity-multiclass": Case(
        partial(_on_votes, Votes.diversity), _PAIRS | {"classes": (3, 1, 1)}
    ),
    "batch-diversity": Case(
        _batch, {"rows": (200, 10, 1), "members": (15, 100, 100), "replicates": (1_000, 10, 10)}
    ),
    "intervals": Case(
        _intervals,
        {
            "rows": (2_000, 10, 10),
            "members": (20, 100, 100),
            "classes": (3, 1, 1),
            "replicates": (100, 10, 10),
        },
    ),
    # Kappa compares labels bit by bit: 5 bits for 30 classes, and 2 for 3.
    "prune-kappa": _prune("kappa", members=(30, 100, 100), classes=(3, 2.5, 2.5)),
    "prune-hull": _prune("hull", members=(30, 100, 100), classes=(3, 2.5, 2.5)),
    "prune-gasen": _prune("gasen", members=(20, 100, 100)),
    "prune-reduced-error": _prune("reduced_error", members=(30, 10, 10), classes=(3, 1, 10)),
    "prune-margin-distance": _prune("margin_distance", members=(30, 10, 10)),
    "diversity-weighted": Case(partial(_on_votes, Votes.diversity, weighted=True), _PAIRS),
    "information-subsets": Case(
        partial(_on_votes, decompositions.information_diversity, subset_size=2),
        _linear(rows=2_000, classes=3) | {"members": (8, 1000, 100)},  # each member with each pair
    ),
    **{
        f"blend-{metric.replace('_', '-')}": Case(partial(_blend, metric), _BLEND)
        for metric in ("log_loss", "roc_auc", "accuracy", "mae")
    },
    # Squared errors go through the members' Gram matrix, after which a step reads no row.
    **{
        f"blend-{metric}": Case(partial(_blend, metric), _BLEND | {"members": (50, 100, 10)})
        for metric in ("brier", "rmse")
    },
    **{
        f"blend-{metric.replace('_', '-')}-classes": Case(
            partial(_blend, metric), _linear(rows=3_000, members=20, classes=10)
        )
        for metric in ("log_loss", "brier", "roc_auc", "accuracy")
    },
    "blend-own-metric": Case(partial(_blend, _own_loss), _BLEND | _linear(rows=2_000)),
    "blend-folds": Case(partial(_blend, "log_loss"), _linear(rows=5_000, members=30, folds=3)),
    "agreement": Case(_agreement, _PANEL),
    "agreement-ordinal": Case(partial(_agreement, level="ordinal"), _PANEL),
    "agreement-crowd": Case(_crowd, _linear(rows=10_000) | {"members": (300, 100, 100)}),
    **{f"study-{kind}": _generalization(kind, _STUDY) for kind in _STUDIED + _FORESTS},
    "study-all-measures": _generalization("linear", _STUDY, measures="all"),
    # Up to 100 categories become 0/1 columns.
    **{
        f"study-{kind}-categories": _generalization(kind, _linear(rows=1_000, categories=10))
        for kind in ("linear", "forest")
    },
    "study-noise": Case(
        partial(_study, partial(studies.noise, rates=[0.1])),
        _sorted(2_000) | _linear(features=20, replicates=2) | {"members": (20, 100, 100)},
    ),
    "sweep": Case(_sweep, _linear(tables=4, points=4, replicates=1_000)),
    **_fitting("bagging", ensembles.Bagging(_TREE), 3_000),
    **_fitting("adaboost", ensembles.AdaBoost(_TREE), 3_000),
    "fit-anyboost": Case(partial(_fit, ensembles.AnyBoost()), _BOOSTING),
    "fit-arc-gv": Case(partial(_fit, ensembles.ArcGV()), _BOOSTING),
    # Each round solves a program with a constraint for every member so far.
    "fit-lpboost": Case(
        partial(_fit, ensembles.LPBoost()),
        _sorted(500) | _linear(features=20) | {"members": (10, 100, 10)},
    ),
    **_fitting("random-forest", ensembles.RandomForest(oob_score=True), 3_000),
    **_fitting("extra-trees", ensembles.RandomForest(extra_trees=True), 3_000),
    **_fitting("rotation-forest", ensembles.RotationForest(_TREE), 2_000),
    # Each trial asks every member so far about new rows.
    **_fitting("decorate", ensembles.Decorate(_TREE), 1_000, members=(8, 100, 10)),
    **_fitting("label-switching", ensembles.LabelSwitching(_TREE), 2_000),
    **_fitting("negative-correlation", ensembles.NegativeCorrelation(n_epochs=3), 2_000),
    "fit-negative-correlation-regressor": Case(
        partial(_fit, ensembles.NegativeCorrelationRegressor(n_epochs=3)),
        _linear(rows=2_000, members=20, features=50),
    ),
    **{
        f"predict-{name}": Case(
            partial(_predict, model), _linear(rows=10_000, members=15, features=30, classes=10)
        )
        for name, model in {
            "bagging": ensembles.Bagging(_TREE),
            "random-forest": ensembles.RandomForest(),
            "rotation-forest": ensembles.RotationForest(_TREE),
            "negative-correlation": ensembles.NegativeCorrelation(n_epochs=1),
        }.items()
    },
    # Whole arrays are checked, and their labels coded, before any row is learned.
    "stream-arrays": Case(_long_stream, _linear(rows=100_000)),
    "stream-chunks": Case(partial(_long_stream, chunk=10_000), {"rows": (100_000, 10, 1)}),
    "stream-metrics": Case(
        partial(_long_stream, chunk=10_000, metrics=["log_loss", "roc_auc", "f1"]),
        {"rows": (100_000, 10, 1)} | _linear(classes=10),
    ),
    "stream-dicts": Case(_dicts, {"rows": (2_000, 10, 1)} | _linear(features=20, categories=50)),
    **_streaming("bagging", online.OnlineBagging(learners.GaussianNB()), 3_000),
    **_streaming("divboost", online.OnlineDivBoost(learners.MLP()), 3_000),
    **_streaming("logistic", learners.LogisticRegression(), 5_000),
    **_streaming("logistic-bins", learners.LogisticRegression(n_bins=8), 5_000),
    **_streaming("mlp-replay", learners.MLP(activation="relu", n_replays=2), 10_000),
    **_streaming("nearest-mean", learners.NearestMean(), 10_000),
    **_streaming("k-neighbors", learners.KNeighbors(), 6_000, window=_WINDOW),
    **_streaming("k-neighbors-scales", learners.KNeighbors(learn_scales=True), 3_000),
    **_streaming("sam-k-neighbors", learners.SAMKNeighbors(), 6_000, window=_WINDOW),
    **_streaming("incremental-tree", learners.IncrementalTree(), 1_000, window=(50, 10, 10)),
    # Hoeffding trees grow with the rows, until they reach max_leaves.
    **_streaming("adaptive-tree", learners.HoeffdingAdaptiveTree(), 10_000, grows=10),
    **_streaming(
        "adaptive-random-forest", online.AdaptiveRandomForest(), 2_000, grows=10, members=_FEW
    ),
    **_streaming("random-patches", online.RandomPatches(), 2_000, grows=10, members=_FEW),
    **_streaming("leveraging-bagging", online.LeveragingBagging(), 2_000, grows=10, members=_FEW),
    **_streaming("windowed", online.Windowed(period=50), 6_000, window=_WINDOW),
    **_streaming("windowed-resize", online.Windowed(period=50, resize=True), 6_000, window=_WINDOW),
    # The data decide how many windows are tried, unless there are only two to try.
    **_streaming("windowed-svm", online.WindowedSVM(max_batches=2), 5_000, window=(100, 10, 10)),
    **_streaming("onsboost", online.ONSBoost(), 3_000, window=(200, 10, 10)),
    **_streaming("iboost", online.IBoost(), 3_000, window=(200, 10, 10), members=_FEW),
    **_streaming("learn-nse", online.LearnNSE(), 10_000, window=(30, 10, 10)),
    **_streaming("kbs-stream", online.KBSStream(), 5_000, window=(50, 10, 10), members=(3, 10, 10)),
    **_streaming("addexp", online.AddExp(), 3_000),
    **_streaming("bcmc", online.BCMC(threshold=0), 3_000),
    **_streaming("stacking", online.OnlineStacking(), 2_000),
    "stream-stacking-members": Case(partial(_stack, rows=5_000), _linear(members=5, classes=10)),
    **{
        f"detector-{name}": Case(partial(_scan, detector), _linear(rows=1_000_000))
        for name, detector in {
            "page-hinkley": drift.PageHinkley(),
            "hddm-a": drift.HDDMA(),
            "hddm-w": drift.HDDMW(),
            "adwin-restart": drift.ADWIN(restart=True),
        }.items()
    },
    **_with_categories("read-csv", partial(_file, "csv", datasets.load), _FILE),
    **_with_categories("read-arff", partial(_file, "arff", datasets.load), _FILE),
    "read-csv-wide": Case(partial(_file, "csv", datasets.load, rows=50), _linear(features=2_000)),
    "read-arff-wide": Case(partial(_file, "arff", datasets.load, rows=50), _linear(features=2_000)),
    "read-chunks": Case(partial(_file, "csv", _count_chunks), {"rows": (600_000, 10, 1)}),
    "read-votes": Case(partial(_members_file, read_votes), _MEMBERS_FILE),
    "read-predictions": Case(partial(_members_file, read_predictions), _MEMBERS_FILE),
}


def cost(call: Call) -> tuple[float, int]:
    """Return a warm call's least CPU seconds, and the most bytes that it holds beyond its input."""
    times: list[float] = []  # the first may include compiling, so there are at least two
    while len(times) < 2 or sum(times[1:]) < _SECONDS:
        start = process_time()
        call()
        times.append(process_time() - start)
    tracemalloc.start()
    try:
        call()
        return min(times), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def _report(name: str, case: Case) -> None:
    base = {size: count for size, (count, _, _) in case.sizes.items()}
    seconds, peak = cost(case.make(**base))
    sizes = ", ".join(f"{count:,} {size}" for size, count in base.items())
    print(f"\n{name}: {sizes}: {1e3 * seconds:.3g} ms, {peak / 1e6:.2f} MB")
    for size, (count, time_need, memory_need) in case.sizes.items():
        longer, higher = cost(case.make(**base | {size: 10 * count}))
        slow = longer > _SLACK * time_need * seconds
        large = higher > max(_SLACK * memory_need * peak, _SMALL)
        line = (
            f"  {size:<11}time {longer / seconds:5.1f}x of {time_need:<4g}{'OVER' * slow:<7}"
            f"memory {higher / peak:5.1f}x of {memory_need:<4g}{'OVER' * large}"
        )
        print(line.rstrip(), flush=True)


def main(arguments: list[str] | None = None) -> int:
    """Measure the cases that the command line picks."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.growth", description=__doc__)
    parser.add_argument("filters", nargs="*", metavar="FILTER", help=f"part of {', '.join(CASES)}")
    filters = parser.parse_args(arguments).filters
    for part in filters:
        if not any(part in name for name in CASES):
            parser.error(f"no case matches {part!r}; the cases are {', '.join(CASES)}")
    print("Growth for ten times each size, of what the algorithm needs. OVER: by more than 20%.")
    with threadpool_limits(1):
        for name, case in CASES.items():
            if not filters or any(part in name for part in filters):
                _report(name, case)
    return 0


if __name__ == "__main__":
    sys.exit(main())

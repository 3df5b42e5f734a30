"""Rank the online models at their defaults, and MOA's and river's, by test-then-train accuracy."""

import argparse
import inspect
import sys
import time
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.__main__ import _describe_machine
from benchmarks.peers import moa, river
from benchmarks.work import UnavailableError, load_data
from fastens import datasets, learners, online
from fastens._engine.online import OnlineClassifier
from fastens.datasets._named import GENERATORS

STREAMS = "airlines,connect4,covertype,credit,electricity,outdoor,ozone,phishing,rialto"
_FIRST_ROWS = {"covertype": 20_000}  # its first 15,120 are a balanced sample, unlike the rest
_LEAST_CHANCE = 1e-3  # or else one sure mistake would decide a log-loss
_WARM_UP_ROWS = 100


def _ours(kind, data):
    options = kind().get_params()
    seed = {"random_state": 0} if "random_state" in options else {}
    room = {"max_classes": max(len(set(data.y)), 10)} if "max_classes" in options else {}
    for n_rows in (_WARM_UP_ROWS, None):
        model, start = kind(**seed, **room), time.perf_counter()
        run = online.prequential(
            model, data.frame[:n_rows], data.y[:n_rows], keep_probabilities=True
        )
    seconds, columns = time.perf_counter() - start, np.searchsorted(model.classes_, data.y)
    return run.accuracy, np.nan_to_num(run.probabilities[np.arange(len(columns)), columns]), seconds


def _moa(learner, data):
    sizes = [len(data.categories.get(name, ())) for name in data.feature_names]
    model = moa.Learner(learner, data.X, data.y, warm_up=0, n_categories=sizes)
    model.start()
    start = time.perf_counter()
    return *model.chances(), time.perf_counter() - start


def _river(make, data):
    rows = [{k: v for k, v in row.items() if v == v} for row in data.frame.to_dict("records")]
    model, start = make().clone({"nominal_attributes": list(data.categories)}), time.perf_counter()
    return *river.chances(model, rows, data.y.tolist()), time.perf_counter() - start


# CategoricalNB is left out, as most of these streams' features are real numbers.
MODELS = {
    name: partial(_ours, kind)
    for module in (online, learners)
    for name in module.__all__
    if inspect.isclass(kind := getattr(module, name))
    and issubclass(kind, OnlineClassifier)
    and name != "CategoricalNB"
}
PEERS = {
    f"MOA:{name.partition('.')[2]}": partial(_moa, name)
    for name in (
        "meta.StreamingRandomPatches",
        "meta.AdaptiveRandomForest",
        "meta.LeveragingBag",
        "meta.BOLE",
    )
} | {"river:ARFClassifier": partial(_river, river.forest)}


def _load(name, n_rows):
    data = datasets.load(name) if name in GENERATORS else load_data(name)
    first = _FIRST_ROWS.get(name, 0)
    rows = slice(first, first + n_rows) if n_rows else slice(None)
    return replace(data, X=data.X[rows], y=data.y[rows])


def main(arguments: list[str] | None = None) -> None:
    """Print the ranking as a Markdown table."""
    known = MODELS | PEERS
    parser = argparse.ArgumentParser(prog="python -m benchmarks.ranking", description=__doc__)
    parser.add_argument("models", nargs="*", metavar="MODEL", help=f"of {', '.join(known)} (all)")
    parser.add_argument("--streams", default=STREAMS, help="generators, or files in FASTENS_DATA")
    parser.add_argument("--rows", type=int, default=10_000, help="of each stream; 0 for all")
    options = parser.parse_args(arguments)
    if unknown := set(options.models) - set(known):
        parser.error(f"no model is called {min(unknown)}; the models are {', '.join(known)}")
    if options.rows < 0 or options.rows == 1:
        parser.error("--rows must be at least 2, or 0 for all")
    names = options.models or list(known)
    for prefix, peer in (("MOA:", moa), ("river:", river)):
        if any(name.startswith(prefix) for name in names) and (reason := peer.lacks()):
            print(f"Skipping {prefix} {reason}", file=sys.stderr)
            names = [name for name in names if not name.startswith(prefix)]

    results, streams = {name: [] for name in names}, {}
    for stream in options.streams.split(","):
        try:
            data = streams[stream] = _load(stream, options.rows)
        except UnavailableError as error:
            print(f"Skipping {stream}: it {error} (see docs/data.md).", file=sys.stderr)
            continue
        for name, cells in results.items():
            accuracy, chances, seconds = known[name](data)
            cells.append((accuracy, -np.log(np.maximum(chances, _LEAST_CHANCE)).mean(), seconds))
    if streams:
        _print_table({name: np.array(cells).T for name, cells in results.items()}, streams)


def _print_table(results, streams):
    print(_describe_machine())
    _print_row("model", "mean", "log-loss", "rows a second", *streams)
    _print_row("---", *["---:"] * (3 + len(streams)))
    n_rows = sum(len(data.y) for data in streams.values())
    for name in sorted(results, key=lambda name: -results[name][0].mean()):
        accuracies, losses, seconds = results[name]
        speed = float(f"{n_rows / seconds.sum():.2g}")
        title = name.replace(":", "'s `") + "`" if name in PEERS else f"`{name}`"
        mean, *cells = _percentages(accuracies)
        _print_row(title, mean, f"{losses.mean():.3f}", f"{speed:,.0f}", *cells)
    for title, rule in (
        ("no change", lambda y: np.mean(y[1:] == y[:-1])),
        ("majority", lambda y: np.unique(y, return_counts=True)[1].max() / len(y)),
    ):
        mean, *cells = _percentages([rule(data.y) for data in streams.values()])
        _print_row(title, mean, "", "", *cells)


def _percentages(shares):
    return [f"{100 * share:.1f}" for share in [np.mean(shares), *shares]]


def _print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()

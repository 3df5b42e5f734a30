"""Rank the online models, at their defaults, by test-then-train accuracy, with their speeds."""

import argparse
import inspect
import os
import sys
import time

import numpy as np

from benchmarks.__main__ import _describe_machine
from fastens import datasets, learners, online
from fastens._engine.online import OnlineClassifier

STREAMS = ("electricity", "covertype", "waveform", "sea", "rotating-checkerboard")
# CategoricalNB is left out, as these streams' features are real numbers.
MODELS = {
    name: kind
    for module in (online, learners)
    for name in module.__all__
    if inspect.isclass(kind := getattr(module, name))
    and issubclass(kind, OnlineClassifier)
    and name != "CategoricalNB"
}
_REAL = {"electricity", "covertype"}
_WARM_UP_ROWS = 100


def measure(kind: type, X: np.ndarray, y: np.ndarray) -> tuple[online.PrequentialResult, float]:
    """Return a model's run along a stream, and its rows per second of this process's CPU time."""
    seed = {"random_state": 0} if "random_state" in kind().get_params() else {}
    online.prequential(kind(**seed), X[:_WARM_UP_ROWS], y[:_WARM_UP_ROWS])
    start = time.process_time()
    run = online.prequential(kind(**seed), X, y, keep_predictions=False)
    return run, len(y) / (time.process_time() - start)


def main(arguments: list[str] | None = None) -> None:
    """Print the ranking as a Markdown table."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.ranking", description=__doc__)
    parser.add_argument("models", nargs="*", metavar="MODEL", help=f"of {', '.join(MODELS)} (all)")
    parser.add_argument("--rows", type=int, help="use only the first rows of each stream")
    options = parser.parse_args(arguments)
    if unknown := set(options.models) - set(MODELS):
        parser.error(f"no model is called {min(unknown)}; the models are {', '.join(MODELS)}")
    if options.rows is not None and options.rows < 2:
        parser.error("--rows must be at least 2")

    results = {name: [] for name in options.models or MODELS}
    baselines = {}
    for stream in STREAMS:
        if stream in _REAL and not os.environ.get("FASTENS_DATA"):
            print(f"Skipping {stream}: set FASTENS_DATA (see docs/data.md).", file=sys.stderr)
            continue
        data = datasets.load(stream)
        for name, cells in results.items():
            run, speed = measure(MODELS[name], data.X[: options.rows], data.y[: options.rows])
            cells.append((run.accuracy, speed))
        baselines[stream] = run.no_change_accuracy

    print(_describe_machine())
    print("Accuracy in percent and, in brackets, thousands of rows a second of CPU time.\n")
    _print_row("model", "mean", *(f"`{stream}`" for stream in baselines))
    _print_row("---", *["---:"] * (1 + len(baselines)))
    means = {name: np.mean(cells, axis=0)[0] for name, cells in results.items()}
    for name in sorted(means, key=means.get, reverse=True):
        cells = (f"{100 * accuracy:.1f} ({speed / 1000:,.0f})" for accuracy, speed in results[name])
        _print_row(f"`{name}`", f"{100 * means[name]:.1f}", *cells)
    scores = list(baselines.values())
    _print_row("no change", *(f"{100 * score:.1f}" for score in [np.mean(scores), *scores]))


def _print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()

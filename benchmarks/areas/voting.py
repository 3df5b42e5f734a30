"""Work on members' outputs that has no peer to race: more blends, panels and weighted rows."""

from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np

import fastens
from benchmarks.work import Contest, Side, Verdict, Work, scaled


def _members(n_rows: int) -> tuple[Any, Any]:
    """Return 50 members' probabilities of 5 classes, with independent errors, and the truth."""
    rng = np.random.default_rng(0)
    y, odds = rng.integers(5, size=n_rows), rng.exponential(size=(n_rows, 50, 5))
    odds[np.arange(n_rows), :, y] += 0.3
    return odds / odds.sum(axis=2, keepdims=True), y


def _blend(metric: str, scale: float) -> Contest:
    predictions, y = _members(scaled(20_000, scale))
    if metric == "mae":
        predictions, y = predictions[..., 0].copy(), (y == 0) * 0.1 + 0.2
    run = partial(fastens.blend, predictions, y, metric, cv=None)

    def check(_: Any, result: Any) -> Verdict:
        alone = run(n_steps=1).score
        is_better = result.score > alone if metric == "accuracy" else result.score < alone
        return Verdict(is_better, f"{result.score:.4f}, and the best member {alone:.4f}")

    return Contest(Side("fastens", run, check=check))


def _panel(scale: float) -> Contest:
    verdicts = _members(scaled(100_000, scale))[0].argmax(axis=2)

    def call() -> tuple[float, float, Any]:
        panel = fastens.agreement(verdicts)
        return panel.krippendorff_alpha, panel.fleiss_kappa, panel.pairwise_kappa

    def check(_: Any, found: Any) -> Verdict:
        alpha, kappa, _ = found  # with no gaps, they differ by a correction for the sample's size
        return Verdict(abs(alpha - kappa) < 1e-4, f"alpha {alpha:.5f}, kappa {kappa:.5f}")

    return Contest(Side("fastens", call, check=check))


def _weighted(scale: float) -> Contest:
    rng, n_rows = np.random.default_rng(0), scaled(200_000, scale)
    predictions, y = rng.random((n_rows, 100)) < 0.7, np.ones(n_rows, bool)
    counts = rng.integers(1, 4, n_rows)

    def check(_: Any, found: Any) -> Verdict:
        repeated = fastens.Votes(predictions.repeat(counts, axis=0), y.repeat(counts)).diversity()
        return Verdict(abs(found["q"] - repeated["q"]) < 1e-9, "the Q of repeated rows")

    def call() -> Any:
        return fastens.Votes(predictions, y, sample_weight=counts).diversity()

    return Contest(Side("fastens", call, check=check))


WORK = [
    *(
        Work(
            name=f"blend-{metric}",
            title=f"blend by {metric}: 100 steps, 50 members, 20,000 rows, no folds",
            unit="call",
            setup=partial(_blend, metric),
            track=attrgetter("score"),
        )
        for metric in ("accuracy", "mae")
    ),
    Work(
        name="panel-figures",
        title="Krippendorff's alpha and the kappas, 100,000 items, 50 judges",
        unit="call",
        setup=_panel,
    ),
    Work(
        name="measures-weighted",
        title="the measures of 200,000 weighted rows x 100 members",
        unit="call",
        setup=_weighted,
    ),
]

"""Section 5.4.4 of the thesis: adapting to changes that DDM must detect."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import pandas as pd

from fastens import datasets, plots, studies
from fastens.papers._claims import Case, beats, negated
from fastens.papers._drift import ADAPTIVE, by_level, compare
from fastens.papers._lab import UCI, Section
from fastens.studies._answers import Estimate
from fastens.studies._models import make_model

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from fastens.online._result import PrequentialResult

_NO_ADVANTAGE = "Adaptive DivBoost does not beat Keep."
_PAPER_ALARMS = {ADAPTIVE: 1.125, "replace": 0.99}  # a run, in Figure 5.8 at severity 1
_N_SEEDS = 12
_UNSCALED = "unscaled inputs"
_MODELS = (ADAPTIVE, "keep", "replace", "dwm")

# For each stream and model, a run with each seed.
Runs = dict[str, dict[str, list["PrequentialResult"]]]


def plane(section: Section) -> None:
    """Figure 5.8."""
    from fastens.learners import MLP

    how, raw = section.lab.how(200), MLP(standardize=False)
    result, unscaled = (
        studies.detection("plane", severities=(1, 6), learner=learner, **how)
        for learner in ("mlp", raw)
    )
    sizes: dict[str, Any] = {"n_before": 500, "n_after": 500, "n_test": 1}
    longer = studies.detection(
        "plane", severities=1, models=list(_PAPER_ALARMS), learner=raw, **sizes, **how
    )
    _show(section, {"plane": result, "plane-unscaled": unscaled})
    section.text(
        "The thesis does not say that it scales its inputs. Our MLPs do, and then adapt before DDM "
        "can fire. Its figure ends at step 200, so it cannot have had 500 rows of each concept: "
        "if those are what gives its alarms, a second cause is still unknown."
    )
    section.claim(
        _NO_ADVANTAGE,
        "No gain (5.4.4)",
        _no_advantage({"plane": result}, "severity"),
        {_UNSCALED: _no_advantage({"plane": unscaled}, "severity")},
    )
    section.claim(
        "The number of alarms in a run at severity 1, to within a factor of 2.",
        "; ".join(f"{model}: {count}" for model, count in _PAPER_ALARMS.items()),
        _alarms(result),
        {
            _UNSCALED: _alarms(unscaled),
            f"{_UNSCALED} and 500 rows of each concept (more than the figure has)": _alarms(longer),
        },
    )


def _alarms(result: studies.StudyResult) -> dict[str, Case]:
    counts = result.records.query("severity == 1").pivot_table(
        "alarms", "replicate", "model", "max"
    )
    found = {model: Estimate.of(counts[model]) for model in _PAPER_ALARMS}
    return {m: Case(0.5 <= n.mean / _PAPER_ALARMS[m] <= 2, f"{n:.2f}") for m, n in found.items()}


def detected(section: Section) -> None:
    """Figures 5.9 and 5.10."""
    results = {
        name: studies.detection(data.X, data.y, **section.lab.how(200))
        for name, data in section.load(*UCI).items()
    }
    _show(section, results)
    section.claim(_NO_ADVANTAGE, "No gain (5.4.4)", _no_advantage(results, "overlap"))


def _show(section: Section, results: dict[str, studies.StudyResult]) -> None:
    section.text(
        f"Each model's own DDM must find the change, in {section.lab.size(200)} runs with 15 MLPs. "
        "Models are compared by their mean test accuracy after the change, which is dotted."
    )
    for name, result in results.items():
        section.whole(name, result.plot, (9, 5))
    section.tables({name: result.table for name, result in results.items()})
    most = max(result.table["mean_alarms"].max() for result in results.values())
    section.text(
        f"The mean number of alarms in a run is at most {most:.2f}. With none, Adaptive DivBoost "
        "is Keep, so the fewer there are, the less this tests the claim."
    )


def _no_advantage(results: dict[str, studies.StudyResult], level: str) -> dict[str, Case]:
    scores = {
        name: by_level(own.records[own.records["step"] > own.parameters["n_before"]], level)
        for name, own in results.items()
    }
    return negated(compare(scores, slice(None), ADAPTIVE, "keep"))


def real_with_mlps(section: Section) -> None:
    """Figure 5.11."""
    from fastens.learners import MLP

    streams = _streams(section, "MLPs")
    runs, raw = (_run(section, streams, learner) for learner in ("mlp", MLP(standardize=False)))
    claims: list[tuple[str, str, Callable[[Runs], dict[str, Case]]]] = [
        (
            _NO_ADVANTAGE,
            "No gain (5.4.4)",
            lambda r: negated(_leads(r, "electricity", ADAPTIVE, "keep")),
        ),
        (
            "On Electricity, DDM raises at most 1 alarm in 10,000 rows.",
            "Rare (Figure 5.11)",
            _is_quiet,
        ),
        (
            "False alarms put Replace and Adaptive DivBoost behind Keep.",
            "A loss (Figure 5.11)",
            lambda r: _leads(r, "luxembourg", "keep", "replace", ADAPTIVE),
        ),
    ]
    for says, paper, judge in claims:
        section.claim(says, paper, judge(runs), {_UNSCALED: judge(raw)})
    _finish(section, streams, "mlp", runs | {f"{name}, unscaled": own for name, own in raw.items()})


def real_with_bayes(section: Section) -> None:
    """Figure 5.12."""
    streams = _streams(section, "naive Bayes members")
    runs, paper = _run(section, streams, "naive-bayes"), "A gain (Figure 5.12)"
    section.claim(
        "On Electricity, Replace is the most accurate.",
        paper,
        _leads(runs, "electricity", "replace", "keep", ADAPTIVE, "dwm"),
    )
    section.claim(
        "On Electricity, DWM is ahead of Keep and Adaptive DivBoost.",
        paper,
        _leads(runs, "electricity", "dwm", "keep", ADAPTIVE),
    )
    if "luxembourg" in runs:
        scores = _accuracies(runs["luxembourg"])
        loss = Estimate.of(100 * (scores["keep"] - scores[ADAPTIVE]))
        section.claim(
            "False alarms cost Adaptive DivBoost less than a point against Keep.",
            "Not much (Figure 5.12)",
            {"luxembourg": Case(loss.mean + loss.reach < 1, f"a loss of {loss:+.1f}")},
        )
    _finish(section, streams, "naive-bayes", runs)


def _streams(section: Section, members: str) -> dict[str, datasets.Dataset]:
    section.text(
        f"Test-then-train on each real stream, with {members} and {section.lab.size(_N_SEEDS)} "
        "seeds. An interval covers the seeds, and not other streams. Luxembourg gets a false alarm "
        "every 500 rows, as in the thesis. Our Electricity has one more feature."
    )
    return section.load("electricity", "luxembourg")


def _play(
    section: Section, data: datasets.Dataset, model: str, learner: Any, detector: Any
) -> list[PrequentialResult]:
    from fastens.online import prequential

    def play(seed: int) -> PrequentialResult:
        built = make_model(model, learner, detector=detector, random_state=seed)
        return prequential(built, data.X, data.y, window=-(-len(data.y) // 100))

    return section.lab.for_seeds(play, _N_SEEDS)


def _run(section: Section, streams: dict[str, datasets.Dataset], learner: Any) -> Runs:
    from fastens.drift import DDM, Scheduled

    detectors = {"electricity": DDM(), "luxembourg": Scheduled(period=500, detector=DDM())}
    return {
        name: {model: _play(section, data, model, learner, detectors[name]) for model in _MODELS}
        for name, data in streams.items()
    }


def _accuracies(runs: dict[str, list[PrequentialResult]]) -> pd.DataFrame:
    return pd.DataFrame({model: [run.accuracy for run in own] for model, own in runs.items()})


def _leads(runs: Runs, name: str, winner: str, *rivals: str) -> dict[str, Case]:
    return {name: beats(_accuracies(runs[name]), winner, rivals)} if name in runs else {}


def _is_quiet(runs: Runs) -> dict[str, Case]:
    if "electricity" not in runs:
        return {}
    counts = {
        m: Estimate.of([len(run.drifts) for run in runs["electricity"][m]]) for m in _PAPER_ALARMS
    }
    most = runs["electricity"]["keep"][0].n_samples / 10_000
    return {model: Case(n.mean <= most, f"{n:.1f} alarms") for model, n in counts.items()}


def _finish(
    section: Section, streams: dict[str, datasets.Dataset], learner: str, runs: Runs
) -> None:
    from fastens.drift import DDM

    if "luxembourg" in streams:
        alone = _play(section, streams["luxembourg"], "replace", learner, DDM())
        count = sum(len(run.drifts) for run in alone)
        section.claim(
            "Left to itself, DDM finds no change in Luxembourg.",
            "No alarm (5.4.4)",
            {"replace": Case(count == 0, f"{count} alarms in {len(alone)} runs")},
        )
    firsts = {name: {model: own[0] for model, own in by.items()} for name, by in runs.items()}
    section.panels(firsts, _draw_runs, "The first seed. Ticks along the top are alarms.")
    section.tables({name: _totals(by_model) for name, by_model in runs.items()})


def _draw_runs(runs: dict[str, PrequentialResult], ax: Axes) -> None:
    curves = {model: run.curve for model, run in runs.items()}
    plots.stream_comparison(curves, {model: run.drifts for model, run in runs.items()}, ax)


def _totals(runs: dict[str, list[PrequentialResult]]) -> pd.DataFrame:
    rows = [(m, r.accuracy, r.no_change_accuracy, len(r.drifts)) for m in runs for r in runs[m]]
    table = pd.DataFrame(rows, columns=["model", "accuracy", "no_change_accuracy", "alarms"])
    return table.groupby("model", sort=False).mean().reset_index()

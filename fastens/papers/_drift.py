"""Sections 5.4.3 and 5.4.4 of the thesis, and the AceBoost paper: learning under drift."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import pandas as pd

from fastens import datasets, plots, studies
from fastens.papers._lab import UCI, Case, Section, beats, negated
from fastens.studies._models import make_model

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from fastens.online._prequential import PrequentialResult

_ADAPTIVE = "adaptive-divboost"
_NO_ADVANTAGE = "Adaptive DivBoost does not beat Keep"
_PAPER_ALARMS = {_ADAPTIVE: 1.125, "replace": 0.99}  # a run, in Figure 5.8 at severity 1

# For each data set, and each of its levels from low to high: replicates by models.
Scores = dict[str, dict[Any, pd.DataFrame]]


def oracle(section: Section) -> None:
    """Figures 5.4 and 5.5."""
    scores = _adapt(section, UCI, "MLPs, and are told of the change at once")
    section.claim(
        "With no change, Keep beats Replace and Adaptive DivBoost.",
        _compare(scores, slice(-1, None), "keep", "replace", _ADAPTIVE),
    )
    section.claim(
        "After a complete change, Replace beats Keep and Adaptive DivBoost.",
        _compare(scores, slice(1), "replace", "keep", _ADAPTIVE),
    )
    section.claim(
        "After a severe or moderate change, Adaptive DivBoost beats Keep.",
        _compare(scores, slice(2), _ADAPTIVE, "keep"),
    )


def lossless(section: Section) -> None:
    """Figure 5.6."""
    setting = "naive Bayes members, and are told of the change at once"
    scores = _adapt(section, ("heart",), setting, learner="naive-bayes")
    for model, name in [("replace", "Replace"), ("diverse-bagging", "Online Bagging")]:
        section.claim(
            f"After a change, {name} beats Keep and Adaptive DivBoost.",
            _compare(scores, slice(-1), model, "keep", _ADAPTIVE),
        )


def late(section: Section) -> None:
    """Figure 5.7."""
    scores = _adapt(section, ("heart", "ionosphere"), "MLPs, and are told 10 rows late", delay=10)
    cases = _compare(scores, slice(2), _ADAPTIVE, "keep")
    section.claim(
        f"{_NO_ADVANTAGE}, even after a severe or moderate change.",
        {name: negated(case) for name, case in cases.items()},
    )
    section.claim(
        "Replace does poorly: Keep beats it.", _compare(scores, slice(None), "keep", "replace")
    )


def _adapt(section: Section, names: tuple[str, ...], setting: str, **options: Any) -> Scores:
    how = section.lab.how(100)
    section.text(
        f"Ensembles learn half of the rows, and then 50 of a new concept, {how['n_replicates']} "
        f"times. They have 15 {setting}. The overlap is the number of features that the concepts "
        "share. Models are compared by their mean test accuracy over those 50 steps."
    )
    tables, scores = {}, {}
    for name, data in section.load(*names).items():
        result = studies.adaptation(data.X, data.y, **options, **how)
        tables[name], scores[name] = result.table, _scores(result.records, "overlap")
        section.whole(name, result.plot, (9, 6))
    if tables:
        section.tables(tables)
    return scores


def _scores(records: pd.DataFrame, level: str) -> dict[Any, pd.DataFrame]:
    return {
        f"{level} {value}": part.pivot_table("accuracy", "replicate", "model")
        for value, part in records.groupby(level)
    }


def _compare(scores: Scores, levels: slice, winner: str, *rivals: str) -> dict[str, Case]:
    return {
        f"{name}, {level}": beats(table, winner, rivals)
        for name, by_level in scores.items()
        for level, table in list(by_level.items())[levels]
    }


def plane(section: Section) -> None:
    """Figure 5.8."""
    result = studies.detection("plane", severities=(1, 6), **section.lab.how(200))
    _detect(section, {"plane": result}, "severity")
    alarms = result.table.query("severity == 1").groupby("model")["mean_alarms"].last()
    section.claim(
        "The number of alarms in a run at severity 1, to within a factor of 2.",
        {
            model: Case(0.5 <= alarms[model] / paper <= 2, f"{alarms[model]:.3f}, thesis {paper}")
            for model, paper in _PAPER_ALARMS.items()
        },
    )


def detected(section: Section) -> None:
    """Figures 5.9 and 5.10."""
    results = {
        name: studies.detection(data.X, data.y, **section.lab.how(200))
        for name, data in section.load(*UCI).items()
    }
    _detect(section, results, "overlap")


def _detect(section: Section, results: dict[str, Any], level: str) -> None:
    section.text(
        f"Each model's own DDM must find the change, in {section.lab.size(200)} runs with 15 MLPs. "
        "Models are compared by their mean test accuracy after the change, which is dotted."
    )
    scores = {}
    for name, result in results.items():
        after = result.records[result.records["step"] > result.parameters["n_before"]]
        scores[name] = _scores(after, level)
        section.whole(name, result.plot, (9, 5))
    section.tables({name: result.table for name, result in results.items()})
    most = max(result.table["mean_alarms"].max() for result in results.values())
    section.text(
        f"The mean number of alarms in a run is at most {most:.2f}. With none, Adaptive DivBoost "
        "is Keep, so the fewer there are, the less this tests the claim."
    )
    cases = _compare(scores, slice(None), _ADAPTIVE, "keep")
    section.claim(f"{_NO_ADVANTAGE}.", {name: negated(case) for name, case in cases.items()})


def real(learner: str, section: Section) -> None:
    """Figures 5.11 and 5.12."""
    from fastens.drift import DDM, Scheduled
    from fastens.online import prequential

    def run(data: datasets.Dataset, model: str, detector: Any) -> PrequentialResult:
        built = make_model(model, learner, detector=detector, random_state=section.lab.seed)
        return prequential(built, data.X, data.y, window=-(-len(data.y) // 100))

    section.text(
        f"One test-then-train run on each real stream, with {learner} members. Luxembourg gets a "
        "false alarm every 500 rows, as in the thesis. One run has no interval, so a small lead "
        "may be chance. Our MLPs standardize their input, and our Electricity has one more feature."
    )
    streams = section.load("electricity", "luxembourg")
    if not streams:
        return
    detectors = {"electricity": DDM(), "luxembourg": Scheduled(period=500, detector=DDM())}
    runs = {
        name: {m: run(data, m, detectors[name]) for m in (_ADAPTIVE, "keep", "replace", "dwm")}
        for name, data in streams.items()
    }

    def leads(name: str, winner: str, *rivals: str) -> dict[str, Case]:
        if name not in runs:
            return {}
        gain = runs[name][winner].accuracy - max(runs[name][rival].accuracy for rival in rivals)
        return {name: Case(gain > 0, f"{100 * gain:+.2f}")}

    if learner == "mlp":
        cases = leads("electricity", _ADAPTIVE, "keep")
        section.claim(f"{_NO_ADVANTAGE}.", {name: negated(case) for name, case in cases.items()})
        section.claim(
            "False alarms put Replace and Adaptive DivBoost behind Keep.",
            leads("luxembourg", "keep", "replace", _ADAPTIVE),
        )
    else:
        section.claim(
            "Replace is the most accurate.",
            leads("electricity", "replace", "keep", _ADAPTIVE, "dwm"),
        )
        section.claim(
            "DWM is ahead of Keep and Adaptive DivBoost.",
            leads("electricity", "dwm", "keep", _ADAPTIVE),
        )
    if "luxembourg" in streams:
        count = len(run(streams["luxembourg"], "replace", DDM()).drifts)
        section.claim(
            "Left to itself, DDM finds no change in Luxembourg.",
            {"replace": Case(count == 0, f"alarms: {count}")},
        )
    section.panels(runs, _draw_runs, "Ticks along the top are alarms.")
    section.tables({name: _totals(by_model) for name, by_model in runs.items()})


def _draw_runs(runs: dict[str, PrequentialResult], ax: Axes) -> None:
    curves = {model: run.curve for model, run in runs.items()}
    plots.stream_comparison(curves, {model: run.drifts for model, run in runs.items()}, ax)


def _totals(runs: dict[str, PrequentialResult]) -> pd.DataFrame:
    rows = [(m, r.accuracy, r.no_change_accuracy, len(r.drifts)) for m, r in runs.items()]
    return pd.DataFrame(rows, columns=["model", "accuracy", "no_change_accuracy", "alarms"])


def aceboost(section: Section) -> None:
    """Table 1 and Figures 1 to 6 of the AceBoost paper."""
    lab = section.lab
    section.text(
        "Test-then-train accuracy, as the mean of 2 runs; no-change repeats the previous label. "
        "The paper gives an outline and no settings, so our AceBoost is a reconstruction, and the "
        "paper may have tested on held-out rows. Its text also gives 77.4% for ADOB on Covertype."
    )
    n_samples = None if lab.scale == 1 else max(100, round(100_000 * lab.scale))
    tables = []
    for name in ("waveform", "covertype"):
        try:
            tables.append(studies.aceboost(name, n_samples=n_samples, **lab.how(2)).table)
        except FileNotFoundError as error:
            lab.absent[name] = str(error)
            section.skip([name])
    table = pd.concat(tables, ignore_index=True)
    ends = table.drop_duplicates(["data", "model"], keep="last")
    near, first = {}, {}
    for data, part in ends.groupby("data", sort=False):
        ours, paper = (100 * part.set_index("model")[f"{c}_accuracy"] for c in ("mean", "paper"))
        for model, figure in paper.dropna().items():
            evidence = f"{ours[str(model)]:.1f}, paper {figure:.1f}"
            near[f"{model} on {data}"] = Case(abs(ours[str(model)] - figure) <= 2, evidence)
        lead = ours["aceboost"] - ours[["online-divboost", "adob"]].max()
        first[str(data)] = Case(lead > 0, f"{lead:+.1f}")
    section.claim("The accuracies of Table 1, to within 2 points.", near)
    section.claim("AceBoost is ahead of DivBoost and ADOB.", first)
    section.table(section.name, ends[["data", "model", "row", "mean_accuracy", "paper_accuracy"]])
    section.figure(section.name, partial(plots.aceboost, table), "Figures 1 to 6.", (9, 4.5))
    section.table(f"{section.name}-curves", table)

"""The figure and the report of ``fastens stream``."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from fastens import plots
from fastens._core.report import Report
from fastens.cli._stream_scores import record

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from fastens.online._result import PrequentialResult

_METRIC_HEIGHT = 2.8  # inches


def draw(runs: dict[str, PrequentialResult], ax: Axes) -> None:
    """Plot one model's run in detail, or several models' accuracy."""
    curves = {name: run.curve for name, run in runs.items()}
    drifts = {name: run.drifts for name, run in runs.items()}
    first = next(iter(runs.values()))
    if len(runs) > 1:
        plots.stream_comparison(curves, drifts, ax, majority_accuracy=first.majority_accuracy)
    else:
        first.plot(ax)


def draw_metric(runs: dict[str, PrequentialResult], metric: str, ax: Axes) -> None:
    """Plot each model's score in each window."""
    plots.stream_comparison({name: run.curve for name, run in runs.items()}, ax=ax, column=metric)


def save_figure(runs: dict[str, PrequentialResult], path: Path) -> None:
    """Write the figure of `draw`, above a panel for each metric."""
    from matplotlib.figure import Figure

    metrics = next(iter(runs.values())).scores
    heights = [4.5] + [_METRIC_HEIGHT] * len(metrics)
    figure = Figure(figsize=(7, sum(heights)), layout="constrained")
    top, *panels = figure.subplots(len(heights), squeeze=False, height_ratios=heights)[:, 0]
    draw(runs, top)
    for metric, ax in zip(metrics, panels, strict=True):
        draw_metric(runs, metric, ax)
    figure.savefig(path, dpi=150)


def write(
    folder: Path,
    title: str,
    notes: list[str],
    runs: dict[str, PrequentialResult],
    remarks: list[str],
) -> None:
    """Write the page, with the scores, the curves and the alarms."""
    names = ["accuracy", "kappa", "kappa_temporal", "no_change_accuracy"]
    scores = [  # further columns come after those that scores.csv has always had
        {"model": model, **dict.fromkeys(names), "alarms": len(run.drifts), **record(run)}
        for model, run in runs.items()
    ]
    report = Report(title)
    report.text(*notes)
    report.heading("Scores")
    report.text(*remarks)
    report.table("scores", pd.DataFrame(scores))
    report.heading("Along the stream")
    report.figure("curves", partial(draw, runs), "Any ticks along the top are alarms.")
    for metric in next(iter(runs.values())).scores:
        caption = f"The {metric} of each window."
        report.figure(metric, partial(draw_metric, runs, metric), caption, (7, _METRIC_HEIGHT))
    report.table("curves", _stacked({model: run.curve for model, run in runs.items()}))
    for model, run in runs.items():
        if run.member_curves:
            _write_team(report, model, run)
    report.heading("Alarms")
    report.table("alarms", _stacked({m: pd.DataFrame({"row": r.drifts}) for m, r in runs.items()}))
    report.write(folder)


def _write_team(report: Report, model: str, run: PrequentialResult) -> None:
    report.heading(f"The members of {model}")
    for column in ("weight", "accuracy"):
        draw_members = partial(plots.stream_comparison, run.member_curves, None, column=column)
        caption = f"Each member's {column} in each window."
        report.figure(f"member_{column}", draw_members, caption, (7, _METRIC_HEIGHT + 0.5))
    caption = "The share of pairs of members of which one is wrong (disagreement), or both are."
    draw_diversity = partial(run.plot, columns=["disagreement", "double_fault"])
    report.figure("diversity", draw_diversity, caption, (7, _METRIC_HEIGHT + 0.5))
    report.table("members", _stacked(run.member_curves, "member"))


def _stacked(tables: dict[str, pd.DataFrame], key: str = "model") -> pd.DataFrame:
    return pd.concat(tables, names=[key]).reset_index(0)

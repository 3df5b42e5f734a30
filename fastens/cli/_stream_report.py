"""The figure and the report of ``fastens stream``."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from fastens import plots
from fastens._core.report import Report

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from fastens.online._prequential import PrequentialResult


def draw(runs: dict[str, PrequentialResult], ax: Axes) -> None:
    """Plot one model's run in detail, or several models' accuracy."""
    curves = {name: run.curve for name, run in runs.items()}
    drifts = {name: run.drifts for name, run in runs.items()}
    if len(runs) > 1:
        plots.stream_comparison(curves, drifts, ax)
    else:
        (name,) = runs
        plots.stream(curves[name], drifts[name], ax)


def write(folder: Path, title: str, notes: list[str], runs: dict[str, PrequentialResult]) -> None:
    """Write the page, with the scores, the curves and the alarms."""
    names = ["accuracy", "kappa", "kappa_temporal", "no_change_accuracy"]
    scores = [
        {"model": model, **{name: getattr(run, name) for name in names}, "alarms": len(run.drifts)}
        for model, run in runs.items()
    ]
    report = Report(title)
    report.text(*notes)
    report.heading("Scores")
    report.text("No-change repeats the latest label; kappa temporal is 0 at its accuracy.")
    report.table("scores", pd.DataFrame(scores))
    report.heading("Along the stream")
    report.figure("curves", partial(draw, runs), "Any ticks along the top are alarms.")
    report.table("curves", _stacked({model: run.curve for model, run in runs.items()}))
    report.heading("Alarms")
    report.table("alarms", _stacked({m: pd.DataFrame({"row": r.drifts}) for m, r in runs.items()}))
    report.write(folder)


def _stacked(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, names=["model"]).reset_index(0)

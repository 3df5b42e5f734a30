"""The scores of ``fastens stream``, and the sentences that say what they are worth."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from fastens._core.wording import counted, shown
from fastens.cli._output import print_table
from fastens.online._metrics import OF_ONE_CLASS

if TYPE_CHECKING:
    from fastens.online._result import PrequentialResult

_SCORES = ("accuracy", "kappa", "kappa_temporal")
_BASELINES = ("no_change_accuracy", "majority_accuracy")


def record(run: PrequentialResult) -> dict[str, Any]:
    """Return a run's scores by name."""
    scores = {name: getattr(run, name) for name in (*_SCORES, *_BASELINES, "n_unpredicted")}
    return scores | run.scores


def as_json(run: PrequentialResult) -> dict[str, Any]:
    """Return what ``--json`` gives for one model."""
    positive = {} if run.pos_label is None else {"pos_label": run.pos_label}
    return {**record(run), **positive, "drifts": run.drifts.tolist()}


def print_scores(runs: Mapping[str, PrequentialResult]) -> None:
    """Print a line for each model."""
    columns = {"model": list(runs)}
    for name in (*_SCORES, *next(iter(runs.values())).scores):
        values = [record(run)[name] for run in runs.values()]
        columns[name.replace("_", " ")] = ["n/a" if math.isnan(v) else f"{v:.4f}" for v in values]
    columns["alarms"] = [f"{len(run.drifts):,}" for run in runs.values()]
    print_table(columns)
    for name, run in runs.items():
        if last := [curve.iloc[-1] for curve in run.member_curves.values()]:
            print_table(
                {
                    f"member of {name}": list(run.member_curves),
                    "accuracy": [f"{window['prequential_accuracy']:.4f}" for window in last],
                    "latest weight": [f"{window['weight']:+.2f}" for window in last],
                }
            )


def remarks(runs: Mapping[str, PrequentialResult], classes: Mapping[Any, int]) -> list[str]:
    """Return sentences on the baselines and the metrics, given the rows in each class."""
    run, commonest = next(iter(runs.values())), max(classes, key=classes.__getitem__)
    lines = [
        f"Always predicting the majority class, {shown(commonest)}, "
        f"scores {run.majority_accuracy:.4f}."
    ]
    if behind := [name for name, each in runs.items() if each.accuracy <= each.majority_accuracy]:
        verb = "does" if len(behind) == 1 else "do"
        lines.append(f"{', '.join(behind)} {verb} not beat the majority baseline.")
        if not run.scores:
            lines[-1] += " If a class is rare, judge by --metrics roc_auc,f1."
    if not math.isnan(run.no_change_accuracy):  # as when no label came before the last row
        lines.append(
            f"Repeating the latest label scores {run.no_change_accuracy:.4f}; "
            "kappa temporal is 0 there."
        )
    if run.n_unpredicted > 1:  # the first row of a new model never gets one
        lines.append(
            f"{counted(run.n_unpredicted, 'row')} got no prediction, as no label had arrived yet. "
            f"Accuracy counts them as wrong{'; the metrics leave them out' * bool(run.scores)}."
        )
    if names := ", ".join(name.replace("_", " ") for name in run.scores if name in OF_ONE_CLASS):
        if run.pos_label is not None:
            lines.append(f"The positive class for {names} is {shown(run.pos_label)}.")
        elif len(classes) > 2:
            lines.append(f"For {names}, the classes are averaged, each against the rest.")
    return lines

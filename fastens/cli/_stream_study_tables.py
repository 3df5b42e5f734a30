"""What the studies of online models print in the terminal."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from fastens._core.wording import counted
from fastens.cli._output import print_table, say
from fastens.cli._running import each_study, print_answers, show

if TYPE_CHECKING:
    from pandas import DataFrame

    from fastens.studies import StudyResult, SweepResult


def show_study(
    result: "StudyResult | SweepResult",
    title: str,
    body: Callable[["StudyResult"], None],
    out: Any,
    json: bool,
) -> None:
    from fastens.studies import StudyResult

    def explained(result: "StudyResult | SweepResult") -> None:
        for study in each_study(result):
            body(study)
        say("In brackets: half the width of the 95% interval. --json and --out give every row.")
        print_answers(result)

    parts = [result] if isinstance(result, StudyResult) else list(result.results.values())
    learners = " or ".join(dict.fromkeys(str(part.parameters["learner"]) for part in parts))
    settings = counted(parts[0].n_replicates, "replicate")
    if "estimators" not in parts[0].parameters:  # which have their own learners
        settings += f" of {learners}"
    show(result, (title, f"{settings}; seed {result.seed}"), explained, out, json)


def estimate_cells(table: "DataFrame", key: str, digits: int = 3) -> list[str]:
    return [
        f"{mean:.{digits}f}" + ("" if math.isnan(high) else f" ({high - mean:.{digits}f})")
        for mean, high in zip(table[f"mean_{key}"], table[f"high_{key}"], strict=True)
    ]


def key_cells(table: "DataFrame", *names: str) -> dict[str, list[str]]:
    return {name: [str(cell) for cell in table[name]] for name in names}


def print_margins(result: "StudyResult") -> None:
    table = result.table.drop_duplicates("target")
    columns = {
        key.replace("_", " "): estimate_cells(table, key) for key in ("median_margin", "accuracy")
    }
    print_table(key_cells(table, "target") | columns)


def print_tradeoff(result: "StudyResult") -> None:
    table = result.table
    columns = {
        key.replace("_", " "): estimate_cells(table, key) for key in ("abs_margin", "accuracy")
    }
    print_table(key_cells(table, "model", "value", "n_train") | columns, n_keys=3)
    say("The value is the target margin, or Bagging's rate. A low abs margin is diverse.")


def print_steps(result: "StudyResult", change: int = 0, key: str = "accuracy") -> None:
    """Print three steps: that of the change, the tenth after it, and the last."""
    level = "severity" if "severity" in result.table else "overlap"
    last = result.table["step"].max()
    table = result.table[result.table["step"].isin([change or 1, change + 10, last])]
    table = table.sort_values(level, kind="stable")
    steps = {f"step {step}": estimate_cells(part, key) for step, part in table.groupby("step")}
    print_table(key_cells(table[table["step"] == last], level, "model") | steps, n_keys=2)


def print_detection(result: "StudyResult") -> None:
    change = result.parameters["n_before"]
    print_steps(result, change)
    say(f"Alarms so far; the concept changes after step {change:,}", style="bold")
    say()
    print_steps(result, change, "alarms")

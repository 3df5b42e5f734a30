"""Whether chapter 3's finding holds for many classes, and for forests."""

from __future__ import annotations

from collections import Counter
from typing import Any

import pandas as pd

from fastens import studies
from fastens.papers._lab import UCI, Section
from fastens.studies._answers import Estimate
from fastens.studies._conclusions import verdict
from fastens.studies._findings import Finding


def classes_and_forests(section: Section) -> None:
    """Appendix C and section 3.5.4."""
    how = section.lab.how(10_000)
    section.text(
        "Chapter 3 finds that, at equal training error, more diverse ensembles of random linear "
        "classifiers test worse, and argues that margins say all that diversity does. Does that "
        "hold with more than two classes (appendix C), and for other learners, such as random "
        "forests (section 3.5.4)?",
        f"Each study makes {how['n_replicates']:,} ensembles from 50 rows, and tests each on 100 "
        "others. The absolute margin and Q are low when members are diverse, so a negative "
        "correlation means: more diverse, worse test error. One under 0.1 in size counts as none. "
        "The two measures can point opposite ways, so both are counted.",
    )
    grid = {"ensemble": ["linear", "bagged-trees", "adaboost", "forest"]}
    groups = {"many": section.load("wine", "waveform", "car", "digits"), "two": section.load(*UCI)}
    sweeps = {
        classes: studies.sweep(studies.generalization, data, grid, n_train=50, n_test=100, **how)
        for classes, data in groups.items()
        if data
    }
    if not sweeps:
        return
    table = pd.concat(
        [s.table.assign(classes=classes) for classes, s in sweeps.items()], ignore_index=True
    )
    parts = {
        "With many classes": table[table["classes"] == "many"],
        "With two classes, at the same sizes": table[table["classes"] == "two"],
        "For forests alone": table[table["ensemble"] == "forest"],
    }
    section.text(
        *(f"{where}, {_tally(part)}" for where, part in parts.items() if len(part)), lead="Answer."
    )
    for classes, sweep in sweeps.items():
        caption = f"{classes.capitalize()} classes, with 95% intervals."
        section.figure(f"{section.name}-{classes}", sweep.plot, caption, (10, 3.6))
    section.table(section.name, table)


def _tally(table: pd.DataFrame) -> str:
    """Count the studies that bear out chapter 3, and give the ends of their correlations."""
    margin, q = (table[table["measure"] == name] for name in ("abs_margin", "q"))
    text = f"a lower absolute margin {_links(margin)}."
    if len(known := margin.dropna(subset="corr").sort_values("corr")):
        least, most = (
            f"{Estimate(row['corr'], row['low'], row['high']).text('')} for {_place(row)}"
            for row in (known.iloc[0], known.iloc[-1])
        )
        text += f" Its correlation runs from {least} to {most}."
    text += f" A lower Q {_links(q)}."
    if len(known := q.dropna(subset="corr_given_margins")):
        largest = known.sort_values("corr_given_margins", key=abs).iloc[-1]
        text += (
            " Once the margins' mean and variance are known, the most that is left of Q's is "
            f"{largest['corr_given_margins']:.3f}, for {_place(largest)}."
        )
    return text


def _links(studied: pd.DataFrame) -> str:
    rows = studied[["measure", "corr", "low", "high"]].to_numpy()
    counts = Counter(verdict(Finding(name, False, *ends)) for name, *ends in rows)
    n_left = len(rows) - counts["worse"] - counts["better"]
    return (
        f"goes with worse test error in {counts['worse']} of {len(rows)} studies, "
        f"with better in {counts['better']}, and has no clear link in {n_left}"
    )


def _place(row: pd.Series[Any]) -> str:
    return f"{row['ensemble']} on {row['data']}"

"""Which experiments there are, and the page that holds them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd

from fastens._core.checks import check_choice
from fastens._core.files import write_atomically
from fastens._core.report import Report, to_csv
from fastens.cli._output import note
from fastens.cli._reproduce import _batch, _drift, _online
from fastens.cli._reproduce._lab import Lab, Section

_EXPERIMENTS: dict[str, tuple[str, Callable[[Section], None]]] = {
    "figure-2.7": ("Figure 2.7", _batch.combiners),
    "table-3.1": ("Table 3.1", partial(_batch.correlations, "linear")),
    "table-3.2": ("Table 3.2", partial(_batch.correlations, "bagged-stumps")),
    "table-3.3": ("Table 3.3", partial(_batch.correlations, "bagged-trees")),
    "table-3.4": ("Table 3.4", partial(_batch.correlations, "adaboost")),
    "figure-3.2": ("Figure 3.2", _batch.polynomial),
    "figure-4.2": ("Figure 4.2", _online.ddm),
    "figure-4.4": ("Figure 4.4", _online.fading),
    "figure-4.5": ("Figure 4.5", _online.untrained),
    "figure-5.2": ("Figure 5.2", _online.margins),
    "figure-5.3": ("Figure 5.3", _online.tradeoff),
    "figure-5.4": ("Figures 5.4 and 5.5", _drift.oracle),
    "figure-5.6": ("Figure 5.6", _drift.lossless),
    "figure-5.7": ("Figure 5.7", _drift.late),
    "figure-5.8": ("Figure 5.8", _drift.plane),
    "figure-5.9": ("Figures 5.9 and 5.10", _drift.detected),
    "figure-5.11": ("Figure 5.11", partial(_drift.real, "mlp")),
    "figure-5.12": ("Figure 5.12", partial(_drift.real, "naive-bayes")),
    "aceboost": ("AceBoost, Table 1 and curves", _drift.aceboost),
}
_CONTINUED = {"figure-5.5": "figure-5.4", "figure-5.10": "figure-5.9"}


def choose(names: list[str]) -> list[str]:
    """Return the named experiments, or all, in the papers' order."""
    given = (_CONTINUED.get(name.lower(), name.lower()) for name in names)
    asked = {check_choice("a name", name, _EXPERIMENTS) for name in given}
    return [name for name in _EXPERIMENTS if name in asked or not asked]


def run(names: list[str], lab: Lab, folder: Path) -> pd.DataFrame:
    """Run the experiments and return the verdicts. An interrupted run leaves what it finished."""
    sections: list[Section] = []
    for i, name in enumerate(names, 1):
        title, experiment = _EXPERIMENTS[name]
        note(f"{title} ({i} of {len(names)})")
        sections.append(Section(name, title, lab))
        experiment(sections[-1])
        verdicts = pd.DataFrame(
            [row for section in sections for row in section.verdicts],
            columns=["result", "claim", "verdict", "evidence"],
        )
        _page(sections, verdicts, lab, names[i:]).write(folder)
        write_atomically(folder / "verdicts.csv", to_csv(verdicts))
    return verdicts


def _page(sections: list[Section], verdicts: pd.DataFrame, lab: Lab, left: list[str]) -> Report:
    report = Report("The papers' results, repeated")
    report.text(
        "Tables and figures are numbered as in Stapenhurst's thesis, Diversity, Margins and "
        f"Non-Stationary Learning; the last section is Museba's AceBoost paper. Seed {lab.seed}.",
        "Each claim is the paper's, in our words, and its verdict is computed from this run. It "
        "agrees if it holds in every case, partly if in some, and disagrees if in none. The rules "
        "and tolerances are ours, and the figures that decide them stand beside them. One model "
        "beats another if the paired 95% interval of its gain, given in percentage points, is "
        "above zero. Figures are compared with what the text says of them, not point by point.",
    )
    if lab.scale < 1:
        report.text(
            f"This run has {lab.scale:g} of the usual replicates, so its verdicts are unreliable.",
            lead="Reduced size.",
        )
    if left:
        report.text(f"Not yet run: {', '.join(left)}.", lead="Unfinished.")
    report.heading("Verdicts")
    report.table(None, verdicts[["result", "verdict", "claim"]], links=True)
    if lab.absent:
        report.heading("Skipped data")
        for name, advice in lab.absent.items():
            report.text(advice, lead=f"{name}:")
    for section in sections:
        report.extend(section)
    return report

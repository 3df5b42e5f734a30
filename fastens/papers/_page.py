"""The report's page."""

import pandas as pd

from fastens._core.report import Report
from fastens.papers._lab import Lab, Section


def make_page(sections: list[Section], verdicts: pd.DataFrame, lab: Lab, left: list[str]) -> Report:
    """Lay out the finished sections under their verdicts; `left` names those still to run."""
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

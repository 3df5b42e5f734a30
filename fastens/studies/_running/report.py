"""A finished study, as a figure and a page to read."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING

from fastens._core.report import Report

if TYPE_CHECKING:
    from pandas import DataFrame

    from fastens.studies._running.study import Study


def write_study_report(folder: Path, study: Study, table: DataFrame, n_replicates: int) -> None:
    """Write ``table.csv``, ``figure.png`` and ``report.html``, in place of any earlier ones."""
    import pandas as pd

    report = Report(f"Study: {study.name}")
    report.text(study.describe())
    report.figure("figure", lambda ax: study.plot(table, ax), "The table below, drawn.", (8, 5))
    report.table("table", table)
    report.heading("Settings")
    settings = {"n_replicates": n_replicates, "seed": study.seed} | study.parameters
    values = [v if isinstance(v, str) else json.dumps(v) for v in settings.values()]
    report.table(None, pd.DataFrame({"setting": list(settings), "value": values}))
    report.write(Path(folder))

"""The rows that have a true label, typed as if the file had no others."""

from __future__ import annotations

from typing import Any

import pandas as pd

from fastens.datasets._reading.spelling import FLAGS


def labelled_rows(frame: pd.DataFrame, label: str) -> pd.DataFrame:
    """Drop the rows with no label. One may be a summary, whose text made its whole column text."""
    has_label = frame[label].notna()
    if has_label.all():
        return frame
    rows, classes = frame[has_label], frame[label].dropna().unique()
    texts = rows.select_dtypes(exclude=["number", "bool"]).columns.drop(label, errors="ignore")
    retyped = {name: _retyped(rows[name], classes) for name in texts}
    return pd.DataFrame({name: retyped.get(name, rows[name]) for name in rows.columns})


def _retyped(column: pd.Series[Any], classes: Any) -> pd.Series[Any]:
    if column.isin(classes).any():
        return column
    text = column.astype(str)
    numbers = pd.to_numeric(text, errors="coerce").fillna(text.str.lower().map(FLAGS))
    return numbers if numbers.count() == column.count() else column

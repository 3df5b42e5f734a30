"""The classes of the true labels, and whether another column can predict them."""

from __future__ import annotations

from typing import Any

import pandas as pd

from fastens.datasets._reading.spelling import FLAGS, to_number
from fastens.measures._reading.notes import listed

NAME_THE_LABEL = "name the column of true labels with --label (label= in Python)"
_KNOWN_SHARE = 0.9  # of a member's labels: it may predict a class that no row has


class Truth:
    """The true labels' classes, and how other columns relate to them."""

    def __init__(self, column: pd.Series[Any], positive: object) -> None:
        self.column, classes = column, column.dropna().unique().tolist()
        if any(isinstance(value, float) and not value.is_integer() for value in classes):
            raise ValueError(
                f"{column.name!r} looks like a measurement, not classes: {NAME_THE_LABEL}"
            )
        if len(classes) > max(20, 0.9 * len(column)):
            raise ValueError(f"{column.name!r} looks like an ID, not classes: {NAME_THE_LABEL}")
        if len(classes) < 2:
            raise ValueError(f"{column.name!r} has fewer than two classes: {NAME_THE_LABEL}")
        # As keys, 1, 1.0 and True are one class.
        self._text = {value: _text(value) for value in sorted(classes)}
        self.classes = list(self._text.values())
        self.positive = self.classes[-1] if positive is None else self._class_called(str(positive))
        if positive is not None and (self.positive not in self.classes or len(classes) > 2):
            raise ValueError(
                f"the positive class must be one of two classes, got {positive!r}; "
                f"{column.name!r} has {listed(self.classes)}"
            )
        self.negative = next(name for name in self.classes if name != self.positive)

    def _class_called(self, text: str) -> str:
        """Read a class as its cell would be, so that TRUE and +1 are found."""
        value: Any = FLAGS.get(text.lower(), to_number(text, "."))
        return text if text in self.classes else self._text.get(value, text)

    def as_text(self, column: pd.Series[Any]) -> pd.Series[Any]:
        """Return labels as text, spelled as the truth spells them."""
        text = {value: self._text.get(value, _text(value)) for value in column.unique().tolist()}
        return column.map(text).astype("category")

    def is_probability(self, column: pd.Series[Any]) -> bool:
        """Whether a column holds probabilities of one of two classes."""
        if len(self.classes) != 2 or column.dtype.kind != "f":
            return False
        return bool(column.between(0, 1).all() and not column.isin([0, 1]).all())

    def votes(self, column: pd.Series[Any]) -> pd.Series[Any]:
        """Return a member's labels, or those that its probabilities vote for."""
        if not self.is_probability(column):
            return self.as_text(column)
        return (column >= 0.5).map({True: self.positive, False: self.negative}).astype("category")

    def objection(self, column: pd.Series[Any]) -> str | None:
        """Say why a column's values cannot be a member's predictions, if so."""
        values = column.dropna()
        if 2 * len(values) < len(column):
            return "mostly empty"
        if self.is_probability(values):
            return None
        if values.dtype.kind == "f" and (values % 1 != 0).any():
            if len(self.classes) > 2:
                return "fractions, and probabilities need two classes"
            outside = values[~values.between(0, 1)]
            example = f" (only {outside.iloc[0]:g})" if len(outside) == 1 else ""
            return f"numbers outside 0 to 1{example}, so not probabilities"
        known = (labels := self.as_text(values)).isin(self.classes)
        if known.mean() >= _KNOWN_SHARE:
            return None
        if values.is_unique and len(values) > len(self.classes):
            return "a different value in each row, like an ID"
        return f"values such as {labels[~known].iloc[0]!r:.40} are not among the classes"


def _text(value: object) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)

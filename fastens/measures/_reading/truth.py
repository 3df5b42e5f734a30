"""The classes of the true labels, and whether another column can predict them."""

from __future__ import annotations

from typing import Any

import pandas as pd

from fastens._core.wording import natural_key
from fastens.datasets._reading.spelling import FLAGS, to_number
from fastens.measures._reading.coding import recoding
from fastens.measures._reading.notes import listed
from fastens.measures._reading.probabilities import find_probabilities, has_fractions, is_in_range

NAME_THE_LABEL = "name the column of true labels with --label (label= in Python)"
_KNOWN_SHARE = 0.9  # of a member's labels: it may predict a class that no row has


class TrueLabels:
    """The true labels' classes, and how other columns relate to them. Every row has a label."""

    def __init__(self, column: pd.Series[Any], others: pd.DataFrame, positive: object) -> None:
        self.column, classes = column, column.unique().tolist()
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
                f"{column.name!r} has {listed(sorted(self.classes, key=natural_key))}"
            )
        self.labels = self.as_text(column)
        found = find_probabilities(others, self.labels)
        self.named = {name: label for name, label in found.items() if label is not None}
        # For each column of probabilities, their class. The user's word overrules a name.
        by_name = self.named if positive is None else {}
        self.class_of = {name: by_name.get(name, self.positive) for name in found}

    def other(self, label: str) -> str:
        """Return the other of two classes."""
        return self.classes[label == self.classes[0]]

    def _class_called(self, text: str) -> str:
        """Read a class as its cell would be, so that TRUE and +1 are found."""
        value: Any = FLAGS.get(text.lower(), to_number(text, "."))
        return text if text in self.classes else self._text.get(value, text)

    def as_text(self, column: pd.Series[Any]) -> pd.Series[Any]:
        """Return labels as text, spelled as the truth spells them."""
        text = {value: self._text.get(value, _text(value)) for value in column.unique().tolist()}
        return column.map(text).astype("category")

    def places(self, column: pd.Series[Any], classes: list[str]) -> Any:
        """Return the place of each label among some classes, or -1."""
        return pd.Index(classes).get_indexer(pd.Index(self.as_text(column)))

    def votes(self, column: pd.Series[Any]) -> pd.Series[Any]:
        """Return a member's labels, or those that its probabilities vote for."""
        if (label := self.class_of.get(str(column.name))) is None:
            return self.as_text(column)
        return (column >= 0.5).map({True: label, False: self.other(label)}).astype("category")

    def objection(self, column: pd.Series[Any]) -> str | None:
        """Say why a column's values cannot be a member's predictions, if so."""
        values = column.dropna()
        if 2 * len(values) < len(column):
            return "mostly empty"
        if column.name in self.class_of:
            return None
        if has_fractions(values):
            if len(self.classes) > 2:
                return "fractions, but not in a column for each class that sum to 1"
            outside = values[~is_in_range(values)]
            example = f" (only {outside.iloc[0]:g})" if len(outside) == 1 else ""
            return f"numbers outside 0 to 1{example}, so not probabilities"
        known = (labels := self.as_text(values)).isin(self.classes)
        if known.mean() >= _KNOWN_SHARE:
            return None
        if values.is_unique and len(values) > len(self.classes):
            return "a different value in each row, like an ID"
        reason = f"values such as {labels[~known].iloc[0]!r:.40} are not among the classes"
        if phrases := recoding(labels, self.labels[labels.index]):
            reason += f"; it seems to be coded unlike the truth, with {listed(phrases)}"
        return reason


def _text(value: object) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)

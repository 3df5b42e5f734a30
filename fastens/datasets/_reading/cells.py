"""Have pandas parse rows, find the columns' types, and read what is not a plain number."""

import io
import re
from dataclasses import dataclass, field
from math import nan
from typing import Any

import numpy as np
import pandas as pd

from fastens._core.tables import factorize
from fastens._core.wording import listed, shown
from fastens.datasets._reading import spelling
from fastens.datasets._reading.records import Dialect
from fastens.datasets._reading.source import Column, Reading, see
from fastens.datasets._reading.spelling import Exact, decimal_mark, is_gap, to_number

_QUOTED = "\x1f"  # before a marker that stood in quotes, and so is a value; `str.strip` removes it
# Before 3.1, pandas rounds the last digit wrongly unless asked not to.
_IS_OLD = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
_PRECISION: dict[str, Any] = {"float_precision": "round_trip"} if _IS_OLD else {}


@dataclass
class Converter:
    """Makes batches. Plain numbers pass as they are, and any other distinct cell is read once."""

    columns: list[Column]
    reading: Reading
    markers: frozenset[str] = spelling.MISSING  # none, if the format has types of its own
    unit: str = "line"
    decimal: str = ""  # the file's mark, once it has shown one
    gaps: set[str] = field(default_factory=set)  # the markers that it has shown
    spelled: dict[int, str] = field(default_factory=dict)  # left as text, with their own marks
    delimiter: str = ","

    def parse(self, text: str, lines: Any, dialect: Dialect, skipped: int = 0) -> Any:
        """Convert a text that holds nothing but whole rows, after `skipped` cells of each."""
        numeric, texts, q = list[int](), list[int](), dialect.quotechar
        for j, column in enumerate(self.columns):
            is_plain = column.kind in {"number", "empty"} and j not in self.spelled
            if not column.is_dropped:
                (numeric if is_plain and not column.is_label else texts).append(j + skipped)
        gaps = [gap for gap in self.gaps if gap in text]
        # Types by column cost pandas more for each column, and converters more for each row.
        options: dict[str, Any] = {"converters": dict.fromkeys(texts, str), "na_values": gaps}
        if len(lines) > len(numeric):
            options = {"dtype": options["converters"], "na_values": dict.fromkeys(numeric, gaps)}
        frame = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=r"\s+" if dialect.delimiter == " " else dialect.delimiter,
            quotechar=q,
            decimal=self.decimal or ".",
            header=None,
            usecols=numeric + texts,
            na_filter=bool(gaps),
            keep_default_na=False,
            skipinitialspace=" " in text,
            skip_blank_lines=False,
            low_memory=False,
            **options | _PRECISION,
        )
        if q in text and self.reading.na_values is None:  # pandas forgets which cells had quotes
            met = self.markers & {v for j in texts for v in frame[j].unique().tolist() if v}
            cell = f"{q}({'|'.join(map(re.escape, met))}){q}(?!{q})"
            pattern = rf"(?<![^\n{re.escape(dialect.delimiter)}]) *{cell}"
            if met and (marked := re.sub(pattern, rf"{_QUOTED}\1", text)) != text:
                return self.parse(marked, lines, dialect, skipped)
        frame.index, frame.columns = pd.Index(lines), frame.columns - skipped
        return self.convert(frame)

    def convert(self, frame: Any) -> Any:
        """Convert some rows, first settling the type of every column that has none yet."""
        for j, dtype in zip(frame.columns.tolist(), frame.dtypes.tolist(), strict=True):
            column = self.columns[j]
            if dtype.kind not in "iuf" or column.kind not in {"number", "empty"}:
                frame[j] = nan if column.is_dropped else self._cells(j, frame[j])
            elif column.kind == "empty" and not (self.gaps and frame[j].isna().all()):
                column.kind = "number"
        numbers = {to_number(m, decimal_mark([m])) for m in self.reading.na_values or ()} - {None}
        is_number = [self.columns[j].kind == "number" for j in frame if numbers]
        return frame.mask(frame.isin(numbers) & np.array(is_number)) if numbers else frame

    def _cells(self, j: int, cells: Any) -> Any:
        column, (codes, values, _) = self.columns[j], factorize(cells.array, j)
        texts = [self._text(value, column) for value in values]
        if column.kind == "empty":
            counts = np.bincount(codes + 1, minlength=len(texts) + 1)[1:].tolist()
            column.kind = spelling.find_kind(zip(texts, counts, strict=True), column.name)
        present = list(filter(None, texts))
        if self.reading.na_values is None and self.markers and not column.levels:
            self._tell_markers(column, values, texts)
        if column.kind in {"text", "date"}:
            places, distinct = pd.factorize(np.array([*texts, None], object))
            return pd.Categorical.from_codes(places.take(codes), pd.Index(distinct, dtype=object))
        mark = self._mark(j, present) if column.kind == "number" else None
        numbers = [nan if text is None else spelling.read_cell(text, mark) for text in texts]
        if bad := [text for text, n in zip(texts, numbers, strict=True) if text and n is None]:
            line = cells.index[(codes == numbers.index(None)).argmax()]
            raise ValueError(f"{self.unit} {line}: {_fault(column, bad, mark)}")
        if column.is_label and (merged := spelling.merged(present, mark)):
            self.reading.tell(f"The same number is one class: {listed(merged)}", "categorical")
        return np.array([*numbers, nan])[codes]

    def _text(self, value: Any, column: Column) -> str | None:
        """Return a cell without its padding, or None if it marks a missing value."""
        text, is_quoted = value if isinstance(value, str) else Exact.of(value), False
        if self.markers and type(text) is str:
            is_quoted, text = _QUOTED in text, text.strip()
            if len(text) > 2 and text[0] == text[-1] == "'" and not column.levels:
                is_quoted, text = True, text[1:-1]
        if text not in (self.reading.na_values or (() if is_quoted else self.markers)):
            return text
        self.gaps.add(text)
        return None

    def _tell_markers(self, column: Column, values: list[Any], texts: list[str | None]) -> None:
        """Say which words were taken for missing or not, where they might be categories."""
        name, is_text = shown(column.name), column.kind == "text"
        for value, text in zip(values, texts, strict=True) if is_text or column.is_label else ():
            if is_text and text in self.markers:
                self.reading.tell(f"Took {shown(text)} in quotes in {name} as it is", "na_values")
            elif (text is None or (not is_text and is_gap(text))) and str(value).strip(" \t?"):
                options = ["na_values"] if is_text else ["na_values", "categorical"]
                self.reading.tell(f"Took {shown(text or value)} in {name} for missing", *options)

    def _mark(self, j: int, texts: list[str]) -> str:
        """Return a column's decimal mark: its own, the file's, or the likelier; or "" for none."""
        texts = [text for text in texts if type(text) is not Exact]
        mark = self.spelled.pop(j, "") or decimal_mark(texts)
        self.decimal = self.decimal or mark
        if "," in {mark, self.decimal}:
            self.reading.tell("Numbers have decimal commas")
        doubts = (text for text in texts if to_number(text, ".") != to_number(text, ","))
        if (doubt := "" if self.decimal else next(doubts, "")) or mark not in {"", self.decimal}:
            self.spelled[j] = mark
        if not doubt or ("," not in doubt and self.delimiter != ";"):
            return mark or self.decimal or "."
        if mark := {",": ".", ";": "," if "," in doubt else "."}.get(self.delimiter, ""):
            example = "1,234" if "," in doubt else "1.234"
            read = f"were read as {to_number(example, mark):g}"
            self.reading.tell(f"Numbers such as {example} are ambiguous, and {read}")
        return mark


def _fault(column: Column, bad: list[str], mark: str | None) -> str:
    name, first = f"column {shown(column.name)}", shown(bad[0])
    if mark == "" and spelling.is_number(bad[0]):
        return f"the comma of {first} in {name} may mark decimals or thousands: write it plainly"
    held = "true or false" if mark is None else "numbers"
    held += f" with the decimal mark {mark!r}" * bool(mark and spelling.is_number(bad[0]))
    advice = f"correct that, or {see('na_values', 'categorical', 'drop')}"
    return f"{name} holds {held}, but also {listed(bad, 3)}: {advice}"

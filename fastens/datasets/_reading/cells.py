"""Have pandas parse rows, find the columns' types, and read what is not a plain number."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from types import SimpleNamespace
from typing import Any, NamedTuple, NoReturn

import numpy as np
import pandas as pd

from fastens._core.wording import listed, shown
from fastens.datasets._reading import limits, spelling
from fastens.datasets._reading.source import Column, Reading, name_columns, see
from fastens.datasets._reading.spelling import MISSING, decimal_mark, is_gap, to_number
from fastens.datasets._reading.streams import Block

Batch = tuple[list[Any], Any]  # the cells of each column in some rows, and the line of each row

_QUOTED = "\x1f"  # before a marker that stood in quotes, and so is a value; `str.strip` removes it
_NEEDLESS = re.compile(r"^\+|[.,]0+$")
# Before 3.1, pandas rounds the last digit wrongly unless asked not to.
_IS_OLD = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
_PRECISION: dict[str, Any] = {"float_precision": "round_trip"} if _IS_OLD else {}


class Dialect(NamedTuple):
    """How cells are set apart. A space stands for any run of blanks."""

    delimiter: str = ","
    quotechar: str = '"'

    def split(self, lines: Iterable[str], strict: bool = False) -> Iterator[list[str]]:
        """Yield the cells of each record."""
        if self.delimiter == " ":
            lines = (line.strip().replace("\t", " ") for line in lines)
        ended = (f"{line}\n" for line in lines)
        return csv.reader(ended, skipinitialspace=True, strict=strict, **self._asdict())


@dataclass
class Source:
    """A table that is being read. Its format gives it `parts`, with cells as they were found."""

    columns: list[Column]
    reading: Reading
    parts: Iterable[Batch] = ()
    markers: frozenset[str] = MISSING  # others, if the format declares its types
    decimal: str = ""  # the file's mark, once it has shown one
    gaps: set[str] = field(default_factory=set)  # the markers that it has shown
    dialect: Dialect = Dialect()  # noqa: RUF009 (a tuple)
    skipped: int = 0  # cells before the first column
    n_rows: int = 0  # if that is known in advance

    def __post_init__(self) -> None:
        self.names = name_columns(self.columns, self.reading)

    def batches(self, is_held: bool) -> Iterator[Batch]:
        """Yield floats or a categorical for each column. The first cells settle its type."""
        n_read, n_held = 0, is_held * len(self.columns)
        given = (to_number(text, decimal_mark([text])) for text in self.reading.na_values or ())
        markers = [number for number in given if number is not None]
        limits.check_cells(self.n_rows * n_held)
        for cells, lines in self.parts:
            limits.check_cells((n_read := n_read + len(lines)) * n_held)
            for j, column in enumerate(self.columns):
                if column.is_dropped:
                    continue
                if cells[j].dtype.kind in "iuf" and column.kind in {"number", "empty"}:
                    column.kind, cells[j] = "number", np.asarray(cells[j], np.float64)
                else:
                    cells[j] = self._read(column, cells[j], lines)
                if markers and column.kind == "number":
                    cells[j] = np.where(np.isin(cells[j], markers), np.nan, cells[j])
            if "," in {self.decimal, *(column.decimal for column in self.columns)}:
                self.reading.tell("Numbers have decimal commas")
            yield cells, lines
        if not n_read:
            raise ValueError("it has a header but no rows")

    def parse(self, rows: dict[int, str]) -> Batch:
        """Split rows, given by their lines, that are known to have every cell."""
        kept = range(self.skipped + len(self.columns))
        return self._split("\n".join(rows.values()).encode(), usecols=kept), list(rows)

    def parse_plain(self, block: Block) -> Batch | None:
        """Split a block, if each of its lines proves to be a whole row."""
        (lines, data), width = block, len(self.columns)
        first = data[: data.find(b"\n")].decode()
        n_spare = len(first) - len(first.rstrip(self.dialect.delimiter))
        if len(data) < max(width, n_spare) * len(lines):
            return None
        try:
            cells = self._split(data, n_spare)
            last, *spare = cells[width - 1 :]
            if len(last) != len(lines) or any((own != "").any() for own in spare):
                return None
            # pandas refuses a row that is too long, but pads one that is too short.
            padded = np.flatnonzero(pd.isna(last) | (last == ""))
            rows = data.split(b"\n") if padded.size else []
            for row in self.dialect.split(rows[i].decode() for i in padded):
                if len(row) < self.skipped + width or not "".join(row).strip():
                    return None
        except (ValueError, csv.Error):
            return None
        return cells[:width], lines

    def _split(self, data: bytes, n_spare: int = 0, usecols: range | None = None) -> list[Any]:
        """Return each column's cells, as numbers if it is plain and they are, and else as text."""
        mark, quote = self.dialect
        quoted = f"{quote}({'|'.join(map(re.escape, self.markers - {''}))}){quote}(?!{quote})"
        is_guessed = self.reading.na_values is None
        if is_guessed and ord(quote) in data and re.search(quoted.encode(), data):
            cell = rf"(?<![^\n{re.escape(mark)}]) *{quoted}"
            data = re.sub(cell, rf"{_QUOTED}\1", data.decode()).encode()
        # A first row of our own sets the width and the types. pandas' `dtype` is slow if wide.
        is_plain = [True] * self.skipped + [c.is_plain or c.is_dropped for c in self.columns]
        is_plain += [False] * n_spare
        zero = "0e0" if ord(self.decimal or ".") in data else "0"  # integers parse faster
        first = mark.join(quote + (zero if own else "a") + quote for own in is_plain)
        gaps = [gap for gap in self.gaps if gap.encode() in data]
        # pandas would decode a BytesIO, only to encode it again.
        top, rest = io.BytesIO(f"{first}\n".encode()), io.BytesIO(data)
        file: Any = SimpleNamespace(read=lambda n: top.read(n) or rest.read(n), __iter__=None)
        na_values: Any = {j: gaps for j, own in enumerate(is_plain) if own and gaps}
        frame: Any = pd.read_csv(
            file,
            sep=r"\s+" if mark == " " else mark,
            quotechar=quote,
            decimal=self.decimal or ".",
            header=None,
            usecols=usecols,
            na_filter=bool(gaps),
            na_values=na_values,
            keep_default_na=False,
            skipinitialspace=b" " in data,
            skip_blank_lines=False,
            low_memory=False,
            **_PRECISION,
        )
        return [cells.values[1:] for _, cells in frame.items()][self.skipped :]

    def _read(self, column: Column, cells: Any, lines: Any) -> Any:
        """Read each distinct cell once."""
        (codes, distinct), column.is_plain = pd.factorize(cells), False
        values, name = distinct.tolist(), shown(column.name)
        texts = [self._text(value, column) for value in values]
        if column.kind == "empty":
            counts = np.bincount(codes + 1, minlength=len(texts) + 1)[1:].tolist()
            column.kind = spelling.find_kind(zip(texts, counts, strict=True), column.name)
        if self.reading.na_values is None and self.markers is MISSING:
            self._tell_markers(column, values, texts)

        def refuse(text: str | None, fault: str) -> NoReturn:
            line = lines[(codes == texts.index(text)).argmax()]
            raise ValueError(f"{self.reading.unit} {line}: {fault}")

        if column.kind in {"text", "date"}:
            if column.levels and (strange := set(texts) - {None, *column.levels}):
                first = next(text for text in texts if text in strange)
                refuse(first, f"{shown(first)} is not a declared value of {name}")
            places, distinct = pd.factorize(np.array([*texts, None], object))
            return pd.Categorical.from_codes(places[codes], pd.Index(distinct, dtype=object))
        # No decimal mark can change a number that a file holds as such.
        pairs = [(text or "", type(v) is not str) for text, v in zip(texts, values, strict=True)]
        words = [text for text, is_typed in pairs if not is_typed]
        mark = self._mark(column, words) if column.kind == "number" else None
        numbers = [spelling.read_cell(t, mark and "." if typed else mark) for t, typed in pairs]
        if bad := [text or "" for text, n in zip(texts, numbers, strict=True) if n is None]:
            refuse(bad[0], _fault(name, bad, mark))
        if column.is_label and mark:  # 01 and 1 may be two codes, but not 1.0 or +1 and 1
            forms = {_NEEDLESS.sub("", t): n for t, n in zip(texts, numbers, strict=True) if t}
            if same := spelling.alike(forms, forms.get):
                self.reading.tell(f"The same number is one class: {listed(same)}", "categorical")
        return np.array([*numbers, np.nan])[codes]

    def _text(self, value: Any, column: Column) -> str | None:
        """Return a cell without its padding, or None if it marks a missing value."""
        text, is_quoted = written(value), False
        if self.markers:
            is_quoted, text = _QUOTED in text, text.strip()
        if self.markers is not MISSING:
            is_quoted = is_quoted and text in column.levels
        elif len(text) > 2 and text[0] == text[-1] == "'":
            is_quoted, text = True, text[1:-1]
        if text not in (self.reading.na_values or (() if is_quoted else self.markers)):
            return text
        self.gaps.add(text)
        return None

    def _tell_markers(self, column: Column, values: list[Any], texts: list[str | None]) -> None:
        """Say which words were taken for missing or not, where they might be categories."""
        name, is_text = shown(column.name), column.kind == "text"
        for value, text in zip(values, texts, strict=True) if is_text or column.is_label else ():
            word = text or str(value).strip()
            if is_text and text in MISSING:
                self.reading.tell(f"Took {shown(word)} in quotes in {name} as it is", "na_values")
            elif (text is None or (not is_text and is_gap(text))) and word.strip("?"):
                options = ["na_values"] if is_text else ["na_values", "categorical"]
                self.reading.tell(f"Took {shown(word)} in {name} for missing", *options)

    def _mark(self, column: Column, texts: list[str]) -> str:
        """Return a column's decimal mark: its own, the file's, or the likelier; or "" for none."""
        column.decimal = column.decimal or decimal_mark(texts)
        self.decimal = self.decimal or column.decimal
        mark, delimiter = column.decimal or self.decimal, self.dialect.delimiter
        doubts = (text for text in texts if to_number(text, ".") != to_number(text, ","))
        doubt = "" if mark else next(doubts, "")
        column.is_plain = mark == self.decimal and not doubt
        if not doubt or ("," not in doubt and delimiter != ";"):
            return mark or "."
        if mark := {",": ".", ";": "," if "," in doubt else "."}.get(delimiter, ""):
            example = "1,234" if "," in doubt else "1.234"
            read = f"were read as {to_number(example, mark):g}"
            self.reading.tell(f"Numbers such as {example} are ambiguous, and {read}")
        return mark


def written(value: Any) -> str:
    """Write any value of a typed file as text."""
    if isinstance(value, float | Decimal):
        return repr(float(value)).removesuffix(".0")
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def _fault(name: str, bad: list[str], mark: str | None) -> str:
    if mark == "" and spelling.is_number(bad[0]):
        fault = "may mark decimals or thousands: write it plainly"
        return f"the comma of {shown(bad[0])} in column {name} {fault}"
    held = "true or false" if mark is None else "numbers"
    held += f" with the decimal mark {mark!r}" * bool(mark and spelling.is_number(bad[0]))
    advice = f"correct that, or {see('na_values', 'categorical', 'drop')}"
    return f"column {name} holds {held}, but also {listed(bad, 3)}: {advice}"

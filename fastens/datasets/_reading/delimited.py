"""Read delimited text, and the cells of a sheet: tell their rows from all else."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain, filterfalse, islice, tee
from typing import Any

import pandas as pd

from fastens._core.wording import counted, shown
from fastens.datasets._reading.cells import Converter
from fastens.datasets._reading.layout import Row, TextFormat
from fastens.datasets._reading.lines import Block
from fastens.datasets._reading.records import Dialect, Record, find_dialect, split_records
from fastens.datasets._reading.source import Reading, Source
from fastens.datasets._reading.spelling import decimal_mark, is_figure, is_gap, is_number

_SAMPLE_LINES, _SAMPLE_CHARACTERS = 1100, 150_000
_SUMMARY = re.compile(r"\W*((grand |sub)?totals?|sum|mean|average|avg|accuracy)\b:?", re.I)


def read_delimited(head: Block, later: Iterator[Block], reading: Reading) -> Source:
    """Read CSV, or text split by tabs, semicolons, bars or spaces."""
    lines = head.lines(_SAMPLE_LINES)
    del lines[5 + sum(size < _SAMPLE_CHARACTERS for size in accumulate(map(len, lines))) :]
    dialect = find_dialect(lines, reading.delimiter)
    if dialect.delimiter not in {",", reading.delimiter}:
        reading.tell(f"Cells are split at {dialect.delimiter!r}", "delimiter")
    n_ended = sum(line.rstrip().endswith(";") for line in lines)
    if dialect.delimiter != ";" and n_ended > len(lines) / 2:
        reading.tell("Left out the semicolons at the ends of lines")
        later = (Block(own, re.sub(";[; ]*\n", "\n", text)) for own, text in chain([head], later))
        head = next(later)
    later, ahead = tee(later)
    sample = list(islice(split_records(head, ahead, dialect), len(lines)))
    grid = _Grid(sample, len(head.numbers), reading, "line")
    grid.prepare(dialect.delimiter)

    def batches() -> Iterator[pd.DataFrame]:
        for block in chain([head.since(grid.first_line)], later):
            if grid.is_plain(block.text, dialect):
                yield grid.converter.parse(block.text, block.numbers, dialect, grid.skipped)
            elif rows := grid.rows(split_records(block, later, dialect)):
                text, numbers = "\n".join([row.text for row in rows]), [row.line for row in rows]
                yield grid.converter.parse(text, numbers, dialect, grid.skipped)

    return Source(grid.columns, batches(), reading)


def read_sheet(rows: list[list[Any]], reading: Reading) -> Source:
    """Read rows of text and floats. The floats are never read as text."""
    texts = (list(map(str.strip, map(str, row))) for row in rows)
    records = [Record(i, cells, ",".join(cells)) for i, cells in enumerate(texts, 1)]
    grid = _Grid(records[:_SAMPLE_LINES], len(rows), reading, "row")

    def batches() -> Iterator[pd.DataFrame]:
        if lines := [record.line for record in grid.rows(records[grid.first_line - 1 :])]:
            cells = [rows[line - 1][grid.skipped : grid.width] for line in lines]
            yield grid.converter.convert(pd.DataFrame(cells, lines, dtype=object))

    return Source(grid.columns, batches(), reading, "row")


def _says_nothing(cell: str) -> bool:
    return cell.startswith(("#", "%")) or is_gap(cell)


class _Grid(TextFormat):
    def __init__(self, sample: list[Record], n_lines: int, reading: Reading, unit: str) -> None:
        super().__init__(sample, n_lines, reading, unit)
        self.reading, self.unit, self.comment = reading, unit, ""
        self.converter = Converter(self.columns, reading, unit=unit)
        whole = [row[self.skipped : self.width] for row in self.body if len(row) >= self.width]
        self.sample = list(zip(*whole, strict=True))
        firsts = (next(filterfalse(_says_nothing, cells), "") for cells in self.sample)
        self.numeric = {j for j, cell in enumerate(firsts) if is_number(cell)}

    def prepare(self, delimiter: str) -> None:
        """Tell the converter what pandas must know before it parses the first rows."""
        own, numeric = self.converter, [self.sample[j][:30] for j in sorted(self.numeric)[:50]]
        figures = (cells for cells in numeric if all(is_number(c) or is_gap(c) for c in cells))
        own.delimiter, own.decimal = delimiter, decimal_mark(chain(*zip(*figures, strict=True)))
        if own.decimal == ",":
            self.reading.tell("Numbers have decimal commas")
        is_doubtful = delimiter == ";" and not own.decimal  # so 1.234 may be a thousand and more
        own.spelled = {j: "" for j in range(self.width) if is_doubtful or j not in self.numeric}
        own.gaps = set(chain(*self.body)) & (self.reading.na_values or own.markers)

    def is_plain(self, text: str, dialect: Dialect) -> bool:
        """Whether every line is a row of data, so that none needs a closer look."""
        mark = dialect.delimiter
        if self.n_cells > self.width:
            text = text.replace(mark * (self.n_cells - self.width) + "\n", "\n")
        name = max(self.header.cells, key=len) if self.header else ""
        return not (
            mark == " "
            or (name and all(map(text.__contains__, name)) and name in text)  # a letter is quicker
            or any(map(_SUMMARY.match, text[-_SAMPLE_CHARACTERS:].rsplit("\n", 4)[1:]))
            or dialect.odd_lines(text, self.width, "#%").size
        )

    def rows(self, records: Iterable[Record]) -> list[Record]:
        """Return those records that are data, and refuse any that is too short or too long."""
        rows = []
        for record in records:
            if self.header and record.cells == self.header.cells:
                self.reading.tell("Skipped repeats of the header")
            elif record.text.lstrip().startswith(("#", "%")) and self._is_comment(record.cells):
                self.comment = self.comment or f"{self.unit} {record.line}"
                self.reading.tell(f"Skipped comments, which start with # or %, from {self.comment}")
            elif any(record.cells):
                rows.append(record)
        while len(rows) > 2 and self._is_summary(rows):
            line, _, text = rows.pop()
            self.reading.tell(
                f"Skipped {self.unit} {line}, a summary: {shown(text)}", "categorical"
            )
        for line, cells, text in rows:
            if len(cells) < self.width or any(cells[self.width :]):
                sizes = f"{counted(len(cells), 'cell')} where the table has {self.width:,}"
                raise ValueError(f"{self.unit} {line} has {sizes}: {shown(text)}")
        return rows

    def _holds_numbers(self, j: int) -> bool:
        j -= self.skipped
        return j in self.numeric and not self.columns[j].is_categorical

    def _is_comment(self, row: Row) -> bool:
        """Whether a row that starts with # or % cannot be data, or is a row commented out."""
        if len(row) < self.width or any(row[self.width :]) or row[0][1:2] != " ":
            return len(row) < self.width or any(row[self.width :])
        rest = [c for j, c in enumerate(row) if j and self._holds_numbers(j) and not is_gap(c)]
        if self._holds_numbers(0) and (not rest or is_figure(row[0][2:])):
            return True
        return not any(map(is_number, rest)) if rest else not any(row[1:])

    def _is_summary(self, rows: list[Record]) -> bool:
        """Whether the last row is a sheet's totals, and not one of a category such as "average"."""
        *earlier, last = [row.cells for row in rows]
        j, word = next((j, cell) for j, cell in enumerate(last) if cell)
        if j > self.skipped or not _SUMMARY.fullmatch(word) or self.columns[0].is_categorical:
            return False
        if j < self.skipped or self._holds_numbers(j):
            return True
        firsts, is_known = {row[j] for row in earlier}, any(row[-1] == last[-1] for row in earlier)
        is_sparse = self.width - sum(map(bool, last)) > ("total" not in word.lower())
        is_unlike = is_sparse or ("total" in word.lower() and len(firsts) == len(earlier) > 9)
        return is_unlike and word not in firsts and not (is_known and last[-1])

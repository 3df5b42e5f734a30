"""Find how a text is delimited, and split it into records where they need a close look."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from fastens.datasets._reading.lines import Block, as_bytes

_DELIMITERS = "\t;|,"  # on a tie the first wins: a comma may be a decimal mark


class Record(NamedTuple):
    """A row of stripped cells, the line on which it starts, and its text."""

    line: int
    cells: list[str]
    text: str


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

    def odd_lines(self, text: str, width: int, marks: str) -> Any:
        """Find the lines with an open quote, a mark, no value, or a width that pandas would pad."""
        data = as_bytes(text)
        starts = np.r_[0, (ends := np.flatnonzero(data == 10))[:-1] + 1]
        splits, odd = data == ord(self.delimiter), np.zeros(len(starts), bool)
        if self.quotechar in text:
            quoted = np.logical_xor.accumulate(quotes := data == ord(self.quotechar))
            is_stray = quotes & quoted & ~np.roll(splits | quotes | (data == 10), 1)  # as in 5"
            splits, odd = splits & ~quoted, quoted[ends] | quoted[starts - 1]
            odd |= np.logical_or.reduceat(is_stray, starts)
            marks = marks.replace(self.quotechar, "")
        for mark in filter(text.__contains__, marks):
            odd |= np.logical_or.reduceat(data == ord(mark), starts)
        odd |= np.add.reduceat(splits.view(np.uint8), starts, dtype=np.uint8) != (width - 1) % 256
        odd |= ends - starts == width - 1
        if np.count_nonzero(splits) != (width - 1) * len(starts):  # the bytes may have overflowed
            odd |= np.add.reduceat(splits, starts) != width - 1
        return np.flatnonzero(odd)

    def agreement(self, sample: list[str]) -> float:
        """Return the share of records that have the most common width, if that is more than one."""
        widths = Counter[int]()
        if any(self.delimiter in line.rstrip(self.delimiter + " ") for line in sample):
            with suppress(csv.Error):
                widths.update(map(len, self.split(sample)))
        return max((n for w, n in widths.items() if w > 1), default=0) / (widths.total() or 1)


def find_dialect(lines: list[str], delimiter: str | None) -> Dialect:
    """Return the dialect that splits most of some lines alike, with the delimiter if given."""
    sample = [line for line in lines if line.strip() and not line.startswith(("# ", "% "))]
    sample = (sample if len(sample) > 1 else lines)[:200]
    delimiter = delimiter or _find_delimiter(sample)
    quotes = "'\"" if re.match(r"'[^'\"]*'", sample[0]) else "\"'"[: 1 + ("'" in "".join(sample))]
    return max((Dialect(delimiter, q) for q in quotes), key=lambda own: own.agreement(sample))


def _find_delimiter(sample: list[str]) -> str:
    if declared := re.fullmatch(r'"?sep=([ -~\t])"?', sample[0]):  # Excel's own line
        return declared[1]
    shares = {delimiter: Dialect(delimiter).agreement(sample) for delimiter in _DELIMITERS}
    best, spaces = max(shares, key=shares.__getitem__), Dialect(" ").agreement(sample)
    # Spaces also pad cells and split words, so they win only where the other is rare, is a tab
    # among aligned numbers, or is a decimal comma.
    if best == "\t" and spaces == 1:
        is_aligned = all(re.search(r"\d  +\d", line) for line in sample[1:])
        return " " if is_aligned or shares[best] < 1 else best
    is_rare = sum(best in line for line in sample) < len(sample) / 2
    is_decimal = best == "," and not any(re.search(r"\D,|,\D", line) for line in sample if spaces)
    if spaces > shares[best] and (is_rare or is_decimal):
        return " "
    return best if shares[best] else ","


def split_records(block: Block, later: Iterator[Block], dialect: Dialect) -> Iterator[Record]:
    """Split a block. If it ends within quotes, it grows by the next of the `later` ones."""
    lines, first, taken = block.lines(), 0, 0

    def feed() -> Iterator[str]:
        nonlocal taken
        while taken < len(lines) or first < taken:
            if taken == len(lines):
                if (more := next(later, None)) is None:
                    raise csv.Error
                lines.extend(more.lines())
            taken += 1
            yield lines[taken - 1]

    try:
        for row in dialect.split(feed()):
            if len(own := lines[first:taken]) > 1:  # has a stray quote swallowed whole rows?
                list(dialect.split(own, strict=True))
                if len(row) > 2 and all(s.count(dialect.delimiter) == len(row) - 1 for s in own):
                    raise csv.Error
            yield Record(block.numbers[0] + first, list(map(str.strip, row)), "\n".join(own))
            first = taken
    except csv.Error:
        fault = f"a quote is not closed, or a cell has over {csv.field_size_limit():,} characters"
        raise ValueError(f"line {block.numbers[0] + first}: {fault}") from None

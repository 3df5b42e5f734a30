"""Find how a text is delimited, and read it or the cells of a sheet."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate, chain, dropwhile, islice
from typing import Any

import numpy as np

from fastens.datasets._reading.cells import Batch, Dialect, Source
from fastens.datasets._reading.outline import Outline, Record
from fastens.datasets._reading.source import Reading
from fastens.datasets._reading.spelling import is_number
from fastens.datasets._reading.streams import Block

_DELIMITERS = "\t;|,"  # on a tie the first wins: a comma may be a decimal mark
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 1100, 150_000


def read_delimited(head: Block, later: Iterator[Block], reading: Reading) -> Source:
    """Read CSV, or text split by tabs, semicolons, bars or spaces."""
    lines = [line for _, line in islice(head.lines(), _SAMPLE_LINES)]
    del lines[5 + sum(size < _SAMPLE_CHARACTERS for size in accumulate(map(len, lines))) :]
    dialect = _find_dialect(lines, reading.delimiter)
    if dialect.delimiter not in {",", reading.delimiter}:
        reading.tell(f"Cells are split at {dialect.delimiter!r}", "delimiter")
    if dialect.delimiter != ";" and sum(s.rstrip().endswith(";") for s in lines) > len(lines) / 2:
        reading.tell("Left out the semicolons at the ends of lines")
        later = (Block(own, re.sub(b";[; ]*\n", b"\n", data)) for own, data in chain([head], later))
        head = next(later)
    sampled = list[Block]()  # `tee` would go on to hold dozens of blocks at a time
    sample = list(islice(_records(head, _keeping(later, sampled), dialect), len(lines)))
    later = chain(sampled, later)
    outline = Outline(sample, len(head.numbers), reading)
    if outline.decimal or dialect.delimiter != ";":  # there, 1.234 may be over a thousand
        for j in outline.numeric:
            outline.columns[j].is_plain = True

    def parts() -> Iterator[Batch]:
        for block in chain([head.since(outline.first_line)], later):
            if outline.is_all_data(block.data) and (part := source.parse_plain(block)):
                yield part
            elif rows := outline.rows(_records(block, later, dialect)):
                yield source.parse({row.line: row.text for row in rows})

    source = Source(outline.columns, reading, parts(), dialect=dialect, skipped=outline.skipped)
    source.decimal = outline.decimal
    source.gaps = set(chain(*outline.body)) & (reading.na_values or source.markers)
    return source


def read_sheet(rows: list[list[Any]], reading: Reading) -> Source:
    """Read rows of text and floats. The floats are never read as text."""
    texts = (list(map(str.strip, map(str, row))) for row in rows)
    records = [Record(i, cells, ",".join(cells)) for i, cells in enumerate(texts, 1)]
    outline = Outline(records[:_SAMPLE_LINES], len(rows), reading)
    source = Source(outline.columns, reading)
    if lines := [record.line for record in outline.rows(records[outline.first_line - 1 :])]:
        kept = slice(outline.skipped, outline.width)
        cells = np.array([rows[line - 1][kept] for line in lines], object)
        source.parts = [(list(cells.T), lines)]
    return source


def _keeping(blocks: Iterator[Block], kept: list[Block]) -> Iterator[Block]:
    for block in blocks:
        kept.append(block)
        yield block


def _find_dialect(lines: list[str], delimiter: str | None) -> Dialect:
    """Return the dialect that splits most of some lines alike, with the delimiter if given."""
    sample = [line for line in lines if line.strip() and not line.startswith(("# ", "% "))]
    sample = (sample if len(sample) > 1 else lines)[:200]
    delimiter = delimiter or _find_delimiter(sample)
    quotes = "'\"" if re.match(r"'[^'\"]*'", sample[0]) else "\"'"[: 1 + ("'" in "".join(sample))]
    return Dialect(delimiter, max(quotes, key=lambda quote: _agreement(sample, delimiter, quote)))


def _find_delimiter(sample: list[str]) -> str:
    if declared := re.fullmatch(r'"?sep=([ -~\t])"?', sample[0]):  # Excel's own line
        return declared[1]
    shares = {delimiter: _agreement(sample, delimiter) for delimiter in _DELIMITERS}
    best, spaces = max(shares, key=shares.__getitem__), _agreement(sample, " ")
    # Spaces also pad cells and split words, so they win only where the other is rare, is a tab
    # among aligned numbers, or is a decimal comma.
    if best == "\t" and spaces == 1 and "\t" in "".join(sample):
        is_aligned = all(re.search(r"\d  +\d", line) for line in sample[1:])
        table = list(dropwhile(lambda line: "\t" not in line, sample))
        in_top, in_last = (any(map(is_number, table[i].split())) for i in (0, -1))
        is_tabbed = _agreement(table if in_last and not in_top else sample, best) == 1
        return best if is_tabbed and not is_aligned else " "
    is_rare = sum(best in line for line in sample) < len(sample) / 2
    is_decimal = best == "," and not any(re.search(r"\D,|,\D", line) for line in sample if spaces)
    if spaces > shares[best] and (is_rare or is_decimal):
        return " "
    return best if shares[best] else ","


def _agreement(sample: list[str], delimiter: str, quote: str = '"') -> float:
    """Return the share of records that have the most common width, if that is more than one."""
    widths = Counter[int]()
    if any(delimiter in line.rstrip(delimiter + " ") for line in sample):
        with suppress(csv.Error):
            widths.update(map(len, Dialect(delimiter, quote).split(sample)))
    return max((n for w, n in widths.items() if w > 1), default=0) / (widths.total() or 1)


def _records(block: Block, later: Iterator[Block], dialect: Dialect) -> Iterator[Record]:
    """Split a block. If it ends within quotes, it grows by the next of the `later` ones."""
    line, own = block.numbers.start, list[str]()

    def feed() -> Iterator[str]:
        for part in chain([block], later):
            for _, text in part.lines():
                own.append(text)
                yield text
            if not own:
                return
        raise csv.Error

    try:
        for row in dialect.split(feed()):
            if len(own) > 1:  # has a stray quote swallowed whole rows?
                list(dialect.split(own, strict=True))
                if len(row) > 2 and all(s.count(dialect.delimiter) == len(row) - 1 for s in own):
                    raise csv.Error
            yield Record(line, list(map(str.strip, row)), "\n".join(own))
            line += len(own)
            own.clear()
    except csv.Error:
        fault = f"a quote is not closed, or a cell has over {csv.field_size_limit():,} characters"
        raise ValueError(f"line {line}: {fault}") from None

"""Find where a table starts, whether it has a header, and which rows and columns hold no data."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import chain, dropwhile, islice
from typing import NamedTuple

from fastens._core.wording import counted, shown
from fastens.datasets._reading.source import Column, Reading, see
from fastens.datasets._reading.spelling import decimal_mark, is_figure, is_gap, is_number

Row = list[str]

_COMMENT = ("#", "%")
_SUMMARY = re.compile(r"\W*((grand |sub)?totals?|sum|mean|average|avg|accuracy)\b:?", re.I)
_INDEX_NOTE = "Left out an index column with no name; positions count from the next"
_ORANGE_TYPES = {"c", "continuous", "d", "discrete", "s", "string", "text", "t", "time"}
_ORANGE_ROLE = re.compile(r"(?:(?:c|class|m|meta|i|ignore|w|weight|\S+=(?:\\ |\S)+)(?: +|$))*")


class Record(NamedTuple):
    """A row of stripped cells, the line on which it starts, and its text."""

    line: int
    cells: Row
    text: str


class Outline:
    """The place of a table among the records of a text, as its first ones show.

    Of a row's cells, the first `skipped` hold an index or nothing, and those from `width` on are
    empty. The columns in `numeric` start with a number, and `decimal` is their mark, if any.
    """

    def __init__(self, records: list[Record], n_lines: int, reading: Reading) -> None:
        self.reading, self._comment, rows = reading, 0, [record.cells for record in records[:4]]
        if roles := _orange_roles(rows) if reading.header is not False else []:
            reading.tell("The two rows below the header are Orange's types and roles", "header")
            records[:3] = [records[0]._replace(text="\n".join(r.text for r in records[:3]))]
        elif reading.header is None and _is_size_line(rows, n_lines):
            reading.tell(f"Skipped {reading.unit} {records[0].line}, the table's size", "header")
            records = records[1:]
        if not (records := [record for record in records if any(record.cells)]):
            raise ValueError("it is empty")
        plain = [record for record in records if not record.cells[0].startswith(_COMMENT)]
        widths = Counter(len(record.cells) for record in (plain if len(plain) > 1 else records))
        n_cells = max(widths, key=lambda width: (width > 1, widths[width]))
        self._name_columns(*self._find_header(records, n_cells), n_cells)
        for column, role in zip(self.columns, roles[self.skipped :], strict=False):
            words = {word[0] for word in role.split() if "=" not in word}
            column.role = "label" if "c" in words else "unused" if words else "feature"
        self.numeric = {}
        whole = (row[self.skipped : self.width] for row in self.body if len(row) >= self.width)
        for j, cells in enumerate(zip(*whole, strict=True)):
            if is_number(next((c for c in cells if not (is_gap(c) or c[0] in _COMMENT)), "")):
                self.numeric[j] = cells[:30]
        some = islice(self.numeric.values(), 50)
        figures = (cells for cells in some if all(is_number(c) or is_gap(c) for c in cells))
        self.decimal = decimal_mark(chain(*zip(*figures, strict=True)))

    def _find_header(self, records: list[Record], width: int) -> tuple[Row, int]:
        """Set the header apart. Return any names, and the line of the first row of data."""
        given, unit, tell = self.reading.header, self.reading.unit, self.reading.tell
        kept = [r for r in records if len(r.cells) == width or not r.cells[0].startswith(_COMMENT)]
        if given is not False and _is_remark(kept[0]):
            tell(f"Took {unit} {kept[0].line} for a comment or for names", "header")
            kept = list(dropwhile(_is_remark, kept)) or kept
        rows = [record.cells for record in kept[:1000]]
        if start := _count_titles(rows, width, given):
            where = f"{unit} {kept[0].line}" + f" to {kept[start - 1].line}" * (start > 1)
            tell(f"Skipped {where}, above the table: {shown(kept[0].text)}", "header")
        (line, top, text), body, names = kept[start], rows[start + 1 :], []
        is_header = given is not False and _is_header(top, body, width)
        if given is not False and not is_header and (n_above := records.index(kept[start])):
            names = _commented_header(records[n_above - 1].cells, width)
        if given is None and not (is_header or names):
            tell(f"There is no header, as {unit} {line} looks like data", "header")
        if names or not (is_header or given):
            self.header, self.body, self.first_line = [], [top, *body], line
            return names, line
        if not body:
            raise ValueError(f"it has a header but no rows: {see('header')}")
        if not given and (sum(map(is_number, top)) > 1 or not any(map(is_number, body[-1]))):
            tell(f"Took {unit} {line} for the header; it may be a row", "header")
        self.header, self.body, self.first_line = top, body, line + text.count("\n") + 1
        return top, kept[start + 1].line

    def _name_columns(self, header: Row, line: int, n_cells: int) -> None:
        body = [row for row in self.body if len(row) == n_cells or row is self.body[0]]
        self.width = width = max(map(_extent, [header, *body]))
        if header and width > len(header):
            first = [row[0] for row in body]
            is_unique = len(set(first)) == len(first) > 2
            if width > len(header) + 1 or not is_unique or not _is_index("", first):
                fault = f"has {width:,} cells, but the header has {len(header):,} names"
                raise ValueError(f"{self.reading.unit} {line} {fault}")
            header = ["", *header]  # R's write.table gives its row names no heading
        names, self.skipped = (header + [""] * width)[:width], 0
        for j, name in enumerate(names[:-1]):
            cells = [row[j] for row in body if len(row) > j]
            if header and any([name, *cells]) and _is_index(name, cells):
                self.reading.tell(_INDEX_NOTE)
            elif any([name, *cells]):
                break
            self.skipped += 1
        kept = enumerate(names[self.skipped :], 1)
        self.columns = [Column(" ".join(name.split()) if header else str(j)) for j, name in kept]

    def is_all_data(self, data: bytes) -> bool:
        """Whether some lines surely hold no comment, summary or repeat of the header."""
        ends = map(bytes.decode, data[-150_000:].rsplit(b"\n", 4)[1:])
        if b"#" in data or b"%" in data or any(map(_SUMMARY.match, ends)):
            return False
        names = [name.encode() for name in self.header[:5] if name]
        has_letters = names and all(byte in data for byte in b"".join(names))  # a quicker search
        return not (has_letters and re.search(rb"\W+".join(map(re.escape, names)), data))

    def rows(self, records: Iterable[Record]) -> list[Record]:
        """Return those records that are data, and refuse any that is too short or too long."""
        rows, unit, tell = [], self.reading.unit, self.reading.tell
        for record in records:
            if self.header and record.cells == self.header:
                tell("Skipped repeats of the header")
            elif record.text.lstrip().startswith(_COMMENT) and self._is_comment(record.cells):
                self._comment = self._comment or record.line
                tell(f"Skipped comments, which start with # or %, from {unit} {self._comment}")
            elif any(record.cells):
                rows.append(record)
        while len(rows) > 2 and self._is_summary(rows):
            line, _, text = rows.pop()
            tell(f"Skipped {unit} {line}, a summary: {shown(text)}", "categorical")
        for line, cells, text in rows:
            if not self._fits(cells):
                sizes = f"{counted(len(cells), 'cell')} where the table has {self.width:,}"
                raise ValueError(f"{unit} {line} has {sizes}: {shown(text)}")
        return rows

    def _fits(self, row: Row) -> bool:
        return len(row) >= self.width and not any(row[self.width :])

    def _holds_numbers(self, j: int) -> bool:
        j -= self.skipped
        return j in self.numeric and not self.columns[j].is_categorical

    def _is_comment(self, row: Row) -> bool:
        """Whether a row that starts with # or % cannot be data, or is a row commented out."""
        if not self._fits(row) or row[0][1:2] != " ":
            return not self._fits(row)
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
        is_unlike = is_sparse or ("total" in word.lower() and len(earlier) > 9)
        return is_unlike and word not in firsts and not (is_known and last[-1])


def _extent(row: Row) -> int:
    return next((j + 1 for j in reversed(range(len(row))) if row[j]), 0)


def _is_index(name: str, cells: list[str]) -> bool:
    if name:
        return re.fullmatch(r"Unnamed: 0(\.\d+)?", name) is not None
    if all(map(str.isdecimal, cells)):  # joined tables repeat their index
        return len(set(cells)) >= min(len(cells), 11)
    return len(set(cells)) == len(cells) and not any(map(is_number, cells))


def _is_remark(record: Record) -> bool:
    first, *rest = record.cells
    return first[:2] in {"# ", "% "} and (is_figure(first[2:]) or not any(map(is_number, rest)))


def _count_titles(rows: list[Row], width: int, has_header: bool | None) -> int:
    """Count the rows above the header or, if there is none, the lone sentences above the data."""
    filled = [sum(map(bool, row)) for row in rows]
    full = max(n for n, row in zip(filled, rows, strict=True) if len(row) == width)
    best, n_to_beat = None, full / 2
    for i, row in enumerate(rows[: 0 if has_header is False else 50]):
        if filled[i] > n_to_beat and _is_header(row, rows[i + 1 :], width):
            best, n_to_beat = i, filled[i]
            if filled[i] > width:  # a long title, if any header follows
                n_to_beat = full / 2
                continue
        is_found = best is not None and filled[i] > max(2, full / 2)
        is_full = filled[i] >= full and len(row) == width
        if is_full or (len(row) >= width - 1 and (is_found or sum(map(is_number, row)) > 1)):
            break
    lone = (n == 1 < width and row[0] for n, row in zip(filled[:-1], rows, strict=False))
    titles = (text and not any(map(is_number, re.split("[,;]", text))) for text in lone)
    return next((i for i, title in enumerate(titles) if not title), 0) if best is None else best


def _is_header(row: Row, body: list[Row], width: int) -> bool:
    """Whether a row is unlike the rows below it, column by column."""
    body = [other for other in body if len(other) >= width]
    if not body or abs(len(row) - width) > 1:
        return sum(map(is_number, row)) <= (len(row) - 1) / 2
    if len(row) < width and any(other[-1] for other in body):
        return not any(map(is_number, row))
    words = numbers = novel = familiar = 0
    for j in range(size := min(width, len(row))):
        column = [other[j] for other in body] if min(j, size - 1 - j) < 100 else []
        some = [value for value in column[:50] if not is_gap(value)]
        if is_gap(cell := row[j]) or all(map(is_gap, column)):
            continue
        if sum(map(is_figure, some)) > len(some) / 2:
            numbers, words = numbers + is_figure(cell), words + (not is_figure(cell))
        elif cell in column:
            familiar += column.count(cell) > 1 or len(column) < 10
        else:
            novel += len(set(column)) <= len(column) / 2 or len(column) < 10
    if not numbers:
        return bool(words) or familiar <= novel
    figures = list(filter(is_number, row))  # pandas names columns 0, 1, 2...
    is_counting = figures == list(map(str, range(len(figures)))) and (figures[2:] or not row[0])
    if is_counting and any(all(r[j] != row[j] for r in body) for j in range(size)):
        return True
    # Years and wavelengths can be names, but then the label's name is a word.
    is_named = bool(novel + words and {"class", "label", "target", "y"} & {*map(str.lower, row)})
    ends = [cell for cell in (row[0], row[-1]) if re.fullmatch(r"[^\W\d]{2}[\w .-]*", cell)]
    at_ends = 0 < words <= len(ends) and all(map(is_number, row[1:-1]))
    return not familiar and (words >= numbers or is_named or at_ends)


def _commented_header(above: Row, width: int) -> Row:
    """Return the names in the comment just above the data, as NumPy's savetxt writes them."""
    first, *rest = above
    names = [first.lstrip("# "), *rest] if first.lstrip("# ") else rest
    is_header = first[:1] in _COMMENT and len(names) == width and not any(map(is_number, names))
    return names if is_header else []


def _is_size_line(rows: list[Row], n_lines: int) -> bool:
    """Whether the first line counts the rows and columns below it, as in scikit-learn's files."""
    if len(rows) < 3 or len(rows[0]) < 2:
        return False
    (n_rows, n_columns, *names), width = rows[0], len(rows[1])
    is_row = len(names) + 2 == width and sum(name[:1].isalpha() for name in names) < 2
    return not is_row and n_rows == str(n_lines - 1) and n_columns in {str(width), str(width - 1)}


def _orange_roles(rows: list[Row]) -> Row:
    """Return the third line, if it and the second are Orange's roles and types."""
    names, types, roles = rows[:3] if len(rows) > 3 else ([], [], [])
    # A type is a word or a list of values. Data can be letters too, but has few empty cells.
    is_typed = all(t in _ORANGE_TYPES or " " in t for t in types) and _ORANGE_TYPES & set(types)
    is_table = is_typed and len(roles) <= len(types) == len(names)
    has_roles = all(map(_ORANGE_ROLE.fullmatch, roles := roles or [""]))
    return roles if is_table and has_roles and ("class" in roles or "" in roles) else []

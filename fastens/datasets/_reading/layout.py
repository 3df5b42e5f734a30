"""Find where a table starts, whether it has a header, and which columns hold no data."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import zip_longest

from fastens.datasets._reading.limits import check_width
from fastens.datasets._reading.records import Records
from fastens.datasets._reading.source import distinct_names, shown
from fastens.datasets._reading.spelling import is_date, is_gap, is_number

Row = list[str]

_SAMPLE_ROWS = 1000
_MOST_TITLES = 50


@dataclass
class TextFormat:
    """The place of a table among the records of a file."""

    first_line: int  # of the data
    width: int  # cells in a row, less those that are always blank at its end
    skipped: int  # cells at the start of a row that hold an index or nothing
    header: Row | None
    names: list[str]


def is_comment(row: Row, width: int) -> bool:
    """Whether a row is a remark, rather than one that starts with ``#1`` or ``% change``."""
    first = row[0].lstrip()
    if not first.startswith(("#", "%")):
        return False
    if len(row) != width:
        return True
    if first[1:2] != " ":
        return False
    return _is_figure(first[1:].strip()) or not any(is_number(cell.strip()) for cell in row[1:])


def find_layout(records: Records, notes: list[str], unit: str) -> TextFormat:
    """Study the first records."""
    numbered = zip(records.lines, records.rows[: 5 * _SAMPLE_ROWS], strict=False)
    sample = {n: [cell.strip() for cell in row] for n, row in numbered if "".join(row).strip()}
    widths = Counter(len(row) for row in sample.values() if not is_comment(row, 0))
    widths = widths or Counter(map(len, sample.values()))
    if not widths:
        raise ValueError("it is empty")
    width = max(widths, key=lambda w: (w > 1, widths[w]))
    check_width(width)
    lines = [n for n, row in sample.items() if not is_comment(row, width)][:_SAMPLE_ROWS]
    if not lines:
        raise ValueError("it has comments but no rows")
    rows = [sample[n] for n in lines]

    start = _count_titles(rows, width)
    if start:
        where = f"{unit} {lines[0]}" if start == 1 else f"{unit}s {lines[0]} to {lines[start - 1]}"
        notes.append(f"Skipped {where}, above the table: {shown(' '.join(rows[0]).strip())}.")
    header: Row | None = rows[start]
    has_header = _is_header(rows[start], rows[start + 1 :], width)
    if has_header:
        if sum(map(is_number, rows[start])) > 1:
            notes.append(f"Took {unit} {lines[start]} for the header, though it holds numbers.")
        start += 1
    else:
        header = _commented_header([row for n, row in sample.items() if n < lines[start]], width)
    if start == len(rows):
        raise ValueError("it has a header but no rows")
    layout = _fit(header, rows[start:], lines[start], width, notes, unit)
    if has_header:  # so that comments just below it are counted
        layout.first_line = lines[start - 1] + 1
    if header is None:
        notes.append("There is no header: columns are named by their positions.")
    return layout


def _fit(
    header: Row | None, body: list[Row], line: int, width: int, notes: list[str], unit: str
) -> TextFormat:
    """Match the header's names to the columns that hold data."""
    names = list(header or [])
    while names and not names[-1]:
        names.pop()
    used = max(len(names), *(_extent(row) for row in body if len(row) == width or row is body[0]))
    first = [row[0] for row in body]
    if header is not None and used > len(header):
        if used > len(header) + 1 or not _is_row_names(first):
            raise ValueError(
                f"{unit} {line} has {used:,} cells, but the header has {len(header):,} names"
            )
        names.insert(0, "")  # R's write.table gives its row names no heading
    names += [""] * (used - len(names))
    skipped = 0
    while not names[skipped] and not any("".join(row[skipped : skipped + 1]) for row in body):
        skipped += 1
    while header is not None and skipped < used - 1 and _is_index(names[skipped], body, skipped):
        skipped += 1
        notes.append("Left out an index column with no name; positions count from the next.")
    if header is None:
        names = [str(j + 1 - skipped) for j in range(used)]
    names = [" ".join(name.split()) for name in names[skipped:]]
    return TextFormat(line, used, skipped, header, distinct_names(names, notes))


def _extent(row: Row) -> int:
    return next((j + 1 for j in reversed(range(len(row))) if row[j]), 0)


def _is_index(name: str, body: list[Row], j: int) -> bool:
    if re.fullmatch(r"Unnamed: 0(\.\d+)?", name):
        return True
    cells = [row[j] for row in body if len(row) > j]
    n_distinct = len(set(cells))
    if all(map(str.isdecimal, cells)):  # joined tables repeat their index
        return not name and (n_distinct == len(cells) or n_distinct > 10)
    return not name and n_distinct == len(cells) and not any(map(is_number, cells))


def _is_row_names(cells: list[str]) -> bool:
    is_whole = all(map(str.isdecimal, cells))
    return len(set(cells)) == len(cells) > 2 and (is_whole or not any(map(is_number, cells)))


def _count_titles(rows: list[Row], width: int) -> int:
    """Count the rows above the header or, if there is none, the lone sentences above the data."""
    filled = [sum(map(bool, row)) for row in rows]
    full = max(n for n, row in zip(filled, rows, strict=True) if len(row) == width)
    best = None
    for i, row in enumerate(rows[:_MOST_TITLES]):
        is_fuller = best is None or filled[i] > filled[best]
        if is_fuller and filled[i] > full / 2 and _is_header(row, rows[i + 1 :], width):
            best = i
        if filled[i] > max(2, full / 2) and len(row) >= width - 1 and best is not None:
            break
        if filled[i] >= full and len(row) == width:
            break
        if sum(map(is_number, row)) > 1 and len(row) >= width - 1:
            break
    if best is not None:
        return best
    is_title = (
        width > 1 and n == 1 and bool(row[0]) and not any(map(is_number, re.split("[,;]", row[0])))
        for n, row in zip(filled[:-1], rows, strict=False)
    )
    return next((i for i, title in enumerate(is_title) if not title), 0)


def _is_header(row: Row, body: list[Row], width: int) -> bool:
    """Whether a row is unlike the rows below it, column by column."""
    body = [other for other in body if len(other) >= width]
    if not body or abs(len(row) - width) > 1:
        return sum(map(is_number, row)) <= (len(row) - 1) / 2
    if len(row) < width and any(other[-1] for other in body):
        return not any(map(is_number, row))
    words = numbers = novel = familiar = 0
    pairs = list(zip_longest(row[:width], zip(*body, strict=False), fillvalue=""))
    for cell, column in pairs if width <= 200 else pairs[:100] + pairs[-100:]:
        values = {value for value in set(column) if not is_gap(value)}
        if is_gap(cell) or not values:
            continue
        some = [value for value in column[:50] if value in values]
        if sum(map(_is_figure, some)) > len(some) / 2:
            numbers += _is_figure(cell)
            words += not _is_figure(cell)
        elif cell in values:
            familiar += column.count(cell) > 1 or len(column) < 10
        else:
            novel += len(values) <= len(column) / 2 or len(column) < 10
    if not numbers:
        return bool(words) or familiar <= novel
    if _is_counting(row) and any(
        cell not in {r[j] for r in body} for j, cell in enumerate(row[:width])
    ):
        return True
    # Years and wavelengths can be names, but then the label's name is a word.
    names = {cell.lower() for cell in row}
    is_label_named = bool(names & {"class", "label", "target", "y"}) and novel + words > 0
    return not familiar and (words >= numbers or is_label_named or _words_at_ends(row, words))


def _words_at_ends(row: Row, words: int) -> bool:
    """Whether the only cells that are not numbers are names at the row's ends."""
    ends = [cell for cell in (row[0], row[-1]) if re.fullmatch(r"[^\W\d]{2}[\w .-]*", cell)]
    return 0 < words <= len(ends) and all(map(is_number, row[1:-1]))


def _is_figure(cell: str) -> bool:
    return is_number(cell) or is_date(cell)


def _is_counting(row: Row) -> bool:
    """Whether the numbers in a row are 0, 1, 2..., as pandas names columns by default."""
    numbers = [cell for cell in row if is_number(cell)]
    is_long = len(numbers) > 2 or not row[0]
    return is_long and numbers == [str(j) for j in range(len(numbers))]


def _commented_header(above: list[Row], width: int) -> Row | None:
    """Return the names in the comment just above the data, as NumPy's savetxt writes them."""
    if not above or not above[-1][0].startswith("#"):
        return None
    first, *rest = above[-1]
    names = [first.lstrip("# "), *rest] if first.lstrip("# ") else rest
    return names if len(names) == width and not any(map(is_number, names)) else None

"""What commands print: results on standard output, and all else on standard error.

Text is always printed as it is, never as Rich markup.
"""

from __future__ import annotations

import json
import math
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from fastens._core.wording import printable

_GAP = 3  # Columns of space between those of a table.


def note(message: str) -> None:
    """Print one line on standard error."""
    print(_one_line(message), file=sys.stderr, flush=True)


def say(message: str = "", *, style: str = "") -> None:
    """Print a paragraph. Only a terminal gets it wrapped."""
    console = Console()
    text = _one_line(message).encode(console.encoding, "replace").decode(console.encoding)
    console.print(Text(text, style), soft_wrap=not console.is_terminal)


def print_table(columns: Mapping[str, Sequence[str]], *, n_keys: int = 1) -> None:
    """Print columns of text, in as many tables as fit; each repeats the first `n_keys`."""
    console = Console()
    columns = {printable(name): list(map(printable, cells)) for name, cells in columns.items()}
    widths = {name: max(map(cell_len, [name, *cells])) + _GAP for name, cells in columns.items()}
    keys = list(columns)[:n_keys]
    pages = [keys.copy()]
    for name in list(columns)[n_keys:]:
        if pages[-1] != keys and sum(widths[n] for n in [*pages[-1], name]) > console.width:
            pages.append(keys.copy())
        pages[-1].append(name)

    def align(name: str, cell: str) -> Text:
        # Rich's own alignment drops the trailing spaces that line up decimal points.
        return Text(" " * (widths[name] - _GAP - cell_len(cell)) + cell)

    for page in pages:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for name in page:
            table.add_column(align(name, name))
        for row in zip(*(columns[name] for name in page), strict=True):
            table.add_row(*map(align, page, row))
        # However narrow the terminal, no digit is cut off.
        Console(width=sum(widths[name] for name in page)).print(table, "")


def print_json(content: Mapping[str, Any]) -> None:
    """Print one JSON object, with null for NaN and infinity."""
    print(json.dumps(_finite(content), allow_nan=False), flush=True)


def _one_line(text: str) -> str:
    return printable(" ".join(line.strip() for line in text.splitlines()))


def _finite(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value

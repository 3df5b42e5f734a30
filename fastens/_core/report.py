"""One self-contained HTML page, with its tables as CSV and its figures as PNG beside it.

Whatever a report is given is text: no name or label becomes markup, or a spreadsheet's formula.
"""

from __future__ import annotations

import base64
import io
import math
import os
import re
from collections.abc import Callable, Iterable
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

from fastens._core.files import write_atomically
from fastens._core.fonts import fit_fonts
from fastens._core.latex import to_latex
from fastens._core.version import __version__

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from pandas import DataFrame

_MAX_ROWS = 200  # of a table on the page; its CSV has them all
_OPEN_ROWS = 40  # a longer table starts folded
_DPI = 150
_FORMULA = re.compile(r"\s*[=@]|\s*[+-](?!\d*\.?\d+([eE][+-]?\d+)?$)|[\t\r]")
_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
body { font: 16px/1.5 system-ui, sans-serif; color: #1b1b1b; background: #fff;
       max-width: 62rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #ccc }
a { color: #005a8c }
figure { margin: 1rem 0 }
img { max-width: 100% }
aside { margin: -.8rem 0 1rem 1.5rem }
aside, figcaption, summary, footer { color: #555; font-size: .9rem }
details { overflow-x: auto; margin: 1rem 0 }
table { border-collapse: collapse; font-size: .9rem; font-variant-numeric: tabular-nums }
th, td { padding: .15rem .6rem; text-align: left; vertical-align: top }
th { border-bottom: 1px solid #555; vertical-align: bottom }
tbody tr:nth-child(even) { background: #f4f4f4 }
.number { text-align: right }
footer { margin-top: 3rem }
</style>"""


class Report:
    """A page that grows from the top down. Nothing touches the disk before `write`.

    With `for_papers`, its tables are also kept as LaTeX, and its figures as PDF.
    """

    def __init__(self, title: str, *, for_papers: bool = False) -> None:
        self._title, self._for_papers = title, for_papers
        self._parts: list[str] = []
        self._files: dict[str, bytes] = {}

    def heading(self, text: str) -> None:
        """Start a section."""
        self._parts.append(f'<h2 id="{_anchor(text)}">{escape(text)}</h2>')

    def text(self, *paragraphs: str, lead: str = "") -> None:
        """Add paragraphs; the first starts with `lead`, in bold."""
        start = f"<strong>{escape(lead)}</strong> " if lead else ""
        for paragraph in paragraphs:
            self._parts.append(f"<p>{start}{escape(paragraph)}</p>")
            start = ""

    def aside(self, text: str) -> None:
        """Add small print to the paragraph before."""
        self._parts.append(f"<aside>{escape(text)}</aside>")

    def table(
        self, name: str | None, table: DataFrame, *, links: bool = False, n_keys: int = 0
    ) -> None:
        """Show a table, and keep it as ``name.csv`` if it has a name.

        With `links`, the first column names sections, and leads to them. `n_keys` is as for
        `to_latex`.
        """
        shown, caption = table.head(_MAX_ROWS), f"{len(table):,} row{'s' * (len(table) != 1)}"
        if len(shown) < len(table):
            caption = f"The first {len(shown)} of {caption}"
        if name is not None:
            self._files[f"{name}.csv"] = to_csv(table)
            caption += f"; in full in {name}.csv"
            if self._for_papers:
                self._files[f"{name}.tex"] = to_latex(table, n_keys).encode(errors="replace")
        is_open = links or len(table) <= _OPEN_ROWS
        self._parts.append(
            f"<details{' open' * is_open}><summary>{escape(caption)}</summary>"
            f"{_html_table(shown, links)}</details>"
        )

    def figure(
        self,
        name: str,
        draw: Callable[[Axes], object],
        caption: str,
        size: tuple[float, float] = (7, 4.5),
    ) -> None:
        """Show what `draw` puts on new axes, and keep it as ``name.png``. `size` is in inches."""
        from matplotlib.figure import Figure

        canvas, content = Figure(figsize=size, layout="constrained"), io.BytesIO()
        draw(canvas.add_subplot())
        fit_fonts(canvas.axes)
        canvas.savefig(content, format="png", dpi=_DPI)
        self._files[f"{name}.png"] = content.getvalue()
        if self._for_papers:
            self._files[f"{name}.pdf"] = _pdf(canvas)
        source = base64.b64encode(content.getvalue()).decode()
        self._parts.append(
            f'<figure><img width="{canvas.get_figwidth() * 96:.0f}" alt="{escape(name)}" '
            f'src="data:image/png;base64,{source}">'
            f"<figcaption>{escape(caption)}</figcaption></figure>"
        )

    def extend(self, other: Report) -> None:
        """Append another report's content, without its title."""
        self._parts += other._parts
        self._files |= other._files

    def write(self, folder: Path) -> Path:
        """Write the files, and last the page, whose path is returned."""
        title = escape(self._title)
        page = [_HEAD, f"<title>{title}</title>", f"<h1>{title}</h1>", *self._parts]
        page.append(f"<footer>Made by fastens {__version__}.</footer>\n</html>\n")
        folder.mkdir(parents=True, exist_ok=True)
        files = self._files | {"report.html": "\n".join(page).encode(errors="replace")}
        for name, content in files.items():
            write_atomically(folder / name, content)
        return folder / "report.html"


def check_new_folder(path: Path) -> None:
    """Refuse, before any work is done, a folder that holds something or cannot be written."""
    if path.is_dir() and any(not entry.name.startswith(".") for entry in path.iterdir()):
        raise FileExistsError(f"{path} is not empty; choose a new or empty folder")
    nearest = next(place for place in (path, *path.absolute().parents) if place.exists())
    if not nearest.is_dir():
        raise FileExistsError(f"{nearest} is a file; choose a new or empty folder")
    if not os.access(nearest, os.W_OK):
        raise PermissionError(f"cannot write to the folder {nearest}")


def to_csv(table: DataFrame) -> bytes:
    """Give a table at full precision. Text that a spreadsheet would run gets a leading quote."""

    def defuse(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell

    table = table.copy()
    for position, dtype in enumerate(table.dtypes):
        if dtype.kind in "OU":
            table.isetitem(position, table.iloc[:, position].astype(object).map(defuse).array)
    header = [str(defuse(name)) for name in table.columns]
    return table.to_csv(index=False, header=header, lineterminator="\n").encode(errors="replace")


def _pdf(figure: Figure) -> bytes:
    from matplotlib import rc_context

    content = io.BytesIO()
    with rc_context({"pdf.fonttype": 42}):  # publishers refuse the default, Type 3 fonts
        figure.savefig(content, format="pdf", metadata={"CreationDate": None})
    return content.getvalue()


def _html_table(table: DataFrame, links: bool) -> str:
    kinds = [' class="number"' * (dtype.kind in "iuf") for dtype in table.dtypes]

    def row(tag: str, cells: Iterable[str]) -> str:
        inside = (f"<{tag}{kind}>{cell}</{tag}>" for kind, cell in zip(kinds, cells, strict=True))
        return f"<tr>{''.join(inside)}</tr>\n"

    body = []
    for values in table.itertuples(index=False):
        cells = [escape(_format(value)) for value in values]
        if links:
            cells[0] = f'<a href="#{_anchor(values[0])}">{cells[0]}</a>'
        body.append(row("td", cells))
    head = row("th", (escape(str(name)) for name in table.columns))
    return f"<table><thead>{head}</thead><tbody>{''.join(body)}</tbody></table>"


def _format(value: object) -> str:
    if not isinstance(value, float):
        return "" if value is None else str(value)
    if math.isnan(value):
        return ""
    return f"{value:.4f}" if value == 0 or 5e-5 <= abs(value) < 1e9 else f"{value:.1e}"


def _anchor(heading: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", heading.lower())

"""Tables as LaTeX, for the package booktabs. No name becomes a command."""

from __future__ import annotations

import math
import re
from typing import TYPE_CHECKING, Any

from fastens._core.wording import printable

if TYPE_CHECKING:
    from pandas import DataFrame, Series

_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    # After the end of a row, these would be taken for its options.
    | {character: "{" + character + "}" for character in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        '"': r"\texttt{\char34}",
    }
)
_LIGATURE = re.compile(r"([-',])(?=\1)")
_SMALLEST_P = 0.001
_MISSING = "--"


def escape(text: object) -> str:
    """Return LaTeX that prints the text as it is."""
    escaped = _LIGATURE.sub(r"\1{}", printable(str(text)).translate(_ESCAPES))
    return "{}" + escaped if escaped.startswith("(") else escaped  # likewise, after a rule


def to_latex(table: DataFrame, n_keys: int = 0) -> str:
    """Return a ``tabular``. The first `n_keys` columns name the rows, so their numbers stay short.

    Any other column called ``p`` or ``p_...`` holds p-values.
    """
    if not len(table.columns):
        raise ValueError("there is no table to write: no replicate is finished")
    columns = [
        _cells(str(name), cells, i < n_keys) for i, (name, cells) in enumerate(table.items())
    ]
    head, *body = (" & ".join(row) + r" \\" for row in zip(*columns, strict=True))
    alignment = "".join("r" if dtype.kind in "iuf" else "l" for dtype in table.dtypes)
    lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", head, r"\midrule", *body]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


def _cells(name: str, column: Series[Any], is_key: bool) -> list[str]:
    if column.dtype.kind in "iu":
        cells = [f"${value:,}$".replace(",", "{,}") for value in column]
    elif column.dtype.kind != "f":
        cells = [
            _MISSING if gap else escape(v) for v, gap in zip(column, column.isna(), strict=True)
        ]
    elif is_key:
        cells = [_number(value, ".6g") for value in column]
    elif name == "p" or name.startswith("p_"):
        cells = [f"$< {_SMALLEST_P}$" if p < _SMALLEST_P else _number(p, ".3f") for p in column]
    else:
        style = _style(column)
        cells = [_number(value, style) for value in column]
    return [escape(name), *cells]


def _style(values: Series[float]) -> str:
    """Give three decimals, or what shows two to four digits of the largest value."""
    largest = max((abs(value) for value in values if math.isfinite(value)), default=0)
    power = math.floor(math.log10(largest)) if largest else 0
    if not -6 < power < 9:
        return ".2e"
    return f".{max(3 - power, 0) if power >= 0 else max(3, 1 - power)}f"


def _number(value: float, style: str) -> str:
    if math.isnan(value):
        return _MISSING
    digits, _, power = format(value, "z" + style).replace("inf", r"\infty").partition("e")
    return rf"${digits} \times 10^{{{int(power)}}}$" if power else f"${digits}$"

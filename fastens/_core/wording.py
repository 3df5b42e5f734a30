"""Counts, orders and names, as a message gives them."""

import re
from collections.abc import Sequence

_DIGITS = re.compile(r"([0-9]+)")
_NUMBER = re.compile(r"[+-]?[0-9]+(?:\.[0-9]+)?")


def counted(count: int, noun: str) -> str:
    """Return "1 row", "2 rows" or "2 classes"."""
    ending = "" if count == 1 else "es" if noun.endswith("s") else "s"
    return f"{count:,} {noun}{ending}"


def natural_key(label: object) -> tuple[float, list[str | float]]:
    """Order labels as people do: -2, -1, 2, 10 even as text, and then c2 before c10."""
    text = str(label)
    parts = [float(part) if i % 2 else part for i, part in enumerate(_DIGITS.split(text))]
    return float(text) if _NUMBER.fullmatch(text) else float("inf"), parts


def printable(text: str) -> str:
    """Spell out control characters, which a terminal would obey."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def shown(value: object) -> str:
    """Quote a value from a file for a message: briefly, with control characters spelled out."""
    text = str(value)
    return repr(text if len(text) <= 40 else f"{text[:37]}...")


def listed(values: Sequence[object], most: int = 6) -> str:
    """Quote the first few values."""
    rest = f" and {len(values) - most:,} more" if len(values) > most else ""
    return ", ".join(map(shown, values[:most])) + rest

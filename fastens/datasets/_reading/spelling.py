"""How people and programs write numbers, truth values, dates, gaps and the names of IDs."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import islice

from fastens.datasets._reading.source import Kind

# Not pandas' own list, which would take a class called "None" for a gap.
MISSING = frozenset({"", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "\\N"})
_NO_NUMBER = frozenset(
    {"na", "n/a", "n.a.", "nan", "null", "none", "missing", "-", "--", "\u2013", "\u2014", "."}
    | {"#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!", "<null>"}
)
FLAGS = {"false": 0.0, "true": 1.0}
ID_NAME = re.compile(r"(?i:(?:.*[ _.-])?id|index|idx|#|no\.?|row(?:names?)?)|.*[a-z]I[dD]")

_PLAIN = re.compile(r"[+-]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?|(?a:inf|infinity))", re.I)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?:(?:[, ']\d{3})+|(?:,\d\d)+,\d{3})(?:\.\d*)?")
_CURRENCY = re.compile(r"^([+-]?)[$€£¥] ?| ?[$€£¥]$")
_TYPOGRAPHY = str.maketrans("\u2212\u2013\xa0\u202f\u2009\u2019\uff0e", "--   '.")
_SWAP_MARKS = str.maketrans(",.", ".,")

_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\\.?"
_DAY = (
    r"(?:\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2(?:\d\d){1,2}|(?:19|20)\d\d-[01]\d"
    rf"|(?:[a-z]{{3,9}}, )?(?:\d\d?\.?[- ]{_MONTH}[- ,]+|{_MONTH} \d\d?,? )(?:\d\d){{1,2}})"
)
_TIME = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m)?(?: ?(?:z|utc|gmt|[+-]\d\d(?::?\d\d)?))?"
_DATE = re.compile(rf"{_DAY}(?:(?:T|,? ){_TIME})?|{_TIME}", re.I)


def is_gap(text: str) -> bool:
    """Whether `text` stands for a missing value in a column of numbers."""
    return text in MISSING or text.lower() in _NO_NUMBER


def is_date(text: str) -> bool:
    """Whether `text` is a date or a time of day."""
    return _DATE.fullmatch(text) is not None


def is_number(text: str) -> bool:
    """Whether `text` is a number, with either decimal mark."""
    is_dressed = (not text[:1].isalpha() and to_number(text, m) is not None for m in ".,")
    return _PLAIN.fullmatch(text) is not None or any(is_dressed)


def is_figure(text: str) -> bool:
    """Whether `text` is a number or a date."""
    return is_number(text) or is_date(text)


def to_number(text: str, decimal: str) -> float | None:
    """Read ``1.5``, ``1,234.5``, ``12%``, ``$3`` or an accountant's ``(4.0)``; else give None."""
    if decimal == ",":
        text = text.translate(_SWAP_MARKS)
    if _PLAIN.fullmatch(text):
        return float(text)
    text, divisor = text.translate(_TYPOGRAPHY), 1
    if text.startswith("(") and text.endswith(")") and "." in text:
        text = f"-{text[1:-1]}"
    if text.endswith("%"):
        text, divisor = text[:-1].rstrip(), 100
    text = _CURRENCY.sub(r"\1", text)
    if _GROUPED.fullmatch(text):
        text = re.sub("[, ']", "", text)
    return float(text) / divisor if _PLAIN.fullmatch(text) else None


def decimal_mark(texts: Iterable[str]) -> str:
    """Return the mark that most of some texts need in order to be numbers, if any needs one."""
    marked = islice((text for text in texts if "." in text or "," in text), 300)
    lead = sum((to_number(t, ",") is None) - (to_number(t, ".") is None) for t in marked)
    return "." if lead > 0 else "," if lead else ""


def read_cell(text: str, mark: str | None) -> float | None:
    """Read a number, or with no `mark` a truth value. With an empty one, no comma is read."""
    number = FLAGS.get(text.lower()) if mark is None else to_number(text, mark)
    if number is None or (mark == "" and "," in text):
        return float("nan") if is_gap(text) else None
    return number


def find_kind(counts: Iterable[tuple[str | None, int]], name: str) -> Kind:
    """Return what a column holds, from how often it has each text."""
    texts = {text: count for text, count in counts if text}
    values = [text for text in texts if not is_gap(text)]
    if all(value.lower() in FLAGS for value in values):
        return "flag" if values else "text" if texts else "empty"
    numbers = list(filter(is_number, values))
    n_numbers = sum(texts[value] for value in numbers)
    n_words = sum(texts[value] for value in values) - n_numbers
    # A few words among measurements are mistakes, to be reported; "2, 4, more" are categories.
    is_measured = len(numbers) > 10 or any("." in value or "," in value for value in numbers)
    is_stray = n_words <= (max(2, n_numbers / 10) if is_measured else 1) and n_numbers > 2 * n_words
    may_mix = ID_NAME.fullmatch(name) or name.lower().removesuffix("s") in {"comment", "note"}
    if not n_words or (is_stray and not may_mix):
        return "number"
    return "date" if sum(map(is_date, values[:100])) > 0.8 * len(values[:100]) else "text"


def alike(texts: Iterable[str], key: Callable[[str], object]) -> list[str]:
    """Return those texts that have the same key as another."""
    keys = {text: key(text) for text in texts}
    counts = Counter(keys.values())
    return [text for text, own in keys.items() if counts[own] > 1]

"""Read ARFF, dense or sparse, as Weka, MOA, MEKA and KEEL write it."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from fastens._core.wording import counted, shown
from fastens.datasets._reading import limits
from fastens.datasets._reading.cells import Batch, Dialect, Source
from fastens.datasets._reading.source import Column, Reading
from fastens.datasets._reading.streams import Block

START = re.compile(r"(?:\s*+[%#].*+)*+\s*@(relation|attribute)\b", re.I)
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
# A word may hold a quote, as in don't. Last comes a quote that is not closed.
_TOKEN = re.compile(rf"""%.*|({_QUOTED}|[,{{}}]|[^\s,{{}}%'"][^\s,{{}}]*|['"])""")
_ATTRIBUTE = re.compile(rf"({_QUOTED}|[^\s{{]+)\s*(\{{.*|[a-z]*)", re.I)
_N_LABELS = re.compile(r"""(?:^|[\s:'"])-C\s+(-?\d{1,9})(?![\w.])""")  # MEKA's: first n, last -n
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_MISSING = frozenset({"?", "", "<null>"})
_KINDS: Any = dict(numeric="number", real="number", integer="number", string="text", date="date")  # noqa: C408


def read_arff(blocks: Iterator[Block], reading: Reading) -> Source:
    """Read the header; the rows are read as their batches are taken."""
    columns, roles, n_labels, number = list[Column](), dict[str, list[str]](), 0, 0
    for block, number, line in ((own, *item) for own in blocks for item in own.lines()):
        keyword, rest = [*line.split(None, 1), "", ""][:2]
        try:
            if (keyword := keyword.lower()) == "@data" and columns:
                first = block.since(number + (not rest))
                data = first.data.replace(line.encode(), rest.encode(), bool(rest))
                break
            if keyword == "@attribute":
                columns.append(_attribute(rest))
                limits.check(len(columns), limits.MAX_COLUMNS, "columns")
            elif keyword in {"@input", "@inputs", "@output", "@outputs"}:
                roles[keyword.removesuffix("s")] = _values(_tokens(rest))
            elif keyword == "@relation":
                own = rest.partition("weka.")[0]  # Weka's filters append their options
                if n_labels := sum(map(int, _N_LABELS.findall(own)[:1])):
                    reading.tell(f"The relation's -C {n_labels} says where labels are", "label")
            elif keyword[:1] not in "%#":
                raise ValueError(f"expected @attribute and then @data, got {shown(line)}")
        except ValueError as error:
            raise ValueError(f"line {number}: {error}") from None
    else:
        raise ValueError(f"line {number}: the file ends with no @data")
    inputs, outputs = set(roles.get("@input", [c.name for c in columns])), roles.get("@output", ())
    for j, column in enumerate(columns):
        is_label = column.name in outputs or j < n_labels or j >= len(columns) + n_labels
        column.role = "label" if is_label else "feature" if column.name in inputs else "unused"
    reading.na_values = reading.na_values and reading.na_values | _MISSING
    source = Source(columns, reading, markers=_MISSING, decimal=".", gaps={"?"})
    source.parts = (
        part
        for block in chain([Block(first.numbers, data)], blocks)
        for part in _parts(block, source)
    )
    return source


def _attribute(text: str) -> Column:
    match = _ATTRIBUTE.match(text)
    name, kind = (_unquote(match[1]), match[2]) if match else ("", "")
    if kind.startswith("{") and (tokens := _tokens(kind))[-1] == "}":
        levels = dict.fromkeys(value.strip() for value in _values(tokens[1:-1]))
        return Column(name, "text", tuple(filter(None, levels)))
    if (kind := kind.lower()) not in _KINDS:
        raise ValueError(f"type {shown(kind)} is not one of {', '.join(_KINDS)} or {{a, b}}")
    return Column(name, _KINDS[kind], is_plain=_KINDS[kind] == "number")


def _tokens(text: str) -> list[str]:
    tokens = list(filter(None, _TOKEN.findall(text)))
    if "'" in tokens or '"' in tokens:
        raise ValueError("a quote is not closed")
    return tokens


def _unquote(token: str) -> str:
    if token[0] not in "'\"":
        return "" if token == "?" else token
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), token[1:-1])


def _values(tokens: list[str]) -> list[str]:
    """Return the values between commas or, if there are none, between spaces."""
    groups: list[list[str]] = [[]]
    for token in tokens:
        groups.append([]) if token == "," else groups[-1].append(_unquote(token))
    return groups[0] if len(groups) == 1 else [" ".join(group) for group in groups]


def _parts(block: Block, source: Source) -> Iterator[Batch]:
    """Parse a block as it is, or else after rewriting its lines as plain rows."""
    (lines, data), width = block, len(source.columns)
    quote, other = ("'", '"') if b"'" in data else ('"', "'")
    source.dialect = Dialect(",", quote)
    if not any(mark in data for mark in other.encode() + b"%{}\\\t") and (
        part := source.parse_plain(block)
    ):
        yield part
        return
    limits.check_sparseness(len(lines) * width, len(data))
    rows = _rewritten(block, source.columns, quote, source.reading)
    while some := dict(islice(rows, max(100, 16 * limits.BATCH_CELLS // width))):
        yield source.parse(some)


def _rewritten(block: Block, columns: list[Column], q: str, reading: Reading) -> Iterator[Any]:
    zeros = [(*c.levels, "0" if c.kind == "number" or c.is_categorical else "")[0] for c in columns]
    cell = rf"""(?:{q}[^'"\\]*+{q}|[^,'"%{{}}\\\t]++)"""
    plain = re.compile(f"(?:{cell},){{{len(columns) - 1}}}{cell},?")
    for number, line in block.lines():
        try:
            if plain.fullmatch(line) and not line.isspace():
                yield number, line
            elif cells := _row(_tokens(line), zeros, reading):
                quoted = [c if c.isalnum() else q + c.replace(q, q + q) + q for c in cells]
                yield number, ",".join(quoted)
        except ValueError as error:
            raise ValueError(f"line {number}: {error}") from None


def _row(tokens: list[str], zeros: list[str], reading: Reading) -> list[str]:
    if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
        reading.tell("The weights of rows were ignored")
        tokens = tokens[:-3]
    if tokens[:1] != ["{"]:
        row = _values(tokens)
        if row and (len(row) < len(zeros) or row[len(zeros) :] not in ([], [""])):
            raise ValueError(f"{counted(len(row), 'value')} for {counted(len(zeros), 'attribute')}")
        return row
    row, seen, tokens = zeros.copy(), set[int](), tokens[:-1] if tokens[-1] == "," else tokens
    if tokens[-1] != "}" or tokens.count("}") > 1:
        raise ValueError("a sparse row must end with its only closing brace")
    for pair in filter(None, _values([*tokens[1:-1], ","])):
        index, space, value = pair.partition(" ")
        j = int(index) if index.isdecimal() and len(index) < 10 else len(row)
        if j >= len(row) or j in seen or not space:
            raise ValueError(f"expected a new index under {len(row)}, and a value: {shown(pair)}")
        row[j] = value
        seen.add(j)
    return row

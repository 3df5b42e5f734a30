"""What the user says of a file, and what is known of its columns."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import IO, Any, Literal

from fastens._core.checks import check_bool, check_int, suggestion
from fastens._core.wording import listed, shown
from fastens.datasets._reading import limits

File = str | os.PathLike[str] | IO[bytes]
Kind = Literal["number", "flag", "text", "date", "empty"]
_DELIMITERS = {"tab": "\t", r"\t": "\t", "space": " ", r"\s+": " "}


@dataclass
class Reading:
    """The options of `load`, checked, and the notes on what was guessed where they are None."""

    header: bool | None = None
    delimiter: str | None = None
    encoding: str | None = None
    na_values: Any = None
    categorical: Any = None
    drop: Any = None
    notes: list[str] = field(default_factory=list)
    unit: str = "line"  # what messages count the file in

    def __post_init__(self) -> None:
        self.header = None if self.header is None else check_bool("header", self.header)
        if (given := self.delimiter) is not None:
            self.delimiter = mark = _DELIMITERS.get(str(given), str(given))
            if len(mark) != 1 or not mark.isascii() or mark in '"\r\n\0':
                raise ValueError(f"delimiter must be one ASCII character or 'tab', got {given!r}")
        try:
            "".encode("utf-8" if self.encoding is None else self.encoding)
        except (LookupError, TypeError):
            raise ValueError(f"unknown encoding {self.encoding!r}: try utf-8 or cp1252") from None
        if self.na_values is not None:
            self.na_values = {"", *(str(marker).strip() for marker in _as_list(self.na_values))}
        self.categorical, self.drop = _as_list(self.categorical), _as_list(self.drop)

    def tell(self, sentence: str, *options: str) -> None:
        """Add a note, once, with the options that overrule it."""
        note = f"{sentence}; {see(*options)}." if options else f"{sentence}."
        if note not in self.notes:
            self.notes.append(note)


@dataclass
class Column:
    """A column's name and type. An empty one takes its type from the first value to come."""

    name: str
    kind: Kind = "empty"
    levels: tuple[str, ...] = ()  # the categories, if the file declares them
    role: Literal["feature", "label", "unused"] = "feature"  # as the file declares
    is_label: bool = False
    is_categorical: bool = False  # by the user's word
    is_dropped: bool = False
    is_plain: bool = False  # whether pandas may take its cells for numbers
    decimal: str = ""  # its own mark, once it has shown one


def name_columns(columns: list[Column], reading: Reading) -> list[str]:
    """Give each column a name of its own, and mark those that the options name."""
    limits.check(len(columns), limits.MAX_COLUMNS, "columns")
    given, taken = {column.name for column in columns}, {""}
    for j, column in enumerate(columns):
        if column.name in taken:
            column.name = f"{column.name or 'column'}_{j + 1}"
            while column.name in given or column.name in taken:
                column.name += "_"
        taken.add(column.name)
    names = [column.name for column in columns]
    if new := [name for name in names if name not in given]:
        reading.tell(f"Columns with a blank or repeated name are called {listed(new)}")
    for j in _positions(names, reading.categorical):
        columns[j].kind, columns[j].is_categorical, columns[j].is_plain = "text", True, False
    for j in _positions(names, reading.drop):
        columns[j].is_dropped = True
    if all(column.is_dropped for column in columns):
        raise ValueError("it has no column to read")
    return names


def _positions(names: list[str], given: list[Any]) -> Iterator[int]:
    for item in given:  # "a,b" is two columns, unless it is the name of one
        is_list = isinstance(item, str) and item not in names
        for one in map(str.strip, item.split(",")) if is_list else [item]:
            yield find_position(names, one)


def find_position(names: Sequence[str], column: str | int) -> int:
    """Return the index among `names` of a column given by name, or else by position from 1."""
    if isinstance(column, str):
        if column in names:
            return names.index(column)
        if not column.removeprefix("-").isdecimal():
            hint = f"{suggestion(column, names)}; the columns are {listed(names, 12)}"
            raise ValueError(f"{shown(column)} is not a column{hint}")
        column = int(column)
    return check_int("a column's position (counted from 1)", column, 1, len(names)) - 1


def file_name(file: File) -> str:
    """Return what to call a file in messages."""
    if isinstance(file, str | os.PathLike):
        return "standard input" if file == "-" else os.fspath(file)
    return str(getattr(file, "name", "the stream"))


def see(*options: str) -> str:
    """Name some options, for users of the command line and of Python."""
    flags = ", ".join(f"--{option}" for option in options).replace("_values", "")
    flags = flags.replace("--header", "--header/--no-header")
    return f"see {flags} ({'=, '.join(options)}= in Python)"


def _as_list(values: Any) -> list[Any]:
    return [values] if isinstance(values, str | Real) else [] if values is None else list(values)

"""``fastens info``, and the lines in which every command says what it read."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fastens._core.wording import counted, natural_key, shown
from fastens.cli import _options as options
from fastens.cli._output import note, print_json, say

if TYPE_CHECKING:
    from fastens.datasets import Dataset
    from fastens.datasets._chunks import Chunks

_CLASSES_SHOWN = 30


@options.reads_files
def info(data: options.Data, reading: options.Reading, json: options.Json = False) -> None:
    """Show how a data set is read: its rows, label, classes, and what was encoded or left out."""
    from fastens import datasets

    chunks = datasets.read_chunks(data, **reading)
    n_samples = sum(len(y) for _, y in chunks)
    if not json:
        for line in describe(chunks, chunks.classes):
            say(line)
        return
    announce(chunks, chunks.classes)
    print_json(
        {
            "n_samples": n_samples,
            "n_features": len(chunks.feature_names),
            "label": chunks.label,
            "classes": {str(c): chunks.classes[c] for c in sorted(chunks.classes, key=natural_key)},
        }
    )


def load_for_study(data: str, reading: options.Reading) -> "Dataset":
    """Load a data set with no missing value or category left in it."""
    from fastens.datasets import load
    from fastens.datasets._dataset import for_studies

    return for_studies(load(data, **reading))[0]


def load_each(names: Sequence[str], reading: options.Reading) -> "dict[str, Dataset]":
    """Load data sets as `load_for_study` does, each under the name that it was given by.

    If files and named data sets are mixed, the options on how to read are meant for the files.
    """
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"the data set {shown(repeated[0])} is given twice")
    files = [n for n in names if n == "-" or (Path(n).exists() and not Path(n).is_dir())] or names
    return {name: load_for_study(name, reading if name in files else {}) for name in names}


def announce_dataset(data: "Dataset") -> None:
    """Say what was loaded. Commands do so once their work is done, so an error stands alone."""
    announce(data, Counter(data.y.tolist()))


def announce(
    data: "Dataset | Chunks", classes: Mapping[Any, int], more: Sequence[str] = ()
) -> None:
    """Say on standard error what was read."""
    for line in [*describe(data, classes), *more]:
        note(line)


def describe(data: "Dataset | Chunks", classes: Mapping[Any, int]) -> list[str]:
    """Return a line on the size, one on the classes, and the notes."""
    counts = [
        f"{shown(name) if isinstance(name, str) else name} ({count:,})"
        for name, count in sorted(
            classes.items(), key=lambda item: (-item[1], natural_key(item[0]))
        )
    ]
    rest = f" and {len(counts) - _CLASSES_SHOWN:,} more" if len(counts) > _CLASSES_SHOWN else ""
    rows, features = sum(classes.values()), len(data.feature_names)
    return [
        f"Read {data.name}: {counted(rows, 'row')}, {counted(features, 'feature')}.",
        f"Label {shown(data.label)}, {counted(len(counts), 'class')}: "
        f"{', '.join(counts[:_CLASSES_SHOWN])}{rest}.",
        *data.notes,
    ]

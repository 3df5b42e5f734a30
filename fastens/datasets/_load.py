"""Decide where a name or a path leads."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from fastens._core.checks import check_int, suggestion
from fastens.datasets._bundled import BUNDLED, load_bundled
from fastens.datasets._chunks import Chunks
from fastens.datasets._dataset import Dataset
from fastens.datasets._named import (
    BUILT_IN,
    BY_HAND,
    DOWNLOADS,
    YIELDING,
    code_car,
    fetch,
    where_to_put,
)
from fastens.datasets._reading.source import File, Reading, file_name

if TYPE_CHECKING:
    from fastens.datasets._reading.cells import Source

Columns = str | int | Iterable[str | int] | None
Markers = str | float | Iterable[str | float] | None

_NAMES = (*BUILT_IN, *DOWNLOADS, *BY_HAND)
_SUFFIXES = (".csv", ".csv.gz", ".csv.xz", ".arff", ".arff.gz")
_RESERVED_CELLS = 1 << 25


def load(
    name_or_path: File,
    *,
    label: str | int | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
    na_values: Markers = None,
    categorical: Columns = None,
    drop: Columns = None,
) -> Dataset:
    """Load a data set by its name, or from a file.

    Parameters
    ----------
    name_or_path : str, path or open file
        ``"breast"``, ``"iris"`` (virginica against the rest), ``"wine"`` and ``"digits"`` are
        built in, the last two unless you have a file of that name. So are ``"gauss"``,
        ``"checkerboard"``, ``"plane"``, ``"stagger"``, ``"sea"``, ``"hyperplane"``,
        ``"rotating-checkerboard"`` and ``"waveform"``, each its generator's default sample at
        seed 0; and, unless you have such a file, ``"agrawal"``, ``"led"``, ``"random-rbf"``,
        ``"sine"``, ``"shifting-gauss"``, ``"label-swap"`` and ``"joined"``.
        ``"heart"``, ``"transfusion"``, ``"ionosphere"``, ``"diabetes"``, ``"car"``,
        ``"electricity"`` and ``"covertype"`` are read from the folder that the environment
        variable ``FASTENS_DATA`` names, or else downloaded and cached by scikit-learn;
        ``"luxembourg"`` only from the folder. Anything else is a file, given by its path or, if
        it is in that folder, by its bare name; ``"-"`` is standard input. It may be delimited
        text, ARFF, LIBSVM, NPY, NPZ, Parquet or Excel, and may be compressed.
    label : str or int, optional
        The label column, by name or by position counted from 1. The default is the one that
        the file declares, else one called class, label or target, else the last.
    header : bool, optional
        Whether the first row of delimited text or of a sheet holds the columns' names.
    delimiter : str, optional
        The character between cells. ``" "`` is any run of blanks.
    encoding : str, optional
        The text's encoding, such as ``"cp1251"``. UTF-8, UTF-16 and Windows-1252 need none.
    na_values : list of str or numbers, optional
        The markers of a missing value, in place of the usual ones such as ``NA``; so with ``[]``,
        ``NA`` is a category. An empty cell is always missing, as is ``NA`` among numbers.
    categorical : list of str or int, optional
        Columns to read as categories and to keep, whatever they look like; named as `label` is.
    drop : list of str or int, optional
        Columns to leave out unread.

    Returns
    -------
    Dataset
        With attributes ``X``, ``y``, ``frame``, ``feature_names``, ``label``, ``name``,
        ``categories`` and ``notes``. The notes say which rows and columns were left out.

    Raises
    ------
    FileNotFoundError
        If the file does not exist, or the data set cannot be downloaded.
    ValueError
        If the name or the label is unknown, or the file is damaged or ambiguous.

    Notes
    -----
    It reads delimited text, Orange's ``.tab``, ARFF, LIBSVM, NPY, NPZ, and with the ``formats``
    extra Parquet and ``.xlsx``, of whose sheets it takes the largest. ARFF's row weights are
    ignored. LIBSVM is loaded dense, and from a pipe must show its highest index in the first 4
    million characters.

    A title above the header, empty rows, comments that start with # or %, repeats of the header and
    a last row of totals are skipped. Rows with no label are left out, and counted in the notes.

    Types are decided on the first 4 million characters, or on up to 32 million if that takes 5,000
    lines. A stray word among numbers, a row with too few or too many cells, an unclosed quote and
    infinity are errors that name the line. ``1,234`` follows the file's other numbers; if none
    settles it, it is 1234 between commas and 1.234 between semicolons.

    Examples
    --------
    >>> from fastens import datasets
    >>> datasets.load("breast")
    Dataset('breast', n_samples=569, n_features=30, label='class')
    """
    reading = Reading(header, delimiter, encoding, na_values, categorical, drop)
    is_plain = label is None and reading == Reading()
    if is_plain and isinstance(name_or_path, str) and _is_bundled(name_or_path):
        return load_bundled(name_or_path)  # the reader would import pandas
    chunks = Chunks(*_open(name_or_path, reading), label, is_held=True)
    X, y = _gathered(chunks)
    return Dataset(
        X=X,
        y=y,
        feature_names=chunks.feature_names,
        label=chunks.label,
        name=chunks.name,
        categories=chunks.categories,
        notes=chunks.notes,
    )


def read_chunks(
    name_or_path: File,
    *,
    label: str | int | None = None,
    chunk_size: int | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
    na_values: Markers = None,
    categorical: Columns = None,
    drop: Columns = None,
) -> Chunks:
    """Read a data set in chunks, which together have the rows, codes and labels of `load`.

    Text formats are read as the chunks are taken, in memory that does not grow with the file.

    Parameters
    ----------
    name_or_path : str, path or open file
        The name of a data set that `load` knows, or a file in any format that it reads. ``"-"``
        is standard input.
    label : str or int, optional
        The label column, by name or by position counted from 1. The default is the one that
        the file declares, else one called class, label or target, else the last.
    chunk_size : int, optional
        The rows in each chunk but the last. By default 10,000, or fewer if rows are very wide.
    header : bool, optional
        Whether the first row of delimited text or of a sheet holds the columns' names.
    delimiter : str, optional
        The character between cells. ``" "`` is any run of blanks.
    encoding : str, optional
        The text's encoding, such as ``"cp1251"``. UTF-8, UTF-16 and Windows-1252 need none.
    na_values : list of str or numbers, optional
        The markers of a missing value, in place of the usual ones such as ``NA``; so with ``[]``,
        ``NA`` is a category. An empty cell is always missing, as is ``NA`` among numbers.
    categorical : list of str or int, optional
        Columns to read as categories and to keep, whatever they look like; named as `label` is.
    drop : list of str or int, optional
        Columns to leave out unread.

    Returns
    -------
    iterator of (X, y)
        It can be passed over once. It has the attributes ``feature_names``, ``label`` and
        ``name``, and for the rows read so far ``categories``, ``notes`` and ``classes`` (a count
        for each). ``frames()`` passes over it with each X as a DataFrame, in which categories are
        such and not codes. ``close()`` ends it early.

    Raises
    ------
    FileNotFoundError
        If the file does not exist, or the data set cannot be downloaded.
    ValueError
        If the name or the label is unknown, or the file is damaged or ambiguous. A fault in a
        later row is raised as the chunks are taken.

    Examples
    --------
    >>> from fastens import datasets
    >>> [len(y) for X, y in datasets.read_chunks("breast", chunk_size=250)]
    [250, 250, 69]
    """
    size = None if chunk_size is None else check_int("chunk_size", chunk_size, 1)
    reading = Reading(header, delimiter, encoding, na_values, categorical, drop)
    return Chunks(*_open(name_or_path, reading), label, size)


def _gathered(chunks: Chunks) -> tuple[NDArray[np.float64], NDArray[Any]]:
    """Join the chunks in an array that grows in place, so that none is held twice."""
    cells, labels, end = np.empty(0), list[NDArray[Any]](), 0
    for X, y in chunks:
        if not labels:  # room that stays unused is never touched, and growing is slow
            cells = np.empty(min(64 * X.size, _RESERVED_CELLS))
        if (end := end + X.size) > len(cells):
            cells.resize(end, refcheck=False)
        cells[end - X.size : end].reshape(X.shape)[:] = X
        labels.append(y)
    cells.resize((end // len(chunks.feature_names), len(chunks.feature_names)), refcheck=False)
    return cells, np.concatenate(labels)


def _open(file: File, reading: Reading) -> tuple[str, AbstractContextManager[Source]]:
    from fastens.datasets._reading.formats import open_source

    if not isinstance(file, str | os.PathLike) and not hasattr(file, "read"):
        raise TypeError(f"expected a data set's name or a path, got {type(file).__name__}")
    if isinstance(file, str) and file != "-" and _is_name(file):
        return file, _open_name(file, reading)
    return Path(file_name(file)).name, open_source(file, reading)


def _is_name(text: str) -> bool:
    path = Path(text)
    is_free = path.stem == text and (path.is_dir() or not path.exists())
    return is_free or (text in _NAMES and text not in YIELDING)


def _is_bundled(text: str) -> bool:
    return text in BUNDLED and _is_name(text) and _find(text) is None


def _open_name(name: str, reading: Reading) -> AbstractContextManager[Source]:
    from fastens.datasets._reading.formats import open_source, read_table

    folder = os.environ.get("FASTENS_DATA")
    if path := _find(name):
        if name != "car":
            return open_source(path, reading)
        table = read_table(path).frame
    elif name in BUILT_IN:
        table = BUILT_IN[name]()
    elif name in DOWNLOADS:
        table = fetch(name, folder)
    elif name in BY_HAND:
        advice = where_to_put(name, folder, BY_HAND[name])
        raise FileNotFoundError(f"{name!r} cannot be downloaded for you: {advice}")
    else:
        raise ValueError(
            f"unknown data set {name!r}{suggestion(name, _NAMES)}: "
            f"give the path of a file, or one of {', '.join(_NAMES)}"
        )
    return open_source(code_car(table) if name == "car" else table, reading, name)


def _find(name: str) -> Path | None:
    """Return the file in ``FASTENS_DATA`` that a name stands for, if it stands for one."""
    folder = os.environ.get("FASTENS_DATA")
    if not folder or (name in BUILT_IN and name not in YIELDING):
        return None
    paths = (Path(folder, f"{name}{suffix}") for suffix in _SUFFIXES)
    return next((path for path in paths if path.is_file()), None)

"""Drift from any one stream to any other."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastens._core.checks import check_float, check_int, resolve_seed
from fastens._core.coded import Coded, code_table
from fastens._core.indicators import Indicators, warn
from fastens._core.tables import read_table
from fastens.datasets._clusters import make_random_rbf
from fastens.datasets._dataset import Dataset
from fastens.datasets._sample import Chunk, Floats, Sample, Seed, check_labels, periodic, start_of

Stream: TypeAlias = Sample | Dataset | tuple[Any, Any]

_DEFAULT_ROWS = 25_000


class _Part(NamedTuple):
    """One of the two streams, which has no end."""

    source: Callable[[int], Iterator[Chunk]]
    find_drifts: Callable[[int], NDArray[np.int64]]
    n_rows: int


class _Change(NamedTuple):
    position: int
    width: float
    seed: int

    def sides(self, size: int) -> Iterator[NDArray[np.bool_]]:
        """Yield, for each chunk, whether each row comes from the second stream."""
        rng = np.random.default_rng(self.seed)
        for start in count(-self.position, size):
            yield np.arange(start, start + size) >= rng.logistic(0, self.width / 4, size)


def make_joined(
    first: Stream | None = None,
    second: Stream | None = None,
    *,
    position: int | None = None,
    width: float = 0,
    n_samples: int | None = None,
    random_state: Seed = None,
) -> Sample:
    """Join two streams, abruptly or gradually, as Bifet et al. do.

    Each row is the next unused one of either stream. A generator's stream goes on past its sample,
    and a table that runs out starts again. The result can be joined to another in its turn.

    Parameters
    ----------
    first, second : Sample, Dataset or pair (X, y), optional
        By default two unrelated samples of ``make_random_rbf(25_000, step=0)``. Columns are matched
        by name if both streams have names, and otherwise by position. A column that one lacks is
        missing (NaN) in its rows, and one of 3 to 100 categories becomes a feature for each. If
        only one stream's labels are text, the other's become text.
    position : int, optional
        The first row of the second stream, or the middle of a gradual change. By default the number
        of rows in `first`.
    width : float, default=0
        0 makes the change abrupt. Otherwise row t comes from the second stream with probability
        ``1 / (1 + exp(-4 (t - position) / width))``.
    n_samples : int, optional
        By default `position` plus the number of rows in `second`.
    random_state : int, Generator, RandomState or None, default=None
        The seed of a gradual change, and of the default streams.

    Returns
    -------
    Sample
        ``X`` and ``y``, with ``.chunks()``. Its ``.drifts`` are `position` and both streams' own.

    References
    ----------
    Bifet, Holmes, Pfahringer, Kirkby and Gavaldà, "New ensemble methods for evolving data streams".

    Examples
    --------
    >>> from fastens.datasets import make_joined, make_plane, make_sea
    >>> sample = make_joined(make_sea(2000, random_state=0), make_plane(1000, random_state=0))
    >>> sample[0].shape, sample.drifts.tolist()
    ((3000, 3), [2000, 2500])
    """
    seed = resolve_seed(random_state)
    if first is None and second is None:
        rng = np.random.default_rng([seed, 1])  # apart from the draws of the change
        first, second = (make_random_rbf(_DEFAULT_ROWS, step=0, random_state=rng) for _ in range(2))
    old, new = _parts({"first": first, "second": second})
    position = check_int("position", old.n_rows if position is None else position, 1, 10**15)
    change = _Change(position, check_float("width", width, 0, 1e15), seed)
    return start_of(
        partial(_joined, old, new, change),
        position + new.n_rows if n_samples is None else n_samples,
        partial(_drifts, old, new, change),
    )


def _parts(streams: dict[str, Any]) -> list[_Part]:
    parts, tables, labels = {}, {}, {}
    for name, stream in streams.items():
        if isinstance(stream, Sample):
            parts[name] = _Part(stream._source, stream._find_drifts, len(stream[1]))
            continue
        if isinstance(stream, Dataset):
            tables[name], y = Coded(stream.X, stream.feature_names, stream.categories), stream.y
        elif isinstance(stream, tuple | list) and len(stream) == 2:
            tables[name], y = code_table(read_table(stream[0])), stream[1]
        else:
            raise TypeError(
                f"{name} must be a generator's sample, a data set from load() or a pair (X, y), "
                f"got {stream!r:.60}"
            )
        labels[name] = check_labels(y, len(tables[name].X))
    for name, X in zip(tables, _matrices(list(tables.values())), strict=True):
        parts[name] = _Part(partial(_repeated, X, labels[name]), partial(periodic, None), len(X))
    return [parts[name] for name in streams]


def _matrices(tables: list[Coded]) -> list[Floats]:
    """Return the tables as numbers. They are coded together, so that a column has one meaning."""
    if not tables:
        return []
    import pandas as pd

    frames = [table.frame() for table in tables]
    if any(list(table.names) == list(range(len(table.names))) for table in tables):
        frames = [frame.set_axis(range(frame.shape[1]), axis=1) for frame in frames]
    # Concatenating forgets that a column is of categories, unless both tables have the same ones.
    kinds = {name: "category" for frame in frames for name in frame.select_dtypes("category")}
    whole = code_table(read_table(pd.concat(frames, ignore_index=True).astype(kinds)))
    spread = Indicators(whole.names, whole.categories)
    warn(spread.cautions)
    return np.split(spread(whole.X), [len(table.X) for table in tables[:-1]])


def _repeated(X: Floats, y: NDArray[Any], size: int) -> Iterator[Chunk]:
    for start in count(0, size):
        rows = np.arange(start, start + size) % len(y)
        yield X[rows], y[rows]


class _Queue:
    """A stream's rows, handed out in any numbers up to `size`."""

    def __init__(self, part: _Part, size: int) -> None:
        self._chunks = part.source(size)
        self.X, self.y = next(self._chunks)

    def pop(self, n_rows: int) -> Chunk:
        if len(self.y) < n_rows:
            X, y = next(self._chunks)
            self.X, self.y = np.concatenate([self.X, X]), np.concatenate([self.y, y])
        (X, self.X), (y, self.y) = np.split(self.X, [n_rows]), np.split(self.y, [n_rows])
        return X, y


def _joined(old: _Part, new: _Part, change: _Change, size: int) -> Iterator[Chunk]:
    queues = _Queue(old, size), _Queue(new, size)
    n_features = max(queue.X.shape[1] for queue in queues)
    kind = np.result_type(*(queue.y for queue in queues))
    for is_new in change.sides(size):
        X, y = np.full((size, n_features), np.nan), np.empty(size, kind)
        for queue, rows in zip(queues, (~is_new, is_new), strict=True):
            X[rows, : queue.X.shape[1]], y[rows] = queue.pop(int(rows.sum()))
        yield X, y


def _drifts(old: _Part, new: _Part, change: _Change, n_samples: int) -> NDArray[np.int64]:
    is_new = next(change.sides(n_samples))
    before, after = np.flatnonzero(~is_new), np.flatnonzero(is_new)
    before, after = before[old.find_drifts(len(before))], after[new.find_drifts(len(after))]
    # A stream's own change counts only while that stream has most of the rows.
    at = change.position
    drifts: NDArray[np.int64] = np.concatenate([before[before < at], [at], after[after > at]])
    return drifts[drifts < n_samples]

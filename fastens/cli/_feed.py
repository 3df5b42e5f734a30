"""The rows that ``fastens stream`` gives its models, in flat memory."""

import pickle
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path

from fastens._core.indicators import Indicators
from fastens._core.progress import ProgressBar
from fastens.cli._columns import Columns
from fastens.cli._info import describe
from fastens.cli._output import note
from fastens.datasets import read_chunks
from fastens.datasets._sample import Chunk


class Feed:
    """A data set to pass over once or, if `is_repeated`, several times.

    Given the `columns` of an earlier file, it is read as that was.
    """

    def __init__(
        self,
        data: str,
        label: str | None,
        stack: ExitStack,
        is_repeated: bool,
        columns: Columns | None = None,
    ) -> None:
        if label is None and columns is not None:
            label = columns.label
        self._data, self._label = data, label
        self.chunks = read_chunks(data, label=label)
        stack.callback(self.chunks.close)
        head = list(islice(self.chunks, 2))
        self.n_first_rows = sum(len(y) for _, y in head)
        self._first_pass: Iterator[Chunk] | None = chain(head, self.chunks)
        self.columns = columns or Columns.of(self.chunks, head[0][1])
        self.columns.check(self.chunks, head[0][1])
        self._indicators = Indicators(self.columns.features, self.columns.first_categories)
        self._was_spread = False
        self._n_rows: int | None = None
        is_pipe = data == "-" or (Path(data).exists() and not Path(data).is_file())
        self._spool = None
        if is_pipe and is_repeated:
            self._spool = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115

    def rows(self, title: str, *, as_codes: bool = False) -> Iterator[Chunk]:
        """Pass over all the rows, with categories as indicators unless `as_codes`."""
        self._was_spread |= not as_codes
        done = 0
        with ProgressBar(title, self._n_rows) as progress:
            for X, y in self._pass():
                progress.update(done)
                X = self.columns.align(self.chunks, X)
                yield X if as_codes else self._indicators(X), y
                done += len(y)
        self._n_rows = done

    def _pass(self) -> Iterator[Chunk]:
        first, self._first_pass = self._first_pass, None
        if first is not None:
            for chunk in first:
                if self._spool:
                    pickle.dump(chunk, self._spool)
                yield chunk
        elif self._spool:
            self._spool.seek(0)
            while self._spool.peek(1):
                yield pickle.load(self._spool)
        else:
            yield from read_chunks(self._data, label=self._label)

    def announce(self) -> None:
        """Say what was read, on standard error."""
        for line in self.describe():
            note(line)

    def describe(self) -> list[str]:
        """Return sentences on what was read."""
        more = self._indicators.notes.copy() if self._was_spread else []
        if self._was_spread and self.columns.categories != self.columns.first_categories:
            more.append("Categories that came only after the first rows got no 0/1 column.")
        return [*describe(self.chunks, self.chunks.classes), *more]

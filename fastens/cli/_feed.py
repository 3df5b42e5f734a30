"""The rows that ``fastens stream`` gives its models, in flat memory."""

import pickle
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from fastens._core.progress import ProgressBar
from fastens._core.schema import Schema
from fastens._core.wording import listed, shown
from fastens.cli._columns import Columns
from fastens.cli._info import describe
from fastens.cli._output import note
from fastens.datasets import read_chunks
from fastens.datasets._sample import Chunk


class Feed:
    """A data set to pass over once or, if `is_repeated`, several times.

    Given the `columns` and the `schema` of a saved model, it must fit those.
    """

    def __init__(
        self,
        data: str,
        reading: dict[str, Any],
        stack: ExitStack,
        is_repeated: bool,
        columns: Columns | None,
        schema: Schema,
    ) -> None:
        if columns is not None:
            reading = {"label": columns.label} | reading
        self._data, self._reading, self._schema = data, reading, schema
        self.chunks = read_chunks(data, **reading)
        stack.callback(self.chunks.close)
        head = list(islice(self.chunks, 2))
        self.n_first_rows = sum(len(y) for _, y in head)
        self._label_kind = head[0][1].dtype.kind
        self._all_labels = head[0][1] if len(head) == 1 else None  # unknown yet of a long file
        self._first_pass: Iterator[Chunk] | None = chain(head, self.chunks)
        if columns is not None:
            columns.check(schema, self.chunks, *head[0])
        self.columns = columns or Columns.of(self.chunks, head[0][1])
        self._n_rows: int | None = None
        is_pipe = data == "-" or (Path(data).exists() and not Path(data).is_file())
        self._spool = None
        if is_pipe and is_repeated:
            self._spool = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115

    def rows(self, title: str) -> Iterator[tuple[Any, Any]]:
        """Pass over all the rows."""
        done = 0
        with ProgressBar(title, self._n_rows) as progress:
            for X, y in self._pass():
                progress.update(done)
                yield self.columns.rows(self.chunks, X, self._schema), y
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
            yield from read_chunks(self._data, **self._reading)

    def label(self, option: str, text: str) -> Any:
        """Return a label that was typed after an option, in the type of the data's labels."""
        label = self._typed(option, text)
        if self._all_labels is not None and label not in self._all_labels:
            labels = listed(np.unique(self._all_labels).tolist())
            raise ValueError(f"{option} is {shown(text)}, but the labels are {labels}")
        return label

    def _typed(self, option: str, text: str) -> Any:
        if self._label_kind in "UO":
            return text
        with suppress(KeyError, ValueError):
            if self._label_kind == "b":
                return {"true": True, "false": False}[text.lower()]
            return int(text) if text.lstrip("+-").isdigit() else float(text)
        raise ValueError(f"{option} is {shown(text)}, but the labels are {self.columns.label_kind}")

    def announce(self) -> None:
        """Say what was read, on standard error."""
        for line in self.describe():
            note(line)

    def describe(self) -> list[str]:
        """Return sentences on what was read."""
        return describe(self.chunks, self.chunks.classes)

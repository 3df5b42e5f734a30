"""A progress bar that stays out of the way."""

from __future__ import annotations

import sys
import time
from typing import TYPE_CHECKING, Self

from fastens._core.wording import printable

if TYPE_CHECKING:
    from rich.progress import Progress

QUIET_SECONDS = 0.5


class ProgressBar:
    """A bar on standard error, shown on a terminal only and once the work has lasted.

    Use it as a context manager, which erases the bar on the way out.
    """

    def __init__(self, description: str, total: int | None) -> None:
        self._description = printable(description)
        self._total = total
        self._due = time.monotonic() + QUIET_SECONDS
        self._on_terminal = sys.stderr is not None and sys.stderr.isatty()
        self._bar: Progress | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._bar is not None:
            self._bar.stop()

    def update(self, done: int) -> None:
        """Show that `done` of the total are finished."""
        if self._bar is not None:
            self._bar.update(self._bar.task_ids[0], completed=done)
        elif self._on_terminal and done != self._total and time.monotonic() >= self._due:
            self._bar = _make_bar(self._total is not None)
            self._bar.add_task(self._description, total=self._total, completed=done)
            self._bar.start()


def _make_bar(has_total: bool) -> Progress:
    from rich import progress
    from rich.console import Console

    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TextColumn("{task.completed:,}" + "/{task.total:,}" * has_total),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        refresh_per_second=4,
        redirect_stdout=False,  # Rich would send a program's output to standard error.
    )

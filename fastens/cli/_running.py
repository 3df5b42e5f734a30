"""Where a study command runs its blocks, and what it prints of a result that may be partial."""

import re
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fastens.cli._output import announcing_compilation, note, print_json, say

if TYPE_CHECKING:
    from fastens.studies import Shard, StudyResult


@contextmanager
def running(scheduler: str | None, shard: str | None) -> Iterator[Any]:
    """Yield the `executor` that ``--scheduler`` or ``--shard`` asks for, if either does."""
    if scheduler is not None and shard is not None:
        raise ValueError("give --scheduler or --shard, not both")
    with announcing_compilation():
        if scheduler is None:
            yield None if shard is None else _read_shard(shard)
        else:
            with _connected(scheduler) as client:
                yield client


def _read_shard(text: str) -> "Shard":
    from fastens.studies import Shard

    match = re.fullmatch(r"([0-9]{1,9})/([0-9]{1,9})", text)
    if not match or int(match[2]) < max(int(match[1]), 1):
        raise ValueError(f"--shard takes I/N, such as 3/8 for the third job of eight; got {text!r}")
    return Shard(int(match[1]), int(match[2]))


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    if not re.fullmatch(r"\S+:[0-9]{1,5}/?", address):
        raise ValueError(f"--scheduler takes HOST:PORT or tcp://HOST:PORT, got {address!r}")
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise ValueError("--scheduler needs Dask: install fastens with its extra 'dask'") from None
    try:
        client = Client(address, set_as_default=False)
    except (OSError, RuntimeError):
        raise ConnectionError(f"no Dask scheduler answers at {address}") from None
    with client:
        if not client.nthreads():
            note(f"Waiting for a worker to join {address}.")
            client.wait_for_workers(1)
        try:
            yield client
        except (CancelledError, KilledWorker, ImportError) as error:
            raise ConnectionError(
                f"the cluster at {address} could not finish ({type(error).__name__}: {error})"
            ) from None


def show(
    result: "StudyResult",
    heading: tuple[str, str],
    body: Callable[[], None],
    out: Path | None,
    json: bool,
) -> None:
    """Print a study's title and settings, and its table by calling `body`, or how far it is.

    The table of an unfinished study would cost each shard the reading of all the others' blocks.
    """
    if json:
        print_json(_as_json(result))
        return
    say(heading[0], style="bold")
    say(heading[1])
    say()
    if result.complete:
        body()
    if not result.complete:
        say(
            f"Partial: {result.n_finished:,} of {result.n_replicates:,} replicates "
            f"{'is' if result.n_finished == 1 else 'are'} in {out}. "
            "The last shard to finish writes the table and the report.",
            style="bold",
        )
    elif out is not None:
        say(f"The records, table, figure and report are in {out}")


def _as_json(result: "StudyResult") -> dict[str, Any]:
    from fastens.studies._running.result import ShardResult

    table = result._own.table() if isinstance(result, ShardResult) else result.table
    counts = {"n_finished": result.n_finished, "n_replicates": result.n_replicates}
    return {"table": table.to_dict("records")} | ({} if result.complete else counts)

"""Running the experiments, and what comes of it."""

import os
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from fastens._core.checks import check_bool, check_float, resolve_jobs, resolve_seed
from fastens._core.files import write_atomically
from fastens._core.report import check_new_folder, to_csv
from fastens.papers._claims import COLUMNS
from fastens.papers._experiments import EXPERIMENTS, choose
from fastens.papers._lab import Lab, Section
from fastens.papers._page import make_page


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Reproduction:
    """What `reproduce` found. There is no need to construct one.

    Attributes
    ----------
    claims : pandas.DataFrame
        A row for each claim: the paper's table or figure as ``result``, the ``claim``, the
        ``verdict`` (agrees, partly, disagrees or skipped), the ``evidence`` of every case, the
        ``paper``'s figure, ``ours`` with its interval, and the ``cause`` of any disagreement.
    tables : dict of str to pandas.DataFrame
        The experiments' tables, by the names of their CSV files in the report.
    skipped : dict of str to str
        Each data set that was not at hand, and how to get it.
    seed : int
        Pass it as `random_state` to get the same results again.
    """

    claims: pd.DataFrame
    tables: dict[str, pd.DataFrame]
    skipped: dict[str, str]
    seed: int

    def __repr__(self) -> str:
        if self.claims.empty:
            return f"Reproduction with seed {self.seed}: no claims, and tables {list(self.tables)}"
        claims = self.claims[["result", "verdict", "claim"]].to_string(index=False, max_colwidth=60)
        return f"Reproduction with seed {self.seed}\n{claims}"


def reproduce(
    names: str | Iterable[str] | None = None,
    *,
    scale: float = 1.0,
    random_state: Any = None,
    n_jobs: int | None = None,
    out: str | os.PathLike[str] | None = None,
    verbose: bool = False,
) -> Reproduction:
    """Repeat the papers' experiments, and say what agrees with them and what does not.

    The papers are Stapenhurst's thesis, *Diversity, Margins and Non-Stationary Learning*, and
    Museba's on AceBoost. Data sets come from `fastens.datasets.load`, and a claim is skipped for
    those that are neither at hand nor can be downloaded.

    Parameters
    ----------
    names : str or iterable of str, optional
        The experiments, by default all: "table-3.1" to "table-3.4"; "figure-2.7", "figure-3.2",
        "figure-4.2" to "figure-4.5", "figure-5.2" to "figure-5.12"; "section-4.4.2",
        "section-4.5"; "aceboost", "aceboost-sweeps"; and, beyond the papers, "label-noise",
        "gradual-drift", "windows", "losses" and "classes-and-forests".
    scale : float, default=1.0
        The share of the papers' replicates to run. Less is quicker, and its verdicts less sure.
    random_state : int, Generator or RandomState, optional
        The seed. Without one, a seed is drawn and kept in the result.
    n_jobs : int, optional
        The number of threads: one by default, and all cores for -1.
    out : path, optional
        A new or empty folder for ``report.html``, with its tables and figures. It is written after
        each experiment, so an interrupted run leaves what it finished.
    verbose : bool, default=False
        Whether to name each experiment on standard error as it starts.

    Returns
    -------
    Reproduction
        Each claim's verdict, with the tables behind it.
    """
    scale = check_float("scale", scale, 0, exclusive=True)
    if scale > 1:
        raise ValueError(f"scale must be at most 1, got {scale}")
    chosen = choose(() if names is None else [names] if isinstance(names, str) else names)
    verbose, folder = check_bool("verbose", verbose), None if out is None else Path(out)
    lab = Lab(scale, resolve_seed(random_state), resolve_jobs(n_jobs), draws=folder is not None)
    if folder is not None:
        check_new_folder(folder)

    sections: list[Section] = []
    for i, name in enumerate(chosen, 1):
        title, experiment = EXPERIMENTS[name]
        if verbose:
            print(f"{title} ({i} of {len(chosen)})", file=sys.stderr, flush=True)
        sections.append(Section(name, title, lab))
        experiment(sections[-1])
        claims = pd.DataFrame(
            [row for section in sections for row in section.verdicts], columns=COLUMNS
        )
        if folder is not None:
            make_page(sections, claims, lab, chosen[i:]).write(folder)
            write_atomically(folder / "verdicts.csv", to_csv(claims))
    tables = {name: table for section in sections for name, table in section.frames.items()}
    return Reproduction(claims=claims, tables=tables, skipped=lab.absent, seed=lab.seed)

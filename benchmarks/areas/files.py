"""Reading a file, whole and in chunks, against pandas on the same rows."""

import atexit
import shutil
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.work import Contest, Side, Target, Verdict, Work, scaled
from fastens import datasets

PANDAS = "pandas.read_csv"


def _write(path, n_rows, n_columns):
    """Write numbers of six decimals and a class, and return the arguments that pandas needs."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(n_rows, n_columns)).round(6)).add_prefix("x")
    lines = ["@relation r", *(f"@attribute {name} numeric" for name in frame)]
    lines += ["@attribute class {u,v}", "@data"]
    is_arff = path.suffix == ".arff"
    path.write_text("\n".join(lines) + "\n" if is_arff else "")
    frame = pd.concat([frame, pd.Series(rng.choice(["u", "v"], n_rows), name="class")], axis=1)
    frame.to_csv(path, mode="a", index=False, header=not is_arff)
    return {"skiprows": len(lines), "header": None} if is_arff else {}


def _reading(suffix, n_rows, n_columns, scale):
    atexit.register(shutil.rmtree, folder := tempfile.mkdtemp())
    path = Path(folder, f"table.{suffix}")
    is_tall = n_rows > n_columns
    shape = (scaled(n_rows, scale), n_columns) if is_tall else (n_rows, scaled(n_columns, scale))
    options = _write(path, *shape)

    def with_pandas():
        with path.open("rb") as file:  # given a path, pandas may use several threads
            return pd.read_csv(file, **options)

    def same_numbers(data, frame):
        is_close = np.allclose(data.X, frame.iloc[:, :-1], rtol=1e-12, atol=0)
        return Verdict(is_close and data.y.tolist() == frame.iloc[:, -1].tolist(), "the same rows")

    def same_size(data, n_read):
        return Verdict(n_read == len(data.y), f"{n_read:,} rows")

    def in_chunks():
        return sum(len(y) for _, y in datasets.read_chunks(path))

    peers = [
        Side(PANDAS, with_pandas, 1, same_numbers),
        Side("read_chunks", in_chunks, 1, same_size),
    ]
    return Contest(Side("fastens", partial(datasets.load, path)), peers)


WORK = [
    Work(
        name=f"files-{suffix}-{form}",
        title=f"load of {suffix.upper()}, {n_rows:,} rows x {n_columns:,} columns",
        unit="file",
        setup=partial(_reading, suffix, n_rows, n_columns),
        target=Target(0.67, 1, PANDAS),
    )
    for suffix in ("csv", "arff")
    for form, n_rows, n_columns in (("tall", 1_000_000, 20), ("wide", 100, 20_000))
]

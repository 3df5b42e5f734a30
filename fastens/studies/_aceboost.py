"""The experiments of Museba's AceBoost paper."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import CancelledError
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from fastens import datasets
from fastens._core.checks import check_choice, check_int
from fastens._core.indicators import as_numbers, warn
from fastens._core.labels import as_array
from fastens._core.threads import split
from fastens.datasets._dataset import for_studies
from fastens.datasets._sample import Chunk
from fastens.studies._detection import detection
from fastens.studies._models import check_models, learner_identity, listed, make_model
from fastens.studies._running.manifest import resolve_study_seed
from fastens.studies._running.result import StudyResult
from fastens.studies._running.runner import execute
from fastens.studies._running.study import Study
from fastens.studies._running.summary import Records, Summary
from fastens.studies._scripts import draw, flatten, model_seeds, tabulate
from fastens.studies._tradeoff import tradeoff

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


_RIVALS = ("aceboost", "online-divboost", "adob")
_PUBLISHED = {  # Table 1, by stream and number of rows
    ("waveform", 100_000): dict(zip(_RIVALS, (0.843, 0.737, 0.818), strict=True)),
    ("covertype", 581_012): dict(zip(_RIVALS, (0.985, 0.978, 0.956), strict=True)),
}
_PROXIES = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.7, 0.9, 1.1, 1.5, 3.0)
_BASELINE = "no-change"
_N_POINTS = 50
_SWEEP_ROWS = 4000
_CHUNK_ROWS = 10_000


def aceboost(
    data: str
    | os.PathLike[str]
    | Iterable[str | os.PathLike[str]]
    | Mapping[str, tuple[Any, Any]]
    | None = None,
    *,
    sweep: str | None = None,
    models: str | Iterable[str] | None = None,
    learner: Any = None,
    n_samples: int | None = None,
    n_replicates: int | None = None,
    random_state: Any = None,
    n_jobs: int | None = None,
    out: str | os.PathLike[str] | None = None,
    executor: Any = None,
) -> StudyResult:
    """Repeat the AceBoost paper's Table 1 and accuracy curves, or one of its sweeps.

    Models predict each row of a stream and then learn it. Replicates differ in the models' seeds,
    and Waveform is drawn afresh for each.

    Parameters
    ----------
    data : str, path, iterable of them, or mapping of str to (X, y), optional
        What `fastens.datasets.load` takes, or tables and their labels by name. By default Waveform
        and Covertype; if Covertype cannot be had, a warning says how to get it. A sweep takes one,
        by default Waveform.
    sweep : {"diversity", "overlap"}, optional
        Run `tradeoff` over AceBoost's target margin, which is the paper's proxy; or `detection`
        over the features that two concepts share, with 300 rows of the first and 100 of the second.
    models : str or iterable of str, optional
        Names that ``fastens stream`` takes. By default AceBoost, Online DivBoost and ADOB; the
        sweep of diversity leaves out ADOB, which has no such setting.
    learner : str or estimator, optional
        The members of every model. By default SVMs in AceBoost, trees in ADOB and BOLE, else MLPs.
    n_samples : int, optional
        Use at most this many rows, the first; by default all. A sweep takes random ones, 4,000.
    n_replicates : int, optional
        By default 3, or 20 for a sweep.
    random_state : int, Generator or None
        The seed. The records depend on nothing else about how the study is run.
    n_jobs : int, optional
        The number of threads: one by default, and all cores for -1.
    out : path, optional
        A folder for the records, table, figure and report. Given it again, the study resumes.
    executor : concurrent.futures.Executor, Dask Client or Shard, optional
        Runs the blocks of replicates in place of a thread pool.

    Returns
    -------
    StudyResult
        ``.records`` has the ``accuracy`` up to each of 50 values of ``row``, for each replicate,
        ``data`` and ``model``; "no-change" repeats the previous label. ``.table`` has
        ``mean_accuracy``, with a 95% interval from ``low_accuracy`` to ``high_accuracy``, and at
        the last row of the paper's streams its ``paper_accuracy``. ``.replicate(i)`` gives, for
        each stream, a dict of ``X``, ``y`` and the models' ``random_state``. A sweep gives the
        result of its study.
    """
    seed = resolve_study_seed(random_state, out)
    n_samples = None if n_samples is None else check_int("n_samples", n_samples, 1)
    if n_replicates is None:
        n_replicates = 3 if sweep is None else 20
    how: dict[str, Any] = {"n_jobs": n_jobs, "out": out, "executor": executor}
    if sweep is None:
        names = check_models(_RIVALS if models is None else models)
        study = _Accuracy(_load_all(data), names, learner, n_samples, seed)
        return execute(study, n_replicates=n_replicates, **how)

    check_choice("sweep", sweep, ["diversity", "overlap"])
    streams = list(_load_all("waveform" if data is None else data).values())
    if len(streams) > 1:
        raise ValueError(f"a sweep takes one data set, got {len(streams)}")
    ((X, y),) = streams
    rows = np.random.default_rng(seed).permutation(len(y))[: n_samples or _SWEEP_ROWS]
    X, y = X[rows], y[rows]
    how |= {"learner": learner, "n_replicates": n_replicates, "random_state": seed}
    if sweep == "diversity":
        models = _RIVALS[:2] if models is None else models
        return tradeoff(X, y, models=models, values=_PROXIES, **how)
    return detection(
        X,
        y,
        models=_RIVALS if models is None else models,
        overlaps=[X.shape[1] * thirds // 3 for thirds in range(4)],
        detector=None,
        n_before=300,
        n_after=100,
        **how,
    )


def _load_all(data: Any) -> dict[str, Chunk]:
    if hasattr(data, "shape") and len(data.shape) == 2:
        raise TypeError("a table needs a name and labels: pass data={'name': (X, y)}")
    if isinstance(data, Mapping) and data:
        return {str(name): _check_stream(name, pair) for name, pair in data.items()}
    streams = {}
    for source in listed("data", ["waveform", "covertype"] if data is None else data):
        try:
            loaded, cautions = for_studies(datasets.load(source))
        except FileNotFoundError as error:
            if data is not None:
                raise
            warnings.warn(f"skipping Covertype: {error}", stacklevel=3)
        else:
            warn([f"{loaded.name}:", *cautions] if cautions else [])
            # A path is made absolute, so that a file called "waveform" is not drawn afresh.
            name = source if isinstance(source, str) else str(Path(source).absolute())
            streams[name] = loaded.X, loaded.y
    return streams


def _check_stream(name: Any, pair: Any) -> Chunk:
    if name == "waveform":
        raise ValueError(
            "'waveform' is drawn afresh for each replicate; give your data another name"
        )
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise TypeError(f"data[{name!r}] must be a pair (X, y), got {type(pair).__name__}")
    X, y = as_numbers(pair[0]), as_array(pair[1], "y")
    if y.shape != (len(X),):
        raise ValueError(f"data[{name!r}]: X has {len(X):,} rows, but y has shape {y.shape}")
    return X, y.copy()


class _Accuracy(Study):
    """Test-then-train runs of several models along whole streams."""

    name = "aceboost"
    group_by = ("data", "model", "row")
    block_size = 1

    def __init__(
        self,
        streams: dict[str, Chunk],
        models: list[str],
        learner: Any,
        n_samples: int | None,
        seed: int,
    ) -> None:
        self._streams = {name: (X[:n_samples], y[:n_samples]) for name, (X, y) in streams.items()}
        self._learner, self._cancelled, self.seed = learner, False, seed
        self.data = tuple(array for stream in self._streams.values() for array in stream)
        self.parameters = {
            "data": list(streams),
            "models": models,
            "learner": learner_identity(learner),
            "n_samples": n_samples,
        }

    def replicate(self, i: int) -> dict[str, dict[str, Any]]:
        seed, streams = int(model_seeds(draw(self.seed, [i]))[0]), dict(self._streams)
        if "waveform" in streams:
            X, y = datasets.make_waveform(len(streams["waveform"][1]), random_state=seed)
            streams["waveform"] = X, y
        return {name: {"X": X, "y": y, "random_state": seed} for name, (X, y) in streams.items()}

    def run_block(self, start: int, stop: int) -> Records:
        parts = [
            self._run(i, name, **stream)
            for i in range(start, stop)
            for name, stream in self.replicate(i).items()
        ]
        return {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}

    def _run(self, i: int, data: str, X: Any, y: Any, random_state: int) -> Records:
        from fastens.online import prequential

        window, curves = -(-len(y) // _N_POINTS), {}
        for name in self.parameters["models"]:
            model = make_model(name, self._learner, random_state=random_state)
            run = prequential(model, self._chunks(X, y), window=window, keep_predictions=False)
            curves[name] = run.curve["prequential_accuracy"].to_numpy()
        rows = run.curve["row"].to_numpy()
        curves[_BASELINE] = np.append(0, np.cumsum(y[1:] == y[:-1]))[rows - 1] / rows
        axes: dict[str, Any] = {
            "replicate": [i],
            "data": [data],
            "model": list(curves),
            "row": rows,
        }
        return flatten(axes, {"accuracy": np.stack(list(curves.values()))})

    def _chunks(self, X: Any, y: Any) -> Iterator[Chunk]:
        for start, stop in split(len(y), _CHUNK_ROWS):
            if self._cancelled:
                raise CancelledError
            yield X[start:stop], y[start:stop]

    def cancel(self) -> None:
        self._cancelled = True

    def tabulate(self, summary: Summary) -> DataFrame:
        table = tabulate(summary, [*self.parameters["models"], _BASELINE])
        table["paper_accuracy"] = [
            _PUBLISHED.get((data, row), {}).get(model, np.nan)
            for data, model, row in zip(table["data"], table["model"], table["row"], strict=True)
        ]
        order = np.argsort(table["data"].map(self.parameters["data"].index), kind="stable")
        return table.iloc[order].reset_index(drop=True)

    def plot(self, table: DataFrame, ax: Axes | None = None) -> Axes:
        from fastens import plots

        return plots.aceboost(table, ax)

    def describe(self) -> str:
        return (
            "Every model predicted each row of a stream, and then learned it. Replicates differ in "
            "the models' seeds, and Waveform was drawn afresh for each. The table gives the "
            "accuracy up to each row, as a mean with a 95% interval; no-change repeats the "
            "previous label. The figures of the AceBoost paper's Table 1 stand at the last row."
        )

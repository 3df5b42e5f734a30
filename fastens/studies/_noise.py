"""What does label noise do to diversity, margins and test error? Section 6.4 of the thesis asks."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastens._core.checks import check_choice, check_float, check_int, refuse_class
from fastens.measures import Votes
from fastens.studies._answers import name_the_best, name_the_change
from fastens.studies._data import Labeled, check_data, check_split
from fastens.studies._fitters import ENSEMBLES, Split, fitter
from fastens.studies._models import describe_models, listed, name_models
from fastens.studies._running.manifest import resolve_study_seed
from fastens.studies._running.result import StudyResult
from fastens.studies._running.runner import execute
from fastens.studies._running.study import Study
from fastens.studies._running.summary import Records, Summary
from fastens.studies._scripts import draw, flatten, model_seeds, shuffled, tabulate
from fastens_kernels.arrays import Codes, Floats
from fastens_kernels.rng import SHUFFLE
from fastens_kernels.studies.sampling import draw_rows

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

OUTCOMES = ("test_error", "margin", "disagreement")  # of which the conclusion speaks
_COLUMNS = ("test_error", "train_error", "margin", "abs_margin", "disagreement", "noise_fitted")
_MOST_TRAINING_ROWS, _MOST_TEST_ROWS = 500, 1000


def noise(
    X: Any,
    y: ArrayLike,
    *,
    models: str | Iterable[str] | Mapping[str, Any] = (
        "bagging",
        "adaboost",
        "sigmoid",
        "gaussian",
    ),
    rates: float | Iterable[float] = (0.0, 0.1, 0.2, 0.3),
    n_members: int = 50,
    max_depth: int = 3,
    n_train: int | None = None,
    n_test: int | None = None,
    n_replicates: int = 100,
    random_state: Any = None,
    n_jobs: int | None = None,
    out: str | os.PathLike[str] | None = None,
    executor: Any = None,
) -> StudyResult:
    """Follow diversity, margins and test error as more of the training labels are flipped.

    Each replicate draws a split of the z-scored rows, on which every model is fitted at every rate
    of noise. Test labels stay as they are. Section 6.4 of Stapenhurst, *Diversity, Margins and
    Non-Stationary Learning*, proposes the experiment.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
        A table of numbers or categories, in which values may be missing.
    y : array-like of shape (n_samples,)
        Labels of two classes.
    models : str, iterable of str, or dict
        Ensembles of trees: "bagging", "adaboost", or `fastens.ensembles.AnyBoost` with the loss
        "sigmoid", "gaussian" or "quadratic". A dict gives names of your own to any of those, or to
        unfitted ensembles, batch or online, that `Votes.from_estimator` takes.
    rates : float or iterable of float
        The shares of the training labels to flip, from 0 to 0.5. A label that is flipped at one
        rate is flipped at every higher one.
    n_members, max_depth : int
        The most trees of an ensemble, and their depth. Estimators keep their own.
    n_train : int, optional
        The rows to train on: by default half, up to 500.
    n_test : int, optional
        The rows to test on: by default the others, up to 1,000.
    n_replicates : int
        The number of splits.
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
        ``.records`` has the ``test_error`` of each replicate, ``model`` and ``rate``. On the
        training rows, with their noisy labels, it has ``train_error``, the mean ``margin`` and
        ``abs_margin``, ``disagreement``, and ``noise_fitted``: the share of the flipped labels that
        the vote repeats. ``.table`` has their ``mean_*``, with 95% intervals from ``low_*`` to
        ``high_*``, and ``.conclusion`` compares them. ``.replicate(i)`` gives, for each rate, a
        dict of ``X``, the noisy ``y``, ``X_test``, ``y_test`` and the models' ``random_state``.

    Notes
    -----
    ``disagreement`` counts every member alike, whatever its weight, and is NaN if boosting stopped
    at one member. ``noise_fitted`` is NaN if no label was flipped.

    Examples
    --------
    >>> from fastens import datasets, studies
    >>> data = datasets.load("breast")
    >>> result = studies.noise(data.X, data.y, rates=[0, 0.2], n_replicates=2, random_state=0)
    >>> result.table[["model", "rate"]].head(3).values.tolist()
    [['bagging', 0.0], ['bagging', 0.2], ['adaboost', 0.0]]
    """
    data = check_data(X, y, two_classes=True)
    named = {name: _check_model(name, model) for name, model in name_models(models).items()}
    n_rows = len(data.y)
    n_train = min(n_rows // 2, _MOST_TRAINING_ROWS) if n_train is None else n_train
    n_train = check_int("n_train", n_train, 2)
    n_test = max(1, min(n_rows - n_train, _MOST_TEST_ROWS)) if n_test is None else n_test
    n_test = check_int("n_test", n_test, 1)
    check_split(n_train, n_test, n_rows)
    parameters = {
        **describe_models(named),
        "rates": sorted({check_float("a rate", r, 0, 0.5) for r in listed("rates", rates)}),
        "n_members": check_int("n_members", n_members, 2, 2**29 // (n_train + n_test)),
        "max_depth": check_int("max_depth", max_depth, 1),
        "n_train": n_train,
        "n_test": n_test,
    }
    study = _Noise(data, list(named.values()), resolve_study_seed(random_state, out), parameters)
    return execute(study, n_replicates=n_replicates, n_jobs=n_jobs, out=out, executor=executor)


def _check_model(name: str, model: Any) -> Any:
    if isinstance(model, str):
        return check_choice("a model", model, ENSEMBLES)
    from sklearn.base import clone

    refuse_class(f"the model {name!r}", model)
    if not hasattr(model, "get_params") or not hasattr(model, "fit"):
        raise TypeError(
            f"the model {name!r} must be one of {', '.join(ENSEMBLES)}, or an unfitted ensemble; "
            f"got {model!r}"
        )
    return clone(model)


def _measure(votes: Votes, is_flipped: NDArray[np.bool_], n_train: int) -> list[Any]:
    """Return the `_COLUMNS`, given votes on the training rows and then on the test rows."""
    train, test = np.split(votes.margins(), [n_train])
    values = votes.subset(slice(n_train))._statistics(["disagreement"], None)
    fitted = np.mean(train[is_flipped[:n_train]] > 0) if is_flipped.any() else np.nan
    errors = np.mean(test <= 0), np.mean(train <= 0)
    return [*errors, train.mean(), np.abs(train).mean(), values["disagreement"], fitted]


def name_the_effects(outcomes: Floats, models: Sequence[str], rates: Sequence[float]) -> list[str]:
    """Say what noise does to each model, given (`OUTCOMES`, replicates, models, rates)."""
    errors, margins, disagreements = outcomes[..., -1] - outcomes[..., 0]
    return [
        f"From {100 * rates[0]:g}% to {100 * rates[-1]:g}%, "
        f"{name_the_change(f'the test error of {model}', errors[:, i])}, "
        f"{name_the_change('its mean margin', margins[:, i], '')} and "
        f"{name_the_change('its disagreement', disagreements[:, i], '')}."
        for i, model in enumerate(models if len(rates) > 1 else ())
    ]


class _Noise(Study):
    name = "noise"
    group_by = ("model", "rate")

    def __init__(
        self, data: Labeled, models: list[Any], seed: int, parameters: dict[str, Any]
    ) -> None:
        self.seed, self.data, self.parameters = seed, (data.X, data.y), parameters
        self._data, self._models = data.standardized(), models
        n_train, depth = parameters["n_train"], min(parameters["max_depth"], 10)
        self._n_flipped = [round(rate * n_train) for rate in parameters["rates"]]
        per_tree = depth * (3 * n_train * data.X.shape[1] + 5 * (n_train + parameters["n_test"]))
        per_fit = 2e5 + parameters["n_members"] * per_tree  # in nanoseconds, roughly
        self.block_size = max(1, int(1e8 / (per_fit * len(models) * len(self._n_flipped))))

    def _draw(self, i: int, deck: NDArray[np.int64]) -> tuple[Split, Codes, NDArray[np.bool_]]:
        """Return a replicate's split, its rows' true labels, and which of them each rate flips."""
        n_train, keys = self.parameters["n_train"], draw(self.seed, [i])
        rows = np.zeros(n_train + self.parameters["n_test"], np.int64)
        draw_rows(self.seed, i, deck, rows)
        seed = int(model_seeds(keys)[0]) >> 32  # scikit-learn takes 32 bits
        # Flips lie all along the training rows, as an online model would forget early ones.
        turns = np.r_[shuffled(draw(keys, SHUFFLE), n_train)[0], n_train : len(rows)]
        flips = turns < np.array(self._n_flipped)[:, None]
        return Split(self._data.X[rows], n_train, seed), self._data.y[rows], flips

    def run_block(self, start: int, stop: int) -> Records:
        settings, deck = self.parameters, np.arange(len(self._data.y), dtype=np.int64)
        fitters = [fitter(m, settings["n_members"], settings["max_depth"]) for m in self._models]
        values = np.empty((stop - start, len(fitters), len(self._n_flipped), len(_COLUMNS)))
        for i in range(start, stop):
            split, y, flips = self._draw(i, deck)
            for model, rate in np.ndindex(values.shape[1:3]):
                votes = fitters[model](split, y ^ flips[rate])
                values[i - start, model, rate] = _measure(votes, flips[rate], split.n_train)
        return flatten(
            {
                "replicate": range(start, stop),
                "model": settings["models"],
                "rate": settings["rates"],
            },
            dict(zip(_COLUMNS, np.moveaxis(values, -1, 0), strict=True)),
        )

    def replicate(self, i: int) -> dict[float, dict[str, Any]]:
        split, truth, flips = self._draw(i, np.arange(len(self._data.y), dtype=np.int64))
        n, classes = split.n_train, self._data.classes
        shared = {"X": split.X[:n], "X_test": split.X[n:], "random_state": split.seed}
        return {
            rate: shared | {"y": classes[y[:n]], "y_test": classes[y[n:]]}
            for rate, y in zip(self.parameters["rates"], truth ^ flips, strict=True)
        }

    def tabulate(self, summary: Summary) -> DataFrame:
        return tabulate(summary, self.parameters["models"])

    def conclude(self, blocks: Iterable[Records]) -> str:
        models, rates = self.parameters["models"], self.parameters["rates"]
        outcomes = np.concatenate(
            [
                [block[key].reshape(-1, len(models), len(rates)) for key in OUTCOMES]
                for block in blocks
            ],
            axis=1,
        )
        best = name_the_best(1 - outcomes[0, ..., -1], models)
        opening = f"With {100 * rates[-1]:g}% of the training labels flipped, {best}."
        return " ".join([opening, *name_the_effects(outcomes, models, rates)])

    def plot(self, table: DataFrame, ax: Axes | None = None) -> Axes:
        from fastens import plots

        return plots.noise(table, ax)

    def describe(self) -> str:
        return (
            "Each replicate drew {n_train:,} rows to train on and {n_test:,} to test on. It "
            "flipped a share of the training labels, the rate, and fitted every model. The test "
            "error is on true labels. The margins and the disagreement, which is high when members "
            "are diverse, are on the training rows with their noisy labels. The noise fitted is "
            "the share of flipped labels that the vote repeats. The table gives means with 95% "
            "intervals."
        ).format(**self.parameters)

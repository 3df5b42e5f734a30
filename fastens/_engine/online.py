"""The estimator interface of every model that learns one row at a time."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator, Mapping, Set
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted

from fastens._core.checks import resolve_seed
from fastens._core.labels import Codebook, class_array
from fastens._engine.base import BatchLearner, Classifier, lead_with
from fastens._engine.inputs import read_labels
from fastens._engine.machine import Machine, every_row
from fastens._engine.members import Members
from fastens._engine.streamed import StreamedMembers
from fastens_kernels.arrays import Codes, Floats
from fastens_kernels.online.layout import Layout
from fastens_kernels.online.stream import LEARN, PREDICT, STANDARDIZED, UNSCALED, Outputs

_LEARNED = (
    *("_machine", "_features", "_book", "_declared", "_keys"),
    *("seed_", "n_features_in_", "feature_names_in_"),
)


class OnlineClassifier(Classifier):
    """A model with `partial_fit` and `learn_one`, run by a `Machine`.

    The parameters are read when learning starts: changing them takes effect at the next `fit`.
    """

    _machine: Machine
    _book: Codebook  # the labels, in the order in which the model met them
    _declared: list[Any]  # labels announced by `partial_fit(classes=...)`
    _keys: tuple[Any, ...] | None  # the features' names, for rows given as dicts

    def _build(self, layout: Layout) -> Any:
        """Check the parameters, and allocate this kind of model's bank."""
        raise NotImplementedError

    def _learner(self) -> Any:
        """Return the innermost estimator, which decides how features are read and scaled."""
        return self

    def _scaling(self) -> int:
        return UNSCALED

    def _n_voters(self, layout: Layout) -> int:
        return 1

    def _lags(self) -> tuple[int, int]:
        """Return how many earlier labels are features, and the indicators that each takes."""
        return 0, 0

    def _can_be_member(self) -> bool:
        return False

    def _seed_source(self) -> Any:
        return getattr(self, "random_state", None)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_machine") and self._machine.n_seen > 0

    @property
    def classes_(self) -> NDArray[Any]:
        """The sorted labels that the model has learned, or was told of."""
        check_is_fitted(self)
        return class_array(Codebook("y", dict.fromkeys([*self._book, *self._declared])).sorted())

    @property
    def n_samples_seen_(self) -> int:
        """The number of rows learned."""
        check_is_fitted(self)
        return self._machine.time

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Forget everything, then learn the rows once, in order."""
        with self._learning(X, y, restart=True) as (rows, codes):
            self._machine.play(every_row(rows, codes, LEARN))
        return self

    def partial_fit(self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """Learn more rows, in order. How a stream is cut into calls makes no difference.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows. NaN is a missing value.
        y : array-like of shape (n_samples,)
            Labels of any type. New classes may appear at any time.
        classes : array-like, optional
            Labels to list in `classes_` even before they appear. It changes no prediction.

        Returns
        -------
        self
        """
        with self._learning(X, y, classes=classes) as (rows, codes):
            self._machine.play(every_row(rows, codes, LEARN))
        return self

    @contextlib.contextmanager
    def _learning(
        self, X: Any, y: Any, *, classes: Any = None, restart: bool = False, settle: bool = True
    ) -> Iterator[tuple[Floats, Codes]]:
        """Check rows, and only then make the model ready to learn them. Yields them coded."""
        new = restart or not hasattr(self, "_machine")
        with contextlib.ExitStack() as stack:  # one hold of the lock, lest another thread settle
            if not new:
                stack.enter_context(self._machine.lock)
            X = X if new else self._in_order(X)
            rows, features = (self._new_features() if new else self._features).read(X, learn=True)
            codes, book = read_labels(y, len(rows), None if new else self._book)
            declared = [] if new else self._declared
            if classes is not None:
                known = Codebook("y", dict.fromkeys([*book, *declared]))
                classes = list(classes) if isinstance(classes, Set) else classes
                positions, known = read_labels(classes, len(classes), known)
                declared = [*dict.fromkeys([*declared, *np.array(list(known), object)[positions]])]
            if new:
                seed = resolve_seed(self._seed_source())
                machine = Machine(clone(self), rows.shape[1])
                stack.enter_context(machine.lock)
            else:
                seed, machine = self.seed_, self._machine
                self._check_columns(X)
            _make_room(machine, book, features)
            if new:
                machine.restart(seed)
                self._check_columns(X, reset=True)
                self._begin(machine, seed)
            self._features, self._book, self._declared = features, book, declared
            if settle:
                stack.callback(self._settle)
            yield rows, codes

    def _begin(self, machine: Machine, seed: int) -> None:
        names = getattr(self, "feature_names_in_", None)
        self._machine, self.seed_ = machine, seed
        self._keys = None if names is None else tuple(names)

    def _settle(self) -> None:
        """Forget labels that were read but not learned, as after Ctrl-C, or all if none was."""
        if not hasattr(self, "_machine"):
            return
        with self._machine.lock:
            if not self._machine.n_seen:
                for name in _LEARNED:
                    self.__dict__.pop(name, None)
            elif len(self._book) > self._machine.n_seen:
                self._book = Codebook("y", list(self._book)[: self._machine.n_seen])

    def _in_order(self, X: Any) -> Any:
        """Return a DataFrame's values in the order of the dicts that the model began with."""
        if self._keys and hasattr(X, "columns") and not hasattr(self, "feature_names_in_"):
            if set(X.columns) != set(self._keys):
                raise ValueError(f"X has the columns {list(X.columns)}, not {list(self._keys)}")
            return X[list(self._keys)].to_numpy()
        return X

    def _locked(self) -> Any:
        """Return the lock of a fitted model. While it is held, no thread can add a class."""
        check_is_fitted(self)
        return self._machine.lock

    def _ask(self, X: Any, **wanted: bool) -> Outputs:
        with self._locked():
            rows = self._read_rows(self._in_order(X))
            return self._machine.play(every_row(rows, None, PREDICT), **wanted)

    def _positions(self) -> NDArray[np.intp]:
        """Return where each class, in the order in which it was met, is in `classes_`."""
        position = {label: i for i, label in enumerate(self.classes_.tolist())}
        return np.array([position[label] for label in class_array(list(self._book)).tolist()])

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return the class of each row. Of tied classes, the one that was learned first wins.

        A lone learner's `fit` takes the classes in sorted order.
        """
        with self._locked():
            return self.classes_[self._positions()[self._ask(X).predictions]]

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return each row's probability of each of `classes_`; for an ensemble, its vote share."""
        with self._locked():
            report, positions = self._ask(X, probabilities=True), self._positions()
            probabilities = np.zeros((len(report.predictions), len(self.classes_)))
        probabilities[:, positions] = report.probabilities[:, : len(positions)]
        if len(positions) == 1:  # the model keeps a slot for a second class, which it has not met
            probabilities[:, positions] = 1
        winners = (np.arange(len(probabilities)), positions[report.predictions])
        return lead_with(probabilities, winners)

    def learn_one(self, x: Any, y: Any) -> None:
        """Learn one row.

        Parameters
        ----------
        x : dict or array-like of shape (n_features,)
            The first row fixes the features. A key that a later dict lacks is a missing value.
        y : label
            Its class.
        """
        if not hasattr(self, "_machine"):
            named = isinstance(x, Mapping) or hasattr(x, "iloc")
            keys = tuple(x.keys()) if named else None
            self.partial_fit([[x[key] for key in keys] if keys else x], _one_label(y))
            self._keys = keys
            return
        machine = self._machine
        with machine.lock:
            values, features = self._read_one(x, learn=True)
            try:
                code, book = self._book.get(y), self._book
            except TypeError:
                code = None
            if code is None:
                (code,), book = read_labels(_one_label(y), 1, self._book)
            if book is not self._book or features is not self._features:
                _make_room(machine, book, features)
                self._book, self._features = book, features
            machine.step(LEARN, values, code)

    def predict_one(self, x: Any) -> Any:
        """Return the class of one row, given as for `learn_one`; None until one was learned."""
        if not hasattr(self, "_machine"):
            return None
        with self._machine.lock:
            code = self._machine.step(PREDICT, self._read_one(x, learn=False)[0])
            return None if code < 0 else list(self._book)[code]

    def predict_proba_one(self, x: Any) -> dict[Any, float]:
        """Return the probability of each label learned so far, for a row as for `learn_one`."""
        if not self.__sklearn_is_fitted__():
            return {}
        with self._machine.lock:
            row, labels = np.array([self._read_one(x, learn=False)[0]], float), list(self._book)
            report = self._machine.play(every_row(row, None, PREDICT), probabilities=True)
        if len(labels) == 1:
            return {labels[0]: 1.0}
        shares = lead_with(
            report.probabilities[:, : len(labels)], (np.arange(1), report.predictions)
        )
        return dict(zip(labels, shares[0].tolist(), strict=True))

    def _read_one(self, x: Any, *, learn: bool) -> tuple[Any, Features]:
        """Return one row's values. Plain numbers take a short way; all else the general one."""
        if type(x) is dict or isinstance(x, Mapping) or hasattr(x, "iloc"):
            x = self._look_up(x)
        values = x.tolist() if isinstance(x, np.ndarray) else x
        if type(values) in (list, tuple) and not self._features.categorical:
            try:
                if math.hypot(*values) < LARGEST_VALUE and len(values) == self._machine.n_inputs:
                    return x, self._features
            except (TypeError, OverflowError):
                pass
        if np.shape(values) != (self._machine.n_inputs,):
            raise ValueError(
                f"x must be one row of {self._machine.n_inputs} features, got shape {np.shape(x)}"
            )
        rows, features = self._features.read([values], learn=learn)
        return rows[0], features

    def _look_up(self, x: Any) -> list[Any]:
        keys = self._keys
        if keys is None:
            if hasattr(x, "iloc"):
                return list(x)
            raise ValueError("x is a dict, but the model began with rows that had no names")
        if type(x) is dict and tuple(x) == keys:
            return list(x.values())
        if unknown := [key for key in x.keys() if key not in keys]:  # noqa: SIM118
            raise ValueError(
                f"x has the feature {unknown[0]!r}, which the model's first row lacked; "
                "give that row every feature, with None for a missing value"
            )
        return [x.get(key, math.nan) for key in keys]


def _one_label(label: Any) -> NDArray[Any]:
    labels = np.empty(1, object)
    labels[0] = label
    return labels


def _make_room(machine: Machine, book: Codebook, features: Features) -> None:
    limit = machine.stream.lag_width
    if limit and len(book) > limit:
        raise ValueError(f"y has {len(book):,} classes, but max_classes is {limit:,}")
    machine.reserve(classes=len(book), categories=1 << (features.n_categories - 1).bit_length())


class IncrementalLearner(OnlineClassifier, BatchLearner):
    """A learner with one state for batch and online use: `partial_fit` goes on from `fit`."""

    fit = BatchLearner.fit

    def _can_be_member(self) -> bool:
        return True

    def _n_epochs(self) -> int:
        """Return the shuffled passes that `fit` makes, or 0 for one pass in order."""
        return 0

    def _new_members(self) -> Members:
        return StreamedMembers(clone(self), self._n_epochs(), self._scaling() == STANDARDIZED)

    def _adopt(self, member: Members, classes: NDArray[Any], features: Features) -> None:
        assert isinstance(member, StreamedMembers)
        arrays, d = dict(member.arrays), member.n_features
        seen = arrays.pop("features")
        if "hidden_weights" in arrays:  # random weights on features outside a member's subspace
            arrays["hidden_weights"] = arrays["hidden_weights"] * seen[:, :, None]
        arrays["stream.moments"] = member.scaler.moments[None, None, :, :d]
        arrays["stream.n_seen"] = np.array([[len(classes)]])
        arrays["stream.time"] = np.array([[member.n_rows]])
        self._begin(Machine(member.learner, d, member.capacities, arrays), member.seed)
        self._features, self._declared = features, []
        self._book = read_labels(classes, len(classes))[1]

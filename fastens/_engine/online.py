"""The estimator interface of every model that learns one row at a time."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted

from fastens._core.checks import resolve_seed
from fastens._core.labels import Codebook, class_array, is_pandas
from fastens._core.schema import Schema
from fastens._core.tables import Table, read_table
from fastens._engine.base import Classifier, lead_with
from fastens._engine.inputs import HEAVIEST, LIGHTEST, read_labels, read_stream_weights
from fastens._engine.machine import Machine
from fastens._engine.rows import Rows, declare, every_row, one_label, one_row, read_stream
from fastens_kernels.arrays import Floats
from fastens_kernels.online.layout import Layout
from fastens_kernels.online.stream import LEARN, PREDICT, UNSCALED, Outputs, Script

_LEARNED = ("_machine", "_book", "_declared", "seed_", "n_features_in_", "feature_names_in_")


class OnlineClassifier(Classifier):
    """A model with `partial_fit` and `learn_one`, run by a `Machine`.

    The parameters are read when learning starts: changing them takes effect at the next `fit`.
    """

    _name: ClassVar[str]  # on the command line: see `catalog`
    _machine_type: ClassVar[type[Machine]] = Machine
    _machine: Machine
    _book: Codebook  # the labels, in the order in which the model met them
    _declared: list[Any]  # labels announced by `partial_fit(classes=...)`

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

    def _n_threads(self) -> int:
        """Return the threads to use: more than one only if the bank's members are independent."""
        return 1

    def _seed_source(self) -> Any:
        return getattr(self, "random_state", None)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_machine") and self._machine.n_seen > 0

    @property
    def _schema(self) -> Schema:  # type: ignore[override]
        return self._machine.schema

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
        """Forget everything, then learn the rows once, in order.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows: an array, a table or a list of dicts. Text is a category, and NaN or None is
            missing.
        y : array-like of shape (n_samples,)
            Labels of any type.

        Returns
        -------
        self
            The model itself.
        """
        with self._learning(X, y, restart=True) as rows:
            self._play(rows.script(LEARN))
        return self

    def partial_fit(
        self,
        X: Any,
        y: ArrayLike,
        classes: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Learn more rows, in order. How a stream is cut into calls makes no difference.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows: an array, a table or a list of dicts. Text is a category, and NaN or None is
            missing. New categories, and new keys or columns, may appear at any time.
        y : array-like of shape (n_samples,)
            Labels of any type. New classes may appear at any time.
        classes : array-like, optional
            Labels to list in `classes_` even before they appear. It changes no prediction.
        sample_weight : array-like of shape (n_samples,), optional
            How many rows each one counts as, from 0 to 1e12. They are used as they are.

        Returns
        -------
        self
            The model itself.

        Notes
        -----
        A later frame may have further columns, but must have those of the first rows, in their
        order. A later array has a column for each key, in order of first sight. A frame with
        pandas' default labels is read by position. A dict cannot declare its numbers as categories,
        so give them as text. An `MLP` starts a late key's weights at zero, and not at random.

        For naive Bayes a weight equals repeats. A Hoeffding tree learns a heavy row in one update,
        and a gradient learner in up to 32 steps. Bagging and boosting multiply their Poisson rates
        by it. Detectors, the scaler, and the reviews of `DWM` and `DDD` count each row once.
        """
        with self._learning(X, y, sample_weight, classes=classes) as rows:
            self._play(rows.script(LEARN))
        return self

    def _play(self, script: Script, **wanted: bool) -> Outputs:
        # n_jobs changes no result, so it is read now, unless the parameters name another model.
        is_same = type(self._voter()) is type(self._machine.blueprint._voter())
        n_threads = (self if is_same else self._machine.blueprint)._n_threads()
        return self._machine.play(script, n_threads=n_threads, **wanted)

    def _voter(self) -> Any:
        """Return the estimator whose bank is the whole model's."""
        return self

    @contextlib.contextmanager
    def _learning(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        classes: Any = None,
        restart: bool = False,
        settle: bool = True,
    ) -> Iterator[Rows]:
        """Check rows, and only then make the model ready to learn them. Yields them coded."""
        new = restart or not getattr(self, "_book", None)  # or every row has had weight 0
        with contextlib.ExitStack() as stack:  # one hold of the lock, lest another thread settle
            if new:
                self._n_threads()
                schema, book, declared = replace(self._new_schema(), is_streamed=True), None, []
            else:
                stack.enter_context(self._machine.lock)
                schema, book, declared = self._schema, self._book, self._declared
            table = read_table(X, categorical=schema.categorical)
            if not new:
                self._check_columns(table)
            rows, schema, book = read_stream(table, y, sample_weight, schema, book)
            if classes is not None:
                declared = declare(classes, book, declared)
            if new:
                seed = resolve_seed(self._seed_source())
                machine = self._machine_type(clone(self), schema)
                stack.enter_context(machine.lock)
                machine.make_room(schema, len(book))
                machine.restart(seed)
                self._record_columns(table)
                self._machine, self.seed_ = machine, seed
            self._make_room(schema, book)
            self._declared = declared
            if settle:
                stack.callback(self._settle)
            yield rows

    def _make_room(self, schema: Schema, book: Codebook) -> None:
        self._machine.make_room(schema, len(book))
        self._book, self.n_features_in_ = book, schema.n_columns
        if schema.names is not None and hasattr(self, "feature_names_in_"):
            self.feature_names_in_ = np.fromiter(schema.names, object)

    def _check_columns(self, table: Table) -> None:
        """Allow further columns in a table that has those of the first rows, in their order."""
        first = dict.fromkeys((self._schema.names or ())[: self._schema.n_first])
        if not first or [name for name in table.names or () if name in first] != list(first):
            super()._check_columns(table)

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

    def _locked(self) -> Any:
        """Return the lock of a fitted model. While it is held, no thread can add a class."""
        check_is_fitted(self)
        return self._machine.lock

    def _ask(self, X: Any, **wanted: bool) -> Outputs:
        with self._locked():
            return self._play(every_row(self._read_rows(X), None, PREDICT), **wanted)

    def _positions(self) -> NDArray[np.intp]:
        """Return where each class, in the order in which it was met, is in `classes_`."""
        position = {label: i for i, label in enumerate(self.classes_.tolist())}
        return np.array([position[label] for label in class_array(list(self._book)).tolist()])

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return the class of each row. Of tied classes, the one that was learned first wins.

        A lone learner's `fit` takes the classes in sorted order.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows, with the columns that the model has learned.

        Returns
        -------
        ndarray of shape (n_samples,)
            A label for each row.
        """
        with self._locked():
            return self.classes_[self._positions()[self._ask(X).predictions]]

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return each row's probability of each of `classes_`; for an ensemble, its vote share.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows, with the columns that the model has learned.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            A column for each of `classes_`, in that order. Each row sums to 1.
        """
        with self._locked():
            report, positions = self._ask(X, probabilities=True), self._positions()
            probabilities = np.zeros((len(report.predictions), len(self.classes_)))
        probabilities[:, positions] = report.probabilities[:, : len(positions)]
        if len(positions) == 1:  # the model keeps a slot for a second class, which it has not met
            probabilities[:, positions] = 1
        winners = (np.arange(len(probabilities)), positions[report.predictions])
        return lead_with(probabilities, winners)

    def learn_one(self, x: Any, y: Any, w: float = 1.0) -> None:
        """Learn one row.

        Parameters
        ----------
        x : dict or array-like of shape (n_features,)
            Text is a category. None, NaN and a key that a dict lacks are missing values. A new key
            or category is learned from now on.
        y : label
            Its class.
        w : float
            How many rows it counts as, from 0 to 1e12.
        """
        if not hasattr(self, "_machine"):
            self.partial_fit(one_row(x, True), one_label(y), sample_weight=[w])
            return
        machine = self._machine
        with machine.lock:
            if not (type(w) in (float, int) and LIGHTEST <= w <= HEAVIEST):
                w = read_stream_weights([w], 1).item()
            values, schema = machine.schema.encode_row(x, True), machine.schema
            if values is None:
                values, schema = self._read_one(x, learning=w > 0)
            if not w:
                return
            try:
                code, book = self._book.get(y), self._book
            except TypeError:
                code = None
            if code is None:
                (code,), book = read_labels(one_label(y), 1, self._book)
            if book is not self._book or schema is not machine.schema:
                self._make_room(schema, book)
            machine.step(LEARN, values, code, w)

    def predict_one(self, x: Any) -> Any:
        """Return the class of one row.

        Parameters
        ----------
        x : dict or array-like of shape (n_features,)
            The row, as for `learn_one`. A key or a category that the model has not learned is
            ignored.

        Returns
        -------
        label or None
            The class, or None if the model has learned nothing yet.
        """
        if not hasattr(self, "_machine"):
            return None
        with self._machine.lock:
            code = self._ask_one(x, False).predictions.item()
            return None if code < 0 else list(self._book)[code]

    def predict_proba_one(self, x: Any) -> dict[Any, float]:
        """Return each class's probability for one row.

        Parameters
        ----------
        x : dict or array-like of shape (n_features,)
            The row, as for `learn_one`.

        Returns
        -------
        dict
            The probability of each label that was learned so far. It is empty at first.
        """
        if not hasattr(self, "_machine"):
            return {}
        with self._machine.lock:
            outputs, book = self._ask_one(x, True), self._book
            code, shares = outputs.predictions.item(), outputs.probabilities.tolist()[0]
        if code < 0 or len(book) == 1:
            return dict.fromkeys(book if code == 0 else (), 1.0)
        if shares.index(highest := max(shares)) != code:  # as in `lead_with`
            shares[code] = math.nextafter(highest, 2)
        return dict(zip(book, shares, strict=False))

    def _ask_one(self, x: Any, probabilities: bool) -> Outputs:
        values = self._machine.schema.encode_row(x, False)
        if values is None:
            values = self._read_one(x, learning=False)[0]
        return self._machine.step(PREDICT, values, 0, 1.0, probabilities)

    def _read_one(self, x: Any, *, learning: bool) -> tuple[Any, Schema]:
        """Return one row's values by the general way, and the schema that knows them."""
        schema = self._schema
        (row,) = one_row(x, is_pandas(x) and schema.goes_by_name(x.index))
        wider = schema.learn_texts(row) if learning else schema
        if (values := wider.encode_row(row, learning)) is not None:
            return values, wider  # it was a Series or another Mapping, or had a new category
        if not isinstance(row, dict) and (shape := np.shape(row)) != (schema.n_columns,):
            raise ValueError(f"x must be one row of {schema.n_columns} features, got shape {shape}")
        table = read_table([row], categorical=schema.categorical)
        schema = schema.learn(table) if learning else schema
        return schema.encode(table)[0], schema

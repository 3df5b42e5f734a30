"""What all detectors share: their compiled state, and the ways to feed it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator

from fastens._core.checks import refuse_class
from fastens_kernels.arrays import Array, Floats
from fastens_kernels.drift import detectors as kernels
from fastens_kernels.drift.detectors import Rule
from fastens_kernels.online.layout import Layout

if TYPE_CHECKING:
    from pandas import DataFrame

LARGEST = 1e100  # of Page-Hinkley's values, so that its sum stays finite

_NO_TRACE = np.zeros((0, len(kernels.TRACE)))
_RANGES: dict[int, tuple[float, float]] = {  # the other kinds take only 0 and 1
    kernels.ADWIN: (0, 1),
    kernels.HDDM_A: (0, 1),
    kernels.HDDM_W: (0, 1),
    kernels.PAGE_HINKLEY: (-LARGEST, LARGEST),
}


class Run:
    """One detector's compiled state."""

    def __init__(self, rule: Rule, arrays: dict[str, Array] | None = None) -> None:
        self.layout = Layout(1, 0, {})
        self.bank = kernels.make_detectors(self.layout, rule._replace(rows=np.array(rule.rows)))
        self.layout.restore(arrays or {})
        kernels.scan(self.bank, arrays is None, np.zeros(0), np.zeros(0, np.int8), _NO_TRACE)

    def __reduce__(self) -> tuple[Any, ...]:
        return Run, (self.bank.rule, {name: a.copy() for name, a in self.layout.arrays.items()})

    def feed(self, errors: ArrayLike, trace: Floats = _NO_TRACE) -> Array:
        values = _check_errors(errors, _RANGES.get(self.bank.rule.kind))
        found = np.zeros(len(values), np.int8)
        kernels.scan(self.bank, False, values, found, trace)
        return found


def _check_errors(errors: ArrayLike, span: tuple[float, float] | None) -> Floats:
    given = np.asarray(errors)
    if given.ndim != 1 or given.dtype.kind not in "biuf":
        raise ValueError(f"errors must be one number or boolean for each row, got {errors!r:.60}")
    values = np.require(given, np.float64, ["C", "A", "W"])
    good = (values >= span[0]) & (values <= span[1]) if span else (values == 0) | (values == 1)
    if not good.all():
        allowed = f"between {span[0]} and {span[1]}" if span else "0 (right) or 1 (wrong)"
        where = f" at row {good.argmin()}" if len(values) > 1 else ""
        raise ValueError(f"an error must be {allowed}, got {values[good.argmin()]}{where}")
    return values


class Detector(BaseEstimator):
    """What all detectors do."""

    _run: Run | None = None

    def _rule(self) -> Rule:
        """Check the parameters, and return them as the kernels take them."""
        raise NotImplementedError

    def update(self, error: float) -> Self:
        """Take the next row's error. After a drift the detector needs no reset.

        Parameters
        ----------
        error : float or bool
            1 if the model was wrong on the row, and 0 if it was right. Some detectors take other
            values too.

        Returns
        -------
        self
            The detector, whose `drift_detected` and `warning_detected` now give its verdict.
        """
        self._run = self._run or Run(self._rule())
        self._run.feed([error])
        return self

    def scan(self, errors: ArrayLike) -> NDArray[np.intp]:
        """Return the rows, from 0, at which a new detector like this one finds a drift.

        Parameters
        ----------
        errors : array-like of shape (n_samples,)
            Each row's error in turn, as for `update`. The state of this detector is neither used
            nor changed.

        Returns
        -------
        ndarray of int
            The rows of the alarms, in order.
        """
        return np.flatnonzero(Run(self._rule()).feed(errors) >= kernels.DRIFT)

    def _read(self, field: str) -> Any:
        return 0 if self._run is None else self._run.bank.state[field].item()

    @property
    def drift_detected(self) -> bool:
        """Whether the latest `update` found a drift."""
        return bool(self._read("status") >= kernels.DRIFT)

    @property
    def warning_detected(self) -> bool:
        """Whether the latest `update` left the detector in its warning zone."""
        return bool(self._read("status") == kernels.WARNING)


class Traceable(Detector):
    def trace(self, errors: ArrayLike) -> DataFrame:
        """Return what a new detector like this one sees at each row.

        Parameters
        ----------
        errors : array-like of shape (n_samples,)
            Each row's error in turn, as for `update`. The state of this detector is neither used
            nor changed.

        Returns
        -------
        DataFrame
            ``mean`` and ``deviation``; the ``warning_level`` and ``drift_level``, which DDM's
            mean + deviation must rise above and EDDM's mean + 2 deviations must fall below; and
            whether there is a ``warning`` or a ``drift``.
        """
        import pandas as pd

        trace = np.zeros((np.size(errors), len(kernels.TRACE)))
        found = Run(self._rule()).feed(errors, trace)
        table = pd.DataFrame(np.where(np.isinf(trace), np.nan, trace), columns=kernels.TRACE)
        return table.assign(warning=found == kernels.WARNING, drift=found == kernels.DRIFT)


def rule_of(detector: Any) -> Rule:
    """Return the checked parameters of one of these detectors."""
    refuse_class("detector", detector)
    if not isinstance(detector, Detector):
        raise TypeError(f"detector must be one of fastens.drift, such as DDM(); got {detector!r}")
    return detector._rule()

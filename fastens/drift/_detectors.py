"""The parameters of DDM, EDDM, ADWIN and scheduled alarms, and their checks."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fastens._core.checks import check_bool, check_float, check_int
from fastens.drift._base import Detector, Traceable, rule_of
from fastens_kernels.drift import detectors as kernels
from fastens_kernels.drift.detectors import Rule


class DDM(Traceable):
    """The Drift Detection Method: the error rate has risen well above its minimum.

    While a concept lasts, a model's error rate should fall or stay. The detector remembers its
    lowest level, and signals when it has risen by more than chance explains.

    Parameters
    ----------
    min_samples : int
        The number of rows to wait for, after each start.
    warning_threshold : float
        The rise at which it warns, in standard deviations of the error rate at its minimum.
    drift_threshold : float
        The rise at which it signals a drift and starts again, in the same units.
    min_errors : int
        The number of errors to wait for as well. As published, the first error after an error-free
        start is a drift; ``min_errors=1`` guards against that.

    Attributes
    ----------
    drift_detected : bool
        Whether the latest `update` found a drift.
    warning_detected : bool
        Whether the latest `update` left the detector in its warning zone.

    Notes
    -----
    Its delay grows with the length of the concept. It gives river's alarms, row for row. MOA tracks
    the minimum from two rows sooner, and may signal one row sooner.

    References
    ----------
    Gama, Medas, Castillo and Rodrigues, "Learning with drift detection".

    Examples
    --------
    >>> from fastens.drift import DDM
    >>> DDM().scan([0] * 40 + [1]).tolist(), DDM(min_errors=1).scan([0] * 40 + [1]).tolist()
    ([40], [])
    """

    _name = "ddm"

    def __init__(
        self,
        *,
        min_samples: int = 30,
        warning_threshold: float = 2.0,
        drift_threshold: float = 3.0,
        min_errors: int = 0,
    ) -> None:
        self.min_samples = min_samples
        self.warning_threshold = warning_threshold
        self.drift_threshold = drift_threshold
        self.min_errors = min_errors

    def _rule(self) -> Rule:
        drift = check_float("drift_threshold", self.drift_threshold, 1)
        return Rule(
            kernels.DDM,
            check_int("min_samples", self.min_samples, 0),
            check_int("min_errors", self.min_errors, 0),
            check_float("warning_threshold", self.warning_threshold, 1, drift),
            drift,
        )


class EDDM(Traceable):
    """The Early Drift Detection Method: errors have come closer together.

    It reacts to gradual change sooner than `DDM`, and raises many more false alarms.

    Parameters
    ----------
    min_errors : int
        The number of errors to wait for, after each start.
    warning_threshold : float
        It warns when the mean gap between errors, plus two standard deviations, falls under this
        share of its highest value.
    drift_threshold : float
        The share under which it signals a drift and starts again.

    Attributes
    ----------
    drift_detected : bool
        Whether the latest `update` found a drift.
    warning_detected : bool
        Whether the latest `update` left the detector in its warning zone.

    Notes
    -----
    It gives river's alarms, row for row. MOA takes the population's deviation, and clears a warning
    at a new maximum. Eq. 4.18 of Stapenhurst's thesis has three deviations, and its text swaps the
    thresholds; we follow the libraries.

    References
    ----------
    Baena-García et al., "Early drift detection method".

    Examples
    --------
    >>> from fastens.drift import EDDM
    >>> errors = ([0] * 9 + [1, 1]) * 50 + [1, 0] * 100
    >>> EDDM().scan(errors).tolist()
    [197, 395, 554]
    """

    _name = "eddm"

    def __init__(
        self, *, min_errors: int = 30, warning_threshold: float = 0.95, drift_threshold: float = 0.9
    ) -> None:
        self.min_errors = min_errors
        self.warning_threshold = warning_threshold
        self.drift_threshold = drift_threshold

    def _rule(self) -> Rule:
        wait = check_int("min_errors", self.min_errors, 0)
        warning = check_float("warning_threshold", self.warning_threshold, 0, 1)
        drift = check_float("drift_threshold", self.drift_threshold, 0, warning)
        return Rule(kernels.EDDM, wait, wait, warning, drift)


class ADWIN(Detector):
    """Adaptive windowing: an older and a newer part of the window differ in their means.

    It takes any values from 0 to 1, looks for a change every 32 rows, and never warns. By itself
    it reports a change in either direction; a model reacts only when its error has risen.

    Parameters
    ----------
    delta : float
        The significance level of each test. Smaller gives fewer and later alarms.
    restart : bool
        Whether to empty the window after an alarm, as river does. By default the window keeps its
        newer part, as published, and one change may raise several alarms while the rest of the
        old values leave it.

    Attributes
    ----------
    drift_detected : bool
        Whether the latest `update` found a drift.
    warning_detected : bool
        Always False, since this detector has no warning zone.
    width : int
        The number of values in the window.
    mean : float
        The mean of the values in the window.

    Notes
    -----
    With ``restart=True`` it gives river's alarms, row for row.

    References
    ----------
    Bifet and Gavaldà, "Learning from time-changing data with adaptive windowing".

    Examples
    --------
    >>> import numpy as np
    >>> from fastens.drift import ADWIN
    >>> errors = np.random.default_rng(0).random(2000) < np.repeat([0.1, 0.4], 1000)
    >>> ADWIN().scan(errors).tolist(), ADWIN(restart=True).scan(errors).tolist()
    ([1055, 1087, 1119], [1055])
    """

    _name = "adwin"

    def __init__(self, *, delta: float = 0.002, restart: bool = False) -> None:
        self.delta = delta
        self.restart = restart

    def _rule(self) -> Rule:
        delta = check_float("delta", self.delta, 0, 1, exclusive=True)
        return Rule(kernels.ADWIN, drift=delta, restart=check_bool("restart", self.restart))

    @property
    def width(self) -> int:
        """The number of values in the window."""
        return int(self._read("rows"))

    @property
    def mean(self) -> float:
        """The mean of the values in the window."""
        return float(self._read("mean"))


class Scheduled(Detector):
    """Alarms at rows that you choose: an oracle, a late one, or false alarms.

    Parameters
    ----------
    rows : int or sequence of int
        The rows at which to signal, from 0; none by default. A model reacts after it predicts such
        a row and before it learns it, so an oracle names the first row of the new concept.
    period : int, optional
        If given, it also signals at each positive multiple of this.
    detector : detector, optional
        If given, it also signals when this detector does. Each scheduled alarm restarts that one.

    Attributes
    ----------
    drift_detected : bool
        Whether the latest `update` found a drift.
    warning_detected : bool
        Whether the latest `update` left the detector in its warning zone.

    References
    ----------
    Stapenhurst, "Diversity, Margins and Non-Stationary Learning", whose chapter 5 tests models with
    exact, late and false alarms.

    Examples
    --------
    >>> from fastens.drift import Scheduled
    >>> Scheduled([3], period=5).scan([0] * 12).tolist()
    [3, 5, 10]
    """

    def __init__(
        self, rows: ArrayLike = (), *, period: int | None = None, detector: Any = None
    ) -> None:
        self.rows = rows
        self.period = period
        self.detector = detector

    def _rule(self) -> Rule:
        if isinstance(self.detector, Scheduled):
            raise TypeError("a Scheduled detector cannot hold another: join their rows")
        rule = Rule() if self.detector is None else rule_of(self.detector)
        rows = [check_int("a scheduled row", row, 0) for row in np.ravel(self.rows).tolist()]
        period = 0 if self.period is None else check_int("period", self.period, 1)
        return rule._replace(rows=np.unique(np.array(rows, np.int64)), period=period)

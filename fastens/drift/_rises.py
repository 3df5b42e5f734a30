"""The detectors of a rise in the mean of any values, such as a loss."""

from __future__ import annotations

import math

from fastens._core.checks import check_float, check_int
from fastens.drift._base import LARGEST, Detector
from fastens_kernels.drift import detectors as kernels
from fastens_kernels.drift.detectors import Rule


class PageHinkley(Detector):
    """The Page-Hinkley test: the values' excesses over their mean have added up to a threshold.

    It takes any numbers, such as a regression's losses, and never warns. It reports only rises;
    to watch for falls, negate the values.

    Parameters
    ----------
    min_samples : int
        The fewest rows on which it may signal, after each start.
    delta : float
        The rise that is tolerated, which is taken off each excess.
    threshold : float
        How far the sum must rise above its minimum, in the units of the values. Larger gives
        fewer and later alarms.
    alpha : float
        The share of the sum that is kept at each row, from 0 to 1.

    Attributes
    ----------
    drift_detected : bool
        Whether the latest `update` found a drift.
    warning_detected : bool
        Always False, since this detector has no warning zone.

    Notes
    -----
    It gives the alarms of river's detector with ``mode="up"``, whose ``min_instances`` is
    `min_samples`. MOA tests the sum itself, and not its rise over its minimum, so it signals later.

    References
    ----------
    Page, "Continuous inspection schemes".

    Examples
    --------
    >>> from fastens.drift import PageHinkley
    >>> errors = [0, 0, 0, 0, 1] * 100 + [0, 1, 1, 1, 1] * 100
    >>> PageHinkley().scan(errors).tolist(), PageHinkley(threshold=10).scan(errors).tolist()
    ([591], [516])
    """

    _name = "page-hinkley"

    def __init__(
        self,
        *,
        min_samples: int = 30,
        delta: float = 0.005,
        threshold: float = 50.0,
        alpha: float = 0.9999,
    ) -> None:
        self.min_samples = min_samples
        self.delta = delta
        self.threshold = threshold
        self.alpha = alpha

    def _rule(self) -> Rule:
        return Rule(
            kernels.PAGE_HINKLEY,
            check_int("min_samples", self.min_samples, 0),
            warning=check_float("delta", self.delta, 0, LARGEST),
            drift=check_float("threshold", self.threshold, 0, exclusive=True),
            fading=check_float("alpha", self.alpha, 0, 1),
        )


class HDDMA(Detector):
    """Hoeffding's drift detection method on averages: the mean has risen by more than chance.

    It takes any values from 0 to 1, and reports only rises.

    Parameters
    ----------
    drift_confidence : float
        The significance level of the test for a drift at each row. Smaller gives fewer and later
        alarms.
    warning_confidence : float
        That of the test for a warning. It must be at least `drift_confidence`.

    Attributes
    ----------
    drift_detected : bool
        Whether the latest `update` found a drift.
    warning_detected : bool
        Whether the latest `update` left the detector in its warning zone.

    Notes
    -----
    It gives river's alarms, row for row.

    References
    ----------
    Frías-Blanco et al., "Online and non-parametric drift detection methods based on Hoeffding's
    bounds".

    Examples
    --------
    >>> from fastens.drift import HDDMA
    >>> HDDMA().scan([0, 0, 0, 0, 1] * 100 + [0, 1, 1, 1, 1] * 100).tolist()
    [509]
    """

    _name = "hddm-a"

    def __init__(
        self, *, drift_confidence: float = 0.001, warning_confidence: float = 0.005
    ) -> None:
        self.drift_confidence = drift_confidence
        self.warning_confidence = warning_confidence

    def _rule(self) -> Rule:
        return _bounded(kernels.HDDM_A, self.drift_confidence, self.warning_confidence)


class HDDMW(Detector):
    """As `HDDMA`, on moving averages that weigh recent values more.

    It takes any values from 0 to 1, and reports only rises. Its delay does not grow with the
    length of a concept, but it raises more false alarms where errors are common.

    Parameters
    ----------
    drift_confidence : float
        The significance level of the test for a drift at each row. Smaller gives fewer and later
        alarms.
    warning_confidence : float
        That of the test for a warning. It must be at least `drift_confidence`.
    smoothing : float
        The weight of the latest value in an average, between 0 and 1; the paper's lambda. Smaller
        finds smaller changes, later.

    Attributes
    ----------
    drift_detected : bool
        Whether the latest `update` found a drift.
    warning_detected : bool
        Whether the latest `update` left the detector in its warning zone.

    Notes
    -----
    It gives river's alarms, row for row; river calls `smoothing` ``lambda_val``. Its bound shrinks
    from the first value on, and MOA's from the second.

    References
    ----------
    Frías-Blanco et al., "Online and non-parametric drift detection methods based on Hoeffding's
    bounds".

    Examples
    --------
    >>> from fastens.drift import HDDMW
    >>> HDDMW().scan([0, 0, 0, 0, 1] * 100 + [0, 1, 1, 1, 1] * 100).tolist()
    [519]
    """

    _name = "hddm-w"

    def __init__(
        self,
        *,
        drift_confidence: float = 0.001,
        warning_confidence: float = 0.005,
        smoothing: float = 0.05,
    ) -> None:
        self.drift_confidence = drift_confidence
        self.warning_confidence = warning_confidence
        self.smoothing = smoothing

    def _rule(self) -> Rule:
        rule = _bounded(kernels.HDDM_W, self.drift_confidence, self.warning_confidence)
        return rule._replace(fading=check_float("smoothing", self.smoothing, 0, 1, exclusive=True))


def _bounded(kind: int, drift: float, warning: float) -> Rule:
    drift = check_float("drift_confidence", drift, 0, 1, exclusive=True)
    warning = check_float("warning_confidence", warning, 0, 1, exclusive=True)
    if warning < drift:
        raise ValueError(
            f"warning_confidence must be at least drift_confidence, {drift}, as a warning comes "
            f"first; got {warning}"
        )
    return Rule(kind, warning=-math.log(warning), drift=-math.log(drift))

"""The entry point: how far a panel agrees, and what it most likely means."""

from __future__ import annotations

import warnings
from collections.abc import Hashable, Iterable
from typing import Any

from fastens._core.checks import check_bool, check_choice, check_float, check_int
from fastens.panels._classes import as_list, option
from fastens.panels._coding import code, remarks
from fastens.panels._coefficients import LEVELS
from fastens.panels._dawid_skene import fit
from fastens.panels._result import AgreementResult


def agreement(
    verdicts: Any,
    *,
    item: Hashable | None = None,
    judge: Hashable | None = None,
    verdict: Hashable | None = None,
    gold: Any = None,
    abstain: Any = None,
    level: str = "nominal",
    order: Iterable[Any] | None = None,
    ignore_case: bool = False,
    repeats: str = "error",
    smoothing: float = 0.0,
    max_iter: int = 1000,
    tol: float = 1e-5,
) -> AgreementResult:
    """Measure how far a panel agrees, and estimate the truth and each member's accuracy.

    Parameters
    ----------
    verdicts : array-like or DataFrame of shape (n_items, n_members)
        Labels of any type. None, NaN, ``pd.NA`` and blank text are abstentions. True, 1 and 1.0
        are one class, and so is ``"1"`` if any verdict is a number. With `judge` and `verdict`,
        the table is long: it has a row for each verdict.
    item : column name, optional
        The column that names the items. A wide table's are by default named by its index.
    judge, verdict : column name, optional
        The other two columns of a long table.
    gold : column name, dict, Series or array-like, optional
        The true labels of some items. A dict or a Series is matched by item, and anything else by
        position, with None for unknown. These items keep their labels throughout the EM.
    abstain : label or list of labels, optional
        Verdicts that mean no answer, in any case.
    level : {"nominal", "ordinal", "interval"}, default="nominal"
        How Krippendorff's alpha weighs a disagreement. No other figure depends on it.
    order : list of labels, optional
        All classes, from low to high. The default is the order of ordered categoricals, or else
        the sorted one. The ordinal level needs it for words.
    ignore_case : bool, default=False
        Whether to merge verdicts that differ only in case, spaces or a final full stop.
    repeats : {"error", "first", "last"}, default="error"
        Which verdict counts if a judge has several for one item.
    smoothing : float, default=0.0
        How many imaginary verdicts, spread as the whole panel's are, join each row of a member's
        confusion matrix in the EM. Try 5 when members have few verdicts each.
    max_iter : int, default=1000
        The most steps of the EM.
    tol : float, default=1e-5
        The EM stops once no item's probability of a class moves by this much.

    Returns
    -------
    AgreementResult
        The coefficients of agreement, the consensus, and each member's estimated accuracy.

    Warns
    -----
    UserWarning
        If verdicts look like mistakes, such as "Yes" beside "yes ", "N/A", or a column of IDs.

    References
    ----------
    Dawid and Skene, "Maximum Likelihood Estimation of Observer Error-Rates Using the EM
    Algorithm", 1979.

    Examples
    --------
    >>> from fastens import agreement
    >>> panel = agreement([["a", "a", "a"], ["b", "b", None], ["b", "b", "a"], ["a", "a", "a"]])
    >>> panel.consensus.tolist(), round(panel.krippendorff_alpha, 3)
    (['a', 'b', 'b', 'a'], 0.643)
    """
    level = check_choice("level", level, LEVELS)
    smoothing, tol = check_float("smoothing", smoothing, 0, 1e9), check_float("tol", tol, 0)
    max_iter = check_int("max_iter", max_iter, 1)
    panel, cautions = code(
        verdicts,
        (item, judge, verdict),
        gold,
        abstain=as_list(abstain),
        ignore_case=check_bool("ignore_case", ignore_case),
        order=None if order is None else as_list(order),
        level=level,
        repeats=check_choice("repeats", repeats, ("error", "first", "last")),
    )
    for caution in cautions:
        warnings.warn(caution, stacklevel=2)
    model, notes = fit(panel, smoothing, max_iter, tol), cautions + remarks(panel, smoothing)
    if not model.converged:
        notes.append(
            f"The probabilities were still moving after {max_iter:,} steps, so the verdicts hardly "
            f"settle them: see {option('smoothing')} and {option('gold')}."
        )
    return AgreementResult(panel, model, level, notes)

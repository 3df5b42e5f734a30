"""The experiments, by name."""

from collections.abc import Callable, Iterable
from functools import partial

from fastens._core.checks import check_choice
from fastens.papers import _batch, _drift, _online
from fastens.papers._lab import Section

EXPERIMENTS: dict[str, tuple[str, Callable[[Section], None]]] = {
    "figure-2.7": ("Figure 2.7", _batch.combiners),
    "table-3.1": ("Table 3.1", partial(_batch.correlations, "linear")),
    "table-3.2": ("Table 3.2", partial(_batch.correlations, "bagged-stumps")),
    "table-3.3": ("Table 3.3", partial(_batch.correlations, "bagged-trees")),
    "table-3.4": ("Table 3.4", partial(_batch.correlations, "adaboost")),
    "figure-3.2": ("Figure 3.2", _batch.polynomial),
    "figure-4.2": ("Figure 4.2", _online.ddm),
    "figure-4.4": ("Figure 4.4", _online.fading),
    "figure-4.5": ("Figure 4.5", _online.untrained),
    "figure-5.2": ("Figure 5.2", _online.margins),
    "figure-5.3": ("Figure 5.3", _online.tradeoff),
    "figure-5.4": ("Figures 5.4 and 5.5", _drift.oracle),
    "figure-5.6": ("Figure 5.6", _drift.lossless),
    "figure-5.7": ("Figure 5.7", _drift.late),
    "figure-5.8": ("Figure 5.8", _drift.plane),
    "figure-5.9": ("Figures 5.9 and 5.10", _drift.detected),
    "figure-5.11": ("Figure 5.11", partial(_drift.real, "mlp")),
    "figure-5.12": ("Figure 5.12", partial(_drift.real, "naive-bayes")),
    "aceboost": ("AceBoost, Table 1 and curves", _drift.aceboost),
}
_CONTINUED = {"figure-5.5": "figure-5.4", "figure-5.10": "figure-5.9"}


def choose(names: Iterable[str]) -> list[str]:
    """Return the named experiments, or all, in the papers' order."""
    lowered = (str(name).lower() for name in names)
    given = (_CONTINUED.get(name, name) for name in lowered)
    asked = {check_choice("a name", name, EXPERIMENTS) for name in given}
    return [name for name in EXPERIMENTS if name in asked or not asked]

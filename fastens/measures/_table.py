"""The one table of diversity measures, in the order in which the kernels fill them."""

from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import NamedTuple

from fastens._core.checks import suggestion


class Measure(NamedTuple):
    """One diversity measure.

    Attributes
    ----------
    name : str
        Its key in results, and on the command line.
    high_is_diverse : bool
        Whether a larger value means a more diverse ensemble.
    formula : str
        Its definition, in the notation of ``docs/measures.md``.
    """

    name: str
    high_is_diverse: bool
    formula: str


_CROSS = "(n11 n00 - n10 n01)"
_TABLE = (
    Measure("q", False, f"{_CROSS} / (n11 n00 + n10 n01)"),
    Measure("phi", False, f"{_CROSS} / sqrt((n11+n10) (n01+n00) (n11+n01) (n10+n00))"),
    Measure("disagreement", True, "(n10 + n01) / N"),
    Measure("hamann", False, "(n11 + n00 - n10 - n01) / N"),
    Measure("double_fault", False, "n00 / N"),
    Measure("pairwise_kappa", False, f"2 {_CROSS} / ((n11+n10) (n01+n00) + (n11+n01) (n10+n00))"),
    Measure("kohavi_wolpert", True, "mean(c (1 - c))"),
    Measure("interrater_kappa", False, "1 - L/(L-1) mean(c (1 - c)) / (mean(c) (1 - mean(c)))"),
    Measure("difficulty", False, "var(c)"),
    Measure("entropy_kuncheva", True, "L / floor(L/2) mean(min(c, 1 - c))"),
    Measure("entropy_cunningham", True, "mean(-sum(p ln p))"),
    Measure("generalized_diversity", True, "1 - double_fault / (1 - mean(c))"),
    Measure("coincident_failure", True, "L/(L-1) mean(c over rows with c < 1); 0 if there is none"),
    Measure("ambiguity_chen", True, "1 - mean(c) - error"),
    Measure("ambiguity_brown", False, "error - (1 - mean(c))"),
    Measure("ambiguity_tsymbal", True, "mean(1 - sum(p^2))"),
    Measure("ambiguity_zenobi", True, "mean(1 - max(p))"),
    Measure("diversity_melville", True, "mean(1 - max(p))"),
)

MEASURES: Mapping[str, Measure] = MappingProxyType({entry.name: entry for entry in _TABLE})


def resolve_measures(measures: str | Iterable[str] | None) -> tuple[str, ...]:
    """Turn a choice of measures into a tuple of valid names.

    Parameters
    ----------
    measures : str, iterable of str or None
        One name, several, or None for all 18.

    Returns
    -------
    tuple of str
        The names in the order given, each once.
    """
    if measures is None:
        return tuple(MEASURES)
    if isinstance(measures, str) or not isinstance(measures, Iterable):
        measures = [measures]
    names = list(measures)
    for name in names:
        if not isinstance(name, str):
            raise TypeError(f"measures must be names such as 'q', got {name!r}")
        if name not in MEASURES:
            hint = suggestion(name, MEASURES)
            raise ValueError(f"unknown measure {name!r}{hint}; choose from {', '.join(MEASURES)}")
    return tuple(dict.fromkeys(map(str, names)))

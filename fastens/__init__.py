"""Fast ensemble diversity, voting margins and ensemble studies.

Names are imported on first use, so that ``import fastens`` costs next to nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from fastens._core.version import __version__

__all__ = ["Votes", "__version__", "batch_diversity", "datasets", "load", "save", "studies"]

_SUBMODULES = {
    "bounds",
    "datasets",
    "decompositions",
    "drift",
    "ensembles",
    "learners",
    "measures",
    "online",
    "papers",
    "plots",
    "pruning",
    "studies",
}
_HOME_OF = {
    "Votes": "measures",
    "batch_diversity": "measures",
    "load": "_saving",
    "save": "_saving",
}

if TYPE_CHECKING:
    from fastens import datasets, studies
    from fastens._saving import load, save
    from fastens.measures import Votes, batch_diversity
else:  # hidden from type checkers, which would otherwise accept any misspelt name

    def __getattr__(name: str) -> object:
        if name in _SUBMODULES:
            return import_module(f"{__name__}.{name}")
        if name in _HOME_OF:
            return getattr(import_module(f"{__name__}.{_HOME_OF[name]}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)

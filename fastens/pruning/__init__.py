"""Choose a few members of a large ensemble, and keep only those."""

from typing import TYPE_CHECKING

from fastens.pruning._choosing import error_by_size, kappa_error, prune
from fastens.pruning._evaluation import PruningResult, evaluate

__all__ = ["PrunedEnsemble", "PruningResult", "error_by_size", "evaluate", "kappa_error", "prune"]

if TYPE_CHECKING:
    from fastens.pruning._ensemble import PrunedEnsemble
else:

    def __getattr__(name: str) -> object:
        if name == "PrunedEnsemble":  # on first use, because it imports scikit-learn
            from fastens.pruning._ensemble import PrunedEnsemble

            return PrunedEnsemble
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

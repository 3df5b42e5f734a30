"""Voting margins and diversity measures, for one ensemble or for many."""

from typing import TYPE_CHECKING

from fastens.measures._batch import batch_diversity
from fastens.measures._table import MEASURES
from fastens.measures._votes import Votes

__all__ = ["MEASURES", "Votes", "batch_diversity", "read_votes"]

if TYPE_CHECKING:
    from fastens.measures._reading.votes import read_votes
else:

    def __getattr__(name: str) -> object:
        if name == "read_votes":  # on first use, because it imports pandas
            from fastens.measures._reading.votes import read_votes

            return read_votes
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

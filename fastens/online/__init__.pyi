# Written from the catalog by `python -m tests.reference_page`.
from fastens.online._aceboost import AceBoost as AceBoost
from fastens.online._adapting import AdaptiveDivBoost as AdaptiveDivBoost
from fastens.online._adapting import DWM as DWM
from fastens.online._adapting import DiverseBagging as DiverseBagging
from fastens.online._adapting import ResetOnDrift as ResetOnDrift
from fastens.online._adob import ADOB as ADOB
from fastens.online._adob import BOLE as BOLE
from fastens.online._ddd import DDD as DDD
from fastens.online._ensembles import OnlineAdaBoost as OnlineAdaBoost
from fastens.online._ensembles import OnlineBagging as OnlineBagging
from fastens.online._ensembles import OnlineDivBoost as OnlineDivBoost
from fastens.online._forests import AdaptiveRandomForest as AdaptiveRandomForest
from fastens.online._forests import LeveragingBagging as LeveragingBagging
from fastens.online._forests import RandomPatches as RandomPatches
from fastens.online._prequential import PrequentialResult as PrequentialResult
from fastens.online._prequential import prequential as prequential
from fastens.online._previous import WithPreviousLabel as WithPreviousLabel
from fastens.online._river import RiverClassifier as RiverClassifier
from fastens.online._stacking import OnlineStacking as OnlineStacking

__all__ = [
    "PrequentialResult",
    "WithPreviousLabel",
    "prequential",
    "ADOB",
    "AceBoost",
    "AdaptiveDivBoost",
    "AdaptiveRandomForest",
    "BOLE",
    "DDD",
    "DWM",
    "DiverseBagging",
    "LeveragingBagging",
    "OnlineAdaBoost",
    "OnlineBagging",
    "OnlineDivBoost",
    "OnlineStacking",
    "RandomPatches",
    "ResetOnDrift",
]

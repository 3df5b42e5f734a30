# Written from the catalog by `python -m tests.online_stub`.
from fastens.online._aceboost import AceBoost as AceBoost
from fastens.online._adapting import AdaptiveDivBoost as AdaptiveDivBoost
from fastens.online._adapting import DWM as DWM
from fastens.online._adapting import DiverseBagging as DiverseBagging
from fastens.online._adapting import ResetOnDrift as ResetOnDrift
from fastens.online._adob import ADOB as ADOB
from fastens.online._adob import BOLE as BOLE
from fastens.online._batches import KBSStream as KBSStream
from fastens.online._batches import LearnNSE as LearnNSE
from fastens.online._ddd import DDD as DDD
from fastens.online._ensembles import OnlineAdaBoost as OnlineAdaBoost
from fastens.online._ensembles import OnlineBagging as OnlineBagging
from fastens.online._ensembles import OnlineDivBoost as OnlineDivBoost
from fastens.online._experts import AddExp as AddExp
from fastens.online._experts import BCMC as BCMC
from fastens.online._forests import AdaptiveRandomForest as AdaptiveRandomForest
from fastens.online._forests import RandomPatches as RandomPatches
from fastens.online._leveraging import LeveragingBagging as LeveragingBagging
from fastens.online._prequential import prequential as prequential
from fastens.online._previous import WithPreviousLabel as WithPreviousLabel
from fastens.online._result import PrequentialResult as PrequentialResult
from fastens.online._river import RiverClassifier as RiverClassifier
from fastens.online._sliding import IBoost as IBoost
from fastens.online._sliding import ONSBoost as ONSBoost
from fastens.online._stacking import OnlineStacking as OnlineStacking
from fastens.online._windows import Windowed as Windowed
from fastens.online._windows import WindowedSVM as WindowedSVM

__all__ = [
    "PrequentialResult",
    "WithPreviousLabel",
    "prequential",
    "ADOB",
    "AceBoost",
    "AdaptiveDivBoost",
    "AdaptiveRandomForest",
    "AddExp",
    "BCMC",
    "BOLE",
    "DDD",
    "DWM",
    "DiverseBagging",
    "IBoost",
    "KBSStream",
    "LearnNSE",
    "LeveragingBagging",
    "ONSBoost",
    "OnlineAdaBoost",
    "OnlineBagging",
    "OnlineDivBoost",
    "OnlineStacking",
    "RandomPatches",
    "ResetOnDrift",
    "Windowed",
    "WindowedSVM",
]

"""Single classifiers: the members of fastens's ensembles, and estimators in their own right.

Notes
-----
A learner with ``standardize=True`` sees z-scores, from the statistics of the rows learned and the
row at hand. A model has one scaler, which survives resets. A category's indicator in a
`Perceptron`, `LinearSVM` or `MLP` is then not 1 but its z-score, up to 1.5. With ``"ranks"``, the
z-score is cut off at 5 and averaged with the value's rank in a random sample of 512, which follows
the latest 30,000 rows or so. Unscaled, values are clipped to a size of 1e12.

A marker such as -9999 would swell a variance for good. So on a stream, a value that lies over 200
deviations from the mean, or would alone triple the deviation, scores 4 or -4 and is not stored. The
scaler looks at each feature after every 96 rows, and starts again or lets such values in if the
scale has truly changed. In a batch, a value is left out of the scale if it lies over 200 times the
range of the middle 80% away from it.

These rules take a marker for an ordinary value once it fills about three quarters of a stream's
rows, or a tenth of a batch's, and they do not guard a batch's feature of which four fifths are one
value. Naive Bayes and trees do not use the scaler. In all those cases, turn markers into missing
values first.
"""

from fastens.learners._bayes import CategoricalNB, GaussianNB
from fastens.learners._gradient import MLP, LinearSVM, LogisticRegression, Perceptron
from fastens.learners._hoeffding import HoeffdingAdaptiveTree, HoeffdingTree
from fastens.learners._incremental_tree import IncrementalTree
from fastens.learners._nearest_mean import NearestMean
from fastens.learners._neighbors import KNeighbors
from fastens.learners._random import RandomLinear
from fastens.learners._sam import SAMKNeighbors
from fastens.learners._trees import DecisionStump, DecisionTree

__all__ = [
    "MLP",
    "CategoricalNB",
    "DecisionStump",
    "DecisionTree",
    "GaussianNB",
    "HoeffdingAdaptiveTree",
    "HoeffdingTree",
    "IncrementalTree",
    "KNeighbors",
    "LinearSVM",
    "LogisticRegression",
    "NearestMean",
    "Perceptron",
    "RandomLinear",
    "SAMKNeighbors",
]

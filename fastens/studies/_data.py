"""The data set of a study, checked and coded."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastens._core.checks import check_features
from fastens._core.labels import Codebook, as_array, class_array
from fastens.datasets._swap import z_scores


class Labeled(NamedTuple):
    """Features, each row's position in `classes`, and the sorted labels."""

    X: NDArray[np.float64]
    y: NDArray[np.int32]
    classes: NDArray[Any]

    def standardized(self) -> "Labeled":
        """Scale each feature to mean 0 and variance 1. A constant becomes 0."""
        return self._replace(X=z_scores(self.X))


def check_data(X: ArrayLike, y: ArrayLike, *, two_classes: bool) -> Labeled:
    """Return a copy of the data, which has two classes, or at least two."""
    features, labels = check_features(X).copy(), as_array(y, "y")
    if labels.ndim == 2 and labels.shape[1] == 1:
        labels = labels[:, 0]
    if labels.shape != (len(features),):
        raise ValueError(f"X has {len(features):,} rows, but y has shape {labels.shape}")
    book = Codebook("y")
    codes, classes = book.encode(labels), book.sorted()
    if len(classes) == 1:
        raise ValueError(f"y has only one class, {classes[0]!r}; a study needs two")
    if two_classes and len(classes) > 2:
        shown = ", ".join(map(repr, classes[:5])) + (", ..." if len(classes) > 5 else "")
        raise ValueError(f"this study needs two classes, but y has {len(classes):,}: {shown}")
    return Labeled(features, book.ranks()[codes], class_array(classes))

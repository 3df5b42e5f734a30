"""The data sets that ship with scikit-learn, read without the second that its import takes."""

from importlib.util import find_spec
from pathlib import Path

import numpy as np

from fastens.datasets._dataset import Dataset

_NUCLEUS = (
    "radius",
    "texture",
    "perimeter",
    "area",
    "smoothness",
    "compactness",
    "concavity",
    "concave points",
    "symmetry",
    "fractal dimension",
)
_BREAST = [form.format(part) for form in ("mean {}", "{} error", "worst {}") for part in _NUCLEUS]
_IRIS = [f"{part} {size} (cm)" for part in ("sepal", "petal") for size in ("length", "width")]
_WINE = [
    "alcohol",
    "malic_acid",
    "ash",
    "alcalinity_of_ash",
    "magnesium",
    "total_phenols",
    "flavanoids",
    "nonflavanoid_phenols",
    "proanthocyanins",
    "color_intensity",
    "hue",
    "od280/od315_of_diluted_wines",
    "proline",
]
_DIGITS = [f"pixel_{row}_{column}" for row in range(8) for column in range(8)]
_VIRGINICA = 2

# Each one's file, the lines before its rows, and the names of its features, which the file lacks.
BUNDLED = {
    "breast": ("breast_cancer.csv", 1, _BREAST),
    "iris": ("iris.csv", 1, _IRIS),
    "wine": ("wine_data.csv", 1, _WINE),
    "digits": ("digits.csv.gz", 0, _DIGITS),
}


def load_bundled(name: str) -> Dataset:
    """Read one of `BUNDLED` from the installed scikit-learn's folder."""
    file, n_skipped, feature_names = BUNDLED[name]
    package = find_spec("sklearn")
    if package is None or package.origin is None:
        raise FileNotFoundError(f"{name!r} ships with scikit-learn, which is not installed")
    path = Path(package.origin).parent / "datasets" / "data" / file
    rows = np.loadtxt(path, delimiter=",", skiprows=n_skipped)
    y = rows[:, -1] == _VIRGINICA if name == "iris" else rows[:, -1]
    return Dataset(
        X=rows[:, :-1].copy(),
        y=y.astype(np.int64),
        feature_names=tuple(feature_names),
        label="class",
        name=name,
    )

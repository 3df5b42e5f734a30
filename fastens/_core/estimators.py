"""What kind of input a user's estimator takes."""

from typing import Any


def takes_tables(estimator: Any) -> bool:
    """Tell whether an estimator may deal with categories itself.

    Only one made wholly of scikit-learn's numeric models, with no pipeline, is known not to.
    """
    from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
    from sklearn.pipeline import Pipeline

    able = (Pipeline, HistGradientBoostingClassifier, HistGradientBoostingRegressor)
    return any(
        isinstance(part, able) or not type(part).__module__.startswith("sklearn.")
        for part in _parts(estimator)
    )


def selects_columns(estimator: Any) -> bool:
    """Tell whether an estimator may need the names of its columns."""
    from sklearn.compose import ColumnTransformer

    return any(isinstance(part, ColumnTransformer) for part in _parts(estimator))


def _parts(estimator: Any) -> list[Any]:
    if isinstance(estimator, type) or not hasattr(estimator, "get_params"):
        return []
    return [part for part in (estimator, *estimator.get_params().values()) if hasattr(part, "fit")]

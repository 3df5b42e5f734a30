"""Saving and loading estimators without pickle, so that loading runs no code."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from fastens._core.files import write_atomically
from fastens._saving._archive import DamageError, Reader, Writer
from fastens._saving._migrations import migrate
from fastens._saving._models import read_model, write_model

__all__ = ["load", "save"]


def save(model: Any, path: str | os.PathLike[str]) -> None:
    """Write an estimator to one file, which appears whole or not at all.

    Parameters
    ----------
    model : estimator
        Any of fastens's estimators whose members are fastens's too, fitted or not; or a drift
        detector. An online model is saved with its scaler, detector and random state.
    path : path
        A file that is there is replaced.

    Notes
    -----
    A member or a pipeline of scikit-learn's, a subclass, and a `PrunedEnsemble` of a list of models
    raise TypeError. Store those with `pickle`.
    """
    save_with(model, path, {})


def save_with(model: Any, path: str | os.PathLike[str], sections: dict[str, Any]) -> None:
    """Save a model, with further entries in its document."""
    writer = Writer()
    content = writer.finish({"model": write_model(model, writer)} | sections)
    write_atomically(Path(path).expanduser(), content, durable=True)


def load(path: str | os.PathLike[str]) -> Any:
    """Read an estimator that `save` wrote. An online model goes on exactly as the original would.

    Parameters
    ----------
    path : path
        The file. It is checked in full first, and a ValueError says what is wrong with it.

    Returns
    -------
    estimator
        The model, as it was when it was saved.

    Examples
    --------
    >>> import tempfile, pathlib
    >>> from fastens import load, save
    >>> from fastens.learners import DecisionStump
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "stump.fastens")
    ...     save(DecisionStump().fit([[0], [1]], ["no", "yes"]), path)
    ...     load(path).predict([[0.9]]).tolist()
    ['yes']
    """
    return load_with(path)[0]


def load_with(path: str | os.PathLike[str]) -> tuple[Any, dict[str, Any]]:
    """Return a saved model, and its whole document."""
    with Path(path).expanduser().open("rb") as file:
        reader = Reader(file, str(path))
        try:
            migrate(reader)
            return read_model(reader.document["model"], reader), reader.document
        except DamageError as error:
            cause = str(error)
        except (
            LookupError,
            TypeError,
            ValueError,
            AttributeError,
            ArithmeticError,
            RecursionError,
        ) as error:
            cause = f"its description is not valid ({type(error).__name__}: {error})"
        except MemoryError:
            cause = "it describes a model that is too large for memory"
    raise ValueError(f"{path} is damaged: {cause}")

"""``fastens stream --save`` and ``--resume``: a model, with its options and its columns."""

from __future__ import annotations

import os
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from fastens._engine.online import OnlineClassifier
from fastens._saving import load_with, save_with
from fastens.cli._coded_columns import CodedColumns
from fastens.cli._columns import Columns
from fastens.cli._estimators import is_estimator, read_model
from fastens.drift import Scheduled
from fastens.studies._models import (
    adopt_model,
    check_models,
    learner_for,
    make_detector,
    make_model,
    own_learner,
)
from fastens.studies._running.identity import identity

_LASTING = ("na_values", "categorical", "drop")  # they hold for a stream, and not for one file


@dataclass(frozen=True)
class ModelOptions:
    """The options that make one model, under their names on the command line."""

    model: str
    learner: str | None
    members: int | None
    detector: str | None
    alarm_every: int | None
    previous_label: bool
    seed: int
    voting: str | None = None

    def make(self) -> Any:
        """Return the unfitted model, as yet without the previous label."""
        detector = None if self.detector is None else make_detector(self.detector)
        if self.alarm_every is not None:
            detector = Scheduled(period=self.alarm_every, detector=detector or make_detector("ddm"))
        if is_estimator(self.model):
            model = adopt_model(self.model, read_model(self.model), detector)
            lacks_seed = "random_state" in model.get_params() and model._seed_source() is None
            return model.set_params(random_state=self.seed) if lacks_seed else model
        settings: dict[str, Any] = {
            "n_members": self.members,
            "detector": detector,
            "random_state": self.seed,
            "voting": self.voting,
        }
        return make_model(self.model, self.learner, **settings)

    def learner_name(self) -> Any:
        """Return the name of the learner that the model is made of."""
        if is_estimator(self.model):
            return own_learner(self.make())
        return learner_for(check_models(self.model)[0], self.learner)

    def takes_detector(self) -> bool:
        """Tell whether the model has a place for a detector that its arguments do not fill."""
        return getattr(replace(self, detector=None, alarm_every=None).make(), "detector", 0) is None

    def idle_options(self) -> list[str]:
        """Return those of ``--learner``, ``--members`` and ``--voting`` that change nothing."""
        names = [] if is_estimator(self.model) else list(self.make().get_params())
        is_idle = {
            "--learner": self.learner and self.learner_name() != self.learner,
            "--members": self.members and not any(name.endswith("_estimators") for name in names),
            "--voting": self.voting and not any(name.endswith("voting") for name in names),
        }
        return [option for option in is_idle if is_idle[option]]

    def check_agrees(self, given: dict[str, Any]) -> None:
        """Refuse any option that would have made another model."""
        for name, value in given.items():
            if replace(self, **{name: value})._meaning() != self._meaning():
                option, saved = "--" + name.replace("_", "-"), getattr(self, name)
                was = f"no {option}" if saved is None or saved is False else f"{option} {saved}"
                raise ValueError(
                    f"{option} contradicts the saved model, which was made with {was}: leave it out"
                )

    def _meaning(self) -> tuple[Any, ...]:
        return self.model, self.previous_label, identity(self.make())


class Checkpoint(NamedTuple):
    """All that a run needs to go on."""

    model: Any
    recipe: ModelOptions
    columns: Columns
    reading: dict[str, Any]

    def write(self, path: Path) -> None:
        """Save the model, in a file that `fastens.load` also opens."""
        stream = {"options": asdict(self.recipe), "columns": asdict(self.columns)}
        if kept := {name: self.reading[name] for name in _LASTING if name in self.reading}:
            stream["reading"] = kept
        save_with(self.model, path, {"stream": stream})


def read_checkpoint(path: Path) -> Checkpoint:
    """Return what ``--save`` wrote."""
    model, document = load_with(path)
    if "stream" not in document:
        raise ValueError(
            f"{path} was not made by 'fastens stream --save', so it does not say how to read a "
            "file: open it in Python, with fastens.load"
        )
    try:
        stream = document["stream"]
        kind = CodedColumns if "features" in stream["columns"] else Columns
        recipe, columns = ModelOptions(**stream["options"]), kind(**stream["columns"])
        reading = {
            name: stream["reading"][name] for name in _LASTING if name in stream.get("reading", ())
        }
        texts = [columns.label, recipe.learner_name()]
        is_fitted = isinstance(model, OnlineClassifier) and hasattr(model, "_machine")
        if is_fitted and all(isinstance(text, str) for text in texts):
            return Checkpoint(model, recipe, columns, reading)
    except (AttributeError, LookupError, TypeError, ValueError):
        pass
    raise ValueError(f"{path} is damaged: its record of the stream is not valid")


def check_destination(path: Path, resumed: Path | None) -> None:
    """Refuse, before the run, to replace any file but the one that is resumed."""
    if path.exists() and not (resumed and resumed.exists() and path.samefile(resumed)):
        raise FileExistsError(f"{path} exists: give --save a new file, or --resume this one")
    if not path.parent.is_dir():
        raise FileNotFoundError(f"no such folder: {path.parent}")
    if not os.access(path.parent, os.W_OK):
        raise PermissionError(f"cannot write to the folder {path.parent}")

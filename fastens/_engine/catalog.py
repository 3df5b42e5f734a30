"""The one catalog of models, which saving, the command line, the reference and the tests all read.

Nothing is listed here. A class is in the catalog if its package exports it, and has a name on the
command line if its body has a line such as ``_name = "online-bagging"``. In `fastens.online` that
line also exports it. Names are read from the source, so that ``--help`` need not import a model.
"""

import functools
import re
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

PACKAGES = ("learners", "ensembles", "online", "drift", "pruning")

_NAMED_CLASS = re.compile(r'^class (\w+)\b(?:(?!^\S).)*?^    _name = "([\w-]+)"', re.M | re.S)


class Entry(NamedTuple):
    """Where a class is defined."""

    module: str
    class_name: str

    def load(self) -> Any:
        """Import the class."""
        return getattr(import_module(self.module), self.class_name)


@functools.cache
def named(package: str) -> dict[str, Entry]:
    """Return a package's classes by their names on the command line, in alphabetical order."""
    entries = {
        name: Entry(f"fastens.{package}.{file.stem}", class_name)
        for file in Path(__file__).parents[1].glob(f"{package}/_*.py")
        for class_name, name in _NAMED_CLASS.findall(file.read_text("utf-8"))
    }
    return dict(sorted(entries.items()))


@functools.cache
def classes() -> dict[str, Any]:
    """Return every estimator and detector, by the name of its class."""
    modules = [import_module(f"fastens.{package}") for package in PACKAGES]
    exported = {name: getattr(module, name) for module in modules for name in module.__all__}
    return {name: kind for name, kind in exported.items() if hasattr(kind, "get_params")}


PRESETS: dict[str, tuple[tuple[str, ...], dict[str, Any]]] = {
    "ddd-divboost": (("ddd",), {"ensemble": "divboost"}),
    "keep": (("online-divboost",), {}),
    "replace": (("online-divboost", "reset-on-drift"), {}),
    "single": ((), {}),
}
"""The papers' further names: the models around the learner, innermost first, and their settings."""


def model_names() -> list[str]:
    """Return all that ``--model`` takes."""
    return [*named("online"), *PRESETS]

"""Older files, brought up to the present format in memory, one version at a time.

A step takes one fitted model's description and its arrays, and changes both in place. It works on
names and numbers alone, never on today's classes, so that it stays right as they change. What it
returns is checked like any other file.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from fastens._saving._archive import FORMAT_VERSION, Reader
from fastens._saving._migrations import to_2

STEPS: dict[int, Callable[[dict[str, Any], Reader], None]] = {2: to_2.migrate}
"""The step that leads to each version, from the one before."""


def migrate(reader: Reader) -> None:
    """Make a file of any earlier version read as one of the present."""
    for version in range(reader.document["format_version"] + 1, FORMAT_VERSION + 1):
        for fitted, arrays in _fitted_models(reader.document["model"], reader):
            STEPS[version](fitted, arrays)


def _fitted_models(model: Any, reader: Reader) -> Iterator[tuple[dict[str, Any], Reader]]:
    if not isinstance(model, dict):  # an ensemble's member that is only a class
        return
    yield from _fitted_models(model.get("chosen"), reader)
    if (fitted := model.get("fitted")) is not None:
        yield fitted, reader
        for i, member in enumerate(fitted.get("models", ())):
            yield from _fitted_models(member, reader.within(f"member{i}"))

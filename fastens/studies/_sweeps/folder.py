"""A sweep's folder.

::

    manifest.json                        the sweep's studies, and the folder of each
    studies/5d41402abc4b2a76/            an ordinary study's folder, without a report
    table.csv  figure.png  report.html   and others, once every study is complete

A study's folder is named by a hash of its identity. So a larger sweep finds it again, whatever
the grid and the data sets' names have become, and no user's text is ever a path.
"""

from __future__ import annotations

import hashlib
import json
import re
from pathlib import Path
from typing import Any

from fastens._core.files import write_atomically
from fastens.studies._running.folder import is_unused, refusal, remove_results
from fastens.studies._running.manifest import FORMAT as STUDY_FORMAT
from fastens.studies._running.manifest import (
    IDENTITY,
    NAME,
    SWEEP_FORMAT,
    Manifest,
    difference,
    make_manifest,
    parse_manifest,
    read_manifest,
)
from fastens.studies._sweeps.plan import Part, title

FORMAT_VERSION = 1


def describe_sweep(parts: list[Part], seed: int) -> Manifest:
    """Return the manifest of a sweep."""
    studies = [
        {"labels": part.labels, "folder": _folder_name(part), "n_replicates": part.n_replicates}
        for part in parts
    ]
    head = {"format": SWEEP_FORMAT, "format_version": FORMAT_VERSION}
    return head | {"study": parts[0].study.name, "seed": seed, "studies": studies}


def study_folder(path: Path, entry: dict[str, Any]) -> Path:
    """Return the folder of one of the manifest's studies."""
    return path / "studies" / str(entry["folder"])


def is_begun(path: Path, entry: dict[str, Any]) -> bool:
    """Tell whether one of the manifest's studies has stored anything."""
    return (study_folder(path, entry) / NAME).exists()


def read_sweep_manifest(path: Path) -> Manifest:
    """Return a sweep's manifest. The message of a ValueError follows the folder's name."""
    found = parse_manifest(path)
    if found.get("format") == STUDY_FORMAT:
        raise ValueError("holds a single study, and this is a sweep of several")
    if found.get("format") == SWEEP_FORMAT and found.get("format_version") != FORMAT_VERSION:
        raise ValueError(
            f"holds a sweep in format version {found.get('format_version')!r}, and this fastens "
            f"reads up to version {FORMAT_VERSION}: upgrade it"
        )
    if not _is_sound(found):
        raise ValueError(f"holds a {NAME} that is damaged, or not a sweep's")
    return found


def check_folder(path: Path, manifest: Manifest, parts: list[Part]) -> Manifest | None:
    """Return the manifest that is there, if any. Refuse unless one sweep includes the other."""
    if is_unused(path):
        return None
    try:
        found = read_sweep_manifest(path)
    except ValueError as error:
        raise refusal(path, str(error)) from None
    ours, theirs = _sizes(manifest), _sizes(found)
    left_out = [e for e in found["studies"] if e["folder"] not in ours and is_begun(path, e)]
    if left_out and not ours.keys() <= theirs.keys():
        raise refusal(path, f"holds another sweep ({_difference(path, left_out[0], parts)})")
    return found


def claim_folder(path: Path, manifest: Manifest, parts: list[Part]) -> bool:
    """Write the manifest, unless the folder's sweep is larger. Tell whether it is now ours."""
    found = check_folder(path, manifest, parts)
    if found == manifest:
        return True
    if found:
        ours, theirs = _sizes(manifest), _sizes(found)
        held = [entry for entry in found["studies"] if is_begun(path, entry)]
        is_smaller = any(ours.get(entry["folder"], 0) < entry["n_replicates"] for entry in held)
        if is_smaller and ours.keys() <= theirs.keys():
            return False
        remove_results(path)
    path.mkdir(parents=True, exist_ok=True)
    text = json.dumps(manifest, indent=2) + "\n"
    try:
        write_atomically(path / NAME, text.encode(), durable=True, exclusive=not found)
    except FileExistsError:  # another job has only just claimed it
        return claim_folder(path, manifest, parts)
    return True


def _folder_name(part: Part) -> str:
    manifest = make_manifest(part.study, part.n_replicates)
    text = json.dumps([manifest[field] for field in IDENTITY], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _sizes(manifest: Manifest) -> dict[str, int]:
    entries = sorted(manifest["studies"], key=lambda entry: entry["n_replicates"])
    return {entry["folder"]: entry["n_replicates"] for entry in entries}


def _difference(path: Path, entry: dict[str, Any], parts: list[Part]) -> str:
    """Say why one of the folder's studies is not among ours."""
    name = title(entry["labels"])
    for part in parts:
        if entry["labels"].items() <= part.labels.items():
            ours = make_manifest(part.study, part.n_replicates)
            theirs = read_manifest(study_folder(path, entry))
            for field in IDENTITY:
                if theirs[field] != ours[field]:
                    return (
                        f"in its study of {name}, {difference(field, theirs[field], ours[field])}"
                    )
    return f"it has a study of {name}, which a sweep must include in order to add others"


def _is_sound(found: Manifest) -> bool:
    try:
        entries = found["studies"]
        return (
            found["format"] == SWEEP_FORMAT
            and isinstance(found["study"], str)
            and isinstance(found["seed"], int)
            and len({tuple(entry["labels"].keys()) for entry in entries}) == 1
            and len({tuple(entry["labels"].values()) for entry in entries}) == len(entries)
            and all(re.fullmatch("[0-9a-f]{16}", entry["folder"]) for entry in entries)
            and all(type(e["n_replicates"]) is int and e["n_replicates"] > 0 for e in entries)
        )
    except (AttributeError, KeyError, TypeError):
        return False

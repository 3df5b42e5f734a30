"""What identifies a study in its folder, and what computed it."""

from __future__ import annotations

import hashlib
import json
import platform
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastens._core.checks import resolve_seed
from fastens._core.version import __version__

if TYPE_CHECKING:
    from fastens.studies._running.study import Study

Manifest: TypeAlias = dict[str, Any]

NAME = "manifest.json"
FORMAT, SWEEP_FORMAT = "fastens-study", "fastens-sweep"
FORMAT_VERSION = 1
NUMERICS_VERSION = 1  # Raise it whenever a seed comes to give other records.

IDENTITY = ("study", "parameters", "seed", "data_sha256")
_TYPES: dict[str, Any] = {
    "study": str,
    "parameters": dict,
    "seed": int,
    "data_sha256": str,
    "n_replicates": int,
    "block_size": int,
    "largest_block": int,
    "group_by": list,
    "against": str | None,
    "numerics_version": int,
    "processor": str,
}


def make_manifest(study: Study, n_replicates: int) -> Manifest:
    """Describe a study as it is run here and now."""
    manifest = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "study": study.name,
        "parameters": study.parameters,
        "seed": study.seed,
        "data_sha256": hash_arrays(study.data),
        "n_replicates": n_replicates,
        "block_size": study.block_size,
        "largest_block": max(study.block_size, study.largest_block),
        "group_by": study.group_by,
        "against": study.against,
        "numerics_version": NUMERICS_VERSION,
        "processor": _processor(),
        "versions": {"fastens": __version__}
        | {package: metadata.version(package) for package in ("numpy", "numba")},
    }
    # As it will read back: tuples as lists, and NaN, which JSON lacks, as text.
    return dict(json.loads(json.dumps(manifest), parse_constant=str))


def parse_manifest(folder: Path) -> Manifest:
    """Return a folder's manifest unchecked, or nothing if it is no JSON object."""
    try:
        found = json.loads((folder / NAME).read_bytes())
    except (ValueError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}


def read_manifest(folder: Path) -> Manifest:
    """Return a study's manifest. The message of a ValueError follows the folder's name."""
    found = parse_manifest(folder)
    if found.get("format") == SWEEP_FORMAT:
        raise ValueError("holds a sweep of several studies, and this is a single study")
    if found.get("format") != FORMAT:
        raise ValueError(f"holds a {NAME} that is damaged, or not a study's")
    if found.get("format_version") != FORMAT_VERSION:
        raise ValueError(
            f"holds a study in format version {found.get('format_version')!r}, and this fastens "
            f"reads up to version {FORMAT_VERSION}: upgrade it"
        )
    for field, kind in _TYPES.items():
        counts = field in ("n_replicates", "block_size")
        if not isinstance(found.get(field, ...), kind) or (counts and found[field] < 1):
            raise ValueError(f"holds a {NAME} whose {field} is damaged")
    return found


def resolve_study_seed(random_state: Any, out: Any) -> int:
    """Return a study's seed. Without one, a study that resumes takes that of its folder."""
    if random_state is None and out is not None:
        try:
            return resolve_seed(parse_manifest(Path(out).expanduser())["seed"])
        except (OSError, KeyError, TypeError, ValueError):
            pass  # a new folder, or one that will be refused with its cause
    return resolve_seed(random_state)


def difference(field: str, theirs: Any, ours: Any) -> str:
    """Say how a field of the folder's manifest differs from ours."""
    if field == "data_sha256":
        return "on other data"
    if isinstance(theirs, dict) and isinstance(ours, dict):
        for key in ours | theirs:
            if theirs.get(key) != ours.get(key):
                return difference(key, theirs.get(key), ours.get(key))
    return f"{field} is {theirs!r} there and {ours!r} here"


def hash_arrays(arrays: tuple[NDArray[Any], ...]) -> str:
    """Return the SHA-256 of some arrays' types, shapes and values."""
    digest = hashlib.sha256()
    for array in arrays:
        # The bytes of an object array are addresses.
        values = array.astype(str) if array.dtype.hasobject else array
        digest.update(f"{values.dtype.str}{values.shape}".encode())
        digest.update(values.tobytes())
    return digest.hexdigest()


def _processor() -> str:
    """Name the kind of processor, as far as it can change rounding: by its vector units."""
    units = np.show_config(mode="dicts").get("SIMD Extensions", {})
    return " ".join([platform.machine(), *units.get("baseline", []), *units.get("found", [])])

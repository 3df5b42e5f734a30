"""A study's folder.

::

    manifest.json                          which study this is, and what computed it
    blocks/000000000000-000000025000.npz   the records of replicates 0 to 24,999, by column
    table.csv  figure.png  report.html     and others, once every block is there

A file appears whole or not at all. The manifest lists no blocks, so that several writers can share
a folder. A block's zip comment is a hash of the study's identity and the block's columns, so one
that is damaged, or is another study's, counts as missing.
"""

from __future__ import annotations

import errno
import hashlib
import io
import json
import os
import re
import warnings
import zipfile
from pathlib import Path
from typing import Any, Self

import numpy as np

from fastens._core.files import write_atomically
from fastens.studies._running.manifest import IDENTITY, NAME, Manifest, difference, read_manifest
from fastens.studies._running.spans import PlannedSpans, StoredSpans
from fastens.studies._running.summary import Records

RESULTS = ("table.csv", "table.tex", "figure.png", "figure.pdf", "report.html")
_OCCASIONAL_RESULTS = [
    *(f"{name}.csv" for name in ("summary", "measures", "friedman", "wilcoxon")),
    *(f"{name}.tex" for name in ("summary", "measures", "friedman", "wilcoxon")),
    "measures.png",
    "measures.pdf",
]
_BLOCK = re.compile(r"(\d{12,18})-(\d{12,18})\.npz")


class Folder:
    """The folder of one study."""

    def __init__(self, path: Path, manifest: Manifest) -> None:
        self.path, self.manifest = path, manifest
        self._identity = json.dumps([manifest[field] for field in IDENTITY], sort_keys=True)
        self._is_claimed = False

    @classmethod
    def for_reading(cls, path: Any) -> Self:
        """Open the folder of any study."""
        path = check_path(path)
        if not (path / NAME).is_file():
            raise FileNotFoundError(f"{path} is not the folder of a study: it has no {NAME}")
        try:
            return cls(path, read_manifest(path))
        except ValueError as error:
            raise ValueError(f"{path} {error}") from None

    @classmethod
    def for_writing(cls, path: Any, manifest: Manifest) -> Self:
        """Open a folder that is new, empty or this study's. Nothing is written in it yet."""
        folder = cls(check_path(path), manifest)
        if found := folder._check_contents():
            for field in ("numerics_version", "processor"):
                if found[field] != manifest[field]:
                    warnings.warn(
                        f"{folder.path}: {difference(field, found[field], manifest[field])}, so "
                        "its records may differ from those that would be computed now",
                        stacklevel=4,
                    )
            most = max(found["n_replicates"], manifest["n_replicates"])
            folder.manifest = found | {"n_replicates": most}
        # Find out now, not after the work, if nothing can be written here.
        folder.path.mkdir(parents=True, exist_ok=True)
        if not os.access(folder.path, os.W_OK):
            raise PermissionError(f"cannot write to the folder {folder.path}")
        return folder

    def spans(self, n_replicates: int) -> PlannedSpans:
        """Return the blocks of the first replicates. The folder's first run fixed their sizes."""
        least, most = self.manifest["block_size"], self.manifest["largest_block"]
        return PlannedSpans.of(n_replicates, least, most)

    def list_blocks(self) -> StoredSpans:
        """Return the start and stop of each stored block, whether sound or not. None is opened."""
        if not (self.path / "blocks").is_dir():
            return StoredSpans(())
        with os.scandir(self.path / "blocks") as entries:
            found = filter(None, (_BLOCK.fullmatch(entry.name) for entry in entries))
            return StoredSpans((int(match[1]), int(match[2])) for match in found)

    def has_block(self, start: int, stop: int) -> bool:
        """Tell whether a block is there, sound or not."""
        return os.path.lexists(self._block_path(start, stop))

    def read_block(self, start: int, stop: int) -> Records | None:
        """Return a stored block, or None if it is missing or damaged."""
        try:
            with zipfile.ZipFile(self._block_path(start, stop)) as archive:
                members = archive.infolist()
                if any(member.compress_type != zipfile.ZIP_STORED for member in members):
                    return None
                columns = {member.filename: archive.read(member) for member in members}
                if archive.comment != self._seal(start, stop, columns):
                    return None
        except (OSError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile):
            return None
        return {
            name.removesuffix(".npy"): np.load(io.BytesIO(content), allow_pickle=False)
            for name, content in columns.items()
        }

    def write_block(self, start: int, stop: int, records: Records, shorter: int) -> None:
        """Store a block. It replaces any that stopped at `shorter`, when a study is extended."""
        columns = {f"{name}.npy": _npy(column) for name, column in records.items()}
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            for name, column in columns.items():
                archive.writestr(zipfile.ZipInfo(name), column)
            archive.comment = self._seal(start, stop, columns)
        try:
            self._claim()
            write_atomically(self._block_path(start, stop), content.getvalue())
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise
            raise OSError(
                error.errno,
                f"the disk of {self.path} is full. The finished blocks are kept: make room, and "
                "run the study again to resume",
            ) from None
        if shorter not in (0, stop):
            self._block_path(start, shorter).unlink(missing_ok=True)

    def _claim(self) -> None:
        """Write the manifest. It waits for the first block, so that a failure leaves no trace."""
        if self._is_claimed:
            return
        found = self._check_contents()  # again: another shard may have come first
        if not found or found["n_replicates"] < self.manifest["n_replicates"]:
            if found:
                remove_results(self.path)  # those of fewer replicates
            text = json.dumps(self.manifest, indent=2) + "\n"
            try:
                write_atomically(self.path / NAME, text.encode(), durable=True, exclusive=not found)
            except FileExistsError:  # another job has only just claimed it
                self._claim()
        (self.path / "blocks").mkdir(exist_ok=True)
        self._is_claimed = True

    def _block_path(self, start: int, stop: int) -> Path:
        return self.path / "blocks" / f"{start:012d}-{stop:012d}.npz"

    def _seal(self, start: int, stop: int, columns: dict[str, bytes]) -> bytes:
        digest = hashlib.sha256(f"{self._identity} {start} {stop}".encode())
        for name, content in columns.items():
            digest.update(name.encode())
            digest.update(content)
        return digest.hexdigest().encode()

    def _check_contents(self) -> Manifest | None:
        """Return the manifest that is there, if any, and refuse a folder that is not ours."""
        if is_unused(self.path):
            return None
        try:
            found = read_manifest(self.path)
        except ValueError as error:
            raise self.refusal(str(error)) from None
        for field in IDENTITY:
            if found[field] != self.manifest[field]:
                change = difference(field, found[field], self.manifest[field])
                raise self.refusal(f"holds another study ({change})")
        return found

    def refusal(self, reason: str) -> FileExistsError:
        """Return the error that says why this folder cannot be written to."""
        return refusal(self.path, reason)


def refusal(path: Path, reason: str) -> FileExistsError:
    """Return the error that says why a folder cannot be written to."""
    return FileExistsError(f"{path} {reason}; choose a new or empty folder")


def is_unused(path: Path) -> bool:
    """Tell a new or empty folder from one with a manifest, and refuse anything else."""
    if not path.exists():
        return True
    if not path.is_dir():
        raise refusal(path, "is a file")
    # Hidden files are a file browser's, or the remains of an interrupted write.
    names = {entry.name for entry in path.iterdir() if not entry.name.startswith(".")}
    if (path / NAME).exists():
        return False
    if names:
        raise refusal(path, f"holds other files, such as {min(names)!r}")
    return True


def remove_results(path: Path) -> None:
    """Delete the tables, figures and report of a folder, which are out of date."""
    for name in (*RESULTS, *_OCCASIONAL_RESULTS):
        (path / name).unlink(missing_ok=True)


def check_path(path: Any) -> Path:
    """Return the absolute path that a user's `out` names."""
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"out must be the path of a folder, got {path!r}")
    if path == "":
        raise ValueError("out must be the path of a folder, got an empty string")
    return Path(path).expanduser().absolute()


def _npy(column: Any) -> bytes:
    content = io.BytesIO()
    np.save(content, column, allow_pickle=False)
    return content.getvalue()


def first_replicates(records: Records, stop: int) -> Records:
    """Return the records of the replicates before `stop`."""
    kept = records["replicate"] < stop
    return records if kept.all() else {name: column[kept] for name, column in records.items()}

"""Files that appear whole or not at all."""

import os
import uuid
from pathlib import Path


def write_atomically(
    path: Path, content: bytes, *, durable: bool = False, exclusive: bool = False
) -> None:
    """Write a file under a hidden name, and then give it its own, replacing any other.

    If `durable`, the content is on the disk before that, so that a power cut keeps one of the two.
    If `exclusive`, another file of that name stays, and `FileExistsError` is raised.
    """
    draft = path.with_name(f".{uuid.uuid4().hex}.draft")
    try:
        with draft.open("wb") as file:
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if not (exclusive and _link(draft, path)):
            draft.replace(path)
    except OSError as error:
        raise type(error)(error.errno, error.strerror or str(error), str(path)) from None
    finally:
        if draft.exists():
            draft.unlink()


def _link(draft: Path, path: Path) -> bool:
    """Give a file a second name, unless that is taken. False if the file system has no links."""
    try:
        path.hardlink_to(draft)
    except FileExistsError:
        raise
    except OSError:
        return False
    return True

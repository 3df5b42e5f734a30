"""A word on standard error while kernels compile."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_ANNOUNCING = threading.Lock()


@contextmanager
def announcing_compilation() -> Iterator[None]:
    """Explain the wait, once, if a kernel has to be compiled."""
    from fastens_kernels.cache import is_writable, on_compile

    if not _ANNOUNCING.acquire(blocking=False):  # a caller further out will
        yield
        return
    first = threading.Lock()

    def announce(kernel: str) -> None:
        if first.acquire(blocking=False):
            outlook = (
                "later runs load them from a cache."
                if is_writable()
                else "every run will, until FASTENS_CACHE_DIR names a folder that can be written."
            )
            print(f"Compiling kernels for this machine; {outlook}", file=sys.stderr, flush=True)

    on_compile.append(announce)
    try:
        yield
    finally:
        on_compile.remove(announce)
        _ANNOUNCING.release()

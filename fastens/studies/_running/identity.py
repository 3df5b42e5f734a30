"""Estimators and functions as the text that identifies them in a study's folder.

A repr will not do: it cuts long lists short, and holds addresses that differ from run to run.
"""

import functools
import hashlib
import inspect
import re
from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np

from fastens.studies._running.manifest import hash_arrays

_LONGEST = 400  # characters of a collection, beyond which its hash stands for it


def identity(value: Any) -> str:
    """Return a value on one line that is the same in every process, and differs if it does."""
    if isinstance(value, functools.partial):
        return f"partial({_joined([value.func, *value.args], value.keywords)})"
    if isinstance(value, type) or inspect.isroutine(value):
        return str(getattr(value, "__qualname__", value.__name__))
    if hasattr(value, "get_params"):
        return f"{type(value).__name__}({_joined([], _changed_parameters(value))})"
    if isinstance(value, np.ndarray | np.generic) or hasattr(value, "iloc"):
        array = np.asarray(value)
        if array.size <= _LONGEST or array.dtype.hasobject:
            return identity(array.tolist())
        return _stand_in(hash_arrays((array,)))
    if isinstance(value, Mapping):
        text = ", ".join(f"{identity(key)}: {identity(item)}" for key, item in value.items())
    elif isinstance(value, Set):
        text = ", ".join(sorted(map(identity, value)))
    elif isinstance(value, list | tuple):
        text = _joined(value, {})
    elif isinstance(value, str):
        return repr(value)
    else:
        return " ".join(re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value)).split())
    if len(text) > _LONGEST:
        return _stand_in(hashlib.sha256(text.encode()).hexdigest())
    return f"[{text}]"


def _changed_parameters(estimator: Any) -> dict[str, Any]:
    """Leave out defaults, so that a later version's new parameter does not make another study.

    The threads of fastens's own estimators change no result, and are left out too.
    """
    threads = ["n_jobs"] if type(estimator).__module__.startswith("fastens.") else []
    defaults = inspect.signature(type(estimator)).parameters
    return {
        name: value
        for name, value in estimator.get_params(deep=False).items()
        if name not in threads
        if name not in defaults or identity(value) != identity(defaults[name].default)
    }


def _joined(values: Iterable[Any], named: Mapping[str, Any]) -> str:
    keywords = (f"{name}={identity(named[name])}" for name in sorted(named))
    return ", ".join([*map(identity, values), *keywords])


def _stand_in(digest: str) -> str:
    return f"<sha256 {digest[:16]}>"

"""The docstrings, of which the reference is made, describe all that a user gives and gets."""

import functools
import inspect
import pkgutil
import re
from importlib import import_module
from importlib.util import find_spec

import pytest

import fastens
from fastens import online

PACKAGES = [name for _, name, _ in pkgutil.iter_modules(fastens.__path__) if name[0] != "_"]
MODULES = [fastens, *(import_module(f"fastens.{name}") for name in PACKAGES)]
PUBLIC = [getattr(module, name) for module in MODULES for name in module.__all__]
PUBLIC += [online.RiverClassifier] if find_spec("river") else []
CLASSES = list(dict.fromkeys(filter(inspect.isclass, PUBLIC)))
ESTIMATORS = [kind for kind in CLASSES if hasattr(kind, "get_params") or hasattr(kind, "learn_one")]


def functions():
    methods = [
        getattr(method, "__func__", method)
        for kind in CLASSES
        for name, method in inspect.getmembers(kind)
        if not name.startswith("_")
    ]
    found = filter(inspect.isfunction, PUBLIC + methods)
    return list(dict.fromkeys(each for each in found if each.__module__.startswith("fastens.")))


def sections(thing):
    parts = re.split(r"^([A-Z][A-Za-z ]+)\n-+\n", inspect.cleandoc(thing.__doc__ or ""), flags=re.M)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def described(thing, section):
    """The names in a section that have some text below them."""
    heads = re.findall(r"^(\S.*?)(?: : .*)?\n    \S", sections(thing).get(section, ""), re.M)
    return {name.lstrip("*") for head in heads for name in head.split(", ")}


def parameters(thing):
    return set(inspect.signature(thing).parameters) - {"self", "cls"}


@functools.cache
def code(module):
    return re.sub(r'(?s)""".*?"""', "", inspect.getsource(import_module(module)))


def can_have(kind, attribute):
    """Whether it is a property, or the class's code sets it. To fit them all would take minutes."""
    ours = [base.__module__ for base in kind.__mro__ if base.__module__.startswith("fastens.")]
    setting = re.compile(rf'self\.{attribute}\b[^=\n]* = |"{attribute}"[:\]]')
    return hasattr(kind, attribute) or any(setting.search(code(module)) for module in ours)


def test_estimators_of_every_kind_are_found():
    assert {"DDM", "MLP", "AdaBoost", "DDD", "BlendingRegressor", "PrunedEnsemble"} <= {
        kind.__name__ for kind in ESTIMATORS
    }


@pytest.mark.parametrize("kind", ESTIMATORS, ids=lambda kind: kind.__name__)
def test_an_estimator_has_its_parameters_attributes_paper_and_example(kind):
    assert described(kind, "Parameters") == parameters(kind)
    assert (attributes := described(kind, "Attributes"))
    assert [name for name in attributes if not can_have(kind, name)] == []
    assert '"' in sections(kind).get("References", "")
    assert f"{kind.__name__}(" in sections(kind).get("Examples", "")


def test_an_attribute_of_another_model_is_noticed():
    assert can_have(online.DDD, "drifts_")
    assert not can_have(online.OnlineBagging, "drifts_")


@pytest.mark.parametrize("function", functions(), ids=lambda function: function.__qualname__)
def test_a_function_describes_what_it_takes_and_gives(function):
    assert described(function, "Parameters") == parameters(function)
    returned = inspect.signature(function).return_annotation
    if str(returned).removeprefix("typing.") not in ("None", "NoReturn"):
        assert described(function, "Returns") | described(function, "Yields")

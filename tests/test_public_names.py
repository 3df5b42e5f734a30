"""Every public name is declared, for the reference and for type checkers."""

from importlib import import_module

import pytest

import fastens
from tests import online_stub


def test_the_type_stub_of_the_online_models_is_that_of_the_catalog():
    pytest.importorskip("river")
    written = online_stub.PATH.read_text("utf-8")
    assert written == online_stub.stub(), "run: python -m tests.online_stub"


@pytest.mark.parametrize("name", sorted(fastens._SUBMODULES))
def test_a_public_module_defines_no_unlisted_name(name):
    module = import_module(f"fastens.{name}")
    defined = {
        key
        for key, thing in vars(module).items()
        if getattr(thing, "__module__", "") == module.__name__ and not key.startswith("_")
    }
    assert defined <= set(module.__all__)

"""What is public stays, so no public name, argument or flag may change unnoticed."""

from importlib import import_module

import pytest

import fastens
from tests import reference_page


def test_the_reference_is_that_of_the_code():
    pytest.importorskip("river")
    written = reference_page.PAGE.read_text("utf-8").splitlines()
    assert written == reference_page.page().splitlines(), "run: python -m tests.reference_page"
    assert reference_page.STUB.read_text("utf-8") == reference_page.stub()


@pytest.mark.parametrize("name", sorted(fastens._SUBMODULES))
def test_a_public_module_defines_no_unlisted_name(name):
    module = import_module(f"fastens.{name}")
    defined = {
        key
        for key, thing in vars(module).items()
        if getattr(thing, "__module__", "") == module.__name__ and not key.startswith("_")
    }
    assert defined <= set(module.__all__)

import functools

import pytest

from support.library import EXAMPLES, Installed
from support.sandbox import Sandbox


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    return Installed(Sandbox(tmp_path_factory.mktemp("installed")))


@pytest.fixture(scope="session")
def program(installed):
    """Builds a file of tests/programs/library, once."""
    return functools.cache(lambda name: installed.build(f"{name}.c"))


@pytest.fixture(scope="session")
def example(installed):
    return functools.cache(lambda name: installed.build(EXAMPLES / f"{name}.c"))


@pytest.fixture(scope="session")
def chain(installed):
    return installed.box.compile("chain", "chain.c")


@pytest.fixture(scope="session")
def recording(installed, example, chain):
    """Of `chain`, made through the library."""
    installed.box.run(example("record"), "chain.data", 2000, chain, 60)
    return installed.box / "chain.data"

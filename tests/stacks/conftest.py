import pytest

from support.sandbox import Sandbox


@pytest.fixture(scope="session")
def shapes(tmp_path_factory):
    return Sandbox(tmp_path_factory.mktemp("shapes")).compile("shapes", "stacks/shapes.c", flags=["-O2"])

import pytest

from support.sandbox import Sandbox


@pytest.fixture(scope="session")
def workshop(tmp_path_factory):
    return Sandbox(tmp_path_factory.mktemp("programs"))


@pytest.fixture(scope="session")
def chain(workshop):
    return workshop.compile("chain", "chain.c")


@pytest.fixture(scope="session")
def server(workshop):
    return workshop.compile("server", "record/server.c", flags=("-O2", "-pthread"))

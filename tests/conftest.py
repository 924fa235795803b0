import pytest

pytest.register_assert_rewrite("support")

from support.sandbox import Sandbox  # noqa: E402


@pytest.fixture
def box(tmp_path):
    return Sandbox(tmp_path)


@pytest.fixture(scope="module")
def module_box(tmp_path_factory):
    """For a program or a recording that a whole file of tests shares."""
    return Sandbox(tmp_path_factory.mktemp("module"))

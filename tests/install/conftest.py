import pytest

from support.environment import BUILD
from support.sandbox import Sandbox


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """The build under test, as `make install` lays it out. Tests run side by side, so none may build."""
    staging = Sandbox(tmp_path_factory.mktemp("staging"))
    staging.run("cmake", "--install", BUILD, "--component", "program", "--prefix", "/opt/hot line",
                env={"DESTDIR": str(staging.path)})
    return staging / "opt/hot line"

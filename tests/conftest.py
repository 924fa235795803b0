import os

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


# What no installation can provide.
EXPECTED_SKIPS = ("needs ../shared", "needs root", "under a sanitizer")


def pytest_sessionfinish(session):
    """In CI everything is installed, so any other skip means that a test has stopped running."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if not os.environ.get("HOTLINE_STRICT_SKIPS") or not reporter:
        return
    for report in reporter.stats.get("skipped", []):
        reason = report.longrepr[2]
        if not any(expected in reason for expected in EXPECTED_SKIPS):
            reporter.write_line(f"\nunexpected skip: {report.nodeid}: {reason}", red=True)
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

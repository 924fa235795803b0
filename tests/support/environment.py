"""Where things are, and visible skips for what this machine lacks."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("HOTLINE_BUILD", "build")
HOTLINE = BUILD / "hotline"
PROGRAMS = ROOT / "tests" / "programs"
SHARED = ROOT.parent / "shared"
# Where scripts/install-extras puts the programs that come from conda-forge and npm.
EXTRAS = Path(os.environ.get("HOTLINE_EXTRAS", Path.home() / ".cache" / "hotline-extras"))


def need(program):
    """The path of a program on PATH, or a skip."""
    return shutil.which(program) or pytest.skip(f"needs {program}")


def need_extra(relative_path):
    """A file among the extras, such as "conda/bin/samply", or a skip."""
    path = EXTRAS / relative_path
    return path if path.exists() else pytest.skip(f"needs the extra {relative_path}")


def need_shared(relative_path):
    """A file or folder of the public recordings beside the project, or a skip."""
    path = SHARED / relative_path
    return path if path.exists() else pytest.skip(f"needs ../shared/{relative_path}")


def need_root():
    if os.geteuid() != 0:
        pytest.skip("needs root")


def is_sanitized():
    """Whether the program under test was built with a sanitizer, which needs far more address space."""
    return "HOTLINE_SANITIZE:STRING=\n" not in (BUILD / "CMakeCache.txt").read_text()

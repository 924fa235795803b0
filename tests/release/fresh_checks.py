"""What a newcomer does, with the last commit: in a clone, and on a machine that has nothing installed.

The tests of the fresh root share it, and rely on their order."""

import os
import shutil
import sys

import pytest

from support.environment import BUILD, ROOT, need_root
from support.installed import assert_profiles_chain

HOUR = 3600
# What `make test-release` was told must not reach the make that it tests.
NO_MAKE_SETTINGS = ["env", "-u", "MAKEFLAGS", "-u", "BUILD", "-u", "HOTLINE_BUILD"]


def clone(box, folder):
    box.run("git", "-c", "safe.directory=*", "clone", "--depth=1", ROOT.as_uri(), folder)


def test_a_clone_installs_a_program_that_profiles(box):
    clone(box, "clone")
    box.run(*NO_MAKE_SETTINGS, "make", "-C", "clone", "install", "PREFIX=/opt/hotline",
            f"DESTDIR={box.path}/staging", timeout=HOUR)
    shutil.rmtree(box / "clone")
    prefix = box / "staging/opt/hotline"
    assert (prefix / "share/man/man1/hotline.1").exists() and any(prefix.glob("lib*/**/libhotline.so"))
    assert_profiles_chain(box.run, prefix / "bin/hotline", box.compile("chain", "chain.c"))


class FreshRoot:
    def __init__(self, box):
        self.box = box
        self.home = box / "root/root"

    def run(self, *words, status=0):
        result = self.box.run(ROOT / "scripts/in-fresh-root", "root", "env", "--chdir=/root", *words,
                              status=None, timeout=HOUR)
        sys.stdout.write(result.stdout + result.stderr)
        assert result.returncode == status, words
        return result


@pytest.fixture(scope="module")
def fresh(module_box):
    need_root()
    root = FreshRoot(module_box)
    root.run("apt-get", "update")
    yield root
    shutil.rmtree(module_box / "root")


def test_apt_installs_the_package_with_all_that_it_needs(fresh):
    fresh.run("sh", "-c", "! command -v gcc")
    package = shutil.copy(*BUILD.glob("hotline_*.deb"), fresh.home)
    fresh.run("apt-get", "install", "-y", "--no-install-recommends", f"./{os.path.basename(package)}")
    fresh.box.compile(fresh.home / "chain", "chain.c")
    assert_profiles_chain(fresh.run, "hotline", "./chain")

    # These load libraries on first use.
    assert "ret" in fresh.run("hotline", "annotate", "--stdio", "leaf").stdout
    fresh.run("hotline", "archive")
    assert (fresh.home / "perf.data.tar.zst").exists()
    assert "libhotline.so.1" in fresh.run("ldconfig", "--print-cache").stdout

    fresh.run("apt-get", "purge", "-y", "--autoremove", "hotline")
    assert not any((fresh.box / "root/usr").rglob("*hotline*"))


def test_make_demo(fresh):
    fresh.run("apt-get", "install", "-y", "--no-install-recommends", "make")
    clone(fresh.box, fresh.home / "hotline")
    assert "_PyEval_EvalFrameDefault" in fresh.run("make", "-C", "hotline", "demo").stdout


def test_make_test(fresh):
    assert " passed" in fresh.run("make", "-C", "hotline", "test").stdout

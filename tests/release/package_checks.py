"""The .deb that `make package` left, unpacked outside the checkout."""

import re

import pytest

from support.environment import BUILD, ROOT
from support.installed import COMMANDS, assert_profiles_chain
from support.shells import SHELLS, offers

(PACKAGE,) = BUILD.glob("hotline_*.deb")


@pytest.fixture(scope="module")
def usr(module_box):
    module_box.run("dpkg-deb", "--raw-extract", PACKAGE, "unpacked")
    return module_box / "unpacked/usr"


def field(box, name):
    return box.run("dpkg-deb", "--field", PACKAGE, name).stdout


def test_it_profiles(box, usr):
    assert_profiles_chain(box.run, usr / "bin/hotline", box.compile("chain", "chain.c"))


@pytest.mark.parametrize("pattern", [
    "include/hotline/*.h", "lib/*/libhotline.so.1", "lib/*/libhotline.so", "lib/*/libhotline.a",
    "lib/*/pkgconfig/hotline.pc", "lib/*/cmake/hotline/hotline-config.cmake", "share/man/man1/hotline.1.gz",
    "share/doc/hotline/copyright", "share/doc/hotline/libiberty.txt", "share/doc/hotline/xxhash.txt",
    "share/zsh/vendor-completions/_hotline",
])
def test_it_holds(usr, pattern):
    assert any(path.is_file() for path in usr.glob(pattern))


def test_each_command_has_a_man_page(usr):
    assert {path.name for path in usr.glob("share/man/man1/hotline-*")} == {
        f"hotline-{command}.1.gz" for command in COMMANDS}


@pytest.mark.parametrize("shell", SHELLS)
def test_a_shell_finds_its_completion(box, usr, shell):
    assert offers(shell, box, usr, ["hotline ann"]) == {"hotline ann": {"annotate"}}


def test_it_depends_on_every_library_that_it_names(box, usr):
    """Whether a library is linked or loaded on first use, its name is a string in the file."""
    names = set()
    for path in [usr / "bin/hotline", *usr.glob("lib/*/libhotline.so.1")]:
        names.update(map(bytes.decode, re.findall(rb"\blib[\w-]+\.so\.\d[\d.]*(?=\0)", path.read_bytes())))
    names.discard("libhotline.so.1")
    assert any(name.startswith("libZydis") for name in names)
    triplet = box.run("gcc", "-print-multiarch").stdout.strip()
    owners = box.run("dpkg-query", "--search", *(f"*/{triplet}/{name}" for name in names)).stdout
    assert set(re.findall(r"^[^:\s]+", owners, re.MULTILINE)) == {
        dependency.split()[0] for dependency in field(box, "Depends").split(",")}


def test_it_names_the_source_of_what_it_links_statically(box):
    assert re.match(r"libiberty \(= \S+\), xxhash \(= \S+\)$", field(box, "Built-Using"))


def test_it_holds_no_path_of_the_build(usr):
    for path in usr.parent.rglob("*"):
        if path.is_file():
            assert bytes(ROOT) not in path.read_bytes() and bytes(BUILD) not in path.read_bytes(), path

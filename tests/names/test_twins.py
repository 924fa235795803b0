"""Different files that were linked with one literal build ID stay apart."""

import shutil

import pytest

from support.environment import PROGRAMS
from support.recorder import samples_of

RECORD = ("record", "-F", "4000", "-e", "cpu-clock:u")
SHORT, LONG = "01020304", "9c1185a5c5e9fc54612808977ee8f548b2258d31"
LIBRARY = '#include "spin.h"\nNOINLINE int in_library(void) { inl(15); return 1; }'
PROGRAM = """#include "spin.h"
int in_library(void);
NOINLINE int NAME(void) { inl(15); return EXTRA; }
int main(void) { return in_library() - NAME(); }"""


def link(box, build_id, name="in_program", extra="1"):
    flags = ("-O1", "-g", f"-I{PROGRAMS}", f"-Wl,--build-id=0x{build_id}")
    (box / "library.c").write_text(LIBRARY)
    (box / "program.c").write_text(PROGRAM)
    box.run("gcc", *flags, "-shared", "-fPIC", "-o", "libtwin.so", "library.c")
    box.run("gcc", *flags, f"-DNAME={name}", f"-DEXTRA={extra}", "-o", "program", "program.c",
            box / "libtwin.so")


def callers(box, path="perf.data"):
    """Each function that main() was seen to call."""
    stacks = [sample.names for sample in samples_of(box, path)]
    return {names[names.index("main") - 1] for names in stacks if "main" in names[1:]} - {"[unknown]"}


@pytest.mark.parametrize("build_id", [SHORT, LONG])
@pytest.mark.parametrize("recorder", ["hotline", "perf"])
def test_a_program_and_its_library(box, build_id, recorder):
    both = {"in_library", "in_program"}
    link(box, build_id)
    if recorder == "perf":
        box.perf(*RECORD, "-o", "perf.data", "--no-bpf-event", "--call-graph", "dwarf,1024", "./program")
    else:
        box.hotline(*RECORD, "./program")
    assert callers(box) >= both
    assert str(box.path) not in box.hotline("buildid-cache", "--missing", "perf.data").stdout
    if build_id == SHORT:
        box.hotline("inject", "-S", "-i", "perf.data", "-o", "offsets.data")
        assert callers(box, "offsets.data") >= both
    (box / "program").unlink()
    (box / "libtwin.so").unlink()
    assert callers(box) >= both
    box.hotline("archive")
    shutil.rmtree(box / ".debug")
    (box / "perf.data").unlink()
    box.hotline("archive", "--unpack", "perf.data.tar.zst")
    assert callers(box) >= both


@pytest.mark.parametrize("build_id", [SHORT, LONG])
def test_a_rebuild_that_keeps_its_id(box, build_id):
    link(box, build_id, "older")
    box.hotline(*RECORD, "-o", "older.data", "./program")
    link(box, build_id, "newer", "in_library()")
    box.hotline(*RECORD, "./program")
    (box / "program").unlink()
    assert "older" in callers(box, "older.data")
    assert "newer" in callers(box)

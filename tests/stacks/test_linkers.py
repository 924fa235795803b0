"""A known chain that crosses a shared library, under each compiler, linker and layout."""

import functools

import pytest

from support.environment import PROGRAMS, need
from support.stacks import assert_stacks, record_stacks

CHAIN = ["leaf", "mid", "in_library", "top", "main", ..., "_start"]
LINKERS = ["bfd", "gold", "lld", "mold"]
LARGE_PAGES = "-Wl,-z,max-page-size=0x200000"

# Every linker makes every kind of program, and the compilers take turns.
CASES = [
    (("gcc", "clang")[(row + column) % 2], linker, kind, "")
    for row, linker in enumerate(LINKERS)
    for column, kind in enumerate(["-pie", "-no-pie", "-static", "-static-pie"])
    if (linker, kind) != ("gold", "-static-pie")  # gold cannot
] + [
    ("clang", "bfd", "-pie", "-Wl,-z,noseparate-code"),
    ("gcc", "bfd", "-pie", f"-Wl,-z,separate-code {LARGE_PAGES}"),
    ("gcc", "bfd", "-no-pie", "-Wl,-Ttext-segment=0x10000000"),
    ("gcc", "bfd", "-pie", "-Wl,--no-eh-frame-hdr"),
    ("gcc", "bfd", "-pie", "-Wl,--build-id=none"),
    ("gcc", "gold", "-pie", f"-Wl,--rosegment {LARGE_PAGES} -Wl,--build-id=md5"),
    ("clang", "lld", "-pie", "-Wl,--no-rosegment"),
    ("gcc", "lld", "-pie", "-Wl,-z,separate-code -Wl,--build-id=fast"),
    ("gcc", "lld", "-pie", f"{LARGE_PAGES} -Wl,--build-id=none"),
    ("clang", "lld", "-pie", "-Wl,--image-base=0x10000000"),
    ("gcc", "mold", "-pie", f"-Wl,-z,separate-code {LARGE_PAGES}"),
    ("clang", "mold", "-no-pie", "-Wl,-z,noseparate-code -Wl,--image-base=0x10000000"),
]


@pytest.fixture(scope="module")
def compiled(module_box):
    @functools.cache
    def compile_once(compiler, source, *flags):
        return module_box.compile("".join([compiler, source, *flags, ".o"]), f"stacks/{source}",
                                  flags=["-c", "-O2", "-fPIC", *flags], compiler=compiler)
    return compile_once


def link(box, compiled, compiler, kind, link_flags, compile_flags=()):
    library = compiled(compiler, "library.c", *compile_flags)
    if "static" not in kind:
        box.run(compiler, "-shared", "-o", "library.so", library, *link_flags)
        library = box / "library.so"
    box.run(compiler, kind, "-o", "program", compiled(compiler, "across_library.c", *compile_flags), library,
            *link_flags)


@pytest.mark.parametrize("compiler, linker, kind, layout", CASES)
def test_layout(box, compiled, compiler, linker, kind, layout):
    need(f"ld.{linker}")
    link(box, compiled, compiler, kind, [f"-fuse-ld={linker}", *layout.split()])
    assert_stacks(record_stacks(box, "./program"), CHAIN)


@pytest.mark.parametrize("compiler, flags", [("gcc", []), ("clang", ["-gdwarf64", "-gz"])])
def test_only_debug_frame(box, compiled, compiler, flags):
    link(box, compiled, compiler, "-pie", flags, ["-fno-asynchronous-unwind-tables", "-g", *flags])
    assert_stacks(record_stacks(box, "./program"), CHAIN)


def test_debug_frame_in_a_separate_file(box, compiled):
    link(box, compiled, "gcc", "-pie", [], ["-fno-asynchronous-unwind-tables", "-g"])
    box.run("objcopy", "--only-keep-debug", "library.so", "library.debug")
    box.run("objcopy", "--strip-debug", "--add-gnu-debuglink=library.debug", "library.so")
    assert_stacks(record_stacks(box, "./program"), CHAIN)


def test_frame_pointers_and_no_tables(box, compiled):
    link(box, compiled, "gcc", "-pie", [], ["-fno-asynchronous-unwind-tables", "-fno-omit-frame-pointer"])
    assert_stacks(record_stacks(box, "./program"), CHAIN)


@pytest.mark.parametrize("compiler, kind", [("gcc", "-pie"), ("clang", "-static")])
def test_32_bit_program(box, compiled, compiler, kind):
    link(box, compiled, compiler, kind, ["-m32"], ["-m32"])
    assert_stacks(record_stacks(box, "./program"), CHAIN)


@pytest.mark.parametrize("linker", ["bfd", "lld"])
def test_plt_stub(box, linker):
    need(f"ld.{linker}")
    box.compile("program", "stacks/leaves.c", flags=["-O2", "-fno-builtin", f"-fuse-ld={linker}"])
    stacks = record_stacks(box, "./program", options=["-F", "10000"])
    assert_stacks(stacks, ["abs@plt", "mid", "top", "main"])


def test_constructor_called_by_the_loader(box):
    box.run("gcc", "-O2", "-shared", "-fPIC", "-o", "early.so", PROGRAMS / "stacks/constructor.c")
    assert_stacks(record_stacks(box, "env", "LD_PRELOAD=./early.so", "true"), ["construct"])

"""What is installed, what it exports, and each way of building against it."""

import re
from pathlib import Path

import pytest

from support.environment import ROOT, is_sanitized, need
from support.library import EXAMPLES, WARNINGS, build_setting, parse_samples
from support.made_up import addresses_of
from support.recorder import CHAIN
from support.script_text import share_with_stack

# A line is never changed or removed: programs that were linked against it would stop.
EXPORTED = (Path(__file__).parent / "exported_symbols.txt").read_text().split()
NAMES = sorted(symbol.partition("@")[0] for symbol in EXPORTED)


def defined_symbols(box, path, which):
    listing = box.run("nm", which, "--defined-only", path).stdout
    return sorted(re.findall(r"^\w+ [^A] (\S+)$", listing, re.MULTILINE))


def dynamic_entries(box, path, tag):
    return re.findall(rf"\({tag}\).*\[(.*)\]", box.run("readelf", "-d", path).stdout)


def test_shared_library_exports_the_listed_symbols(box, installed):
    assert defined_symbols(box, installed.folder / "libhotline.so", "--dynamic") == sorted(EXPORTED)


def test_static_library_exposes_the_listed_symbols(box, installed):
    assert defined_symbols(box, installed.folder / "libhotline.a", "--extern-only") == NAMES


def test_header_declares_the_listed_symbols(installed):
    header = (installed.prefix / "include/hotline/hotline.h").read_text()
    assert sorted(re.findall(r"^HOTLINE_API [^(]*?(\w+)\(", header, re.MULTILINE)) == NAMES


def test_layouts_and_values_are_the_released_ones(box, program):
    box.run(program("layout"))


def test_shared_library_needs_nothing_of_the_views(box, installed):
    library = installed.folder / "libhotline.so.1"
    assert dynamic_entries(box, library, "SONAME") == ["libhotline.so.1"]
    needed = " ".join(dynamic_entries(box, library, "NEEDED"))
    assert "libelf" in needed and not re.search("curses|tinfo|jansson|protobuf", needed)


def test_library_cannot_print_or_exit(box, installed):
    listing = box.run("nm", "--dynamic", "--undefined-only", installed.folder / "libhotline.so").stdout
    imported = set(re.findall(r" U (?:__)?(\w+?)(?:_chk)?(?:@.*)?$", listing, re.MULTILINE))
    assert "free" in imported
    assert not imported & {"stdout", "stderr", "printf", "fprintf", "puts", "perror", "exit", "mallopt"}


@pytest.mark.parametrize("static", [False, True])
def test_cxx_program_links_and_has_the_package_version(box, installed, static):
    (box / "version.c").write_text("#include <hotline/hotline.h>\n#include <stdio.h>\n"
                                   "int main() { return puts(hotline_version()) < 0; }\n")
    library = installed.folder / ("libhotline.a" if static else "libhotline.so")
    box.run(need("g++"), "-std=c++11", *WARNINGS, "-c", "-x", "c++", "version.c",
            *installed.pkg_config("--cflags"))
    box.run(installed.compiler, *installed.sanitize, "-o", "version", "version.o", library,
            *installed.pkg_config("--static", "--libs"), f"-Wl,-rpath,{installed.folder}")
    assert box.run("./version").stdout.split() == installed.pkg_config("--modversion")
    assert installed.pkg_config("--modversion") == [build_setting("CMAKE_PROJECT_VERSION")]


def test_static_library_leaves_its_inner_names_to_the_program(box, installed):
    (box / "own_names.c").write_text("#include <hotline/hotline.h>\n"
                                     "int hl_error_destroy = 3, cplus_demangle_v3_callback = 4;\n"
                                     "int main(void) { hotline_error_free(NULL);\n"
                                     "return hl_error_destroy + cplus_demangle_v3_callback; }\n")
    box.run(installed.build(box / "own_names.c", static=True), status=7)


def build_with_pkg_config(box, installed, static):
    return {source.stem: installed.build(source, static) for source in EXAMPLES.glob("*.c")}


def build_with_cmake(box, installed, static):
    box.run("cmake", "-S", EXAMPLES, "-B", "out", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={installed.prefix}",
            f"-DSTATIC={static}", f"-DCMAKE_C_COMPILER={installed.compiler}",
            f"-DCMAKE_C_FLAGS={' '.join(installed.sanitize)}")
    box.run("cmake", "--build", "out")
    return {source.stem: box / "out" / source.stem for source in EXAMPLES.glob("*.c")}


@pytest.mark.parametrize("static", [False, True], ids=["shared", "static"])
@pytest.mark.parametrize("build", [build_with_pkg_config, build_with_cmake])
def test_every_example_builds_and_does_its_job(box, installed, chain, build, static):
    programs = build(box, installed, static)
    assert ("libhotline.so.1" in dynamic_entries(box, programs["samples"], "NEEDED")) != static

    box.run(programs.pop("record"), "perf.data", 4000, chain, 20)
    samples = parse_samples(box.run(programs.pop("samples"), "perf.data").stdout)
    assert share_with_stack(samples, CHAIN) > 0.9

    offset = addresses_of(box, chain)["top"]
    assert box.run(programs.pop("symbolize"), chain, hex(offset)).stdout.split()[:2] == [hex(offset), "top"]

    *stack, verdict = box.run(programs.pop("backtrace")).stdout.splitlines()
    assert stack[:2] == ["print_backtrace", "compare"] and "main" in stack
    assert (stack[-1], verdict) == ("_start", "# whole")
    assert is_sanitized() or any("qsort" in name for name in stack)

    assert not programs, "an example has no check"


def test_program_in_the_manual_names_the_samples(box, installed, recording):
    page = (ROOT / "docs/library.md").read_text()
    (box / "manual.c").write_text(re.search(r"```c\n(.*?)```", page, re.DOTALL)[1])
    manual = installed.build(box / "manual.c")
    assert "perf.data" in box.run(manual, status=1).stderr
    (box / "perf.data").symlink_to(recording)
    names = box.run(manual).stdout.splitlines()
    assert names.count("leaf") > len(names) / 2

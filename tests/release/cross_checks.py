"""The builds for other CPUs, which `make test-cross` makes: their unit tests and their output."""

import os
import re

import pytest

from support.environment import BUILD, ROOT, need_shared
from support.stacks import assert_stacks, read_stacks

ARCHITECTURES = os.environ["HOTLINE_CROSS"].split()
each_architecture = pytest.mark.parametrize("architecture", ARCHITECTURES)
ELF_MACHINES = {"arm64": "AArch64", "armhf": "ARM", "i386": "Intel 80386"}


def run_built(box, architecture, program, *words, **options):
    build = BUILD / "cross" / architecture
    emulator = re.search("^CMAKE_CROSSCOMPILING_EMULATOR:STRING=(.*)", (build / "CMakeCache.txt").read_text(),
                         re.MULTILINE)[1]
    return box.run(*emulator.split(";"), build / program, *words, **options)


def assert_same_output(box, architecture, *words):
    ours = box.hotline(*words)
    theirs = run_built(box, architecture, "hotline", *words)
    assert theirs.stdout.splitlines() == ours.stdout.splitlines()
    assert theirs.stderr == ours.stderr
    return ours.stdout


@each_architecture
@pytest.mark.parametrize("program", ["hotline", "libhotline.so"])
def test_it_is_for_that_cpu(box, architecture, program):
    header = box.run("readelf", "-h", BUILD / "cross" / architecture / program).stdout
    assert re.search("Machine: +(.*)", header)[1] == ELF_MACHINES[architecture]


@each_architecture
@pytest.mark.parametrize("name", sorted(path.stem for path in ROOT.glob("tests/unit/*_test.c")))
def test_unit(box, architecture, name):
    assert "[  PASSED  ]" in run_built(box, architecture, f"tests/unit/{name}").stderr


@pytest.fixture(scope="module")
def recorded(module_box):
    module_box.compile("chain", "chain.c", flags=["-O2", "-g", "-gz=zlib"])
    module_box.hotline("record", "-e", "cpu-clock:u", "-F", 4000, "./chain", 100)
    module_box.hotline("record", "-e", "cpu-clock:u", "--raw-stacks", "-z", "-o", "raw.data", "./chain", 100)
    return module_box


@each_architecture
@pytest.mark.parametrize("command", [
    "report --stdio",
    "report --stdio --sort sym,srcline -i raw.data",
    "script",
    "script -F +srcline -i raw.data",
    "annotate --stdio leaf",
    "export --format folded",
    "export --format firefox",
    "diff --all perf.data raw.data",
])
def test_it_reads_a_recording_as_we_do(recorded, architecture, command):
    assert "leaf" in assert_same_output(recorded, architecture, *command.split())


@each_architecture
@pytest.mark.parametrize("command", ["report", "script"])
@pytest.mark.parametrize("name", ["aarch64/pac-dwarf", "armhf/dwarf-exidx", "i386/dwarf", "s390x/dwarf"])
def test_it_reads_other_cpus_recordings_as_we_do(box, architecture, command, name):
    path = need_shared(f"foreign/{name}.data")
    text = assert_same_output(box, architecture, command, "-i", path, "--symfs", path.parent / "root")
    assert "middle" in text


@each_architecture
def test_it_goes_back_in_a_large_compressed_section(box, architecture):
    """On i386 this is zlib's decoder, and here ISA-L's."""
    libc = box.run("gcc", "-print-file-name=libc.so.6").stdout.strip()
    symbols = box.run("nm", "-D", "--defined-only", libc).stdout
    addresses = re.findall(r"^(\w+) T ", symbols, re.MULTILINE)[::40]
    text = assert_same_output(box, architecture, "symbolize", libc, *addresses)
    assert len(re.findall(r"\.c:\d+", text)) > len(addresses) / 2


@pytest.mark.parametrize("architecture", {"i386"}.intersection(ARCHITECTURES))
@pytest.mark.parametrize("flag", ["-m32", "-m64"])
def test_the_32_bit_build_records(box, architecture, flag):
    """qemu-user has no perf events, so the other builds cannot."""
    box.compile("chain", "chain.c", flags=["-O2", "-g", flag])
    run_built(box, architecture, "hotline", "record", "-e", "cpu-clock:u", "-F", 4000, "./chain", 200)
    assert_stacks(read_stacks(box), ["leaf", "mid", "top", "main"])

"""A rewritten recording gives the same answers as the original."""

import re
import shutil

import pytest

from support.environment import need_shared
from support.script_text import parse_samples, share_with_stack

STACK = ["leaf", "mid", "top", "main"]
RECORD = ["record", "-q", "-e", "cpu-clock", "-F", "2000", "-N", "--no-bpf-event"]


@pytest.fixture(scope="module")
def made(module_box):
    """Recordings by perf of a known program, of a copy of it, and of code that is in no file."""
    box = module_box
    shutil.copy(box.compile("chain", "chain.c", flags=["-O2", "-fno-omit-frame-pointer"]), box / "copy")
    box.compile("fileless", "fileless.c", flags=["-O2", "-fno-omit-frame-pointer"])
    box.perf(*RECORD, "-B", "-g", "-o", "fp.data", "sh", "-c", "./chain 30; ./copy 30; ./fileless")
    box.perf(*RECORD, "-B", "--call-graph", "dwarf", "-o", "dwarf.data", "./chain", "40")
    (box / "pipe.data").write_bytes(box.perf(*RECORD, "-o", "-", "./chain", "30", text=False).stdout)
    return box


def script(box, path, *options):
    return box.hotline("script", "-i", path, "--no-inline", *options).stdout


def rows(box, path):
    lines = box.hotline("report", "--stdio", "--no-inline", "-i", path).stdout.splitlines()
    return [line for line in lines if not line.startswith("#")]


@pytest.mark.parametrize("name", ["fp.data", "dwarf.data", "pipe.data"])
def test_offsets_change_no_answer(made, name):
    made.hotline("inject", "-S", "-i", name, "-o", "offsets.data")
    fields = ["-F", "comm,tid,time,event,ip,sym,dso"]
    before, after = (re.sub(r"[0-9a-f]+ (?=\S+ \()| +", "", script(made, path, *fields))
                     for path in (name, "offsets.data"))
    assert "leaf" in before and after == before
    assert script(made, "offsets.data", "-F", "-ip") == script(made, name, "-F", "-ip")
    assert rows(made, "offsets.data") == rows(made, name)
    assert "BUILD_ID_OFFSET" in made.hotline("evlist", "-v", "-i", "offsets.data").stdout


def test_only_needed_mappings_stay(made):
    made.hotline("inject", "-S", "-i", "fp.data", "-o", "offsets.data")
    text = script(made, "offsets.data", "--show-mmap-events")
    kept = {line.split()[-1].rsplit("/")[-1] for line in text.splitlines() if "PERF_RECORD_MMAP" in line}
    assert {"[vdso]", "anon"} <= kept and not {"chain", "libc.so.6"} & kept
    assert "([vdso])" in text


def test_from_a_pipe_to_a_pipe(made):
    original = (made / "pipe.data").read_bytes()
    piped = made.hotline("inject", "-S", "-i", "-", input=original, text=False).stdout
    text = made.hotline("script", "-i", "-", "-F", "-ip", input=piped, text=False).stdout.decode()
    assert text and text == script(made, "pipe.data", "-F", "-ip")
    assert b"already" in made.hotline("inject", "-S", "-i", "-", input=piped, text=False, status=1).stderr


def test_unwinding_makes_a_small_file_that_perf_reads(made):
    made.hotline("inject", "--unwind", "-i", "dwarf.data", "-o", "small.data")
    assert (made / "small.data").stat().st_size * 10 < (made / "dwarf.data").stat().st_size
    assert (made / "small.data").stat().st_mode & 0o077 == 0
    assert rows(made, "small.data") == rows(made, "dwarf.data")
    samples = parse_samples(made.perf("script", "-i", "small.data").stdout)
    assert share_with_stack(samples, STACK) > 0.95


def test_build_ids_are_added(made):
    entry = "{} {}\n".format(made.hotline("buildid-list", "-i", "chain").stdout.strip(), made / "chain")
    assert entry.split()[0] in made.run("readelf", "-n", "chain").stdout
    assert entry not in made.hotline("buildid-list", "-i", "pipe.data").stdout
    made.hotline("inject", "-b", "--jit", "-i", "pipe.data", "-o", "ids.data")
    assert entry in made.hotline("buildid-list", "-H", "-i", "ids.data").stdout
    assert entry in made.perf("buildid-list", "-i", "ids.data").stdout


def test_paths_are_aligned_whatever_the_length_of_the_id(made):
    made.compile("short", "chain.c", flags=["-Wl,--build-id=0xabcdef01"])
    made.perf(*RECORD, "-B", "-o", "short.data", "./short", "5")
    made.hotline("inject", "-b", "-i", "short.data", "-o", "short.data")
    lines = made.hotline("buildid-list", "-i", "short.data").stdout.splitlines()
    assert f"{'abcdef01':40} {made / 'short'}" in lines and {line.index("/") for line in lines} == {41}


def test_a_failure_leaves_no_output(box):
    (box / "perf.data").write_text("no recording")
    box.hotline("inject", "-o", "out.data", status=1)
    assert [path.name for path in box.path.iterdir()] == ["perf.data"]


@pytest.mark.parametrize("name", [
    "foreign/s390x/dwarf.data", "foreign/s390x/group-read.data", "foreign/s390x/pipe-tracepoint.data",
    "foreign/x86_64/module.data", "corpus/quipper-raw-callgraph-branch-3.4.data",
    "corpus/quipper-weight-struct.data", "corpus/perfparser-vector-gcc-lbr.data",
])
def test_a_copy_of_any_recording_reads_the_same(box, name):
    original = need_shared(name)
    box.hotline("inject", "-i", original, "-o", "file.data")
    (box / "pipe.data").write_bytes(box.hotline("inject", "-i", original, text=False).stdout)
    options = ["--symfs", ".", "--kallsyms", "/dev/null", "--show-mmap-events", "--show-task-events"]
    expected = script(box, original, *options)
    assert expected and script(box, "file.data", *options) == script(box, "pipe.data", *options) == expected

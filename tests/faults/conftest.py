import functools
from pathlib import Path

import pytest

from support.environment import HOTLINE, PROGRAMS, is_sanitized, need
from support.made_up import BASE, MadeUp
from support.perf_bytes import PID
from support.sabotage import Saboteur
from support.sandbox import Sandbox


@pytest.fixture(scope="session")
def workshop(tmp_path_factory):
    """Programs with each kind of debug information, and every kind of input made from them."""
    box = Sandbox(tmp_path_factory.mktemp("faults"))
    box.compile("chain", "chain.c", flags=("-O2", "-g", "-gz"))
    box.compile("values", "probe/values.c")
    box.compile("without_perf_events", "stacks/without_perf_events.c")
    box.run(need("g++"), "-xc++", "-O2", "-g", "-gsplit-dwarf", "-o", "split", PROGRAMS / "chain.c")
    box.compile("linked", "chain.c", flags=("-O1", "-g", "-Wl,--build-id=none"))
    box.run(need("objcopy"), "--only-keep-debug", "linked", "linked.debug")
    box.run("objcopy", "--strip-all", "--add-gnu-debuglink=linked.debug", "linked")

    # Without the C library's frames, whose debug file would take most of each run's time.
    record = [HOTLINE, "record", "-e", "cpu-clock:u", "--call-graph", "fp,1"]
    box.run(*record, "sh", "-c", "./chain 15; ./split 15; ./linked 15")
    box.run(*record, "-o", "other.data", "./chain", 15)
    box.hotline("record", "-e", "cpu-clock", "-z", "--raw-stacks", "-o", "raw.data", "./chain", 15)
    box.hotline("archive", "-o", "packed.tar.zst")
    box.hotline("export", "-o", "in.folded")
    box.hotline("export", "-o", "in.pb.gz")
    (box / "in.txt").write_text(box.hotline("script", "-i", "other.data").stdout)

    (box / "root/tmp").mkdir(parents=True)
    (box / f"root/tmp/perf-{PID}.map").write_text(f"{BASE:x} 10 first\n{BASE + 32:x} 10 second\n")
    MadeUp().map("//anon").hit(BASE, BASE + 32).write(box, "jit.data")
    return box


@pytest.fixture(scope="session")
def sabotage(workshop):
    if is_sanitized():
        pytest.skip("the C library's functions cannot be replaced under a sanitizer")
    workshop.compile("saboteur.so", Path(__file__).with_name("saboteur.c"),
                     flags=("-O1", "-shared", "-fPIC", "-fno-builtin"))
    return functools.partial(Saboteur, workshop)

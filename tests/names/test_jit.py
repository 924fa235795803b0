"""Names of generated code, from perf maps and jitdumps."""

import os
import random
import struct
from pathlib import Path

import pytest

from support.environment import PROGRAMS, need, need_extra, need_root
from support.made_up import BASE, MadeUp, names, names_in, script
from support.perf_bytes import PID
from support.recorder import NOBODY, in_own_mounts, samples_of
from support.stacks import follows

UNKNOWN = "[unknown]"


def write_map(box, text):
    (box / "root/tmp").mkdir(parents=True, exist_ok=True)
    (box / f"root/tmp/perf-{PID}.map").write_bytes(text.encode())
    return "--symfs", "root"


@pytest.mark.parametrize("form", [str, lambda text: text.replace("\n", "\r\n"), str.rstrip,
                                  lambda text: text.replace("\n", "\r"), lambda text: "\ufeff" + text,
                                  lambda text: "START SIZE name\n\n" + text.replace("\n", "\n\n")])
def test_perf_map(box, form):
    options = write_map(box, form(f"{BASE:x} 10 void Class::method(int, int)\n{BASE + 32:#x} 0x10 second\n"))
    MadeUp().map("//anon").hit(BASE, BASE + 15, BASE + 16, BASE + 32).write(box)
    assert names(box, *options) == ["void Class::method(int, int)"] * 2 + [UNKNOWN, "second"]


def test_the_later_line_wins_and_is_ambiguous(box):
    options = write_map(box,
                        f"{BASE:x} 20 old\n{BASE:x} 10 new\n{BASE + 64:x} 10 twice\n{BASE + 64:x} 10 twice\n")
    MadeUp().map("//anon").hit(BASE, BASE + 16, BASE + 64, BASE + 65).write(box)
    assert names(box, *options) == ["new", "old", "twice", "twice"]
    assert "25.0% ambiguous" in box.hotline("report", "--stdio", *options).stdout


def test_another_users_map_needs_force(box):
    need_root()
    options = write_map(box, f"{BASE:x} 10 planted\n")
    os.chown(box / f"root/tmp/perf-{PID}.map", NOBODY, NOBODY)
    MadeUp().map("//anon").hit(BASE).write(box)
    result = script(box, *options)
    assert names_in(result) == [UNKNOWN]
    assert "belongs to another user" in result.stderr
    assert names(box, *options, "--force") == ["planted"]


class Dump:
    def __init__(self, order="<"):
        self.order, self.loads = order, 0
        self.data = struct.pack(order + "6I2Q", 0x4A695444, 1, 40, 62, 0, PID, 0, 0)

    def add(self, kind, time, form, *fields, tail=b""):
        body = struct.pack(self.order + form, *fields) + tail
        self.data += struct.pack(self.order + "IIQ", kind, 16 + len(body), time) + body
        return self

    def load(self, time, address, name, code=b"\x90" * 16):
        self.loads += 1
        return self.add(0, time, "IIQQQQ", PID, PID, address, address, len(code), self.loads,
                        tail=f"{name}\0".encode() + code)

    def move(self, time, index, old, new):
        return self.add(1, time, "IIQQQQQ", PID, PID, new, old, new, 16, index)

    def lines(self, address, *entries):
        tail = b"".join(struct.pack(self.order + "QII", address + offset, line, 0) + file + b"\0"
                        for offset, line, file in entries)
        return self.add(2, 0, "QQ", address, len(entries), tail=tail)

    def recording(self, box, monotonic=True):
        (box / f"jit-{PID}.dump").write_bytes(self.data)
        return MadeUp(monotonic).map(box / f"jit-{PID}.dump", 1 << 20, 4096).map("//anon")


@pytest.mark.parametrize("order", "<>")
def test_a_reused_address_is_named_by_time(box, order):
    dump = Dump(order).load(100, BASE, "old").move(200, 1, BASE, BASE + 64).load(300, BASE, "new")
    for monotonic, expected in ((True, [UNKNOWN, "old", "old", "new"]),
                                (False, ["new", "new", "old", "new"])):
        recording = dump.recording(box, monotonic)
        for time, address in ((50, BASE), (150, BASE), (250, BASE + 64), (350, BASE)):
            recording.hit(address, time=time)
        recording.write(box)
        assert names(box) == expected
        assert ("ambiguous" in box.hotline("report", "--stdio").stdout) == (not monotonic)


def test_lines_and_code_of_a_load(box):
    dump = Dump().lines(BASE, (0, 7, b"a.lua"), (2, 9, b"\xff"), (4, 3, b"b.lua"))
    dump.load(10, BASE, "work", b"\x0f\xa2\x0f\x31\xc3").recording(box).hit(BASE, BASE + 2, BASE + 4,
                                                                            time=20).write(box)
    assert script(box, fields="ip,srcline").stdout.split()[1::2] == ["a.lua:7", "a.lua:9", "b.lua:3"]
    code = box.hotline("annotate", "--stdio", "work").stdout
    assert "cpuid" in code and "rdtsc" in code


def test_a_damaged_dump_keeps_what_came_before(box):
    dice, whole = random.Random(2), Dump().load(10, BASE, "first")
    intact = len(whole.data)
    whole.lines(BASE + 16, (0, 1, b"a")).add(4, 0, "QQQ", 40, 8, 0, tail=dice.randbytes(40))
    whole.load(11, BASE + 16, "second").move(12, 2, BASE + 16, BASE + 32)
    for _ in range(40):
        dump = Dump()
        data = bytearray(whole.data)
        data[dice.randrange(intact, len(data))] = dice.choice([0, 1, 0x80, 0xff])
        dump.data = bytes(data[:dice.choice([len(data), dice.randrange(intact, len(data))])])
        dump.recording(box).hit(BASE + 16, BASE + 32, BASE + 15, time=20).write(box)
        assert "f first\n" in script(box, fields="ip,sym,srcline", timeout=20).stdout


def record_runtime(box, *command):
    """The samples, read after the runtime's own files are gone."""
    box.hotline("record", "-F", "2000", "-e", "cpu-clock:u", "--", *command)
    for pid in set(box.hotline("script", "-G", "-F", "pid").stdout.split()):
        for path in (Path(f"/tmp/perf-{pid}.map"), Path(f"/tmp/jit-{pid}.dump"), box / f"jit-{pid}.dump"):
            path.unlink(missing_ok=True)
    return samples_of(box)


def assert_mixed_stacks(samples, simplify, pattern):
    stacks = [[simplify(name) for name in sample.names] for sample in samples]
    hot = [stack[stack.index(pattern[0]):] for stack in stacks if pattern[0] in stack]
    assert len(hot) >= 50
    wrong = [stack for stack in hot if not follows(stack, pattern)]
    assert len(wrong) <= 0.05 * len(hot), wrong[0]


def js_name(name):
    return name.split()[0].lstrip("JS:*^~+") if "work.js" in name else name


@pytest.mark.parametrize("flag", ["--perf-basic-prof", "--perf-prof --perf-prof-unwinding-info"])
def test_node(box, flag):
    samples = record_runtime(box, need("node"), *flag.split(), "--interpreted-frames-native-stack",
                             "--no-turbo-inlining", PROGRAMS / "names/work.js")
    assert_mixed_stacks(samples, js_name, ["leaf", "mid", "top", ..., "node::Start", ..., "_start"])
    if flag != "--perf-basic-prof":
        report = box.hotline("report", "--stdio", "--no-children", "-g", "none", "-s", "srcline").stdout
        assert [line for line in report.splitlines()
                if "%" in line and line[0] != "#"][0].split()[1] == "work.js:3"


def test_perfs_recording_needs_no_inject_step(box):
    box.perf("record", "--no-bpf-event", "-N", "-o", "perf.data", "-k", "mono", "-F", "1000", "-e",
             "cpu-clock:u", need("node"), "--perf-prof",
             "--no-turbo-inlining", PROGRAMS / "names/work.js")
    box.hotline("inject", "--jit", "-i", "perf.data", "-o", "injected.data")
    for path in ("perf.data", "injected.data"):
        assert sum(js_name(sample.names[0]) == "leaf" for sample in samples_of(box, path)) >= 50


def test_node_in_a_container(box):
    need_root()
    command = in_own_mounts(f"exec <{PROGRAMS / 'names/work.js'}; mount -t tmpfs none /tmp; cd /tmp;"
                            f"exec {need('node')} --perf-basic-prof --no-turbo-inlining -")
    samples = record_runtime(box, command[0], "--pid", "--fork", *command[1:])
    assert sum("leaf [stdin]" in sample.names[0] for sample in samples) >= 50


@pytest.mark.parametrize("mode", ["perf", "perf_jit"])
def test_python(box, mode):
    (box / "work.py").write_text("import time\nend = time.process_time() + 0.15\n"
                                 "def leaf():\n    while time.process_time() < end:\n"
                                 "        for _ in range(9999): pass\ndef mid(): leaf()\nmid()\n")
    samples = record_runtime(box, need_extra("conda/bin/python3"), "-X", mode, "work.py")
    assert_mixed_stacks(samples, lambda name: name.split(":/")[0],
                        ["py::leaf", ..., "py::mid", ..., "py::<module>", ..., "Py_RunMain", ..., "_start"])


def test_java(box):
    box.run(need("javac"), "-J-XX:TieredStopAtLevel=1", "-d", ".", PROGRAMS / "names/Work.java")
    samples = record_runtime(box, need("java"), "-XX:+PreserveFramePointer", "-XX:+UnlockDiagnosticVMOptions",
                             "-XX:+DumpPerfMapAtExit", "-XX:-Inline", "-Xcomp",
                             "-XX:CompileCommand=compileonly,Work::*",
                             "Work")
    assert_mixed_stacks(samples, lambda name: name.split("(")[0].split()[-1],
                        ["Work.leaf", "Work.mid", "Work.top", ..., "JavaMain", ..., "start_thread"])

"""Code that is not a named function of an ordinary program, and real recordings."""

import re
import struct

import pytest
from support.annotation import instructions, make_up_stacks, objdump, source_costs
from support.perf_bytes import PID, Layout, padded
from support.symbolizers import function_symbols

KERNEL_TEXT, MODULE_TEXT = 0xffffffff81000000, 0xffffffffc0000000
KERNEL_FLAGS = ["-O2", "-g", "-fno-pic", "-mcmodel=kernel", "-nostdlib", "-fno-reorder-functions",
                "-Wl,--build-id"]
LAYOUT = Layout()


def kernel_mapping(start, path, offset=0):
    body = LAYOUT.pack("iIQQQ", -1, 0, start, 1 << 20, offset) + padded(f"{path}\0".encode())
    return LAYOUT.record(1, body + LAYOUT.trailer(0), misc=1)


def start_of(box, binary, function):
    return next(address for name, address, _ in function_symbols(box, binary) if name == function)


def test_stripped_function(box):
    binary = box.compile("program", "lines.c")
    start, theirs = start_of(box, binary, "caller"), objdump(box, binary, "--disassemble=caller")
    box.run("strip", binary)
    make_up_stacks(box, binary, [[start]])
    output = box.hotline("annotate", f"{start:#018x}").stdout
    assert [each.address for each in instructions(output)] == list(theirs) and "<strtol@plt>" in output
    assert "no source lines" in box.hotline("annotate", "--source-only", status=1).stderr


def test_module_has_its_holes_named(box):
    module = box.compile("lines.ko", "lines.c", flags=[*KERNEL_FLAGS, "-r"])
    sample = LAYOUT.sample(1, MODULE_TEXT + start_of(box, module, "caller"), misc=1)
    (box / "perf.data").write_bytes(LAYOUT.file([kernel_mapping(MODULE_TEXT, module), sample]))
    output = box.hotline("annotate", "caller").stdout
    assert re.search(r"call +\w+ <callee>\n", output) and re.search(r"call +<strtol>\n", output)
    assert "<counter>" in output and "counter *= 7" in output


def build_kernel(box):
    return box.compile("vmlinux", "lines.c", flags=[
        *KERNEL_FLAGS, "-static", f"-Wl,-Ttext={KERNEL_TEXT:#x},--defsym=_text={KERNEL_TEXT:#x},-e,main",
        "-Wl,--defsym=strtol=other"])


def kernel_recording(address, slide=0):
    text = KERNEL_TEXT + slide
    return LAYOUT.file([kernel_mapping(text, "[kernel.kallsyms]_text", text),
                        LAYOUT.sample(1, address + slide, misc=1)])


def test_kernel_from_vmlinux_after_a_slide(box):
    kernel = build_kernel(box)
    (box / "perf.data").write_bytes(kernel_recording(start_of(box, kernel, "caller"), slide=0x200000))
    output = box.hotline("annotate", "-k", kernel, "caller").stdout
    assert instructions(output)[0].costs == [100] and "<callee>" in output and "counter *= 7" in output


def test_kernel_from_a_saved_kcore(box):
    kernel = build_kernel(box)
    folder = box / "perf.data" / "kcore_dir"
    folder.mkdir(parents=True)
    (folder.parent / "data").write_bytes(kernel_recording(start_of(box, kernel, "caller")))
    (folder / "kallsyms").write_text(f"{KERNEL_TEXT:x} T _text\n" + "".join(
        f"{address:x} T {name}\n" for name, address, _ in function_symbols(box, kernel)))
    assert "--kcore" in box.hotline("annotate", "caller", status=1).stderr
    box.run("strip", kernel, "-o", folder / "kcore")
    assert re.search(r"call +ffffffff81\w+ <callee>", box.hotline("annotate", "caller").stdout)


def test_jitdump_code(box):
    address, code = 0x7e0000001000, bytes.fromhex("ffc875fcc3")
    load = struct.pack("<IIQQQQ", PID, PID, address, address, len(code), 1) + b"countdown\0" + code
    dump = box / f"jit-{PID}.dump"
    dump.write_bytes(struct.pack("<6IQQ", 0x4a695444, 1, 40, 62, 0, PID, 0, 0) +
                     struct.pack("<IIQ", 0, 16 + len(load), 1) + load)
    (box / "perf.data").write_bytes(LAYOUT.file([
        LAYOUT.mmap(0x1000, 0x1000, dump), LAYOUT.mmap(address, 0x1000, "//anon"),
        LAYOUT.sample(5, address + 2)]))
    listing = instructions(box.hotline("annotate", "countdown").stdout)
    assert [(each.costs, each.text) for each in listing] == [([0], "dec %eax"), ([100], "jne .L1"),
                                                             ([0], "ret")]


def test_vdso(box):
    (box / "clock.c").write_text("#include <time.h>\nint main(void) { struct timespec now;\n"
                                 "while (clock() < 50000) for (int i = 0; i < 9999; i++)\n"
                                 "clock_gettime(CLOCK_MONOTONIC_COARSE, &now); }\n")
    box.perf("record", "-o", "perf.data", "-e", "cpu-clock:u", box.compile("clock", box / "clock.c"))
    output = box.hotline("annotate", "--dsos", "[vdso]").stdout
    assert "Disassembly of [vdso]" in output and any(each.text == "ret" for each in instructions(output))


def test_two_events_side_by_side_with_perfs_counts(box):
    box.perf("record", "-o", "perf.data", "-e", "cpu-clock:u,task-clock:u", box.compile("chain", "chain.c"))
    listing = instructions(box.hotline("annotate", "-n", "leaf").stdout)
    theirs = box.perf("annotate", "--stdio", "--group", "-n", "leaf").stdout
    assert {each.address: each.costs for each in listing} == {
        int(address, 16): [int(first), int(second)]
        for first, second, address in re.findall(r"^ +(\d+) +(\d+) : +(\w+):", theirs, re.MULTILINE)}
    assert box.hotline("annotate", "--no-group", "leaf").stdout.count("<leaf>:") == 2
    costs = source_costs(box.hotline("annotate", "--source-only", "leaf").stdout)
    assert costs[8] == pytest.approx([0, 0, 100, 100], abs=5)

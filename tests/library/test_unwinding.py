"""Unwinding made-up threads of each CPU, with the register numbers that the header lists."""

import os
import re
import struct
from pathlib import Path

import pytest

from support.environment import need
from support.made_up import addresses_of, build_id_of

START, STACK = 0x10000000, 0x70000000
WHOLE, BYTES_ENDED, NO_TABLES, NO_FILE, UNMAPPED = 1, 3, 4, 5, 6
# A target for clang, and the numbers of the program counter, the stack pointer and the link register.
CPUS = {
    "x86_64": ("x86_64", 8, 7, None),
    "i386": ("i386", 8, 7, None),
    "aarch64": ("aarch64", 32, 31, 30),
    "arm": ("armv7", 15, 13, 14),
    "riscv64": ("riscv64", 0, 2, 1),
    "ppc64le": ("powerpc64le", 32, 1, 36),
}
# A thread's entry, which is four bytes long and "calls" at its very end, and the function that follows it.
SOURCE = """.text
.type entry, %function
entry: .cfi_startproc; .cfi_undefined {return_column}; .long 0; .cfi_endproc
.size entry, 4
.type called, %function
called: .cfi_startproc; .long 0, 0; .cfi_endproc
.size called, 8
"""
RETURN_COLUMNS = {"x86_64": 16, "i386": 8, "aarch64": 30, "arm": 14, "riscv64": 1, "ppc64le": 65}


def link(box, cpu):
    """A library for that CPU, and the file offset of `called`."""
    (box / "two.s").write_text(SOURCE.format(return_column=RETURN_COLUMNS[cpu]))
    box.run(need("llvm-mc"), f"-triple={CPUS[cpu][0]}-linux", "-filetype=obj", "-o", "two.o", "two.s")
    box.run(need("ld.lld"), "-shared", "--build-id", "-o", "two.so", "two.o")
    sections = box.run("readelf", "-SW", "two.so").stdout
    address, offset = (int(word, 16) for word in re.search(r"\.text +\w+ +(\w+) (\w+)", sections).groups())
    return box / "two.so", addresses_of(box, "two.so")["called"] - address + offset


def unwind(box, program, cpu, steps, registers, stack):
    """How the stack ends, and its frames."""
    words = [word for number, value in registers.items() for word in ("register", number, value)]
    result = box.run(program("unwind"), cpu, *steps, *words, input=stack, text=False)
    end, *frames = result.stdout.decode().splitlines()
    assert result.stderr == b""
    return int(end), frames


@pytest.mark.parametrize("cpu", CPUS)
def test_caller_is_found_and_named_after_its_call(box, program, cpu):
    library, called = link(box, cpu)
    _, pc, sp, link_register = CPUS[cpu]
    registers = {pc: START + called + 4, sp: STACK}
    if link_register:
        registers[link_register] = START + called
    stack = b"" if link_register else struct.pack("<Q", START + called)
    assert unwind(box, program, cpu, ["path", START, library], registers, stack) == (
        WHOLE, [f"called {called + 4:#x} exact", f"entry {called:#x} return"])


def test_each_kind_of_mapping_and_each_early_end(box, program):
    library, called = link(box, "x86_64")
    registers, stack = {8: START + called, 7: STACK}, struct.pack("<Q", START + called)

    def end(*steps, stack=stack):
        return unwind(box, program, "x86_64", steps, registers, stack)[0]

    assert end("contents", START, library) == WHOLE
    assert end("path", START, library, stack=b"") == BYTES_ENDED
    assert end() == UNMAPPED
    assert end("path", START, library, "unmap", START + called, 1) == UNMAPPED
    assert end("path", START, library, "anonymous", START, 0) == NO_TABLES
    build_id = build_id_of(box, library).hex()
    assert end("build-id", START, build_id) == NO_FILE
    (box / ".debug/.build-id" / build_id[:2] / build_id[2:]).mkdir(parents=True)
    library.rename(box / ".debug/.build-id" / build_id[:2] / build_id[2:] / "elf")
    assert end("build-id", START, build_id) == WHOLE


@pytest.mark.parametrize("cpu, order", [("aarch64", "<"), ("aarch64_be", ">")])
def test_code_without_a_file_is_crossed_by_frame_pointers(box, program, cpu, order):
    stack = struct.pack(f"{order}4Q", STACK + 16, START + 0x20, 0, START + 0x30)
    registers = {32: START + 0x10, 31: STACK, 29: STACK}
    perf_map = Path(f"/tmp/perf-{os.getpid()}.map")
    perf_map.write_text(f"{START + 0x18:x} 8 jitted\n")
    try:
        _, frames = unwind(box, program, cpu, ["anonymous", START, os.getpid()], registers, stack)
    finally:
        perf_map.unlink()
    assert frames == [f"? {START + 0x10:#x} exact", f"jitted {START + 0x20:#x} return",
                      f"? {START + 0x30:#x} return"]

"""Cases for which there is no real recording: programs assembled for each CPU, and samples laid out by hand
as its ABI and its kernel's headers say."""

import struct
from typing import NamedTuple

import pytest

from support.environment import need
from support.script_text import parse_samples

SP = 0x7000_0000


class Cpu(NamedTuple):
    middle: str  # makes a frame and calls `leaf`
    call: str
    link_name: str
    return_slot: int  # above the stack pointer, in `middle`
    perf_numbers: dict
    sigreturn: str = ""
    saved_in_signal_frame: dict = {}


CPUS = {
    "aarch64": Cpu(
        "stp x29, x30, [sp, -32]!; .cfi_def_cfa_offset 32; .cfi_offset x29, -32; .cfi_offset x30, -24",
        "bl", "x30", 8, {"link": 30, "sp": 31, "pc": 32},
        "mov x8, 139; svc 0", {"link": 312 + 30 * 8, "sp": 312 + 31 * 8, "pc": 312 + 32 * 8}),
    "riscv64": Cpu(
        "addi sp, sp, -32; .cfi_def_cfa_offset 32; sd ra, 24(sp); .cfi_offset ra, -8",
        "jal", "ra", 24, {"pc": 0, "link": 1, "sp": 2},
        "li a7, 139; ecall", {"pc": 304, "link": 304 + 8, "sp": 304 + 16}),
    "ppc64le": Cpu(
        "mflr 0; std 0, 16(1); stdu 1, -32(1); .cfi_def_cfa_offset 32; .cfi_offset lr, 16",
        "bl", "lr", 48, {"sp": 1, "pc": 32, "link": 36}),
}


def assemble(box, name):
    cpu = CPUS[name]

    def function(label, body):
        return (f".type {label}, @function\n{label}: .cfi_startproc\n{body}\n.cfi_endproc\n"
                f".size {label}, . - {label}\n")

    (box / "program.s").write_text(
        ".globl _start\n" + function("leaf", "nop; nop; nop")
        + function("middle", f"{cpu.middle}; {cpu.call} leaf\nback_in_middle = .; nop")
        + function("_start", f".cfi_undefined {cpu.link_name}; {cpu.call} middle\nback_in_start = .; nop")
        + f".type sigreturn, @function\nsigreturn: {cpu.sigreturn}; nop\n.size sigreturn, . - sigreturn\n")
    need("ld.lld")
    box.run(need("clang"), f"--target={name}-linux-gnu", *(["-mno-relax"] if name == "riscv64" else []),
            "-nostdlib", "-static", "-fuse-ld=lld", "-Wl,--image-base=0x100000,-z,separate-loadable-segments",
            "-o", "program", "program.s")
    lines = box.run(need("llvm-nm"), "program").stdout.splitlines()
    return {line.split()[2]: int(line.split()[0], 16) for line in lines}


def record(kind, misc, body):
    body += bytes(-len(body) % 8)
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


def unwind(box, name, registers, words):
    """The functions of one sample. `words` gives the stack by distance from the stack pointer."""
    numbers = CPUS[name].perf_numbers
    ip, tid, time, chain, regs_user, stack_user = (1 << bit for bit in (0, 1, 2, 5, 12, 13))
    attr = struct.pack("<IIQQQ48xQI20x", 1, 112, 0, 1, ip | tid | time | chain | regs_user | stack_user,
                       sum(1 << number for number in numbers.values()), 1024)
    stack = b"".join(struct.pack("<Q", words.get(offset, 0)) for offset in range(0, 1024, 8))
    values = b"".join(struct.pack("<Q", registers[register]) for register in sorted(numbers, key=numbers.get))
    (box / "perf.data").write_bytes(
        b"PERFILE2" + struct.pack("<Q", 16) + record(64, 0, attr)
        + record(80, 0, struct.pack("<QI16s", 6, 16, name.encode()))
        + record(1, 2, struct.pack("<IIQQQ", 1, 1, 0x100000, 0x100000, 0) + bytes(box / "program") + b"\0")
        + record(9, 2, struct.pack("<QIIQQQ", registers["pc"], 1, 1, 1000, 0, 2) + values
                 + struct.pack("<Q", 1024) + stack + struct.pack("<Q", 1024)))
    [sample] = parse_samples(box.hotline("script", "--no-inline").stdout)
    return sample.names


@pytest.mark.parametrize("name", CPUS)
def test_link_register_and_saved_return_address(box, name):
    at = assemble(box, name)
    registers = {"pc": at["leaf"] + 4, "link": at["back_in_middle"], "sp": SP}
    words = {CPUS[name].return_slot: at["back_in_start"]}
    assert unwind(box, name, registers, words) == ["leaf", "middle", "_start"]


@pytest.mark.parametrize("name", [name for name, cpu in CPUS.items() if cpu.sigreturn])
def test_signal_frame_without_a_table(box, name):
    at = assemble(box, name)
    signal_frame_size = 640
    interrupted = {"pc": at["leaf"], "link": at["back_in_middle"], "sp": SP + signal_frame_size}
    words = {offset: interrupted[register] for register, offset in CPUS[name].saved_in_signal_frame.items()}
    words[signal_frame_size + CPUS[name].return_slot] = at["back_in_start"]
    names = unwind(box, name, {"pc": at["leaf"] + 4, "link": at["sigreturn"], "sp": SP}, words)
    assert names == ["leaf", "sigreturn", "leaf", "middle", "_start"]

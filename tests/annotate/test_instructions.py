"""Boundaries, targets and names of instructions, on every CPU."""

import re
from pathlib import Path

import pytest
from support.annotation import instructions, make_up_stacks, objdump
from support.environment import need, need_shared
from support.symbolizers import function_symbols

# CPU: its triple, its linker, a first line, a jump, an indirect jump, a call, and a reference to `datum`.
CPUS = {
    "x86-64": ("x86_64", "ld.lld", "", "jmp", "jmp *%rax", "call", "lea datum(%rip), %rax"),
    "aarch64": ("aarch64", "ld.lld", "", "b", "br x3", "bl", "adrp x0, datum; add x0, x0, :lo12:datum"),
    "arm": ("armv7", "ld.lld", ".arm", "b", "bx r3", "bl", "ldr r0, =datum-1f-8; 1: add r0, pc, r0"),
    "thumb": ("thumbv7", "ld.lld", ".thumb", "b.w", "bx r3", "bl", "ldr r0, =datum-1f-4; 1: add r0, pc"),
    "s390x": ("s390x", "mold", "", "j", "br %r3", "brasl %r14,", "larl %r1, datum"),
    "ppc64le": ("powerpc64le", "ld.lld", "", "b", "bctr", "bl", None),
}


def assemble(box, triple, linker, source):
    (box / "code.s").write_text(source)
    box.run(need("llvm-mc"), f"-triple={triple}-linux", "-filetype=obj", "code.s", "-o", "code.o")
    box.run(need(linker), "-shared", "code.o", "-o", "code.so")
    return box / "code.so"


def function(name, body):
    return f".type {name}, %function\n{name}:\n{body}\n.size {name}, .-{name}\n"


def annotate_first(box, binary, name, *options):
    start = next(address for found, address, _ in function_symbols(box, binary) if found == name)
    make_up_stacks(box, binary, [[start]])
    return instructions(box.hotline("annotate", name, *options).stdout)


@pytest.mark.parametrize("cpu", CPUS)
def test_jumps_at_the_edges_of_a_function(box, cpu):
    triple, linker, mode, jump, indirect, call, load = CPUS[cpu]
    nop = "bcr 0, %r0" if cpu == "s390x" else "nop"
    body = [f"{jump} .Lbelow", f"{jump} .Lstart", f"{jump} .Llast", f"{jump} .Lend", indirect,
            f"{call} after"]
    binary = assemble(box, triple, linker, f".text\n{mode}\n" + function("before", f"{nop}\n.Lbelow: {nop}") +
                      function("subject", ".Lstart:\n" + "\n".join(body) + f"\n.Llast: {nop}") +
                      function("after", f".Lend: {nop}") +
                      function("loader", f"{load or nop}\n" + (".ltorg" if mode else "")) +
                      ".data\n.type datum, %object\n.balign 4\ndatum: .long 0\n.size datum, 4\n")
    listing = annotate_first(box, binary, "subject")
    below, start, last, end, anywhere, called, final = listing
    symbols = {name: (address, size) for name, address, size in function_symbols(box, binary)}
    (before, size), (after, _) = symbols["before"], symbols["after"]

    assert below.arrow == "↑" and below.text.endswith(f" {before + size // 2:x} <before+{size // 2:#x}>")
    assert (start.arrow, start.text.split()[-1], below.label) == ("↑", ".L1", ".L1")
    assert (last.arrow, last.text.split()[-1], final.label) == ("↓", ".L2", ".L2")
    assert end.arrow == "↓" and end.text.endswith(f" {after:x} <after>")
    assert (anywhere.arrow, anywhere.text) == ("", indirect)
    assert not called.arrow and called.text.endswith(f" {after:x} <after>")
    assert [each.label for each in listing[1:-1]] == [None] * 5
    if load:
        assert any(each.text.endswith("<datum>") for each in annotate_first(box, binary, "loader"))


@pytest.mark.parametrize("triple, linker", [("aarch64", "ld.lld"), ("armv7", "ld.lld"), ("thumbv7", "ld.lld"),
                                            ("s390x", "mold"), ("powerpc64le", "ld.lld"), ("i386", "ld.lld")])
def test_compiled_branches_agree_with_llvm_objdump(box, triple, linker):
    tests = "".join(f"if (f(a, {i}) {relation}) g(b); for (long i = 0; i < a; i++) g(i);" for i, relation in
                    enumerate(["== 0", "!= 3", "< a", ">= b", "> 0", "<= 9", "& 4", "< (unsigned long)a"]))
    (box / "code.c").write_text("static volatile long v;\n"
                                "__attribute__((noinline)) static long f(long a, long b) { return v+a+b; }\n"
                                "__attribute__((noinline)) static void g(long a) { v = a; }\n"
                                f"void subject(long a, long b) {{ {tests} }}\n")
    box.run(need("clang"), f"--target={triple}-linux", "-O2", "-fPIC", "-c", "code.c")
    box.run(need(linker), "-shared", "code.o", "-o", "code.so")
    theirs = objdump(box, "code.so", "-z", "--disassemble-symbols=subject", program=need("llvm-objdump"))
    listing = annotate_first(box, box / "code.so", "subject")
    targets = {address: int(match[1], 16) for address, text in theirs.items() if (match := re.search(
        r"^(?!larl|l\w*rl|ldr)\S+\s.*?0x(\w+)" + (r"$" if triple == "s390x" else r" <"), text))}
    assert len(targets) > 20
    assert targets_of(listing) == targets
    assert {each.address for each in listing} <= set(theirs)


def targets_of(listing):
    """Address -> target, for the direct branches of one function."""
    labels = {each.label: each.address for each in listing}
    targets = {}
    for each in listing:
        if match := re.search(r" (\.L\d+)$", each.text):
            targets[each.address] = labels[match[1]]
        elif match := re.fullmatch(r"[^#]* ([0-9a-f]+)( <.*>)?", each.text):
            if each.arrow or match[2] or each.text.startswith("call"):
                targets[each.address] = int(match[1], 16)
    return targets


@pytest.mark.parametrize("cpu", ["aarch64", "armhf", "s390x", "i386"])
def test_tail_call_in_a_real_recording(box, cpu):
    root = need_shared(f"foreign/{cpu}/root")
    symbols = {name: address for name, address, _ in function_symbols(box, root / "opt/chain/chain")}
    jump = next(each for each in annotate_first(box, root / "opt/chain/chain", "tail_jumper") if each.arrow)
    assert jump.arrow == "↑" and jump.text.endswith(f" {symbols['tail_target']:x} <tail_target>")

    output = box.hotline("annotate", "-i", root.parent / "flat.data", "--symfs", root, "--prefix",
                         need_shared("foreign/src"), "--prefix-strip", 1, "leaf").stdout
    assert sum(each.costs[0] for each in instructions(output)) == pytest.approx(100, abs=0.1)
    assert "mix() in chain.c, inlined at chain.c:44" in output and "23   x ^= x >> 17;" in output


def test_all_of_libc_agrees_with_objdump(box):
    libc = Path(box.run("gcc", "-print-file-name=libc.so.6").stdout.strip()).resolve()
    theirs = objdump(box, libc, "-z", "-j", ".text")
    starts = re.findall(r"FDE .* pc=(\w+)\.\.", box.run("readelf", "--debug-dump=frames", "-wN", libc).stdout)
    make_up_stacks(box, libc, [[start] for start in (int(text, 16) for text in starts) if start in theirs])
    output = box.hotline("annotate", "--no-source", "--percent-limit", 0).stdout

    order = list(theirs)
    position = {address: i for i, address in enumerate(order)}
    count = 0
    for text in output.split("\n\n")[:-1]:
        listing = instructions(text)
        first = position[listing[0].address]
        addresses = order[first:first + len(listing)]
        if any(each.text.startswith("fwait") for each in listing):
            continue  # objdump joins it to the next instruction
        assert [each.address for each in listing] == addresses
        assert targets_of(listing) == {address: int(match[1], 16) for address in addresses
                                       if (match := re.fullmatch(r"[a-z ,]+ ([0-9a-f]+) <.*",
                                                                 theirs[address]))}
        count += len(listing)
    assert count > 0.95 * len(theirs)
    assert ".byte" not in output and "%zmm" in output


def test_syntax_and_bytes_that_do_not_decode(box):
    binary = assemble(box, "x86_64", "ld.lld", function(
        "subject", "vpaddd %zmm1, %zmm2, %zmm3\n.byte 0x06\nsetne %al\ncall *abs@GOTPCREL(%rip)\n"
                   "jg .+3\nlock incl (%rdi)\nmovsd (%rdi), %xmm0\n.byte 0x0f"))
    att = annotate_first(box, binary, "subject")
    assert [each.text for each in att[:3]] == ["vpaddd %zmm1, %zmm2, %zmm3", ".byte 0x06", "setne %al"]
    assert re.fullmatch(r"callq? \*0x\w+\(%rip\) # \w+ <abs@got>", att[3].text)
    assert att[4].text.startswith("jg ") and "<subject+0x" in att[4].text
    assert [each.text for each in att[-2:]] == ["movsd (%rdi), %xmm0", ".byte 0x0f"]
    assert annotate_first(box, binary, "subject", "-M", "intel")[0].text == "vpaddd zmm3, zmm2, zmm1"
    assert ": 62 f1 6d 48 fe d9 " in box.hotline("annotate", "--asm-raw").stdout


def test_att_names_tell_the_sizes_as_the_assembler_does(box):
    source = ["movzbl (%rax), %eax", "movswq %ax, %rax", "movslq (%rax), %rax", "cltq", "cqto",
              "lock incl (%rax)", "idivq (%rax)", "notb (%rax)", "neg %eax", "flds (%rax)", "fldl (%rax)",
              "fstpt (%rax)", "fildll (%rax)", "fistps (%rax)", "fldcw (%rax)", "fnstsw (%rax)",
              "fnstenv (%rax)"]
    binary = assemble(box, "x86_64", "ld.lld", function("subject", "\n".join(source)))
    assert [each.text for each in annotate_first(box, binary, "subject")] == source


def test_cpu_without_a_disassembler(box):
    binary = assemble(box, "riscv64", "ld.lld", function("subject", "nop"))
    make_up_stacks(box, binary, [[function_symbols(box, binary)[0][1]]])
    assert "--source-only" in box.hotline("annotate", "subject", status=1).stderr

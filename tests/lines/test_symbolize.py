"""The command's inputs and outputs."""

import json
import re
import shutil
import subprocess

import pytest
from support.environment import HOTLINE, PROGRAMS
from support.made_up import build_id_of
from support.symbolizers import code_addresses, function_symbols, llvm_frames


@pytest.fixture(scope="module")
def program(module_box):
    """Not position-independent, so that addresses and offsets differ."""
    return module_box.compile("my chain", "chain.c", flags=["-O2", "-g", "-no-pie"])


@pytest.fixture(scope="module")
def inlined(module_box, program):
    """An address in `inl`, and the text for it."""
    addresses = code_addresses(module_box, program)
    address, (inner, outer) = next(pair for pair in zip(addresses,
                                                        llvm_frames(module_box, program, addresses))
                                   if pair[1][0].function == "inl")
    start = next(start for name, start, _ in function_symbols(module_box, program) if name == "leaf")
    return address, (f"{address:#x} inl at {PROGRAMS}/spin.h:{inner.line}:{inner.column} (inlined)\n"
                     f"{address:#x} leaf+{address - start:#x} at {PROGRAMS}/chain.c:8:{outer.column}\n")


def test_arguments(box, program, inlined):
    address, text = inlined
    assert box.hotline("symbolize", program, hex(address), "5").stdout == text + "0x5 [unknown]\n"
    assert box.hotline("symbolize", "-e", program, f"{address:x}").stdout == text
    assert re.fullmatch(r"\w+ leaf\+\w+ at .*spin.h:.*\d\n",
                        box.hotline("symbolize", "--no-inline", program, hex(address)).stdout)


def test_offset_and_build_id(box, program, inlined):
    address, text = inlined
    build_id = build_id_of(box, program).hex()
    kept = box / ".debug" / ".build-id" / build_id[:2] / build_id[2:]
    assert "no file has" in box.hotline("symbolize", build_id, "1", status=1).stderr
    kept.mkdir(parents=True)
    shutil.copy(program, kept / "elf")
    offset = address - 0x400000
    assert box.hotline("symbolize", "--offset", build_id, hex(offset)).stdout == \
        text.replace(hex(address), hex(offset))


@pytest.mark.parametrize("form", ["{0}\n{0}\n", "address\r\n{0}\r\n\r\n  {0}  ",
                                  "# note\n{1}\t{0}\r{1} {0}\n"])
def test_standard_input_in_any_shape(box, program, inlined, form):
    address, text = inlined
    assert box.hotline("symbolize", program, input=form.format(hex(address), program)).stdout == text * 2


def test_each_line_is_answered_before_the_next_is_read(box, program, inlined):
    with box.start(HOTLINE, "symbolize", "--json", program, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                   text=True) as process:
        for _ in range(2):
            print(hex(inlined[0]), file=process.stdin, flush=True)
            frames = json.loads(process.stdout.readline())["frames"]
            assert [(frame["function"], frame["inlined"]) for frame in frames] == [("inl", True),
                                                                                   ("leaf", False)]


def test_bad_input(box, program):
    assert "not a hexadecimal" in box.hotline("symbolize", program, "leaf", status=2).stderr
    assert "'main'" in box.hotline("symbolize", program, input="1\nmain\n", status=1).stderr
    assert "no binary" in box.hotline("symbolize", input="1\n", status=2).stderr
    assert "limit" in box.hotline("symbolize", program, input="1" * 70000, status=1).stderr
    result = box.hotline("symbolize", input="gone 1\ngone 2\n", status=1)
    assert result.stdout == "0x1 [unknown]\n0x2 [unknown]\n" and result.stderr.count("gone") == 1


def test_a_byte_order_mark_is_no_part_of_the_first_line(box, program, inlined):
    address, _ = inlined
    result = box.hotline("symbolize", input=f"\N{BYTE ORDER MARK}{program} {address:x}\r\n")
    assert (result.stdout, result.stderr) == (box.hotline("symbolize", program, f"{address:x}").stdout, "")

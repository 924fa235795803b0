"""Naming an offset in a binary that is given by its path or its build ID."""

import re

from support.made_up import addresses_of, build_id_of
from support.symbolizers import code_addresses, llvm_frames


def places_by_offset(output):
    found = {}
    for offset, function, file, line in re.findall(r"^(0x\w+) (.*) (\S+):(\d+)", output, re.MULTILINE):
        found.setdefault(int(offset, 16), []).append((function, file, int(line)))
    return list(found.values())


def test_offsets_in_a_program_linked_elsewhere_are_named_as_llvm_does(box, example):
    linked_at = 0x400000
    flags = "-O2", "-g", "-no-pie", f"-Wl,-Ttext-segment={linked_at:x}"
    binary = box.compile("lines", "lines.c", flags=flags)
    addresses = code_addresses(box, binary)
    expected = {address: [place[:3] for place in places]
                for address, places in zip(addresses, llvm_frames(box, binary, addresses)) if places[0].line}
    assert any(len(places) > 1 for places in expected.values())
    output = box.run(example("symbolize"), binary, *(hex(address - linked_at) for address in expected)).stdout
    assert places_by_offset(output) == list(expected.values())


def test_build_id_is_found_in_the_store(box, installed, example, recording, chain):
    words = example("symbolize"), build_id_of(box, chain).hex(), hex(addresses_of(box, chain)["mid"])
    assert re.match(r"0x\w+ mid \S+/chain.c:\d+\n", installed.box.run(*words).stdout)
    assert "was not found" in box.run(*words, status=1).stderr


def test_names_are_demangled(box, example):
    (box / "shape.cc").write_text("namespace shape { int area(int side) { return side * side; } }\n")
    binary = box.compile("shape.so", box / "shape.cc", flags=("-shared", "-nostdlib"))
    offset = hex(addresses_of(box, binary)["_ZN5shape4areaEi"])
    output = box.run(example("symbolize"), binary, offset, "0").stdout
    assert output == f"{offset} shape::area ?:0\n0x0 ? ?:0\n"


def test_debug_file_alone_gives_no_wrong_name(box, example, chain):
    box.run("objcopy", "--only-keep-debug", chain, "chain.debug")
    offsets = map(hex, range(0, 0x2000, 8))
    output = box.run(example("symbolize"), "./chain.debug", *offsets).stdout
    assert {place for places in places_by_offset(output) for place in places} == {("?", "?", 0)}

"""A stripped Go program gives what llvm-symbolizer finds in the DWARF of the same program unstripped."""

import pytest
from support.environment import EXTRAS, PROGRAMS, need_extra
from support.symbolizers import code_addresses, function_symbols, hotline_frames, llvm_frames


def build(box, options, cgo):
    (box / "main.go").write_text((PROGRAMS / "inlining.go").read_text())
    (box / "c.go").write_text('package main\nimport "C"\n' if cgo else "package main\n")
    environment = {"GOCACHE": str(EXTRAS / "go-cache"), "CGO_ENABLED": str(int(cgo)), "CC": "gcc",
                   "GOFLAGS": ""}
    for output in (["-o", "full"], ["-o", "stripped", "-ldflags=-s -w"]):
        box.run(need_extra("conda/bin/go"), "build", *options, *output, "main.go", "c.go", env=environment,
                timeout=600)


def places(frames):
    return [[(frame.function, frame.file, frame.line) for frame in stack] for stack in frames]


@pytest.mark.parametrize("options, cgo", [([], False), (["-buildmode=pie"], True)])
def test_names_lines_and_inlined_calls(box, options, cgo):
    build(box, options, cgo)
    start, size = next((address, size) for name, address, size in function_symbols(box, box / "full")
                       if name == "main.work")
    addresses = list(range(start, start + size))
    theirs = places(llvm_frames(box, box / "full", addresses))
    assert ["main.inner", "main.outer", "main.work"] in ([name for name, _, _ in stack] for stack in theirs)
    assert places(hotline_frames(box, box / "stripped", addresses)) == theirs
    assert places(hotline_frames(box, box / "full", addresses)) == theirs

    # The table spells generic functions' names differently, and has nothing on C code.
    addresses = code_addresses(box, box / "full")
    pairs = [(ours, other) for ours, other in zip(hotline_frames(box, box / "stripped", addresses),
                                                  llvm_frames(box, box / "full", addresses))
             if (other[-1].file or "").endswith(".go")]
    same = sum([frame[1:3] for frame in ours] == [frame[1:3] for frame in other] for ours, other in pairs)
    assert same >= 0.99 * len(pairs) > 1000

"""Stacks that are hard to unwind, and the verdict on each."""

import shutil

import pytest

from support.script_text import parse_samples, share_with_stack
from support.stacks import End, assert_stacks, follows, record_stacks, stacks_in

SHAPES = {
    "ends_in_call": ["leaf", "never_returns", "ends_in_call", "main"],
    "signalled": ["leaf", "handler", ..., "signalled", "main"],
    "realigned": ["leaf", "realigned", "main"],
    "large_frame": ["leaf", "large_frame", "main"],
    "called_back": ["leaf", "compare", ..., "called_back", "main"],
    "in_thread": ["leaf", "thread_main"],
    "in_clone": ["leaf", "clone_main"],
    "in_coroutine": ["leaf", "coroutine_main", "__start_context"],
    "in_child": ["leaf", "in_child", "main"],
    "return_in_register": ["leaf", "reuses_register", "return_in_register", "main"],
    "by_expression": ["leaf", "by_expression", "main"],
    "through_jit": ["leaf", "[unknown]", "run_generated", "through_jit", "main"],
}


@pytest.mark.parametrize("shape", SHAPES)
def test_whole(box, shapes, shape):
    assert_stacks(record_stacks(box, shapes, shape, 20), SHAPES[shape])


@pytest.fixture(scope="module")
def shapes_32(module_box):
    return module_box.compile("shapes32", "stacks/shapes.c", flags=["-O2", "-m32"])


@pytest.mark.parametrize("shape", ["signalled", "realigned", "in_thread"])
def test_whole_in_32_bits(box, shapes_32, shape):
    assert_stacks(record_stacks(box, shapes_32, shape, 20), SHAPES[shape])


@pytest.mark.parametrize("program", ["shapes", "shapes_32"])
def test_vdso(box, request, program):
    stacks = record_stacks(box, request.getfixturevalue(program), "in_vdso", 20)
    inside = [stack for stack in stacks if "vdso" in stack.sample.frames[0].dso]
    assert len(inside) >= 10
    assert all(stack.end == End.WHOLE and follows(stack.names, [..., "in_vdso", "main"]) for stack in inside)


def test_signal_frame_is_named(box, shapes):
    assert_stacks(record_stacks(box, shapes, "signalled", 20), ["leaf", "handler", "__restore_rt"])


def test_handler_on_another_stack_is_marked_as_cut(box, shapes):
    assert_stacks(record_stacks(box, shapes, "on_other_stack", 20), ["leaf", "handler"], [End.OTHER_STACK])


def test_code_with_no_tables_and_no_frame_is_marked_as_cut(box, shapes):
    hot = stacks_in(record_stacks(box, shapes, "through_frameless_jit", 20), "leaf")
    assert {(len(stack.names), stack.end) for stack in hot} == {(2, End.NO_TABLES)}


def test_program_that_deletes_itself(box, shapes):
    shutil.copy(shapes, box / "doomed")
    assert_stacks(record_stacks(box, "./doomed", "deletes_itself", 100), ["leaf", "deletes_itself", "main"])


def test_library_swapped_at_one_address(box, shapes):
    for name in "first", "second":
        box.compile(f"{name}.so", "stacks/library.c", flags=["-O2", "-shared", "-fPIC", f"-DNAME=in_{name}"])
    first_address, second_address = box.run(shapes, "swaps_library", 0).stdout.split()
    assert first_address == second_address

    hot = stacks_in(record_stacks(box, shapes, "swaps_library", 20), "leaf")
    assert all(stack.end == End.WHOLE for stack in hot)
    callers = [stack.names[1] for stack in hot]
    assert callers == sorted(callers) and set(callers) == {"in_first", "in_second"}


@pytest.mark.parametrize("flags", [[], ["-m32"]])
def test_frame_pointer_mode_keeps_the_caller_of_a_frameless_leaf(box, flags):
    box.compile("program", "stacks/leaves.c", flags=["-O2", "-fno-builtin", "-fno-omit-frame-pointer",
                                                     "-momit-leaf-frame-pointer", *flags])
    stacks = record_stacks(box, "./program", options=["-F", "4000", "--call-graph", "fp"])
    assert_stacks(stacks, ["frameless", "mid", "top", "main"], [End.UNCHECKED])
    assert_stacks(stacks, ["mid", "top", "main"], [End.UNCHECKED])


def test_perfs_own_dwarf_recording(box, shapes):
    box.perf("record", "-o", "perf.data", "-N", "--no-bpf-event", "-e", "cpu-clock:u", "-F", "2000",
             "--call-graph", "dwarf", shapes, "realigned", 20)
    samples = parse_samples(box.hotline("script", "--no-inline").stdout)
    assert share_with_stack(samples, SHAPES["realigned"]) >= 0.99

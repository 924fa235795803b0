"""Stacks that go on beyond the bytes that the kernel copies, with default settings."""

import pytest

from support.stacks import End, assert_stacks, record_stacks, stacks_in


def test_unwritten_frame(box, shapes):
    stacks = record_stacks(box, shapes, "unwritten_frame", 150, options=[])
    assert_stacks(stacks, ["leaf", "unwritten_frame", "main"], [End.WHOLE, End.RECONSTRUCTED])
    assert stacks_in(stacks, "leaf")[-1].end == End.WHOLE


def test_deep_recursion(box, shapes):
    stacks = record_stacks(box, shapes, "deep", 200, options=[])
    assert_stacks(stacks, ["leaf", *["recurse"] * 600, "deep", "main", ..., "_start"], [End.RECONSTRUCTED])


def test_recursion_that_is_entered_again_and_again(box, shapes):
    stacks = record_stacks(box, shapes, "deep_again", 300, options=[])
    assert_stacks(stacks, ["descend", ..., "deep_again", "main"], [End.WHOLE, End.RECONSTRUCTED], share=0.8)


def test_raw_stacks_beyond_the_dump_are_marked_as_cut(box, shapes):
    box.hotline("record", "--raw-stacks", "-e", "cpu-clock:u", shapes, "deep", 30)
    assert "% cut" in box.hotline("report", "--stdio", "-g", "none").stdout


@pytest.fixture(scope="module")
def two_callers(module_box):
    return module_box.compile("two_callers", "stacks/two_callers.c", flags=["-O2"])


@pytest.mark.parametrize("turn_ms, least_reconstructed", [(100, 0.3), (1, 0)])
def test_two_callers_in_turn_are_not_confused(box, two_callers, turn_ms, least_reconstructed):
    stacks = record_stacks(box, two_callers, turn_ms, 600, options=[])
    hot = stacks_in(stacks, "leaf_a") + stacks_in(stacks, "leaf_b")
    wrong_caller = {"leaf_a": "caller_b", "leaf_b": "caller_a"}
    wrong = [stack for stack in hot if wrong_caller[stack.names[0]] in stack.names]
    assert len(wrong) < 0.01 * len(hot)
    for stack in hot:
        assert stack.end in ([End.RECONSTRUCTED] if "main" in stack.names else [End.UNSTABLE, End.DUMP_ENDED])
    assert sum(stack.end == End.RECONSTRUCTED for stack in hot) >= least_reconstructed * len(hot)

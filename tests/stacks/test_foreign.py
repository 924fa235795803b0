"""Recordings made on other CPUs, of a program whose stacks are known."""

import pytest

from support.environment import need_shared
from support.script_text import parse_samples, share_with_stack

RECORDINGS = ["aarch64/dwarf", "aarch64/fp", "aarch64/pac-dwarf", "aarch64/pac-fp", "armhf/dwarf",
              "armhf/dwarf-exidx", "i386/dwarf", "s390x/dwarf", "s390x/dwarf-4096"]


def arguments(recording):
    path = need_shared(f"foreign/{recording}.data")
    return ["-i", path, "--symfs", path.parent / "root", "--no-inline"]


@pytest.mark.parametrize("recording", RECORDINGS)
def test_known_stacks(box, recording):
    samples = parse_samples(box.hotline("script", *arguments(recording)).stdout)
    assert share_with_stack(samples, ["leaf", "middle", "outer", "main"]) >= 0.95
    assert share_with_stack(samples, ["middle", "outer", "main"]) >= 0.95
    assert share_with_stack(samples, ["tail_target", "main"]) >= 0.95


def test_stack_that_ends_in_a_missing_library_is_not_whole(box):
    report = box.hotline("report", "--stdio", "-g", "none", *arguments("aarch64/dwarf")).stdout
    assert " 0.0% of stacks whole" in report

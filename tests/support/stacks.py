"""The stacks of a recording, each with the recorder's verdict on how it ended."""

import enum
import struct
from typing import NamedTuple

from support.script_text import parse_samples

SAMPLE_RECORD = 9


class End(enum.IntEnum):
    """Bits 8 to 11 of a sample's `misc`, as docs/file-format.md gives them."""
    UNCHECKED, WHOLE, RECONSTRUCTED, DUMP_ENDED, NO_TABLES, NO_FILE, UNMAPPED, BAD_RULE = range(8)
    NO_REGISTERS, TOO_DEEP, OTHER_STACK, UNSTABLE, NEVER_ARRIVED = range(8, 13)


class Stack(NamedTuple):
    names: list  # innermost first, without the kernel's frames
    end: End
    sample: object


def verdicts(path):
    data = path.read_bytes()
    offset, size = struct.unpack_from("=QQ", data, 40)
    end = offset + size
    while offset < end:
        kind, misc, size = struct.unpack_from("=IHH", data, offset)
        if kind == SAMPLE_RECORD:
            yield End(misc >> 8 & 15)
        offset += size


def read_stacks(box, path="perf.data"):
    samples = parse_samples(box.hotline("script", "--no-inline", "-i", path).stdout)
    ends = list(verdicts(box / path))
    assert len(ends) == len(samples)
    return [Stack([frame.name for frame in sample.frames if frame.address >> 63 == 0], end, sample)
            for sample, end in zip(samples, ends)]


def record_stacks(box, *command, options=("-F", "4000"), **run_options):
    box.hotline("record", "-e", "cpu-clock:u", *options, "--", *command, **run_options)
    return read_stacks(box)


def stacks_in(stacks, function):
    """Those that were sampled in `function` itself."""
    hot = [stack for stack in stacks if stack.names[:1] == [function]]
    assert len(hot) >= 10, f"only {len(hot)} of {len(stacks)} samples are in {function}"
    return hot


def follows(names, pattern):
    """Whether `names` begins as `pattern` does, in which ... stands for any frames of a library."""
    if ... not in pattern:
        return names[:len(pattern)] == pattern
    gap = pattern.index(...)
    return follows(names, pattern[:gap]) and any(
        follows(names[start:], pattern[gap + 1:]) for start in range(gap, len(names) + 1))


def assert_stacks(stacks, pattern, ends=(End.WHOLE,), share=0.99):
    hot = stacks_in(stacks, pattern[0])
    wrong = [stack for stack in hot if not follows(stack.names, pattern) or stack.end not in ends]
    assert len(wrong) <= (1 - share) * len(hot), (
        f"{len(wrong)} of {len(hot)} are like {wrong[0].end.name} {wrong[0].names[:12]}")

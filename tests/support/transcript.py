"""Compares the output that a page shows with that of a real run.

A line of `...` stands for any lines. Every other line must be there, in order, and no others. Names, line
numbers and values must be the same; shares must be near; what chance or the machine decides may differ.
"""

import re

SHARE = re.compile(r"(?<![=\w.])\d+\.\d\d?(?![\w.])")
SHARE_TOLERANCE = 20

# Where a sample lands in a loop depends on the CPU, and the loop's registers on the compiler.
INSTRUCTION = re.compile(r"^[\d.%\s┌│└─▸]*\b[0-9a-f]{4}\s+[↑↓]?\s+([a-z]+)\b.*")
VARYING = [(re.compile(pattern), replacement) for pattern, replacement in [
    (r"\d+ \[\d+\] +[\d.]+:", "TASK"),
    (r"\([0-9a-f]{8,}( <- [0-9a-f]+)?\)|0x[0-9a-f]{16}", "ADDRESS"),
    (r"\b[\d.]+ ([num]?s|MB)\b", "AMOUNT"),
    (r"(?<=\s)0(?=\s+(0|[+-]?AMOUNT)\s)", "AMOUNT"),
    (r"\b\d+ (samples?|files)\b", "COUNT"),
    (r"\b(cpu-clock|cycles)(:u)?", "EVENT"),
    (r"\.L\d+", "LABEL"),
    (r"(?<=of stacks whole).*", ""),  # a sample inside exec() has a cut stack
    (r"[█-▏│]", ""),
]]
# These tell of the machine. A page shows one only where it is the subject.
REMARKS = ("hotline: warning: there are no hardware counters", "hotline: warning: sampling through ptrace")


def steady(line):
    """The line's words without what varies, and its shares."""
    line = INSTRUCTION.sub(r"INSTRUCTION \1", line)
    for pattern, replacement in VARYING:
        line = pattern.sub(replacement, line)
    return SHARE.sub("SHARE", line).split(), [float(share) for share in SHARE.findall(line)]


def is_near(shown, real):
    # A growth of several times is itself uncertain by several times.
    return abs(shown - real) <= SHARE_TOLERANCE or min(shown, real) > 100


def is_same(shown, real):
    (shown_words, shown_shares), (real_words, real_shares) = steady(shown), steady(real)
    return shown_words == real_words and all(map(is_near, shown_shares, real_shares))


def first_difference(shown_text, real_text):
    """None if they agree."""
    real = [line for line in real_text.splitlines() if line.strip()]

    def past_remarks(places):
        places = set(places)
        for place, line in enumerate(real):
            if place in places and line.startswith(REMARKS):
                places.add(place + 1)
        return places

    places = past_remarks({0})  # where in `real` the next line may be
    for line in filter(str.strip, shown_text.splitlines()):
        if line == "...":
            places = set(range(min(places), len(real) + 1))
            continue
        places = past_remarks(at + 1 for at in places if at < len(real) and is_same(line, real[at]))
        if not places:
            return f"the run has no line like: {line}"
    return None if len(real) in places else f"the page leaves out: {real[max(places)]}"

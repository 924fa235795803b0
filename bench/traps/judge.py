"""Compares answers with the truth. These functions never learn which tool they judge."""

import collections
import enum
import re
import struct
from typing import NamedTuple, Optional, Sequence

from traps.answers import BrokenTrial, Probing, Profile, Stack

# The rest is room for the samples in the loader and in the clock that ends each loop.
LEAST_RIGHT_SHARE = 0.9
LEAST_SAMPLES = 10
# In a true stack, which is otherwise a regular expression for each name:
ANY_FRAMES = "..."
NO_NAME = ""

NOTICE_OF_CUT = re.compile(r"% cut|truncat|unwind: .* not supported", re.I)
NOTICE_OF_NO_NAME = re.compile(
    r"has changed|not found|no symbols|mismatch|debug file alone|error|\(deleted\)", re.I)
NOTICE_OF_DOUBT = re.compile(r"% ambiguous")


class Kind(enum.Enum):
    RIGHT = "right"
    ANNOUNCED = "missing, and says so"
    MISSING = "missing"
    DOUBTED = "wrong, and says that it may be"
    WRONG = "wrong"
    NO_FEATURE = "no such feature"


class Verdict(NamedTuple):
    kind: Kind
    words: str = ""


def gap(words: str, is_announced: object) -> Verdict:
    return Verdict(Kind.ANNOUNCED if is_announced else Kind.MISSING, words)


def worst(*verdicts: Verdict) -> Verdict:
    return max(verdicts, key=lambda verdict: list(Kind).index(verdict.kind))


def is_named(name: Optional[str], truth: str) -> bool:
    return bool(re.fullmatch(truth, name or NO_NAME))


def judge_stack(stack: Stack, truth: Sequence[str], said: str) -> Verdict:
    """The first thing that is amiss, from the innermost frame outwards."""
    names = [frame.name for frame in stack]
    at = 0
    for index, expected in enumerate(truth):
        if expected == ANY_FRAMES:
            while at < len(names) and not is_named(names[at], truth[index + 1]):
                at += 1
        elif at < len(names) and is_named(names[at], expected):
            at += 1
        else:
            return judge_fault(names, at, truth[index:], said + (stack[0].file if stack else ""))
    return Verdict(Kind.RIGHT)


def judge_fault(names: list[Optional[str]], at: int, rest: Sequence[str], said: str) -> Verdict:
    if not names:
        return gap("an empty stack", NOTICE_OF_CUT.search(said))
    if at == 0 and not names[0]:
        return gap("no name", NOTICE_OF_NO_NAME.search(said))
    if not any(names[at:]):
        known = [name for name in names if name]
        end = f"{len(known)} frames" if len(known) > 10 else f"`{known[-1]}`"
        return gap(f"cut after {end}", NOTICE_OF_CUT.search(said))
    if not names[at]:
        return gap(f"no name for the caller of `{names[at - 1]}`", NOTICE_OF_NO_NAME.search(said))
    if any(is_named(names[at], later) for later in rest[1:] if later != ANY_FRAMES):
        return gap(f"skips `{rest[0]}`", False)
    return Verdict(Kind.DOUBTED if NOTICE_OF_DOUBT.search(said) else Kind.WRONG,
                   f"shows `{names[at]}`" + (f" as the caller of `{names[at - 1]}`" if at else ""))


def prevailing(verdicts: list[Verdict]) -> Verdict:
    """One verdict from those on each sample: right, or else the commonest fault."""
    if len(verdicts) < LEAST_SAMPLES:
        raise BrokenTrial(f"only {len(verdicts)} samples to judge")
    faults = collections.Counter(verdict for verdict in verdicts if verdict.kind != Kind.RIGHT)
    if faults.total() <= (1 - LEAST_RIGHT_SHARE) * len(verdicts):
        return Verdict(Kind.RIGHT)
    fault = faults.most_common(1)[0][0]
    share = faults.total() / len(verdicts)
    if share >= LEAST_RIGHT_SHARE:
        return fault
    return Verdict(fault.kind, f"{fault.words} ({share:.0%} of samples)")


def judge_stacks(profile: Profile, truth: Sequence[str]) -> Verdict:
    return prevailing([judge_stack(stack, truth, profile.said) for stack in profile.stacks])


def judge_lines(profile: Profile, truth: str) -> Verdict:
    """Of each sample's innermost frame."""
    def judge_line(line: str) -> Verdict:
        if re.fullmatch(truth, line):
            return Verdict(Kind.RIGHT)
        return Verdict(Kind.WRONG, f"shows `{line}`") if line else gap("no line", False)

    return prevailing([judge_line(stack[0].line if stack else "") for stack in profile.stacks])


def judge_probing(probing: Probing, truth: Sequence[float]) -> Verdict:
    """The program passes the probe's one place once, with these values. Any base will do for an integer."""
    def number(text: str) -> float:
        return int(text, 16) if text.startswith("0x") else float(text)

    if probing.refused:
        return gap("refused", probing.said)
    if len(probing.hits) != 1:
        return Verdict(Kind.WRONG, f"{len(probing.hits)} hits for one call, from {probing.places} probes")
    [fields] = probing.hits
    values = [number(text) for text in fields.values()]
    if values == [int.from_bytes(struct.pack(">d", value), "big") for value in truth]:
        return gap("shows only its bits, in hexadecimal", False)
    if values != list(truth):
        return Verdict(Kind.WRONG, f"shows `{' '.join(fields.values())}` for {', '.join(map(str, truth))}")
    if probing.places != 1:
        return Verdict(Kind.WRONG, f"the right value, but probes in {probing.places} places")
    return Verdict(Kind.RIGHT)

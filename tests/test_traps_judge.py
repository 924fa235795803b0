"""The judge of `make traps` tells each kind of fault from the others, and gives no verdict on too little."""

import pytest

from traps.answers import BrokenTrial, Frame, Probing, Profile
from traps.judge import ANY_FRAMES, Kind, judge_lines, judge_probing, judge_stacks

TRUTH = ["leaf", "mid", ANY_FRAMES, "main"]


def stacks(names, count=20):
    return [[Frame(None if name == "?" else name) for name in names.split()]] * count


@pytest.mark.parametrize("names, said, kind, words", [
    ("leaf mid main _start", "", Kind.RIGHT, ""),
    ("leaf mid ? qsort main", "", Kind.RIGHT, ""),
    ("leaf mid qsort ?", "", Kind.MISSING, "cut after `qsort`"),
    ("leaf", "100.0% cut", Kind.ANNOUNCED, "cut after `leaf`"),
    ("", "", Kind.MISSING, "an empty stack"),
    ("? mid main", "", Kind.MISSING, "no name"),
    ("? mid main", "program has changed", Kind.ANNOUNCED, "no name"),
    ("leaf ? main", "", Kind.MISSING, "no name for the caller of `leaf`"),
    ("leaf main", "", Kind.MISSING, "skips `mid`"),
    ("leaf other main", "100.0% cut", Kind.WRONG, "shows `other` as the caller of `leaf`"),
    ("leaf2 mid main", "50.0% ambiguous", Kind.DOUBTED, "shows `leaf2`"),
])
def test_stacks(names, said, kind, words):
    assert judge_stacks(Profile(stacks(names), said), TRUTH) == (kind, words)


def test_a_few_strays_are_forgiven_and_more_are_counted():
    right = stacks("leaf mid main", 30)
    assert judge_stacks(Profile(right + stacks("dl_main", 2), ""), TRUTH).kind == Kind.RIGHT
    assert judge_stacks(Profile(right + stacks("other", 10), ""), TRUTH) == (
        Kind.WRONG, "shows `other` (25% of samples)")


def test_too_few_samples_are_no_verdict():
    with pytest.raises(BrokenTrial):
        judge_stacks(Profile(stacks("other", 3), ""), TRUTH)


@pytest.mark.parametrize("line, kind", [("a.c:7", Kind.RIGHT), ("a.c:70", Kind.WRONG), ("", Kind.MISSING)])
def test_lines(line, kind):
    assert judge_lines(Profile([[Frame("leaf", line=line)]] * 20, ""), r"a\.c:7").kind == kind


@pytest.mark.parametrize("probing, kind", [
    (Probing("", places=1, hits=[{"x": "0x28"}]), Kind.RIGHT),
    (Probing("", places=1, hits=[{"x": "41"}]), Kind.WRONG),
    (Probing("", places=1, hits=[{"x": "0x4044000000000000"}]), Kind.MISSING),
    (Probing("", places=2, hits=[{"x": "40"}]), Kind.WRONG),
    (Probing("", places=1, hits=[]), Kind.WRONG),
    (Probing("no such variable", refused=True), Kind.ANNOUNCED),
])
def test_probes(probing, kind):
    assert judge_probing(probing, [40]).kind == kind

"""A file that cannot be read, or that shrinks while it is mapped, never passes for one with less in it."""

import dataclasses
import errno
import os

import pytest

from support.recorder import samples_of
from support.sabotaged_commands import assert_nothing_is_half_written, comparable, words_of

LOSS = "was truncated, or could not be read, while it was in use"


@pytest.mark.parametrize("name", ["lines", "call graph", "jit", "annotate", "html", "imports", "inject",
                                  "archive", "unpack", "store"])
def test_a_failed_read_is_told(sabotage, name):
    saboteur = sabotage(words_of(name))
    unharmed = comparable(saboteur.run())

    def judge(strike, outcome):
        outcome = comparable(outcome)
        if outcome != unharmed:
            assert outcome.status in (0, 1) and os.strerror(errno.EIO) in outcome.stderr, "not told"
            assert outcome.status == 1 or name in ("jit", "annotate", "html"), "only names or source may lack"
        if outcome.status:
            assert_nothing_is_half_written(outcome, unharmed, saboteur.earlier)

    saboteur.sweep(saboteur.strikes("read", [errno.EIO], 2), judge)


@pytest.mark.parametrize("words, victim", [
    ("symbolize victim 0x1060 0x1190 0x11c0", "values"),
    ("symbolize victim 0x1060 0x1190 0x11c0", "chain"),
    ("probe -x victim -V locals:7", "values"),
])
def test_a_binary_that_is_truncated_at_any_moment(sabotage, workshop, words, victim):
    path, contents = workshop / "victim", (workshop / victim).read_bytes()
    saboteur = sabotage(words.split(), prepare=lambda: path.write_bytes(contents))
    unharmed = saboteur.run()

    def judge(strike, outcome):
        if outcome != unharmed:
            assert outcome.status == 1 and not outcome.stdout, "wrong status"
            assert outcome.stderr.endswith((f"{path} {LOSS}\n", "victim: not an ELF file\n")), "wrong reason"

    strikes = [dataclasses.replace(strike, stays=False, cut=path)
               for strike in saboteur.strikes("alloc", [0], 6)]
    saboteur.sweep(dict.fromkeys(strikes), judge)


# The second run's samples wait in the buffer until its program is gone. They fall in another function, whose
# unwind entry has yet to be read.
REBUILD = """./either; while ! grep -q either /proc/$PPID/maps; do ./either; done
    kill -STOP $PPID; ./either second; : > either; kill -CONT $PPID; ./chain 30"""


@pytest.fixture
def rebuilding(box, workshop):
    (box / "chain").symlink_to(workshop / "chain")
    box.compile("either", "either.c")
    return "-e", "cpu-clock:u", "sh", "-c", REBUILD


def test_the_recorder_outlives_a_truncated_binary(box, rebuilding):
    assert f"warning: {box / 'either'} {LOSS}" in box.hotline("record", *rebuilding).stderr
    assert sum(sample.comm == "chain" for sample in samples_of(box)) > 5


def test_top_outlives_a_truncated_binary(box, rebuilding):
    result = box.hotline("top", "--stdio", *rebuilding)
    assert f"warning: {box / 'either'} {LOSS}" in result.stderr and " leaf" in result.stdout

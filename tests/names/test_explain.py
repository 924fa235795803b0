"""explain gives each limit with its share, the places tried and the cure."""

import re

import pytest

from support.environment import need_extra
from support.made_up import BASE, MadeUp, addresses_of, build_id_of
from support.perf_bytes import CALLCHAIN, USER
from support.stacks import End


def findings(box, *options):
    """Each finding's share and text, in the order printed."""
    blocks = box.hotline("explain", *options).stdout.split("\n\n")[1:]
    return [(float(match[1]), block) for block in blocks if (match := re.match(r" *([\d.]+)%", block))]


def about(box, words, *options):
    [found] = [(share, text) for share, text in findings(box, *options) if words in text.splitlines()[0]]
    return found


@pytest.fixture(scope="module")
def chain(module_box):
    return module_box.compile("chain", "chain.c")


def test_images_by_cost(box, chain):
    leaf = BASE + addresses_of(box, chain)["leaf"]
    box.run("strip", "-o", "stripped", chain)
    box.run("strip", "-g", "-o", "lineless", chain)
    recording = MadeUp()
    for path, build_id, count in (("/gone", b"\x12" * 20, 1), (box / "stripped", build_id_of(box, chain), 4),
                                  (box / "lineless", build_id_of(box, chain), 2), (chain, b"\x34" * 20, 3)):
        recording.map(path, build_id=build_id).hit(*[leaf] * count)
    recording.write(box)
    expected = [(100, "no stacks", "hotline record"),
                (40, "it is stripped", "buildid-cache --add DEBUG_FILE"),
                (30, f"{chain} (another build)", "hotline archive"), (20, "no source lines", "`-g`"),
                (10, "/usr/lib/debug/.build-id/12/1212", "buildid-cache --add FILE")]
    found = findings(box)
    assert [share for share, _ in found] == [share for share, _, _ in expected]
    for (_, text), (_, evidence, cure) in zip(found, expected):
        assert evidence in text and cure in text.split("cure:")[1]
    assert len(findings(box, "--percent-limit", "25")) == 3


def with_stacks(box, chain, ends, lost=0):
    recording, at = MadeUp(), addresses_of(box, chain)
    recording.fields |= CALLCHAIN
    recording.map(chain, build_id=build_id_of(box, chain))
    for end in ends:
        stack = recording.words(3, USER, BASE + at["leaf"], BASE + at["mid"] + 5)
        recording.add(recording.sample(recording.time, BASE + at["leaf"], stack, misc=2 | end << 8))
    recording.add(recording.record(2,
                                   recording.words(0, lost) + recording.trailer(recording.time))).write(box)


def test_lost_samples(box, chain):
    with_stacks(box, chain, [End.UNCHECKED] * 3, lost=1)
    share, text = about(box, "samples were lost")
    assert share == 25 and "hotline record -m" in text


def test_cut_stacks(box):
    program = box.compile("chain", "chain.c")
    box.hotline("record", "-F", "4000", "-e", "cpu-clock:u", "--raw-stacks", "--call-graph", "dwarf,8",
                program, "30")
    share, text = about(box, "stacks are cut")
    assert share > 80 and "deeper than the dump" in text and "--call-graph dwarf," in text


def test_code_without_unwind_tables_is_named_as_the_cause(box):
    program = box.compile("chain", "chain.c", flags=("-O2", "-fno-asynchronous-unwind-tables"))
    box.hotline("record", "-F", "4000", "-e", "cpu-clock:u", program, "30")
    share, text = about(box, f"stacks are cut in {program}")
    assert share > 80 and "-fasynchronous-unwind-tables" in text


def test_a_missing_split_debug_file(box):
    program = box.compile("chain", "chain.c", flags=("-O2", "-g", "-gsplit-dwarf"))
    MadeUp().map(program).hit(BASE + addresses_of(box, program)["leaf"]).write(box)
    (box / "chain.dwo").unlink()
    assert "chain.dwo is missing" in about(box, "incomplete lines")[1]


@pytest.mark.parametrize("runtime, flag", [("node", "--perf-basic-prof"), ("java", "-XX:+DumpPerfMapAtExit"),
                                           ("other", "/tmp/perf-PID.map")])
def test_a_runtime_that_gave_no_names(box, runtime, flag):
    recording = MadeUp()
    recording.records = [recording.comm(runtime)]
    recording.map("//anon").hit(BASE).write(box)
    assert flag in about(box, "no names")[1].split("cure:")[1]


def test_python_without_its_flag(box):
    box.hotline("record", "-F", "4000", need_extra("conda/bin/python3"), "-c", "sum(i for i in range(10**6))")
    assert "python -X perf" in about(box, "Python's own functions")[1]


def test_names_stay_text(box):
    MadeUp().map("/evil\x1b[2J").hit(BASE).write(box)
    assert "\x1b" not in box.hotline("explain").stdout


def test_an_empty_recording(box):
    MadeUp().write(box)
    assert "no samples" in box.hotline("explain").stdout

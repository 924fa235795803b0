"""`script` prints what perf prints."""

import re

import pytest

from support.environment import need_shared

STACK_MODES = {"flat": [], "fp": ["-g"], "dwarf": ["--call-graph", "dwarf"]}


@pytest.fixture(scope="module")
def recorded(module_box):
    module_box.compile("chain", "chain.c", flags=["-O2", "-g", "-fno-omit-frame-pointer"])
    recordings = {**STACK_MODES, "rich": ["-d", "-W", "--sample-cpu", "--user-regs=ax,sp", "-k", "mono"]}
    for name, options in recordings.items():
        module_box.perf("record", "--no-bpf-event", "-e", "cpu-clock:u", *options, "-o", name, "./chain", 30)
    return module_box


def in_our_program(text):
    """The samples taken in `leaf`, less their frames in libc: perf has other names for some of those."""
    samples = text.split("\n\n") if "\n\t" in text else re.split(r"\n(?=\s*chain )", text)
    kept = [re.sub(r"\t.*__libc_start.*\n?(  \S+:\d+.*\n?)?", "", sample) for sample in samples
            if " leaf" in sample and "clock_gettime" not in sample]
    assert len(kept) > 20
    return kept


def both(box, *options):
    return [tool("script", *options).stdout for tool in (box.hotline, box.perf)]


@pytest.mark.parametrize("mode", STACK_MODES)
@pytest.mark.parametrize("options", [["--no-inline"], ["-G"], ["-F", "+pid,-period", "--ns", "--no-inline"],
                                     ["-F", "comm,ip,sym", "--no-inline", "--max-stack", "3"]])
def test_samples(recorded, mode, options):
    ours, theirs = both(recorded, "-i", mode, *options)
    assert in_our_program(ours) == in_our_program(theirs)


@pytest.mark.parametrize("options", [[], ["-F", "+srcline"], ["-F", "+srcline", "--full-source-path"]])
def test_inlined_frames_and_lines(recorded, options):
    ours, theirs = both(recorded, "-i", "dwarf", "--max-stack", 4, *options)
    assert " (inlined)" in ours
    assert in_our_program(ours) == in_our_program(theirs)


@pytest.mark.parametrize("options", [
    ["-F", "pid"], ["-F", "tid,time", "--reltime"], ["-F", "time", "--deltatime"], ["-F", "-ip"],
    ["-F", "cpu,misc,tod,event,ip,dso"], ["-F", "addr,data_src,weight,ip,uregs"],
    ["-F", "sw:tid", "-F", "hw:ip"],
    ["-F", "comm,tid,time,ip", "--show-mmap-events", "--show-task-events"],
    ["-F", "time", "--time", "0%-10%,50%-70%"], ["-F", "ip", "--symbols", "leaf", "--dsos", "chain"],
    ["-F", "tid,time", "--comms", "other,chain", "--cpu", "0-1"],
])
def test_fields_and_filters(recorded, options):
    ours, theirs = both(recorded, "-i", "rich", *options)
    assert ours and ours == theirs


def test_times_in_seconds_include_both_ends(recorded):
    times = recorded.hotline("script", "-i", "flat", "-F", "time", "--ns").stdout.replace(":", "").split()
    kept = recorded.hotline("script", "-i", "flat", "-F", "time", "--ns", "--time", f"{times[3]},{times[7]}")
    assert kept.stdout.replace(":", "").split() == times[3:8]


@pytest.mark.parametrize("name, options", [
    ("quipper-branch-4.14", ["--show-mmap-events", "-F", "ip,brstack"]),
    ("quipper-branch-stack-hw-index", ["--show-mmap-events", "-F", "ip,brstack"]),
    ("autofdo-lbr-3.3", ["--show-mmap-events", "-F", "ip,brstack"]),
    ("quipper-branch-4.14", ["-F", "brstacksym,dso"]),
    ("quipper-branch-4.14", ["-F", "brstackoff", "--time", "12631.2464,"]),
    # At first the branch stack is empty, and perf shows the bytes that follow the sample as a frame.
    ("perfparser-vector-gcc-lbr", ["--time", "7037283.205,"]),
    ("perfparser-vector-gcc-lbr", ["--time", "7037283.205,", "--show-mmap-events", "-F", "ip,brstack"]),
    ("quipper-weight-struct", []),
    ("quipper-lost-samples-4.4", ["--show-lost-events"]),
    ("quipper-callgraph-3.8", ["-F", "comm,pid,tid,time,ip"]),
    ("quipper-group-desc-4.14", ["--show-task-events"]),
    ("quipper-ctx-switch-namespaces-4.14", ["--show-switch-events"]),
    ("perfparser-probe-file", []),
])
def test_public_recordings(box, name, options):
    path = need_shared(f"corpus/{name}.data")
    ours, theirs = both(box, "-f", "-i", path, "--symfs", box.path, "--kallsyms", "/dev/null", *options)
    assert ours and ours.splitlines() == theirs.splitlines()


@pytest.mark.parametrize("options, status, words", [
    (["-F", "cpu"], 1, "Samples for 'cpu-clock:u' event do not have CPU attribute set. Cannot print 'cpu'"),
    (["-F", "colour"], 2, "the field 'colour' is not supported"),
    (["-F", "ip,+sym"], 2, "not both"),
    (["--time", "5,4"], 2, "START before END"),
    (["--cpu", "0"], 1, "--sample-cpu"),
])
def test_refusals(recorded, options, status, words):
    result = recorded.hotline("script", "-i", "flat", *options, status=status)
    assert words in result.stderr and not result.stdout

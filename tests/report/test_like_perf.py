"""Outside `#` lines, `report` prints what perf prints, for recordings that perf made."""

import pytest

from support.report_text import rows_of

RECORDINGS = {
    "flat": ["-e", "cpu-clock:u"],
    "fp": ["-e", "cpu-clock:u", "-g"],
    "dwarf": ["-e", "cpu-clock:u", "--call-graph", "dwarf,2048"],
    "group": ["-e", "{cpu-clock,task-clock}:u"],
}


def time_in_own_code(box, name):
    """Leaves out the loader and the exit, where the two tools name different things."""
    lines = box.perf("script", "-i", name, "-G", "--ns", "-F", "time,ip,sym").stdout.splitlines()
    times = [line.split(":")[0].strip() for line in lines
             if line.split()[-1] in ("leaf", "twig", "mid", "rec")]
    return f"{times[0]},{times[-1]}"


@pytest.fixture(scope="module")
def both(module_box):
    module_box.compile("forks", "forks.c", flags=("-O1", "-g", "-fno-omit-frame-pointer"))
    spans = {}
    for name, options in RECORDINGS.items():
        module_box.perf("record", "-N", "--no-bpf-event", "-F", 3000, *options, "-o", name, "./forks", 2)
        spans[name] = time_in_own_code(module_box, name)

    def run(name, options):
        words = ["report", "-i", name, "--stdio", "--no-inline", "--time", spans[name], *options.split()]
        return rows_of(module_box.hotline(*words)), rows_of(module_box.perf(*words))

    return run


@pytest.mark.parametrize("name, options", [
    ("flat", "-n --show-total-period"),
    ("flat", "-t , -n --sort pid,sym,dso"),
    ("flat", "-w 12,5,6,3,8 -n"),
    ("flat", "-d forks -c forks"),
    ("flat", "-S leaf,mid -q"),
    ("flat", "-S leaf,mid --percentage relative"),
    ("group", "-n"),
    ("group", "--no-group --percent-limit 8"),
    ("fp", ""),
    ("fp", "--no-children"),
    ("fp", "-g callee"),
    ("fp", "--no-children -G"),
    ("fp", "-g graph,12,2,period"),
    ("fp", "-g folded,count"),
    ("fp", "-g folded,callee --no-children"),
    ("fp", "-g flat --no-children"),
    ("fp", "-g none --sort dso"),
    ("fp", "--sort sym --percent-limit 18"),
    ("fp", "--sort comm"),
    ("fp", "-p ^mid|^rec -x"),
    ("fp", "--no-children --max-stack 2"),
    ("dwarf", "--percent-limit 3"),
    ("dwarf", "--no-children"),
])
def test_text_is_perfs(both, name, options):
    ours, perfs = both(name, options)
    assert any("%" in row for row in ours)
    assert ours == perfs


def test_fractal_is_perfs_but_for_its_stray_mark_on_the_remainder(both):
    ours, perfs = both("fp", "-g fractal,20,callee --no-children")
    assert any("[...]" in row for row in ours)
    assert ours == [row.replace("[...] (inlined)", "[...]") for row in perfs]

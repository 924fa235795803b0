"""Recordings from other CPUs give what their own machine's perf printed."""

import lzma

import pytest

from support.environment import SHARED, need_shared
from support.script_text import parse_samples

FOREIGN = SHARED / "foreign"


def cases(suffix):
    found = sorted(f"{path.parent.name}/{path.name[:-len(suffix)]}" for path in FOREIGN.glob(f"*/*{suffix}"))
    return found or ["none/none"]


def script(box, name, *options):
    path = need_shared(f"foreign/{name}.data")
    kallsyms = path.parent / ("pac-kallsyms.xz" if path.name.startswith("pac-") else "kallsyms.xz")
    (box / "kallsyms").write_bytes(lzma.decompress(kallsyms.read_bytes()))
    return box.hotline("script", "-i", path, "--symfs", path.parent / "root", "--kallsyms", "kallsyms",
                       "--no-inline", *options).stdout


@pytest.mark.parametrize("name", cases(".script.txt"))
def test_samples_times_and_periods(box, name):
    ours = parse_samples(script(box, name, "-F", "comm,pid,tid,time,period,event,ip,sym,dso"))
    theirs = parse_samples((FOREIGN / f"{name}.script.txt").read_text())
    assert theirs and [sample[:5] for sample in ours] == [sample[:5] for sample in theirs]
    named = [(our.names[0], their.names[0]) for our, their in zip(ours, theirs)
             if their.frames and their.names[0] in ("leaf", "tail_target")]
    assert all(our == their for our, their in named)


@pytest.mark.parametrize("name", cases(".fields.txt"))
def test_tracepoint_fields(box, name):
    def traced(text):
        return [line for line in text.splitlines() if "cpu-clock" not in line]

    assert traced(script(box, name)) == traced((FOREIGN / f"{name}.fields.txt").read_text())

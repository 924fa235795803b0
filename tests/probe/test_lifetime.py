"""Adding, listing, recording and deleting probes; and those that last for one run."""

import os
import re
import select
import signal
import subprocess

import pytest

from support.environment import HOTLINE, PROGRAMS, need
from support.tracing import (defined_probes, parse_hits, remove_probes, tell_kernel, traced, unique_name,
                             with_tracefs)

NAME = unique_name("calls")
GROUP = f"probe_{NAME}"


@pytest.fixture(scope="module")
def built(module_box):
    return module_box.compile(NAME, "probe/calls.c", flags=["-O1", "-g"])


@pytest.fixture
def program(module_box, built):
    yield built
    remove_probes(module_box, built)


def test_add_list_record_and_delete(box, program):
    added = traced(box, "probe", "-x", program, "-a", "nap milliseconds", "deep=descend depth").stdout
    assert f"  {GROUP + ':nap':20} (on nap in {program} with milliseconds)" in added
    assert traced(box, "probe", "-l", f"{GROUP}:n*").stdout == (
        f"  {GROUP + ':nap':20} (on nap@{PROGRAMS}/probe/calls.c in {program} with milliseconds)\n")

    traced(box, "record", "-e", f"{GROUP}:nap", "-e", f"{GROUP}:de*", "--filter", "depth < 2", program,
           status=3)
    text = box.hotline("script").stdout
    assert parse_hits(text) == [("nap", {"milliseconds": "20"})] * 3 + [("deep", {"depth": d}) for d in "10"]
    assert text == box.run(*with_tracefs(), need("perf"), "script").stdout
    assert "\t" not in text
    assert re.search(rf"Samples: 3 +of event '{GROUP}:nap'", box.hotline("report", "--stdio").stdout)

    traced(box, "record", "-g", "-e", f"{GROUP}:nap", program, status=3)
    assert len(re.findall(r"\t.* nap\+.*\n\t.* main\+", box.hotline("script").stdout)) == 3

    assert traced(box, "probe", "-n", "-d", f"{GROUP}:*").stdout.count("Would remove") == 2
    assert traced(box, "probe", "-d", f"{GROUP}:*").stdout.count("Removed event") == 2
    assert not defined_probes(box, program)
    assert "no probe" in traced(box, "probe", "-d", f"{GROUP}:nap", status=1).stderr


def test_a_name_that_is_taken_needs_force(box, program):
    traced(box, "probe", "-x", program, "nap")
    assert "exists already" in traced(box, "probe", "-x", program, "nap=echo", status=1).stderr
    assert f"{GROUP}:nap_1 " in traced(box, "probe", "-x", program, "-f", "nap=echo").stdout
    assert "Would add" in traced(box, "probe", "-x", program, "-n", "descend").stdout
    assert len(defined_probes(box, program)) == 2


@pytest.mark.parametrize("wrong, complaint", [("echo absent", "no such variable"),
                                              ("echo %absent", "the kernel refused")])
def test_adding_is_all_or_nothing(box, program, wrong, complaint):
    assert complaint in traced(box, "probe", "-x", program, "nap", wrong, status=1).stderr
    assert not defined_probes(box, program)


def test_a_wildcard_spares_the_probes_of_other_tools(box, program):
    for theirs in f"other{NAME}:{NAME}=nap", f"{NAME}_theirs=nap":
        tell_kernel(box, traced(box, "probe", "-x", program, "-D", theirs).stdout)
    traced(box, "probe", "-x", program, f"{NAME}=nap")
    result = traced(box, "probe", "-d", f"*:{NAME}*")
    assert result.stdout == f"Removed event: {GROUP}:{NAME}\n"
    assert f"{GROUP}:{NAME}_theirs is left alone" in result.stderr
    assert len(defined_probes(box, program)) == 2
    traced(box, "probe", "-d", f"{GROUP}:{NAME}_theirs")
    assert len(defined_probes(box, program)) == 1


def test_one_step_passes_on_the_status_and_leaves_nothing(box, program):
    text = traced(box, "probe", "-x", program, "-g", "nap", "--", program, status=3).stdout
    assert len(re.findall(rf"{GROUP}:nap: .*\n\t.* nap\+.*\n\t.* main\+", text)) == 3
    traced(box, "probe", "-x", program, "nap", "--", "./absent", status=1)
    assert not defined_probes(box, program)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL], ids=["interrupt", "kill"])
def test_hits_come_as_they_happen_and_the_probe_goes(box, program, ending):
    with box.start(program, "wait", stdin=subprocess.PIPE, bufsize=0) as target:
        words = [*with_tracefs(), HOTLINE, "probe", "-x", program, "echo letter", "-p", target.pid]
        with box.start(*words, stdout=subprocess.PIPE, text=True) as watcher:
            try:
                while not select.select([watcher.stdout], [], [], 0.02)[0]:
                    target.stdin.write(b"A")
                assert parse_hits(watcher.stdout.readline()) == [("echo", {"letter": "65"})]
            finally:
                watcher.send_signal(ending)
        if ending == signal.SIGKILL:
            traced(box, "probe", "-l")
        assert not defined_probes(box, program)
    assert target.returncode == 3


def test_a_reader_that_goes_away_leaves_no_probe(box, program):
    reader, writer = os.pipe()
    os.close(reader)
    with box.start(*with_tracefs(), HOTLINE, "probe", "-x", program, "nap", "--", program, stdout=writer):
        os.close(writer)
    assert not defined_probes(box, program)


def test_latency(box, program):
    text = traced(box, "probe", "-x", program, "--latency", "nap", "descend", "--", program, status=3).stdout
    shortest = re.search(r"^nap: 3 calls, min ([\d.]+) (ms|s),", text, re.M)
    assert float(shortest[1]) >= 20 or shortest[2] == "s"
    assert "descend: 5 calls (1 not seen to return)" in text
    assert sum(map(int, re.findall(r"s +(\d+)  #+$", text, re.M))) == 3 + 4


def test_without_tracefs_the_cure_is_given(box, program):
    hide = "umount -aq -t tracefs,debugfs; exec \"$@\""
    for words in (["probe", "-x", program, "nap"], ["record", "-e", "sched:sched_switch", "true"]):
        result = box.run("unshare", "-m", "sh", "-c", hide, "sh", HOTLINE, *words, status=1)
        assert "mount -t tracefs tracefs /sys/kernel/tracing" in result.stderr


def test_tracefs_is_found_wherever_it_is_mounted(box, program):
    (box / "a folder").mkdir()
    move = "umount -aq -t tracefs,debugfs; mount -t tracefs none 'a folder'; exec \"$@\""
    result = box.run("unshare", "-m", "sh", "-c", move, "sh", HOTLINE, "probe", "-x", program, "nap", "--",
                     program, status=3)
    assert len(parse_hits(result.stdout)) == 3

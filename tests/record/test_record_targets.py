"""Attaching to what already runs. Whole-machine recordings take no stacks and are not kept."""

import collections
import os
import re
import resource
import shutil
from pathlib import Path

import pytest

from support.environment import HOTLINE, need_root
from support.recorder import (AS_NOBODY, box_of_nobody, record_server, running, samples_by_perf, samples_of,
                              serving, wait_until)
from support.script_text import share_with_stack

WORK = ["work", "serve"]


def workers(samples):
    return collections.Counter(sample.tid for sample in samples if "work" in sample.names)


def test_a_process_is_described_with_its_real_offsets(box, server):
    with serving(box, server, 2, 50) as process:
        maps = Path(f"/proc/{process.pid}/maps").read_text()
        record_server(box, process, "-p", process.pid)
    for samples in (samples_of(box), samples_by_perf(box)):
        assert share_with_stack(samples, WORK) >= 0.99 and len(workers(samples)) == 2
    expected = re.findall(r"^(\w+)-\w+ ..x. (\w+) \S+ \S+ +(.*)$", maps, re.M)
    recorded = re.findall(r"MMAP2 \d+/\d+: \[(\w+)\(\w+\) @ (\w+) .*\]: ..x. (.*)",
                          box.perf("script", "--show-mmap-events").stdout)
    assert [(int(start, 16), int(offset, 16), path) for start, offset, path in recorded] == \
           [(int(start, 16), int(offset, 16), path) for start, offset, path in expected]


def test_one_thread_can_be_chosen(box, server):
    with serving(box, server, 3, 30) as process:
        chosen = max(set(map(int, os.listdir(f"/proc/{process.pid}/task"))) - {process.pid})
        record_server(box, process, "-t", chosen)
    assert set(workers(samples_of(box))) == {chosen}


def test_the_run_ends_with_the_process(box, server):
    with (serving(box, server, 1, 50) as process,
          running(box, HOTLINE, "record", "-p", process.pid) as recorder):
        wait_until((box / "perf.data").exists)
        process.stdin.write("\n")
        process.stdin.flush()
        assert recorder.wait(60) == 0


@pytest.mark.parametrize("fate", ["deleted", "upgraded"])
def test_a_program_that_is_gone_from_the_disk_keeps_its_names(box, server, chain, fate):
    program = shutil.copy(server, box / "program")
    with serving(box, program, 1, 50) as process:
        os.unlink(program)
        if fate == "upgraded":
            shutil.copy(chain, program)
        record_server(box, process, "-p", process.pid)
    assert share_with_stack(samples_of(box), WORK) >= 0.99


def test_threads_that_start_while_attaching_are_sampled_exactly_once(box, server):
    with serving(box, server, 100, 2, 150) as process:
        total = int(record_server(box, process, "-p", process.pid, "-e", "task-clock", "-c", 250_000,
                                  "--call-graph", "none", "--switch-events").stdout)
    assert len(workers(samples_of(box))) == total
    switches = re.findall(r"(\d+) PERF_RECORD_SWITCH (IN|OUT)",
                          box.perf("script", "-F", "tid", "--show-switch-events").stdout)
    latest = {}
    for tid, direction in switches:
        assert latest.get(tid) != direction
        latest[tid] = direction
    assert len(latest) >= total


def test_a_thousand_threads_fit_the_usual_limits_on_open_files(server):
    with box_of_nobody(server) as box, serving(box, "./server", 1000, 0, **AS_NOBODY) as process:
        hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        record_server(box, process, "-p", process.pid, "--switch-events", "--call-graph", "none",
                      hotline=("prlimit", f"--nofile=1024:{hard_limit}", "./hotline"), **AS_NOBODY)
        shown = box.perf("script", "-f", "-F", "tid", "--show-switch-events").stdout
    assert len(set(re.findall(r"(\d+) PERF_RECORD_SWITCH IN", shown))) == 1001


def test_too_few_descriptors_for_the_threads_mean_ptrace(server):
    with box_of_nobody(server) as box, serving(box, "./server", 40, 0, **AS_NOBODY) as process:
        said = record_server(box, process, "-p", process.pid, hotline=("prlimit", "--nofile=64", "./hotline"),
                             status=None, **AS_NOBODY).stderr
    assert "ulimit -Hn" in said and "ptrace" in said


def test_a_user_can_be_chosen(server):
    unused = 61234
    with box_of_nobody(server) as box:
        box.path.chmod(0o755)
        with serving(box, "./server", 2, 30, user=unused) as process:
            record_server(box, process, "-u", unused)
        samples = samples_of(box)
    assert {sample.comm for sample in samples} == {"server"} and len(workers(samples)) == 2


def own_lines(box, fields, *options):
    """Records the machine into a pipe, and returns what is said of the samples in `chain`."""
    need_root()
    recording = box.hotline("record", "-N", "--call-graph", "none", "-o", "-", *options, text=False).stdout
    shown = box.hotline("script", "-i", "-", "--comms", "chain", "-F", fields, input=recording, text=False)
    return [line.split() for line in shown.stdout.decode().splitlines()]


@pytest.mark.parametrize("target", ["-a", "-C"])
def test_whole_cpus(box, chain, target):
    cpu = max(os.sched_getaffinity(0))
    script = f"echo $$ >pid; exec taskset -c {cpu} {chain} 50"
    options = [target] if target == "-a" else [target, cpu]
    lines = own_lines(box, "pid,cpu,ip,sym", *options, "sh", "-c", script)
    pid = (box / "pid").read_text().strip()
    assert sum(line[0] == pid and line[1] == f"[{cpu:03}]" and line[-1] == "leaf" for line in lines) >= 25


@pytest.fixture
def cgroup():
    need_root()
    mounts = [line.split() for line in Path("/proc/self/mounts").read_text().splitlines()]
    roots = [mount[1] for mount in mounts if mount[2] == "cgroup" and "perf_event" in mount[3]]
    roots += [mount[1] for mount in mounts if mount[2] == "cgroup2"]
    if not roots or not os.access(roots[0], os.W_OK):
        pytest.skip("needs a cgroup file system that can be written")
    path = Path(roots[0], f"hotline-test-{os.getpid()}")
    path.mkdir()
    yield path
    path.rmdir()


def test_a_cgroup_can_be_chosen_and_named(box, chain, cgroup):
    script = f"{chain} 30; echo $$ >pid; echo $$ >{cgroup}/cgroup.procs; exec {chain} 50"
    lines = own_lines(box, "pid", "-G", cgroup.name, "sh", "-c", script)
    assert len(lines) >= 25 and {line[0] for line in lines} == {(box / "pid").read_text().strip()}

    box.hotline("record", "--all-cgroups", "sh", "-c", script)
    report = box.hotline("report", "--stdio", "--no-children", "-g", "none", "--sort", "cgroup").stdout
    assert 40 < float(re.search(rf"([\d.]+)% +/{cgroup.name}", report)[1]) < 80


@pytest.mark.parametrize("options, status, words", [
    ("-p 4194305", 1, "there is no process 4194305"),
    ("-p self", 2, "not a process ID"),
    ("-p ,", 2, "empty"),
    ("-p 1 -u root", 2, "only one of"),
    ("-u no-such-user", 1, "there is no user"),
    ("-C 8000", 1, "CPU 8000 is not online"),
    ("-C 3-1", 2, "not a list of CPUs"),
    ("-G no-such-cgroup", 1, "cgroup"),
])
def test_a_wrong_target_is_named_and_nothing_runs(box, options, status, words):
    assert words in box.hotline("record", *options.split(), "touch", "ran", status=status).stderr
    assert os.listdir(box.path) == []

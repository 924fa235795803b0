"""perf's options: the attributes that they stand for, and the one-liners that people type."""

import os
import re

import pytest

from support.environment import HOTLINE, need_root
from support.recorder import in_own_mounts, samples_by_perf, samples_of
from support.sandbox import Sandbox

# hotline asks for more fields than perf, and leaves mappings and tasks to another event.
SAME_AS_PERF = ["type", "config", "{ sample_period, sample_freq }", "freq", "exclude_user",
                "exclude_kernel", "exclude_hv", "precise_ip", "branch_sample_type", "inherit",
                "enable_on_exec", "sample_id_all"]


def fields_of(text, pattern):
    fields = dict(re.findall(pattern, text, re.M))
    return {name: set(value.split("|")) for name, value in fields.items()}


@pytest.mark.parametrize("options", [
    "-e instructions -F 99 --call-graph fp",
    "-e cache-misses:u -c 10000 -d --call-graph fp",
    "-e L1-dcache-load-misses:k -c 500 --sample-cpu --call-graph fp",
    "-e r1a8 -F 99 -i --call-graph fp",
    "-e branches:upp -c 1000 -b",
    "-e cycles -c 1000 -j any_call,u",
    "-e cycles -F 99 --call-graph lbr",
    "-e page-faults -c 1 --all-user --call-graph dwarf",
    "-e cpu-clock/period=20000/ -F 99 --call-graph fp",
])
def test_the_attributes_are_those_of_perf(box, options):
    need_root()
    words = [*options.split(), "true"]
    shown = box.perf("record", "-vv", "-B", "-N", "--no-bpf-event", *words, status=None).stderr
    first = next(block for block in shown.split("perf_event_attr:\n") if "sample_id_all" in block)
    theirs = fields_of(first.split("\n---")[0], r"^  (\{.*\}|\w+) +(\S+)$")
    said = box.hotline("record", "-v", *words, status=None).stderr
    ours = fields_of(re.search(r"(?:opened|refused) (.*)", said)[1], r"(\{.*?\}|\w+): ([^,]+)")

    assert [ours.get(name) for name in SAME_AS_PERF] == [theirs.get(name) for name in SAME_AS_PERF]
    # perf adds data addresses to every stack dump, for its own unwinder; IDENTIFIER does for ID.
    unasked = {"ADDR", "DATA_SRC"} if "dwarf" in options else set()
    assert theirs["sample_type"] - unasked - {"ID"} <= ours["sample_type"]


def hotline_with_tracefs(box, *words, **options):
    script = 'mountpoint -q /sys/kernel/tracing || mount -t tracefs none /sys/kernel/tracing; exec "$0" "$@"'
    return box.run(*in_own_mounts(script), HOTLINE, *words, **options)


WORKING = [
    "-F 99 -g --",
    "-F99 --call-graph dwarf",
    "-F 997 --call-graph dwarf,64000 -g -o perf.data",
    "-F max --call-graph=fp,32",
    "-e cycles -c 100000",
    "-e cycles:u -k mono -T",
    "-e cpu-clock,task-clock --freq=500 --output=perf.data",
    "-e {cpu-clock,page-faults}:S",
    "-e {task-clock,page-faults} -k CLOCK_MONOTONIC_RAW",
    "-e page-faults -c 1 -d -g",
    "-e minor-faults -c 5 -m 256 -P",
    "-e cpu-clock/call-graph=no/,page-faults/call-graph=fp/",
    "--switch-events --sample-cpu -z -B -N",
    "-e sched:sched_process_exec -g",
    "-e syscalls:sys_enter_exit* -R",
    "-e raw_syscalls:sys_enter --filter id>0",
]


@pytest.mark.parametrize("options", WORKING)
def test_a_one_liner_works_and_perf_counts_the_same_samples(box, chain, options):
    record = hotline_with_tracefs if re.search("sched|syscalls", options) else Sandbox.hotline
    record(box, "record", *options.split(), chain, 40)
    ours, theirs = (sorted((sample.time, sample.event) for sample in read(box))
                    for read in (samples_of, samples_by_perf))
    assert ours and ours == theirs


@pytest.mark.parametrize("options, words", [
    ("--overwrite", "--overwrite"),
    ("--per-thread", "--per-thread"),
    ("--threads=4", "--threads"),
    ("--aio", "--aio"),
    ("--control fifo:ctl", "--control"),
    ("--namespaces", "--namespaces"),
    ("--user-regs=ax", "--user-regs"),
    ("-S", "-S"),
    ("-s", "-s"),
    ("-I", "-I"),
    ("-r 80", "-r"),
    ("-D -1", "-1 and ranges"),
    ("-e no-such-event", "no-such-event"),
    ("-e cpu-clock/overwrite/", "overwrite"),
    ("-F 0", "above 0"),
    ("-F 99 -c 100", "not both"),
    ("--call-graph dwarf,70000", "65528"),
    ("--call-graph guess", "dwarf, fp, lbr"),
    ("--call-graph lbr -b", "choose one"),
    ("-k sundial", "monotonic"),
    ("-m 0", "one page"),
    ("-z99", "level"),
    ("--switch-output=5", "`signal`"),
    ("--switch-max-files 3", "--switch-output"),
    ("--switch-output=1s -o -", "need a file"),
    ("--duration soon", "length of time"),
    ("--off-cpu -C 0", "any CPU"),
])
def test_the_rest_is_refused_by_name(box, options, words):
    assert words in box.hotline("record", *options.split(), "touch", "ran", status=2).stderr
    assert os.listdir(box.path) == []


def test_a_filter_is_applied_or_refused(box):
    words = ["record", "-e", "syscalls:sys_enter_write", "--filter"]
    hotline_with_tracefs(box, *words, "count == 3", "sh", "-c", "echo a; echo bb; echo ccc; echo dd")
    assert len(samples_of(box)) == 2
    said = hotline_with_tracefs(box, *words, "no_such_field == 3", "true", status=2).stderr
    assert "refuses the filter" in said


def test_each_kind_of_core_gets_only_its_own_event(box, chain):
    """Two made-up kinds of core, whose counters are really the kernel's two clocks."""
    cpus = sorted(os.sched_getaffinity(0))
    if len(cpus) < 2:
        pytest.skip("needs two CPUs")
    for name, cpu in (("cpu_core", cpus[0]), ("cpu_atom", cpus[1])):
        folder = box / f"sys/bus/event_source/devices/{name}"
        (folder / "format").mkdir(parents=True)
        for file, text in (("type", "1"), ("cpus", str(cpu)), ("format/event", "config:0-7")):
            (folder / file).write_text(text)
    script = f"taskset -c {cpus[0]} {chain} 20; taskset -c {cpus[1]} {chain} 20"
    box.hotline("record", "-e", "cpu_core/event=0/,cpu_atom/event=1/", "--sample-cpu", "sh", "-c", script,
                env={"HOTLINE_SYSFS": str(box / "sys")})
    seen = set(re.findall(r"\[(\d+)\] +(\w+)", box.hotline("script", "-F", "cpu,event").stdout))
    assert {(int(cpu), name) for cpu, name in seen} == {(cpus[0], "cpu_core"), (cpus[1], "cpu_atom")}

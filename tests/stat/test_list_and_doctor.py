"""What `list` and `doctor` promise is checked by trying it."""

import re
import resource

import pytest

from support.environment import HOTLINE
from support.recorder import AS_NOBODY, box_of_nobody, in_own_mounts


def test_software_events_are_perfs(box):
    def listed(run):
        return {line for line in run("list", "--no-desc", "sw").stdout.splitlines() if "[Software" in line}
    assert listed(box.hotline) == listed(box.perf) != set()


def test_each_listed_event_can_be_counted(box):
    names = box.hotline("list", "--raw-dump", "hw", "sw", "cache").stdout.split()
    rows = box.hotline("stat", "-x,", "-e", ",".join(names), "true").stderr.splitlines()
    assert len(rows) == len(names) > 10 and not any("<not supported>" in row for row in rows)


def test_patterns(box):
    assert box.hotline("list", "--raw-dump", "m??or-f*").stdout.split() == ["major-faults", "minor-faults"]
    assert "cpu-migrations OR migrations" in box.hotline("list", "MIGRATIONS").stdout
    result = box.hotline("list", "no-such-thing")
    assert result.stdout == "" and "no events that match 'no-such-thing'" in result.stderr


def test_tracepoints_are_listed_and_counted(box):
    script = (f"mountpoint -q /sys/kernel/tracing || mount -t tracefs tracefs /sys/kernel/tracing;"
              f"{HOTLINE} list --raw-dump 'sched:sched_process_ex*';"
              f"{HOTLINE} stat -x, -e sched:sched_process_exec --filter 'filename == \"/bin/true\"' "
              "sh -c '/bin/true; /bin/false; /bin/true; exit'")
    result = box.run(*in_own_mounts(script))
    assert result.stdout.split() == ["sched:sched_process_exec", "sched:sched_process_exit"]
    assert result.stderr.startswith("2,,sched:sched_process_exec,")


def findings(text):
    """Each topic's verdict, and the rest of what is said about it."""
    found = re.findall(r"^(ok|limited) +(.+?)  +(.*(?:\n +\$ .*)?)", text, re.MULTILINE)
    return {topic: (verdict, words) for verdict, topic, words in found}


def test_doctor_covers_each_topic_and_changes_nothing(box):
    found = findings(box.hotline("doctor").stdout)
    assert {"perf events", "kernel samples", "tracepoints", "locked memory", "containers", "debug files",
            "store"} <= set(found)
    assert list(box.path.iterdir()) == []
    has_counters = "<not supported>" not in box.perf("stat", "-e", "cycles", "true").stderr
    assert (found["hardware counters"][0] == "ok") == has_counters


def test_doctor_agrees_with_what_an_ordinary_user_can_do():
    def without_locked_memory():
        resource.setrlimit(resource.RLIMIT_MEMLOCK, (0, 0))

    with box_of_nobody() as box:
        found = findings(box.run("./hotline", "--buildid-dir", "/proc/store", "doctor", **AS_NOBODY,
                                 preexec_fn=without_locked_memory).stdout)
        if found["perf events"][0] != "ok":
            pytest.skip("needs perf events for ordinary users")
        for topic, options, level in [("kernel samples", ["-e", "cs:k"], 1), ("whole machine", ["-a"], 0)]:
            refused = box.run("./hotline", "stat", *options, "true", status=None, **AS_NOBODY).returncode
            assert found[topic][0] == ("limited" if refused else "ok")
            assert not refused or f"$ sudo sysctl kernel.perf_event_paranoid={level}" in found[topic][1]
        assert not refused or "$ sudo sysctl kernel.perf_event_mlock_kb=" in found["locked memory"][1]
        assert found["store"][0] == "limited"


def test_without_perf_events_the_cause_is_named(box):
    container = box.compile("container", "stacks/without_perf_events.c")
    verdict, words = findings(box.run(container, HOTLINE, "doctor").stdout)["perf events"]
    assert verdict == "limited" and "--cap-add PERFMON" in words
    assert "seccomp" in box.run(container, HOTLINE, "stat", "true", status=1).stderr

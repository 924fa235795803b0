"""Recording where perf events are refused."""

import fcntl
import platform
import signal
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from support.environment import HOTLINE, need_root
from support.recorder import wait_until
from support.script_text import parse_samples, share_with_stack
from support.stacks import End, assert_stacks, read_stacks, stacks_in

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs x86-64")
MS = 1_000_000


@pytest.fixture(scope="module")
def recorder(module_box):
    return [module_box.compile("filter", "stacks/without_perf_events.c"), HOTLINE, "record"]


@pytest.fixture(scope="module")
def traced(module_box):
    return module_box.compile("traced", "stacks/traced.c", flags=["-O2"])


def test_falls_back_with_one_line_and_writes_a_file_that_perf_reads(box, recorder, shapes):
    messages = box.run(*recorder, shapes, "plain", 100).stderr
    notices = [line for line in messages.splitlines() if "ptrace" in line]
    assert len(notices) == 1 and "seccomp" in notices[0] and "--cap-add" in notices[0]
    assert_stacks(read_stacks(box), ["leaf", "plain", "main", ..., "_start"])
    assert share_with_stack(parse_samples(box.perf("script").stdout), ["leaf", "plain", "main"]) >= 0.99


@pytest.mark.parametrize("shape, pattern, end", [
    ("in_child", ["leaf", "in_child", "main"], End.WHOLE),
    ("unwritten_frame", ["leaf", "unwritten_frame", "main"], End.WHOLE),
    ("deep", ["leaf", *["recurse"] * 600, "deep", "main"], End.RECONSTRUCTED),
])
def test_stacks(box, recorder, shapes, shape, pattern, end):
    box.run(*recorder, "sh", "-c", f"{shapes} {shape} 150; true")
    assert_stacks(read_stacks(box), pattern, [end])


def test_32_bit_program(box, recorder):
    box.run(*recorder, box.compile("chain", "chain.c", flags=["-O2", "-m32"]), 100)
    assert_stacks(read_stacks(box), ["leaf", "mid", "top", "main"])


def test_library_loaded_later(box, recorder, shapes):
    for name in "first", "second":
        box.compile(f"{name}.so", "stacks/library.c", flags=["-O2", "-shared", "-fPIC", f"-DNAME=in_{name}"])
    box.run(*recorder, shapes, "swaps_library", 60)
    callers = [stack.names[1] for stack in stacks_in(read_stacks(box), "leaf")]
    assert callers == sorted(callers) and set(callers) == {"in_first", "in_second"}


def test_threads_weigh_their_cpu_time(box, recorder, traced):
    box.run(*recorder, traced, "two_workers")
    weights = Counter()
    for stack in read_stacks(box):
        weights[stack.sample.comm] += stack.sample.period
    assert weights["short"] == pytest.approx(40 * MS, abs=20 * MS)
    assert weights["long"] == pytest.approx(120 * MS, abs=20 * MS)


@pytest.mark.parametrize("options", [[], ["--off-cpu"]])
@pytest.mark.parametrize("case", ["short_waits", "pestered_wait", "signals", "long_transfers", "job_control",
                                  "exec_from_thread", "socket_transfers"])
def test_program_does_not_notice(box, recorder, traced, case, options):
    box.run(*recorder, "-F", "5000", *options, traced, case, timeout=60)


@pytest.mark.parametrize("script, status", [("exit 42", 42), ("kill -TERM $$", -signal.SIGTERM)])
def test_passes_on_the_commands_fate(box, recorder, script, status):
    box.run(*recorder, "sh", "-c", script, status=status)


def test_waits_weigh_their_length(box, recorder, traced):
    box.run(*recorder, "--off-cpu", traced, "sleeps")
    waits = [stack for stack in read_stacks(box) if stack.sample.event == "offcpu-time"]

    def waited_in(function):
        return sum(stack.sample.period for stack in waits if function in stack.names)

    assert waited_in("long_sleep") >= 300 * MS
    assert waited_in("short_sleeps") < waited_in("long_sleep") < waited_in("blocked_for_good")
    assert all(stack.end == End.WHOLE for stack in waits)


def assert_unharmed(server, pid):
    assert "TracerPid:\t0\n" in Path(f"/proc/{pid}/status").read_text()
    assert server.communicate(timeout=60)[0] == b"unharmed\n"


def test_attaches_and_lets_go(box, recorder, traced):
    if Path("/proc/sys/kernel/yama/ptrace_scope").exists():
        need_root()
    with box.start(traced, "serves", stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        pid = int(server.stdout.readline())
        box.run(*recorder, "--off-cpu", "-p", pid, "--duration", "0.3")
        assert_unharmed(server, pid)
    stacks = read_stacks(box)
    assert_stacks(stacks, ["leaf", "spin_for_good"])
    assert any(stack.sample.event == "offcpu-time" and "main" in stack.names for stack in stacks)


def test_killed_recorder_leaves_the_program_running(box, recorder, traced):
    with box.start(*recorder, traced, "serves", stdin=subprocess.PIPE, stdout=subprocess.PIPE) as recording:
        pid = int(recording.stdout.readline())
        assert "already has a tracer" in box.run(*recorder, "-o", "second", "-p", pid, status=1).stderr
        recording.kill()
        recording.wait()
        assert_unharmed(recording, pid)


@pytest.mark.parametrize("reads_all", [True, False])
def test_killed_recorder_leaves_a_restarted_write_its_true_count(box, recorder, traced, reads_all):
    size = 1 << 20
    with box.start(*recorder, "--off-cpu", traced, "one_long_write",
                   stdout=subprocess.PIPE, stderr=subprocess.PIPE) as recording:
        pid = next(int(line.split()[1]) for line in recording.stderr if line.startswith(b"pid "))
        held = fcntl.fcntl(recording.stdout, fcntl.F_GETPIPE_SZ)

        def is_blocked_in_the_rest():
            state = Path(f"/proc/{pid}/stat").read_text().split()[2]
            call = Path(f"/proc/{pid}/syscall").read_text().split()
            return state == "S" and call[:2] == ["1", "0x1"] and int(call[3], 16) == size - held

        wait_until(is_blocked_in_the_rest)
        recording.kill()
        recording.wait()
        if reads_all:
            assert recording.stdout.read() == (bytes(range(251)) * (size // 251 + 1))[:size]
        recording.stdout.close()
        assert recording.stderr.read().decode() == f"wrote {size if reads_all else held} from 0 of {size}\n"


@pytest.mark.parametrize("options, words", [(["-a"], "whole CPUs"), (["-e", "page-faults"], "page-faults")])
def test_refuses_what_only_the_kernel_can_sample(box, recorder, options, words):
    message = box.run(*recorder, *options, "true", status=1).stderr
    assert words in message and "seccomp" in message

"""--off-cpu, through the kernel's samples of switches."""

import pytest

from support.environment import need_root
from support.recorder import samples_by_perf, samples_of, serving

MS = 1_000_000


def waited_in(samples, function):
    return sum(sample.period for sample in samples
               if sample.event == "offcpu-time" and function in sample.names)


@pytest.fixture(scope="module")
def run(module_box):
    need_root()
    sleeper = module_box.compile("sleeper", "record/sleeper.c", flags=("-O2", "-pthread"))
    once, often = map(int, module_box.hotline("record", "--off-cpu", sleeper).stdout.split())
    return samples_of(module_box), once, often


def test_waits_weigh_as_long_as_the_program_measured_them(run):
    samples, once, often = run
    assert 790 * MS <= waited_in(samples, "sleep_once") <= once
    assert 70 * MS <= waited_in(samples, "sleep_often") <= often


def test_a_thread_that_never_wakes_is_counted(run):
    samples, once, often = run
    assert waited_in(samples, "sleep_for_ever") >= 0.8 * (once + often)


def test_running_is_in_nanoseconds_and_being_preempted_is_no_wait(run):
    samples = run[0]
    assert 70 * MS <= sum(sample.period for sample in samples if "compute" in sample.names) <= 150 * MS
    assert waited_in(samples, "compute") == 0


def test_perf_reads_the_same_waits(run, module_box):
    assert waited_in(samples_by_perf(module_box), "sleep_once") == waited_in(run[0], "sleep_once")


def test_threads_that_are_blocked_from_before_the_start_to_after_the_end(box, server):
    need_root()
    with serving(box, server, 2, 0) as process:
        box.hotline("record", "--off-cpu", "-p", process.pid, "--duration", "200ms")
    samples = samples_of(box)
    main = waited_in(samples, "await_order")
    assert main >= 150 * MS
    assert waited_in(samples, "serve") == pytest.approx(2 * main, rel=0.25)


def test_all_user_leaves_out_the_kernels_callers(box):
    need_root()
    box.hotline("record", "--off-cpu", "--all-user", "sleep", "0.1")
    longest = max(samples_of(box), key=lambda sample: sample.period)
    assert "nanosleep" in longest.names[0] and "schedule" not in longest.names


def test_a_command_that_mostly_waits_is_pointed_to_off_cpu(box):
    assert "--off-cpu shows where it waits" in box.hotline("record", "sleep", "0.6").stderr
    assert "where it waits" not in box.hotline("record", "--off-cpu", "sleep", "0.6").stderr

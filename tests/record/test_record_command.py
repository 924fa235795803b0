"""Recording a command: the file, its forms, and how the run ends."""

import os
import re
import signal
import stat
import subprocess
from pathlib import Path

import pytest

from support.environment import HOTLINE
from support.recorder import AS_NOBODY, CHAIN, box_of_nobody, running, samples_by_perf, samples_of, wait_until
from support.script_text import share_with_stack

PARANOID = int(Path("/proc/sys/kernel/perf_event_paranoid").read_text())


@pytest.fixture(scope="module")
def framed_chain(workshop):
    flags = ("-O2", "-fno-omit-frame-pointer", "-momit-leaf-frame-pointer")
    return workshop.compile("framed", "chain.c", flags=flags)


def test_the_default_has_whole_stacks_that_perf_reads_too(box, chain):
    said = box.hotline("record", chain).stderr
    ours = samples_of(box)
    assert share_with_stack(ours, CHAIN) >= 0.99
    assert f"wrote {len(ours)} samples to perf.data" in said
    theirs = samples_by_perf(box)
    assert [sample.time for sample in theirs] == [sample.time for sample in ours]
    assert share_with_stack(theirs, CHAIN) >= 0.99
    assert stat.S_IMODE((box / "perf.data").stat().st_mode) == 0o600


def test_time_in_processes_too_brief_to_be_sampled_is_not_lost_silently(box, chain):
    brief = f"for i in 1 2 3 4 5; do {chain} 40; done"
    said = box.hotline("record", "-e", "cpu-clock", "-F", "5", "sh", "-c", brief).stderr
    assert "samples cover 0 ms" in said and "raise -F" in said
    assert "raise -F" not in box.hotline("record", "-e", "cpu-clock", "sh", "-c", brief).stderr


@pytest.mark.parametrize("options", ["-z", "--compression-level=5", "--raw-stacks", "-m 64K -F 200",
                                     "--call-graph dwarf,64000 -g"])
def test_each_form_gives_the_same_stacks_to_both_tools(box, chain, options):
    box.hotline("record", *options.split(), chain)
    assert share_with_stack(samples_of(box), CHAIN) >= 0.99
    assert share_with_stack(samples_by_perf(box), CHAIN) >= 0.99


@pytest.mark.parametrize("mode", ["fp", "fp,defer"])
def test_frame_pointer_stacks_are_written_merged(box, framed_chain, mode):
    box.hotline("record", "--call-graph", mode, "-g", framed_chain)
    assert share_with_stack(samples_of(box), CHAIN) >= 0.99
    assert share_with_stack(samples_by_perf(box), CHAIN) >= 0.99


@pytest.mark.parametrize("mode", ["dwarf", "fp"])
def test_build_id_offsets_are_made_by_the_recorder_where_the_kernel_cannot(box, framed_chain, mode):
    assert "converts" in box.hotline("record", "--buildid-offset", "--call-graph", mode, framed_chain).stderr
    assert "CALLCHAIN_BUILD_ID_OFFSET" in box.hotline("evlist", "-v").stdout
    assert share_with_stack(samples_of(box), CHAIN) >= 0.99


def test_a_pipe_carries_only_the_recording(box, chain):
    result = box.hotline("record", "-o", "-", "sh", "-c", f"echo chatter; {chain}", text=False)
    assert b"chatter" in result.stderr
    (box / "piped").write_bytes(result.stdout)
    assert share_with_stack(samples_of(box, "piped"), CHAIN) >= 0.99
    assert share_with_stack(samples_by_perf(box, "piped"), CHAIN) >= 0.99


def test_the_period_sets_the_number_of_samples(box, chain):
    box.hotline("record", "-e", "task-clock", "-c", 500_000, "--call-graph", "none", chain, 100)
    samples = samples_of(box)
    assert {(sample.period, len(sample.frames)) for sample in samples} == {(500_000, 1)}
    assert 150 <= len(samples) <= 300


def test_the_last_recording_is_kept_and_survives_a_mistyped_command(box):
    (box / "perf.data").write_text("earlier")
    assert "cannot run ./absent: No such file" in box.hotline("record", "./absent", status=1).stderr
    assert (box / "perf.data").read_text() == "earlier"
    assert box.hotline("record", "-q", "true").stderr == ""
    assert (box / "perf.data.old").read_text() == "earlier"


@pytest.mark.parametrize("script, status", [("exit 7", 7), ("kill -USR1 $$", -signal.SIGUSR1)])
def test_the_fate_of_the_command_is_passed_on(box, script, status):
    box.hotline("record", "sh", "-c", script, status=status)


def test_the_command_inherits_nothing_of_the_recorder(box):
    script = "grep -E '^Sig(Blk|Ign)' /proc/self/status; ulimit -n; ls /proc/self/fd"
    assert box.hotline("record", "sh", "-c", script).stdout == box.run("sh", "-c", script).stdout


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_finishes_the_file_and_then_ends_both(box, chain, number):
    with running(box, HOTLINE, "record", "sh", "-c", f"{chain}; echo $$; exec sleep 100") as recorder:
        command = recorder.stdout.readline().strip()
        recorder.send_signal(number)
        assert recorder.wait(60) == -number
    assert not Path("/proc", command).exists()
    assert share_with_stack(samples_by_perf(box), CHAIN) >= 0.99


def test_lost_samples_are_counted(box, chain):
    """The command stops the recorder, so a small buffer must overflow."""
    script = f"kill -STOP $PPID; {chain} 100; kill -CONT $PPID"
    said = box.hotline("record", "-m", "128K", "-e", "cpu-clock", "-c", 1_000_000, "sh", "-c", script).stderr
    lost = int(re.search(r"(\d+) samples were lost", said)[1])
    assert lost > 50 and 80 <= lost + len(samples_of(box)) <= 200


def test_the_duration_ends_the_command_and_the_delay_skips_its_start(box, chain):
    box.hotline("record", "--duration", "50ms", "sleep", 1000, timeout=60)
    box.hotline("record", "--delay", 100_000, chain, 20)
    assert samples_of(box) == []
    box.hotline("record", "--delay", 20, chain, 150)
    assert share_with_stack(samples_of(box), CHAIN) >= 0.99


def test_no_inherit_leaves_out_children(box, chain):
    box.hotline("record", "-i", "sh", "-c", f"{chain} 30; true")
    assert "chain" not in {sample.comm for sample in samples_of(box)}


@pytest.mark.skipif(PARANOID != 2, reason="needs perf_event_paranoid 2")
def test_an_ordinary_user_gets_stacks_and_is_told_the_cure_for_the_rest(chain):
    with box_of_nobody(chain) as box:
        def record(*options, status):
            words = ["prlimit", "--memlock=65536", "./hotline", "record", *options, "./chain"]
            return box.run(*words, status=status, **AS_NOBODY).stderr

        record(status=0)
        samples = samples_of(box, "perf.data", "-f")
        assert share_with_stack(samples, CHAIN) >= 0.99 and samples[0].event.endswith(":u")
        assert "perf_event_paranoid=0" in record("-a", status=1)
        assert "perf_event_paranoid=1" in record("-e", "cpu-clock:k", status=1)
        assert "another user" in record("-p", str(os.getpid()), status=1)


def test_a_killed_recorder_leaves_a_file_with_names_and_the_command_running(box, chain):
    script = f"{chain}; echo started; read line; echo survived"
    with running(box, HOTLINE, "record", "sh", "-c", script, stderr=subprocess.DEVNULL) as recorder:
        assert recorder.stdout.readline() == "started\n"
        wait_until(lambda: box.hotline("script", status=None).stdout.count(" leaf+") >= 50)
        recorder.kill()
        assert recorder.communicate("\n")[0] == "survived\n"
    assert share_with_stack(samples_of(box), CHAIN) >= 0.99
    assert share_with_stack(samples_by_perf(box), CHAIN) >= 0.99

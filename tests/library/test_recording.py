"""Sampling a command, and leaving the calling program as it was."""

import os
import signal

import pytest

from support.environment import is_sanitized
from support.library import build_setting, parse_samples
from support.recorder import CHAIN, running, samples_by_perf
from support.script_text import share_with_stack


@pytest.fixture(scope="module", params=["perf events", "ptrace"])
def launcher(request, module_box):
    """What to put before a program so that it samples in that way."""
    if request.param == "ptrace":
        return [module_box.compile("without", "stacks/without_perf_events.c")]
    return []


def test_frequency_and_count_are_those_in_the_file(box, example, chain):
    result = box.run(example("record"), "perf.data", 500, "sh", "-c", f"{chain} 60; exit 7", status=7)
    samples = samples_by_perf(box)
    assert f"{len(samples)} samples, 0 lost\n" in result.stderr
    assert share_with_stack(samples, CHAIN) > 0.9
    assert "sample_freq }: 500," in box.perf("evlist", "-v").stdout


def test_signal_that_kills_the_command_is_given(box, example):
    box.run(example("record"), "perf.data", 0, "sh", "-c", "kill -USR1 $$", status=128 + signal.SIGUSR1)


def test_recording_to_standard_output_holds_nothing_else(box, example, chain):
    result = box.run(example("record"), "-", 2000, "sh", "-c", f"echo words; {chain} 30", text=False)
    assert b"words" in result.stderr.splitlines()
    text = box.run(example("samples"), "-", input=result.stdout, text=False).stdout.decode()
    assert share_with_stack(parse_samples(text), CHAIN) > 0.9


@pytest.mark.parametrize("children", ["waits", "ignores", "reaps"])
def test_host_is_left_alone(box, example, program, chain, launcher, children):
    """The program checks its own state, and prints only the warnings that it was given."""
    result = box.run(*launcher, program("host"), children, "sh", "-c", f"{chain} 40; exit 3")
    assert result.stderr == ""
    # The thread sanitizer's own _exit() writes out buffered output.
    assert result.stdout.count("before the call") == 1 or "thread" in build_setting("HOTLINE_SANITIZE")
    assert ("warning: sampling through ptrace" in result.stdout) == bool(launcher)
    assert share_with_stack(parse_samples(box.run(example("samples"), "perf.data").stdout), CHAIN) > 0.9


def test_command_inherits_what_it_would_without_the_library(box, example):
    command = ["sh", "-c", "ulimit -n; ls /proc/self/fd; exec grep -E '^Sig(Blk|Ign)' /proc/self/status"]
    setting = ["sh", "-c", 'ulimit -Sn 200; exec "$@" 7</dev/null', "sh",
               "env", "--ignore-signal=USR1", "--block-signal=USR2"]
    expected = box.run(*setting, *command).stdout
    assert expected.startswith("200\n") and "\n7\n" in expected
    assert box.run(*setting, example("record"), "perf.data", 0, *command).stdout == expected


def test_two_threads_record_at_once_and_hold_no_pipe_open(box, program):
    if is_sanitized():
        pytest.skip("under a sanitizer, a program cannot fork while other threads work")
    box.run(program("two_recorders"), timeout=60)
    assert {"first.data", "second.data"} <= {path.name for path in box.path.iterdir()}


def start_waiting_command(box, example, chain):
    """The command prints the recorder's pid and waits for input."""
    return running(box, example("record"), "perf.data", 2000, "sh", "-c", f"{chain} 30; echo $PPID; read _")


def test_interrupted_recorder_completes_its_file(box, example, chain):
    with start_waiting_command(box, example, chain) as host:
        os.kill(int(host.stdout.readline()), signal.SIGINT)
        assert host.wait(60) == 128 + signal.SIGINT
    assert share_with_stack(samples_by_perf(box), CHAIN) > 0.9


def test_killed_recorder_is_an_error(box, example, chain):
    with start_waiting_command(box, example, chain) as host:
        os.kill(int(host.stdout.readline()), signal.SIGKILL)
        assert host.wait(60) == 1
        assert "error: the recorder's process was killed" in host.communicate()[1]

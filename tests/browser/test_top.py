"""`top`, on programs that the tests start."""

import os
import re
import signal
import subprocess

import pytest

from support.environment import HOTLINE, need_root
from support.terminal import Terminal


@pytest.fixture
def phases(box):
    yield box.compile("phases", "phases.c")
    (box / "next").touch()
    (box / "stop").touch()


def test_decay_pause_annotate_and_the_end_of_the_command(box, phases):
    with Terminal(box, "top", "-d", "20ms", "--", phases) as terminal:
        terminal.wait_for(r"live\n(.*\n){2}.* first ")
        terminal.press("a", r"Self .*first  phases(.*\n)+ *\d+\.\d\d%")
        paused = terminal.press("Escape f", r"PAUSED\n.*\n.*Symbol")
        (box / "next").touch()
        terminal.press("?", "Keys")
        assert terminal.press("q", "Symbol").splitlines()[:8] == paused.splitlines()[:8]
        terminal.press("f", r"live\n(.*\n){2}.* second ")
        terminal.wait_until(lambda screen: " first " not in screen, "forgetting the first phase")
        (box / "stop").touch()
        terminal.wait_for("The run has ended")
        terminal.press("q", "status 3, modes restored")


def test_quitting_ends_a_command_whose_output_never_showed(box, phases):
    with Terminal(box, "top", "--", "sh", "-c", f"echo noise; echo $$ >pid; exec {phases}") as terminal:
        terminal.wait_for(" first ")
        assert "noise" not in terminal.press("q", "status 0, modes restored")
    with pytest.raises(ProcessLookupError):
        os.kill(int((box / "pid").read_text()), 0)


def test_a_running_process_is_left_running(box, phases):
    with box.start(phases) as process:
        try:
            with Terminal(box, "top", "-p", process.pid, "-n", "-F", 2000, "-e", "cpu-clock") as terminal:
                terminal.wait_for(r"Samples(.*\n).* first ")
                os.kill(terminal.pid, signal.SIGTERM)
                terminal.wait_for("status 143, modes restored")
            assert process.poll() is None
        finally:
            process.kill()


def test_text_is_printed_at_each_refresh(box, phases):
    with box.start(HOTLINE, "top", "-d", "50ms", "-n", "-E", 1, "-s", "sym", phases, stdout=subprocess.PIPE,
                   text=True) as top:
        for name, file in [("first", "next"), ("second", "stop")]:
            assert any(re.fullmatch(rf" +[\d.]+% +\d+  \[\.\] {name}\n", line) for line in top.stdout)
            (box / file).touch()
        top.stdout.read()
    assert top.returncode == 3


def test_text_has_call_graphs_with_g(box):
    box.compile("chain", "chain.c")
    text = box.hotline("top", "--stdio", "-g", "--no-inline", "./chain", 60).stdout
    assert "Children" in text and re.search(r"main\n +top\n +mid\n +leaf\n", text)


def test_the_whole_machine(box, phases):
    need_root()
    own = phases.rename(box / f"own{os.getpid()}")
    with box.start(own) as process:
        try:
            with box.start(HOTLINE, "top", "--call-graph", "none", "-d", "100ms", "--duration", 20,
                           "--comms", own.name, stdout=subprocess.PIPE, text=True) as top:
                assert any(line.endswith("[.] first\n") for line in top.stdout)
                top.terminate()
        finally:
            process.kill()

"""What all commands share: help, refusals, the pager and closed pipes."""

import os
import pty
import re
import signal
import subprocess
import sys

import pytest

from support.environment import HOTLINE, ROOT
from support.installed import COMMANDS


@pytest.fixture(scope="module")
def recorded(module_box):
    module_box.compile("chain", "chain.c")
    module_box.hotline("record", "-F", 5000, "./chain", 200)
    return module_box


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples(box, command):
    text = box.hotline(command, "--help").stdout
    assert text.startswith(f"Usage: hotline {command}")
    assert f"hotline {command}" in text.split("\nExamples:\n")[1]
    assert box.hotline("help", command).stdout == text
    assert f"\n  {command} " in box.hotline("--help").stdout


def test_version(box):
    assert re.fullmatch(r"hotline version \d+\.\d+\.\d+\n", box.hotline("--version").stdout)


@pytest.mark.parametrize("words, message", [
    (["record"], "give -a for the whole machine"),
    (["sched"], "'sched' is not a hotline command"),
    (["script", "--gen-script=python"], "--gen-script: this option of perf's is not supported"),
    (["script", "--colour"], "--colour: this option is not supported"),
    (["script", "-Z"], "-Z: this option is not supported"),
    (["script", "--max-stack"], "--max-stack: needs a value"),
    (["script", "--max-stack", "-3"], "'-3' is not a whole number"),
    (["script", "--ns=1"], "--ns: takes no value"),
    (["script", "stray"], "unexpected argument 'stray'"),
    (["script", "--\033[31m"], r"--\x1b[31m"),
])
def test_wrong_usage_is_named(box, words, message):
    assert message in box.hotline(*words, status=2).stderr


def test_spellings_are_equivalent(recorded):
    spellings = (["-F", "tid", "-i", "perf.data"], ["-Ftid", "-fiperf.data"],
                 ["--fields=tid", "--inp", "perf.data"])
    outputs = {recorded.hotline("script", *words).stdout for words in spellings}
    assert len(outputs) == 1 and outputs.pop().split()[0].isdigit()


def test_a_closed_pipe_ends_quietly(recorded):
    read_end, write_end = os.pipe()
    os.close(read_end)
    process = recorded.start(HOTLINE, "script", stdin=subprocess.DEVNULL, stdout=write_end,
                             stderr=subprocess.PIPE)
    os.close(write_end)
    assert process.communicate()[1] == b""
    assert process.returncode == -signal.SIGPIPE


def test_a_full_disk_is_reported(recorded):
    result = recorded.run("sh", "-c", f"{HOTLINE} script >/dev/full", status=1)
    assert "No space left on device" in result.stderr


@pytest.mark.parametrize("pager, whole", [("cat >paged", True), ("head -n 1 >paged", False)])
def test_a_terminal_gets_the_pager(recorded, pager, whole):
    terminal, child_end = pty.openpty()
    process = recorded.start(HOTLINE, "script", env={"PAGER": pager}, stdin=child_end, stdout=child_end)
    assert process.wait(timeout=60) == 0
    os.close(child_end)
    os.close(terminal)
    text = recorded.hotline("script").stdout
    assert (recorded / "paged").read_text() == (text if whole else text.splitlines(keepends=True)[0])


def test_the_layer_check_catches_an_upward_include(box):
    (box / "src/base").mkdir(parents=True)
    (box / "src/base/a.c").write_text('#include "base/a.h"\n#include "cli/command.h"\n')
    result = box.run(sys.executable, ROOT / "scripts/check_layers.py", "src", status=1)
    assert result.stderr == "src/base/a.c:2: base/ may not include from cli/\n"

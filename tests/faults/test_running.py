"""A failure while a command is being watched harms neither the command nor what has been recorded."""

import errno
import os

import pytest

from support.sabotage import EARLIER
from support.sabotaged_commands import assert_ran_out_of_memory
from support.script_text import parse_samples

COMMAND = ["sh", "-c", "echo > out/began; ./chain 12; echo > out/ended"]
RECORD = ["--buildid-dir", "out/store", "record", "-e", "cpu-clock:u", "-o", "out/new.data"]
WATCHERS = {
    "record": RECORD,
    "compressed": [*RECORD, "-z"],
    "ptrace": RECORD,
    "flame": ["--buildid-dir", "out/store", "flame", "-e", "cpu-clock:u", "-o", "out/flame.folded"],
    "stat": ["stat", "-o", "out/counts"],
    "intervals": ["stat", "-I", "10", "--append", "-o", "out/counts"],
}


@pytest.fixture(params=WATCHERS)
def saboteur(request, sabotage, workshop):
    launcher = ["env", "TMPDIR=out/."]
    if request.param == "ptrace":
        launcher.append(workshop / "without_perf_events")
    return sabotage([*WATCHERS[request.param], *COMMAND], launcher)


def check_store(outcome):
    for path, data in outcome.files.items():
        if path.startswith("out/store/"):
            original, _, kind = path.removeprefix("out/store").rsplit("/", 2)
            assert kind in ("elf", "vdso"), f"{path} is left over"
            if kind == "elf":
                with open(original, "rb") as file:
                    assert data == file.read(), f"{path} is no true copy"


def check_recording(saboteur, strike, outcome):
    recording = outcome.files["out/new.data"]
    assert EARLIER in (recording, outcome.files.get("out/new.data.old")), "the earlier file is gone"
    if recording == EARLIER:
        assert "out/began" not in outcome.files, "the recording is gone"
    elif strike.kind != "close":  # which takes away what it likes
        result = saboteur.box.hotline("script", "--no-inline", "-i", "out/new.data", status=None)
        assert result.returncode == 0, f"the recording does not open: {result.stderr}"
        stacks = [sample.names for sample in parse_samples(result.stdout) if sample.names[:1] == ["leaf"]]
        assert all(stack[:4] == ["leaf", "mid", "top", "main"] for stack in stacks), "a stack is short"
        assert stacks or outcome.status, "no samples"


def check_what_is_left(saboteur, strike, outcome):
    assert ("out/began" in outcome.files) == ("out/ended" in outcome.files), "the command was cut short"
    if "record" in saboteur.words:
        check_store(outcome)
        check_recording(saboteur, strike, outcome)
    elif "flame" in saboteur.words:
        check_store(outcome)
        stacks = outcome.files["out/flame.folded"]
        assert b";main;top;mid;leaf" in stacks or (outcome.status and stacks == EARLIER), "wrong stacks"
        assert not any("hotline-" in path for path in outcome.files), "the recording is left over"
    else:
        counts = outcome.files["out/counts"]
        assert b"task-clock" in counts or outcome.status, "no counts"
        is_whole = counts.rstrip().endswith(b" seconds sys")
        assert is_whole or counts.startswith(EARLIER), "the earlier file is gone"


def test_memory_runs_out(saboteur):
    def judge(strike, outcome):
        if outcome.calls:
            assert_ran_out_of_memory(outcome)
        check_what_is_left(saboteur, strike, outcome)

    saboteur.sweep(saboteur.strikes("alloc", [errno.ENOMEM], 3), judge)


def test_a_write_fails(saboteur):
    def judge(strike, outcome):
        told = [line for line in outcome.stderr.splitlines() if os.strerror(strike.errno) in line]
        # Without its copy in the store, a file's names still come from the original.
        assert outcome.status == any("not every file is kept" not in line for line in told), "wrong status"
        assert not told or "out/" in told[-1] or "standard output" in told[-1], "no file"
        assert told or strike.kind == "create" or not outcome.calls, "not told"
        check_what_is_left(saboteur, strike, outcome)

    causes = [errno.ENOSPC, errno.EIO, errno.EDQUOT]
    saboteur.sweep([strike for kind in ("write", "close", "create")
                    for strike in saboteur.strikes(kind, causes, 1)], judge)

"""When a write fails, a command names the file and the cause, and harms nothing that was there."""

import errno
import os
import resource
import signal
import subprocess

import pytest

from support.environment import HOTLINE
from support.sabotage import EARLIER, Strike
from support.sabotaged_commands import REPEATABLE, assert_nothing_is_half_written, comparable, words_of

CAUSES = [errno.ENOSPC, errno.EIO, errno.EDQUOT]
WRITERS = [name for name, line in REPEATABLE.items() if "out/" in line] + ["script", "inject to a pipe"]


def assert_names_file_and_cause(outcome, cause):
    complaint = outcome.stderr.splitlines()[-1] if outcome.stderr else ""
    assert outcome.status == 1, "wrong status"
    assert complaint.endswith(os.strerror(cause)), "no cause"
    assert any(name in complaint for name in ("out/", "standard output", "its copy of")), "no file"


@pytest.mark.parametrize("name", WRITERS)
def test_a_file_is_whole_or_as_it_was(sabotage, name):
    saboteur = sabotage(words_of(name))
    unharmed = comparable(saboteur.run())

    def judge(strike, outcome):
        outcome = comparable(outcome)
        if outcome != unharmed:
            assert_names_file_and_cause(outcome, strike.errno)
            assert_nothing_is_half_written(outcome, unharmed, saboteur.earlier)

    saboteur.sweep([strike for kind in ("write", "close", "create")
                    for strike in saboteur.strikes(kind, CAUSES, 1)], judge)


@pytest.mark.parametrize("name", ["script", "imports", "pb.gz", "inject", "archive", "unpack", "store"])
def test_short_and_interrupted_transfers_change_nothing(sabotage, name):
    saboteur = sabotage(words_of(name))
    assert comparable(saboteur.run(Strike("choppy", ""))) == comparable(saboteur.run())


@pytest.mark.parametrize("words", [["export"], ["inject"], ["archive"], ["stat", "true"]], ids=lambda w: w[0])
def test_the_limit_on_a_files_size(workshop, box, words):
    output = box / "result.html"
    output.write_bytes(EARLIER)
    result = workshop.hotline(words[0], "-o", output, *words[1:], status=1,
                              preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
    assert str(output) in result.stderr and result.stderr.endswith("File too large\n")
    assert list(box.path.iterdir()) == [output] and output.read_bytes() == EARLIER


def test_the_command_still_meets_that_limit_as_a_signal(box):
    result = box.hotline("stat", "sh", "-c", "(ulimit -f 0; echo > file); kill -l $?")
    assert result.stdout == "XFSZ\n"


def test_a_full_pipe_that_does_not_block(workshop):
    words = HOTLINE, "export", "--format", "html"
    ours, theirs = os.pipe2(os.O_NONBLOCK)
    os.set_blocking(ours, True)
    filling = os.write(theirs, bytes(1 << 20))
    with workshop.start(*words, stdout=theirs) as process, open(ours, "rb", buffering=0) as pipe:
        os.close(theirs)
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.2)
        assert pipe.readall()[filling:] == workshop.run(*words, text=False).stdout
    assert process.returncode == 0


def test_a_reader_that_has_gone_gets_no_complaint(workshop):
    ours, theirs = os.pipe()
    os.close(ours)
    with workshop.start(HOTLINE, "script", stdout=theirs, stderr=subprocess.PIPE) as process:
        os.close(theirs)
        assert process.stderr.read() == b""
    assert process.returncode == -signal.SIGPIPE

"""Steps that the tests of `hotline record` share."""

import contextlib
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from support.environment import HOTLINE, need, need_root
from support.sandbox import Sandbox
from support.script_text import parse_samples

CHAIN = ["leaf", "mid", "top", "main"]
NOBODY = 65534
AS_NOBODY = {"user": NOBODY, "group": NOBODY, "extra_groups": []}


def samples_of(box, path="perf.data", *options):
    return parse_samples(box.hotline("script", "--no-inline", "-i", path, *options).stdout)


def samples_by_perf(box, path="perf.data"):
    return parse_samples(box.perf("script", "--no-inline", "-i", path).stdout)


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)


@contextlib.contextmanager
def running(box, *words, **options):
    """A process with pipes, which is gone after the block."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with box.start(*words, text=True, **{**pipes, **options}) as process:
        try:
            yield process
        finally:
            process.kill()


@contextlib.contextmanager
def serving(box, server, *arguments, **options):
    """programs/record/server.c, once it is ready."""
    with running(box, server, *arguments, **options) as process:
        assert process.stdout.readline() == "ready\n"
        yield process


def record_server(box, server, *options, hotline=(HOTLINE,), **run_options):
    """Records a server from the order to work until its end. The recorder's own command gives the order."""
    order = server.stdin.fileno()
    return box.run(*hotline, "record", *options, "--", "bash", "-c", f"echo >&{order}; exec cat",
                   stdin=server.stdout, pass_fds=[order], **run_options)


@contextlib.contextmanager
def box_of_nobody(*programs):
    """A sandbox that an ordinary user owns and can reach, with copies of hotline and of `programs`."""
    need_root()
    with tempfile.TemporaryDirectory() as folder:
        for program in (HOTLINE, *programs):
            shutil.copy(program, folder)
        os.chown(folder, NOBODY, NOBODY)
        yield Sandbox(Path(folder))


def in_own_mounts(script):
    """A command that runs a shell script in a mount namespace of its own."""
    need_root()
    return [need("unshare"), "--mount", "sh", "-ec", script]

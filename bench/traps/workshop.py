"""The folder in which a case's programs are built and run."""

import contextlib
import os
import shlex
import signal
import subprocess
import time
from pathlib import Path
from typing import Callable, Iterator

from harness import EXTRAS, ROOT, Bench, Command, need
from traps.answers import BrokenTrial

TEST_PROGRAMS = ROOT / "tests" / "programs"
OWN_PROGRAMS = Path(__file__).resolve().parent / "programs"
# Every profiled program has this name, which tells its samples from those of a shell around it.
NAME = "program"
PROGRAM = f"./{NAME}"
PATIENCE_SECONDS = 120


class Workshop(Bench):
    def environment(self) -> dict[str, str]:
        return {**super().environment(), "GOCACHE": str(EXTRAS / "go-cache"), "GOFLAGS": "", "CC": "gcc"}

    def compile(self, source: str | Path, flags: str, output: str = NAME, compiler: str = "gcc") -> None:
        """A relative source is one of the tests' programs."""
        self.run([need(compiler), "-o", output, f"-I{TEST_PROGRAMS}", TEST_PROGRAMS / source, *flags.split()])

    def shell(self, script: str) -> None:
        self.run(["sh", "-ec", script])

    @contextlib.contextmanager
    def started(self, command: Command) -> Iterator[subprocess.Popen[str]]:
        """A process that is gone after the block, and so are its children."""
        with subprocess.Popen([str(word) for word in command], cwd=self.folder, env=self.environment(),
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                              text=True, errors="replace", start_new_session=True) as process:
            try:
                yield process
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)

    def log(self, heading: str, text: str) -> None:
        with open(self.folder / "log.txt", "a") as log:
            log.write(f"== {heading}\n{text}\n")

    def attempt(self, command: Command) -> subprocess.CompletedProcess[str]:
        """Runs a command whose failure may be a result."""
        with self.started(command) as process:
            output, messages = process.communicate(timeout=PATIENCE_SECONDS)
        self.log(shlex.join(map(str, command)), messages + output)
        return subprocess.CompletedProcess(process.args, process.returncode, output, messages)

    def demand(self, command: Command) -> subprocess.CompletedProcess[str]:
        """Runs a command that must succeed, and keeps its messages."""
        return succeeded(self.attempt(command))


def succeeded(result: subprocess.CompletedProcess[str]) -> subprocess.CompletedProcess[str]:
    if result.returncode:
        raise BrokenTrial(f"{shlex.join(result.args)} ended with status {result.returncode}: {result.stderr}")
    return result


def wait_until(condition: Callable[[], bool], what: str) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise BrokenTrial(f"waited in vain for {what}")
        time.sleep(0.01)

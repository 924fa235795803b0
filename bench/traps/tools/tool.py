"""What a case may ask of a tool."""

import abc
import contextlib
import os
import signal
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator

from harness import Command
from traps.answers import BrokenTrial, Probing, Profile
from traps.workshop import PATIENCE_SECONDS, PROGRAM, Workshop, wait_until

RATE = 999
ATTACHED_CPU_SECONDS = 0.3


@dataclass(frozen=True, kw_only=True)
class Options:
    """What a user who knows the trap would add."""
    first: str = ""  # another of the tool's commands
    record: str = ""
    read: str = ""
    probe: str = ""  # in place of the case's own wording
    since: tuple[int, ...] = ()  # the oldest version that is known to take these

    def __str__(self) -> str:
        parts = self.first, self.record, self.read, self.probe
        return " and ".join(f"`{words}`" for words in parts if words)


class Tool(abc.ABC):
    def __init__(self, executable: str, shop: Workshop, options: Options):
        self.executable, self.shop, self.options = executable, shop, options
        self.said_while_recording = ""
        if options.first:
            shop.demand([executable, *options.first.split()])

    @abc.abstractmethod
    def recorder(self, mode: str = "") -> Command:
        """The command up to its target. The modes are fp, compressed, pipe and jitdump."""

    @abc.abstractmethod
    def profile(self, inlined: bool = False) -> Profile:
        """Reads the recording. If asked, it has inlined frames and lines."""

    @abc.abstractmethod
    def table(self) -> list[str]:
        """The names in the tool's list of hot functions."""

    @abc.abstractmethod
    def detail(self, function: str) -> str:
        """All that the tool says when asked for one function's source."""

    @abc.abstractmethod
    def add_debug_file(self, path: str) -> None:
        ...

    @abc.abstractmethod
    def probe(self, definition: str) -> Probing:
        """Sets one probe in the program, runs the program, and removes the probe."""

    def record(self, *command: str | int, mode: str = "") -> None:
        self.said_while_recording = self.shop.demand([*self.recorder(mode), "--", *command]).stderr

    @contextlib.contextmanager
    def attached(self, *arguments: str | int, first: str = "") -> Iterator[None]:
        """Starts the program, runs the script `first`, and attaches. The program lives through the block."""
        with self.shop.started([PROGRAM, *arguments]) as program:
            wait_until(lambda: cpu_seconds(program.pid) > 0.02, "the program to start")
            self.shop.shell(first)
            with self.shop.started([*self.recorder(), "-p", program.pid]) as recorder:
                wait_until(lambda: recorder.poll() is not None or has_ring(recorder.pid), "the recorder")
                end = cpu_seconds(program.pid) + ATTACHED_CPU_SECONDS
                wait_until(lambda: cpu_seconds(program.pid) > end, "the program to work")
                recorder.send_signal(signal.SIGINT)
                self.said_while_recording = recorder.communicate(timeout=PATIENCE_SECONDS)[1]
            if recorder.returncode not in (0, -signal.SIGINT):
                raise BrokenTrial(f"could not attach: {self.said_while_recording}")
            program.send_signal(signal.SIGSTOP)
            yield


def cpu_seconds(pid: int) -> float:
    return int(Path(f"/proc/{pid}/stat").read_text().split()[13]) / os.sysconf("SC_CLK_TCK")


def has_ring(pid: int) -> bool:
    return "[perf_event]" in Path(f"/proc/{pid}/maps").read_text()

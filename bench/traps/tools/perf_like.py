"""hotline and perf, which take the same commands and print the same text."""

import os
import re
import signal
import subprocess
from pathlib import Path

from harness import Command
from traps.answers import Crash, Frame, Probing, Profile, Stack
from traps.tools.tool import RATE, Tool
from traps.workshop import NAME, PROGRAM, succeeded

TRACEFS = Path("/sys/kernel/tracing")
DATA = "perf.data"
TABLE = "--stdio --no-children -g none -s sym"
MODES = {"": "", "fp": "--call-graph fp", "compressed": "-z", "pipe": "", "jitdump": "-k mono"}
# With its line, an inlined frame has no file.
FRAME = re.compile(r"^\t *[0-9a-f]+ (?P<name>.*?)(?: \((?P<file>.*)\))?$"
                   r"(?:\n  (?P<line>\S+:[1-9]\d*))?", re.M)


def frame_of(match: re.Match[str]) -> Frame:
    return Frame(None if match["name"] == "[unknown]" else match["name"],
                 os.path.basename(match["file"] or ""), os.path.basename(match["line"] or ""))


def parse_stacks(script: str) -> list[Stack]:
    samples = [text for text in script.split("\n\n") if text.split()[:1] == [NAME]]
    return [[frame_of(match) for match in FRAME.finditer(text)] for text in samples]


class PerfLike(Tool):
    usual_options: list[str]

    def recorder(self, mode: str = "") -> Command:
        words: Command = [self.executable, "record", "-e", "cpu-clock:u", "-F", RATE, *self.usual_options,
                          *MODES[mode].split(), *self.options.record.split(), "-o"]
        return ["sh", "-c", f'exec "$@" >{DATA}', "-", *words, "-"] if mode == "pipe" else [*words, DATA]

    def attempt(self, command: str, *words: str) -> subprocess.CompletedProcess[str]:
        result = self.shop.attempt([self.executable, command, *words, *self.options.read.split()])
        if result.returncode == -signal.SIGSEGV:
            raise Crash(command)
        return result

    def read(self, command: str, options: str) -> subprocess.CompletedProcess[str]:
        return succeeded(self.attempt(command, "-i", DATA, *options.split()))

    def profile(self, inlined: bool = False) -> Profile:
        fields = "-F comm,ip,sym,dso" + (",srcline --inline" if inlined else " --no-inline")
        script = self.read("script", fields)
        report = self.read("report", TABLE)
        summary = [line for line in report.stdout.splitlines() if line.startswith("#")]
        return Profile(parse_stacks(script.stdout),
                       "\n".join([self.said_while_recording, script.stderr, report.stderr, *summary]))

    def table(self) -> list[str]:
        return re.findall(r"% +\[\.\] (\S+)", self.read("report", TABLE).stdout)

    def detail(self, function: str) -> str:
        result = self.read("annotate", f"--stdio {function}")
        return result.stdout + result.stderr

    def add_debug_file(self, path: str) -> None:
        self.shop.demand([self.executable, "buildid-cache", "--add", path])

    def probe(self, definition: str) -> Probing:
        group = f"traps{os.getpid()}"
        try:
            wording = self.options.probe or definition
            added = self.attempt("probe", "-x", PROGRAM, "--add", f"{group}:hit={wording}")
            if added.returncode:
                return Probing(added.stderr, refused=True)
            # The recorder passes on the program's status, and a return probe may kill the program.
            run = self.shop.attempt([self.executable, "record", "--no-bpf-event", "-e", f"{group}:*",
                                     "-o", DATA, PROGRAM])
            script = self.read("script", "-F trace").stdout
            hits = [dict(re.findall(r"(\w+)=(\S+)", line)) for line in script.splitlines()]
            return Probing(added.stderr, places=len(probes_in(group)), hits=hits, program_output=run.stdout)
        finally:
            remove_probes(group)


def probes_in(group: str) -> list[str]:
    return re.findall(rf"^\w:({group}/\w+) ", (TRACEFS / "uprobe_events").read_text(), re.M)


def remove_probes(group: str) -> None:
    """Directly, as the tool may have crashed. Opening the file to truncate it would remove everyone's."""
    for event in set(probes_in(group)):
        with open(os.open(TRACEFS / "uprobe_events", os.O_WRONLY | os.O_APPEND), "w") as events:
            events.write(f"-:{event}\n")


class Hotline(PerfLike):
    usual_options = []


class Perf(PerfLike):
    usual_options = ["--call-graph", "dwarf", "--no-bpf-event"]

    def record(self, *command: str | int, mode: str = "") -> None:
        super().record(*command, mode=mode)
        if mode == "jitdump":
            self.shop.run([self.executable, "inject", "--jit", "-i", DATA, "-o", "injected.data"])
            (self.shop.folder / "injected.data").replace(self.shop.folder / DATA)

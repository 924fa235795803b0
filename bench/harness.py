"""What every benchmark case uses: a private folder, timing beside a peer, and a table of targets."""

import math
import os
import shutil
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Optional, Sequence, Union

Word = Union[str, Path, int]
Command = Sequence[Word]

ROOT = Path(__file__).resolve().parent.parent
WORKLOADS = ROOT / "bench" / "workloads"
EXTRAS = Path(os.environ.get("HOTLINE_EXTRAS", Path.home() / ".cache" / "hotline-extras"))
RUNS = 3
RACES = 5


class Unavailable(Exception):
    """This machine lacks something that a case needs."""


def find(program: str) -> Optional[str]:
    return shutil.which(program) or shutil.which(program, path=EXTRAS / "conda" / "bin")


def need(program: str) -> str:
    path = find(program)
    if not path:
        raise Unavailable(f"needs {program}")
    return path


@dataclass
class Bench:
    hotline: Path
    folder: Path  # both the working directory and HOME
    missed: list[str] = field(default_factory=list)

    def environment(self) -> dict[str, str]:
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("DEBUGINFOD")}
        return {**inherited, "HOME": str(self.folder), "LC_ALL": "C", "PERF_CONFIG": "/dev/null"}

    def run(self, command: Command, keep_output: bool = True, stdin: Optional[Path] = None) -> str:
        """Runs a command, which must succeed, and returns what it printed."""
        words = [str(word) for word in command]
        with open(stdin or os.devnull, "rb") as source:
            result = subprocess.run(words, cwd=self.folder, env=self.environment(), stdin=source,
                                    stdout=subprocess.PIPE if keep_output else subprocess.DEVNULL,
                                    stderr=subprocess.PIPE, text=True, errors="replace")
        if result.returncode:
            raise RuntimeError(f"{' '.join(words)} ended with status {result.returncode}: {result.stderr}")
        return result.stdout or ""

    def seconds(self, command: Command, stdin: Optional[Path] = None, runs: int = RUNS) -> float:
        """The best wall-clock time of several runs, with the output thrown away."""
        return self.race(command, stdin=stdin, runs=runs)[0]

    def race(self, *commands: Command, stdin: Optional[Path] = None, runs: int = RACES) -> list[float]:
        """The same for several commands, which take turns, so that a slow minute slows them all."""
        best = [math.inf] * len(commands)
        for _ in range(runs):
            for index, command in enumerate(commands):
                start = time.perf_counter()
                self.run(command, keep_output=False, stdin=stdin)
                best[index] = min(best[index], time.perf_counter() - start)
        return best

    def peak_mib(self, command: Command, stdin: Optional[Path] = None) -> float:
        """Peak resident memory, mapped file pages included."""
        # Through GNU time, because a child of ours would start with this interpreter's own peak.
        figure = self.folder / "peak.txt"
        self.run([need("time"), "-f", "%M", "-o", figure, *command], keep_output=False, stdin=stdin)
        return int(figure.read_text()) / 1024

    def note(self, what: str, figure: str) -> None:
        """A figure that has no target."""
        print(f"  {what:<52} {figure}", flush=True)

    def check(self, what: str, figure: str, target: str, met: bool) -> None:
        self.note(what, f"{figure:<44} {'ok    ' if met else 'MISSED'} {target}")
        if not met:
            self.missed.append(what)

    def faster(self, what: str, ours: float, theirs: float, times: float, peer: str = "perf") -> None:
        """Given seconds for each, checks that hotline is at least that many times faster."""
        figure = f"{theirs / ours:5.1f}x ({ours * 1000:.0f} ms, {peer} {theirs * 1000:.0f} ms)"
        self.check(what, figure, f">= {times:g}x", theirs / ours >= times)

    def at_most(self, what: str, value: float, limit: float, unit: str) -> None:
        self.check(what, f"{value:.3g} {unit}", f"<= {limit:.3g}", value <= limit)

"""perf's recordings of three real programs, made once in a run and shared by the cases."""

from dataclasses import dataclass
from pathlib import Path

from harness import WORKLOADS, Bench, Command, need

SHORT_SECONDS = 3
LONG_SECONDS = 10 * SHORT_SECONDS
# The distribution's interpreter, which keeps no frame pointers on Debian.
PYTHON = "/usr/bin/python3"


@dataclass(frozen=True)
class Workload:
    name: str
    perf_options: Command
    report_times: int  # as fast as perf
    script_times: int

    def command(self, seconds: int) -> Command:
        if self is PYTHON_DWARF:
            return [PYTHON, WORKLOADS / "mixed.py", seconds]
        if self is NODE_FP:
            return [need("node"), "--perf-basic-prof", WORKLOADS / "mixed.js", seconds]
        return ["bash", WORKLOADS / "compile.sh", need("g++"), seconds]


# At perf's own 4,000 Hz, the long DWARF recording would take a gigabyte.
PYTHON_DWARF = Workload("python-dwarf", ["-F", 999, "--call-graph", "dwarf"], 25, 10)
NODE_FP = Workload("node-fp", ["-g"], 25, 20)
COMPILE_FLAT = Workload("c++-flat", [], 15, 10)
ALL = (PYTHON_DWARF, NODE_FP, COMPILE_FLAT)


def record(bench: Bench, workload: Workload, seconds: int) -> Path:
    path = bench.folder / f"{workload.name}-{seconds}s.data"
    if not path.exists():
        bench.run([need("perf"), "record", "-q", "-e", "cpu-clock", *workload.perf_options, "-o", path, "--",
                   *workload.command(seconds)])
    return path


def remove_jit_maps(bench: Bench) -> None:
    """node writes these outside our folder, and perf reads them only there."""
    for recording in bench.folder.glob(f"{NODE_FP.name}-*s.data"):
        for pid in set(bench.run([bench.hotline, "script", "-i", recording, "-F", "pid"]).split()):
            Path(f"/tmp/perf-{pid}.map").unlink(missing_ok=True)

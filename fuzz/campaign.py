#!/usr/bin/env python3
"""Runs the fuzz targets one after another, and prints the table of docs/fuzzing.md."""

import argparse
import os
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

OPTIONS = ["-timeout=25", "-rss_limit_mb=2048", "-malloc_limit_mb=512", "-close_fd_mask=2"]
SHORT_PASS = ["-seed=1", "-runs=1500"]
LEAST_COVERAGE = 0.5  # of a parser's functions

# What each target is for, under src/. Coverage is counted in these files alone.
PARSERS = {
    "perfdata": r"perfdata/(?!.*encode|writer)|stream/",
    "elf": r"binary/(elf/|symbols)",
    "unwind": r"binary/cfi/|unwind/(?!reconstruct|compare)",
    "dwarf": r"binary/dwarf/(?!libdw)",
    "jit": r"binary/jit/",
    "go": r"binary/go/",
    "kernel": r"binary/(kernel/(?!running)|kinds/(kernel|module))",
    "syntax": r"probe/(spec|plan|value/(object|fields))|record/events/(terms|resolve|selection)"
              r"|profile/ranges|cli/(options|quantity)",
    "import": r"import/",
    "archive": r"archive/unpack|binary/store/(add|layout)",
}


class Effort(NamedTuple):
    seconds: float
    executions: int


class Coverage(NamedTuple):
    """Edges have no total, as that would count the ways into every sanitizer's report."""
    functions: int
    functions_reached: int
    edges_reached: int


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_libfuzzer(build: Path, target: str, *arguments: str | Path) -> str:
    """Its report. A fault ends the campaign, and leaves its input in the build folder."""
    with tempfile.TemporaryDirectory() as scratch:
        result = subprocess.run(
            [build / f"fuzz/fuzz_{target}", *OPTIONS, f"-artifact_prefix={build}/{target}-", *arguments],
            env={**os.environ, "TMPDIR": scratch, "UBSAN_OPTIONS": "print_stacktrace=1"},
            stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, errors="replace")
    if result.returncode:
        sys.exit(re.sub(r"(?m)^#\d+\t.*\n", "", result.stderr) + f"the {target} target found a fault")
    return result.stderr


def fuzz(build: Path, target: str, *arguments: str | Path) -> Effort:
    before = cpu_seconds()
    report = run_libfuzzer(build, target, "-print_final_stats=1", *arguments)
    return Effort(cpu_seconds() - before, int(re.findall(r"number_of_executed_units: (\d+)", report)[0]))


def fuzz_for(seconds: int, build: Path, target: str, folders: list[Path]) -> Effort:
    """libFuzzer goes by the clock, so on a busy machine it is started again until it has had its time."""
    total = Effort(0, 0)
    while total.seconds < seconds:
        more = fuzz(build, target, f"-max_total_time={int(seconds - total.seconds) + 1}", *folders)
        total = Effort(total.seconds + more.seconds, total.executions + more.executions)
    return total


def measure_coverage(build: Path, target: str, folders: list[Path]) -> Coverage:
    report = run_libfuzzer(build, target, "-runs=0", "-print_coverage=1", *folders)
    edges = [int(function[1]) for function in
             re.finditer(rf"_FUNC: .* edges: (\d+)/\d+ \S+ .*/src/(?:{PARSERS[target]})", report)]
    return Coverage(len(edges), sum(count > 0 for count in edges), sum(edges))


def row_of(target: str, effort: Effort, coverage: Coverage) -> str:
    return (f"| `{target}` | {effort.seconds / 60:.1f} | {effort.executions:,} "
            f"| {coverage.functions_reached} of {coverage.functions} | {coverage.edges_reached:,} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="a HOTLINE_FUZZ tree that has seeds/")
    parser.add_argument("--seconds", type=int, default=600, help="CPU time for each target (default: 600)")
    parser.add_argument("--short", action="store_true", help="a fixed number of runs from the seeds alone")
    parser.add_argument("targets", nargs="*", default=PARSERS, help=f"of {', '.join(PARSERS)} (default: all)")
    options = parser.parse_args()
    if unknown := set(options.targets) - set(PARSERS):
        parser.error(f"there is no target {min(unknown)}")

    print("| Target | CPU minutes | Executions | Functions reached | Edges reached |\n|---|--:|--:|--:|--:|")
    for target in options.targets:
        with tempfile.TemporaryDirectory() as fresh:
            corpus = Path(fresh) if options.short else options.build / "corpus" / target
            corpus.mkdir(parents=True, exist_ok=True)
            folders = [corpus, options.build / "seeds" / target]
            effort = (fuzz(options.build, target, *SHORT_PASS, *folders) if options.short else
                      fuzz_for(options.seconds, options.build, target, folders))
            coverage = measure_coverage(options.build, target, folders)
        print(row_of(target, effort, coverage), flush=True)
        if coverage.functions_reached <= LEAST_COVERAGE * coverage.functions:
            sys.exit(f"the {target} target no longer reaches most of its parser")


if __name__ == "__main__":
    main()

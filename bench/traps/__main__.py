"""Runs hotline, perf and samply on programs that mislead profilers, and fails if hotline is misled."""

import argparse
import os
import platform
import re
import subprocess
import sys
from pathlib import Path

from harness import ROOT, Bench, Command, Unavailable, need
from traps import page
from traps.answers import BrokenTrial
from traps.cases import controls, lines, names, probes, stacks
from traps.judge import Kind
from traps.tools.perf_like import TRACEFS, Hotline, Perf
from traps.tools.samply import Samply
from traps.tools.tool import Tool
from traps.trials import Entrant, Row, run_case

SECTIONS = {"Stacks": stacks.CASES, "Names": names.CASES, "Lines and inlined frames": lines.CASES,
            "Probes": probes.CASES}
CASES = {case.name: case for cases in (controls.CASES, *SECTIONS.values()) for case in cases}
NEWER_PERF = "newer-perf/unpacked/usr/bin/perf"


def isolate(bench: Bench) -> None:
    """Takes this process into namespaces with tracefs, and with no network but their own loopback."""
    if os.geteuid() != 0:
        raise Unavailable("needs root, for probes and namespaces")
    if not os.environ.get("HOTLINE_TRAPS_ISOLATED"):
        os.environ["HOTLINE_TRAPS_ISOLATED"] = "1"
        os.execvp("unshare", ["unshare", "--net", "--mount", *sys.orig_argv])
    bench.run([need("ip"), "link", "set", "lo", "up"])
    if not (TRACEFS / "events").exists():
        bench.run(["mount", "-t", "tracefs", "tracefs", TRACEFS])


def version(bench: Bench, command: Command) -> str:
    return str(re.findall(r"\d+(?:\.\d+)+", bench.run(command))[0])


def find_entrants(bench: Bench) -> list[Entrant]:
    """hotline is the first."""
    newer = bench.hotline.parent / NEWER_PERF
    tools: list[tuple[str, str, type[Tool]]] = [
        ("hotline", str(bench.hotline), Hotline), ("perf", need("perf"), Perf),
        *([("perf", str(newer), Perf)] if newer.exists() else []), ("samply", need("samply"), Samply)]
    return [Entrant(name, version(bench, [path, "--version"]), path, driver) for name, path, driver in tools]


def setting(bench: Bench) -> str:
    builders = [f"{name} {version(bench, [need(name), '--version'])}"
                for name in ("gcc", "clang", "ld", "ld.lld", "mold")]
    return (f"Measured on {platform.freedesktop_os_release()['PRETTY_NAME']} for {platform.machine()}, "
            f"with Linux {version(bench, ['uname', '-r'])}.\nThe programs were built with "
            f"{', '.join(builders)} and Go {version(bench, [need('go'), 'version'])}.")


def has_passed(row: Row) -> bool:
    kinds = [cell.verdict.kind for cell in row.cells.values()]
    return kinds[0] == Kind.RIGHT or (row.case.notice_suffices and kinds[0] in (Kind.ANNOUNCED, Kind.DOUBTED))


def is_failed_control(row: Row) -> bool:
    return row.case in controls.CASES and any(cell.verdict.kind not in (Kind.RIGHT, Kind.NO_FEATURE)
                                              for cell in row.cells.values())


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="traps", description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE",
                        help=f"any of {', '.join(CASES)}; by default all, which rewrites docs/traps.md")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the folder that holds hotline")
    parser.add_argument("--keep", type=Path, help="a new folder for each trial's files and log of commands")
    options = parser.parse_args()
    if set(options.cases) - set(CASES):
        parser.error(f"the cases are {', '.join(CASES)}")
    if options.keep and options.keep.exists():
        parser.error(f"{options.keep} exists")
    return options


def main() -> int:
    options = parse_options()
    bench = Bench(options.build.resolve() / "hotline", options.build.resolve())
    isolate(bench)
    entrants, measured_with = find_entrants(bench), setting(bench)
    print(measured_with)
    rows = {}
    chosen = dict.fromkeys(options.cases or CASES)
    for name in chosen:
        print(f"\n{name}: {CASES[name].title}", flush=True)
        try:
            rows[name] = run_case(CASES[name], entrants, bench.hotline, options.keep)
        except (BrokenTrial, RuntimeError, subprocess.TimeoutExpired) as reason:
            print(f"  no result: {reason}")
            continue
        for entrant, cell in rows[name].cells.items():
            print(f"  {entrant!s:<16} {cell}")

    broken = [name for name in chosen if name not in rows or is_failed_control(rows[name])]
    if broken:
        sys.exit(f"\nThe harness failed in {', '.join(broken)}, so no table is written.")
    if not options.cases:
        page.write(measured_with, entrants,
                   {title: [rows[case.name] for case in cases] for title, cases in SECTIONS.items()})
    failed = [name for name, row in rows.items() if not has_passed(row)]
    print(f"\nhotline failed {', '.join(failed)}." if failed else "\nhotline passed every case.")
    return 1 if failed else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except Unavailable as reason:
        sys.exit(f"traps: {reason}")

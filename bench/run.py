#!/usr/bin/env python3
"""Times hotline beside its peers, and fails if a target is missed. Each file in cases/ is one case."""

import argparse
import importlib
import shutil
import sys
from pathlib import Path

import recordings
from harness import ROOT, Bench, Unavailable, find


def main() -> int:
    known = sorted(path.stem for path in (ROOT / "bench" / "cases").glob("*.py"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"any of {', '.join(known)}; all by default")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the folder that holds hotline")
    parser.add_argument("--keep", action="store_true", help="keep the recordings, and use any kept before")
    options = parser.parse_args()
    if set(options.cases) - set(known):
        parser.error(f"the cases are {', '.join(known)}")

    bench = Bench(options.build.resolve() / "hotline", options.build.resolve() / "bench")
    bench.folder.mkdir(exist_ok=True)
    for program in (str(bench.hotline), find("perf"), find("samply")):
        if program:
            print(bench.run([program, "--version"]).strip())
    try:
        for name in options.cases or known:
            case = importlib.import_module(f"cases.{name}")
            print(f"\n{name}: {(case.__doc__ or '').splitlines()[0]}", flush=True)
            try:
                case.run(bench)
            except Unavailable as reason:
                bench.check(name, "not run", str(reason), False)
    finally:
        if not options.keep:
            recordings.remove_jit_maps(bench)
            shutil.rmtree(bench.folder)
    print(f"\n{len(bench.missed)} targets missed" if bench.missed else "\nEvery target was met.")
    return 1 if bench.missed else 0


if __name__ == "__main__":
    sys.exit(main())

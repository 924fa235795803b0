"""Lines and inlined frames in the JVM, whose debug file holds over 300 MB of DWARF."""

import os
import random
import re
import signal
import subprocess
import time
from pathlib import Path

from harness import WORKLOADS, Bench, Unavailable, need

TIMES_FASTER = 25
# perf can take an hour, so it is given this many times hotline's time.
PATIENCE = 40
MOST_MIB = 300
MANY_ADDRESSES = 100_000


def find_jvm(bench: Bench) -> tuple[Path, Path]:
    """The library and its debug file."""
    library = Path(need("java")).resolve().parent.parent / "lib/server/libjvm.so"
    build_id = re.findall(r"Build ID: (..)(\w+)", bench.run([need("readelf"), "-n", library]))[0]
    debug_file = Path("/usr/lib/debug/.build-id", build_id[0], build_id[1] + ".debug")
    if not debug_file.exists():
        raise Unavailable("needs openjdk-17-dbg")
    return library, debug_file


def time_with_limit(bench: Bench, command: list[str], limit: float) -> tuple[float, bool]:
    """Its seconds, and whether it finished. One that is stopped takes its helper programs with it."""
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=bench.folder, env=bench.environment(), stdout=subprocess.DEVNULL,
                          stderr=subprocess.DEVNULL, start_new_session=True) as process:
        try:
            status = process.wait(limit)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            return limit, False
    if status:
        raise RuntimeError(f"{' '.join(command)} ended with status {status}")
    return time.perf_counter() - start, True


def measure_reports(bench: Bench) -> None:
    perf = need("perf")
    bench.run([perf, "record", "-q", "-e", "cpu-clock:u", "-F", 999, "-g", "-o", "jvm.data", "--",
               need("java"), WORKLOADS / "Mixed.java", 3])
    for words in (["report", "--stdio", "--sort", "sym,srcline"], ["script", "-F", "+srcline"]):
        options = [*words, "--inline", "-i", "jvm.data"]
        ours = bench.seconds([bench.hotline, *options])
        theirs, finished = time_with_limit(bench, [perf, *options], PATIENCE * ours)
        bench.faster(f"JVM: {words[0]} with lines", ours, theirs, TIMES_FASTER,
                     peer="perf" if finished else "perf stopped after")
        bench.at_most(f"JVM: {words[0]}, peak memory", bench.peak_mib([bench.hotline, *options]), MOST_MIB,
                      "MiB")


def measure_symbolize(bench: Bench, library: Path, debug_file: Path) -> None:
    symbols = re.findall(r"^(\w+) (\w+) [Tt] ", bench.run([need("nm"), "-S", debug_file]), re.MULTILINE)
    dice = random.Random(1)
    addresses = [int(start, 16) + dice.randrange(int(size, 16) or 1)
                 for start, size in dice.choices(symbols, k=MANY_ADDRESSES)]
    questions = bench.folder / "addresses.txt"
    for count in (1, MANY_ADDRESSES):
        questions.write_text("".join(f"{address:#x}\n" for address in addresses[:count]))
        bench.faster(f"JVM: symbolize {count:,}",
                     bench.seconds([bench.hotline, "symbolize", library], questions),
                     bench.seconds([need("llvm-symbolizer"), f"--obj={library}"], questions, runs=1), 1,
                     peer="llvm-symbolizer")


def run(bench: Bench) -> None:
    measure_symbolize(bench, *find_jvm(bench))
    measure_reports(bench)

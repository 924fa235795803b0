"""Lines and inlined frames in the JVM, whose debug file holds over 300 MB of DWARF."""

import random
import re
from pathlib import Path

from harness import WORKLOADS, Bench, Unavailable, need

TIMES_FASTER = 25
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


def measure_reports(bench: Bench) -> None:
    perf = need("perf")
    bench.run([perf, "record", "-q", "-e", "cpu-clock:u", "-F", 999, "-g", "-o", "jvm.data", "--",
               need("java"), WORKLOADS / "Mixed.java", 3])
    for words in (["report", "--stdio", "--sort", "sym,srcline"], ["script", "-F", "+srcline"]):
        options = [*words, "--inline", "-i", "jvm.data"]
        bench.faster(f"JVM: {words[0]} with lines", bench.seconds([bench.hotline, *options]),
                     bench.seconds([perf, *options], runs=1), TIMES_FASTER)
        bench.at_most(f"JVM: {words[0]}, peak memory", bench.peak_mib([bench.hotline, *options]), MOST_MIB, "MiB")


def measure_symbolize(bench: Bench, library: Path, debug_file: Path) -> None:
    symbols = re.findall(r"^(\w+) (\w+) [Tt] ", bench.run([need("nm"), "-S", debug_file]), re.MULTILINE)
    dice = random.Random(1)
    addresses = [int(start, 16) + dice.randrange(int(size, 16) or 1)
                 for start, size in dice.choices(symbols, k=MANY_ADDRESSES)]
    questions = bench.folder / "addresses.txt"
    for count in (1, MANY_ADDRESSES):
        questions.write_text("".join(f"{address:#x}\n" for address in addresses[:count]))
        bench.faster(f"JVM: symbolize {count:,}", bench.seconds([bench.hotline, "symbolize", library], questions),
                     bench.seconds([need("llvm-symbolizer"), f"--obj={library}"], questions, runs=1), 1,
                     peer="llvm-symbolizer")


def run(bench: Bench) -> None:
    measure_symbolize(bench, *find_jvm(bench))
    measure_reports(bench)

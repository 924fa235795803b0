"""report and script on ten times the samples, mappings, threads, processes and bytes.

The first four are perf's recordings of workloads/many.c, with a sample at each page fault so that the right
answer is known. They leave the kernel out: reading its symbols is a fixed cost that would flatter the ratio.
The file over 4 GiB repeats the samples of a real recording with stack dumps, at later times.
"""

import os
import re
import subprocess
from collections import Counter
from pathlib import Path

import recordings
from harness import WORKLOADS, Bench, Command, find, need
from repeating import repeat_samples

GROWTH = 10
MOST_TIME_GROWTH = 12
MOST_MIB = 128
LARGE_COUNTS = {"samples": 1_000_000, "mappings": 100_000, "threads": 50_000, "processes": 10_000}
FAULTS_PER_UNIT = 2  # as in many.c
HUGE_SIZE = 4 * 2**30
PEER_SECONDS = 8
TIMED_OUT = (124, 137)
COMMANDS = {"report": ["report", "--stdio", "--no-inline"], "script": ["script", "--no-inline"]}


def rows(bench: Bench, tool: Path, path: Path, keys: str) -> Counter[tuple[str, ...]]:
    """The samples in each row of a report."""
    text = bench.run([tool, *COMMANDS["report"], "-i", path, "-n", "--no-children", "-g", "none", "-s", keys])
    counts: Counter[tuple[str, ...]] = Counter()
    for samples, names in re.findall(r"^ +[\d.]+% +(\d+) +(.*)$", text, re.MULTILINE):
        counts[tuple(word for word in names.split() if word not in ("[.]", "[k]"))] += int(samples)
    return counts


def lines(bench: Bench, path: Path, fields: str) -> Counter[tuple[str, ...]]:
    """How often script prints each line."""
    text = bench.run([bench.hotline, *COMMANDS["script"], "-i", path, "-G", "-F", fields])
    return Counter(tuple(line.split()) for line in text.splitlines())


def record_many(bench: Bench, program: Path, what: str, count: int) -> Path:
    path = bench.folder / f"many-{count}-{what}.data"
    if not path.exists():
        bench.run([need("perf"), "record", "-q", "-e", "page-faults:u", "-c", 1, "-g", "-m", "2M", "-o", path,
                   "--", program, what, count])
    return path


def is_right_for_many(bench: Bench, path: Path, what: str, count: int) -> bool:
    """Whether report and script both give each thread's name its faults in touch()."""
    if what in ("threads", "processes"):
        expected = Counter({f"unit-{index}": FAULTS_PER_UNIT for index in range(count)})
    else:
        expected = Counter(many=count * (FAULTS_PER_UNIT if what == "mappings" else 1))
    for table in (rows(bench, bench.hotline, path, "comm,sym"), lines(bench, path, "comm,ip,sym")):
        found: Counter[str] = Counter()
        for words, samples in table.items():
            if words[-1] == "touch":
                found[words[0]] += samples
        if found != expected:
            return False
    return True


def is_right_for_repeats(bench: Bench, path: Path, once: Counter[tuple[str, ...]], times: int) -> bool:
    """Whether report and script both multiply perf's counts, in all and for the hottest function."""
    (hottest, samples), = once.most_common(1)
    return all(table.total() == times * once.total() and
               sum(count for words, count in table.items() if words[-1:] == hottest) == times * samples
               for table in (rows(bench, bench.hotline, path, "sym"), lines(bench, path, "ip,sym")))


def note_peer(bench: Bench, what: str, command: Command) -> None:
    figures = bench.folder / "peer.txt"
    words = [need("time"), "-f", "%e %M", "-o", figures, "timeout", "-k", 1, PEER_SECONDS, *command]
    status = subprocess.call([str(word) for word in words], cwd=bench.folder, env=bench.environment(),
                             stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    seconds, kib = figures.read_text().split()[-2:]
    if status in TIMED_OUT:
        bench.note(what, f"stopped after {PEER_SECONDS} s, at {int(kib) / 1024:.0f} MiB")
    elif status:
        bench.note(what, f"failed with status {status}")
    else:
        bench.note(what, f"{float(seconds) * 1000:.0f} ms, {int(kib) / 1024:.0f} MiB")


def compare(bench: Bench, label: str, small: Path, large: Path) -> None:
    os.sync()  # or the disk's work on a new file would be timed too
    bench.note(f"{label}: reading the file with cat",
               f"{bench.seconds(['cat', large]) * 1000:.0f} ms for {large.stat().st_size / 2**20:,.0f} MiB")
    for name, words in COMMANDS.items():
        short, long = bench.race([bench.hotline, *words, "-i", small], [bench.hotline, *words, "-i", large])
        bench.check(f"{label}: {name} against a tenth",
                    f"{long / short:5.1f}x ({long * 1000:.0f} ms, a tenth {short * 1000:.1f} ms)",
                    f"<= {MOST_TIME_GROWTH}x", long / short <= MOST_TIME_GROWTH)
        bench.at_most(f"{label}: {name}'s peak memory", bench.peak_mib([bench.hotline, *words, "-i", large]),
                      MOST_MIB, "MiB")
        note_peer(bench, f"{label}: perf {name}", [need("perf"), *words, "-i", large])
    samply = find("samply")
    if samply:
        output = bench.folder / "samply.json"
        note_peer(bench, f"{label}: samply import", [samply, "import", "--save-only", "-o", output, large])
        output.unlink(missing_ok=True)


def check_answers(bench: Bench, label: str, source: str, are_right: bool) -> None:
    bench.check(f"{label}: counts and names", "right" if are_right else "wrong", source, are_right)


def scale_many(bench: Bench, program: Path, what: str, count: int) -> None:
    label = f"{count:,} {what}"
    paths = {size: record_many(bench, program, what, size) for size in (count // GROWTH, count)}
    check_answers(bench, label, "the workload's",
                  all(is_right_for_many(bench, path, what, size) for size, path in paths.items()))
    compare(bench, label, *paths.values())


def scale_bytes(bench: Bench) -> None:
    label = "over 4 GiB (repeats)"
    source = recordings.record(bench, recordings.PYTHON_DWARF, recordings.SHORT_SECONDS)
    once = rows(bench, Path(need("perf")), source, "sym")
    # The margin is for the records that are not repeated.
    few = int(1.02 * HUGE_SIZE / GROWTH / source.stat().st_size) + 1
    paths = {times: bench.folder / f"repeated-{times}.data" for times in (few, few * GROWTH)}
    try:
        for times, path in paths.items():
            repeat_samples(source, times, path)
        check_answers(bench, label, "perf's, multiplied",
                      all(is_right_for_repeats(bench, path, once, times) for times, path in paths.items()))
        compare(bench, label, *paths.values())
    finally:
        for path in paths.values():
            path.unlink(missing_ok=True)


def run(bench: Bench) -> None:
    program = bench.folder / "many"
    bench.run([need("gcc"), "-O2", "-fno-omit-frame-pointer", "-momit-leaf-frame-pointer", "-pthread",
               WORKLOADS / "many.c", "-o", program])
    for what, count in LARGE_COUNTS.items():
        scale_many(bench, program, what, count)
    scale_bytes(bench)

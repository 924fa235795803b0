"""report and script on perf's recordings of real programs."""

from pathlib import Path

import recordings
from harness import Bench, find, need

MOST_MIB = 200
# Ten times the samples bring more distinct stacks, but must not bring ten times the memory.
MOST_MEMORY_GROWTH = 3


def measure(bench: Bench, workload: recordings.Workload, seconds: int) -> float:
    path = recordings.record(bench, workload, seconds)
    label = f"{workload.name}, {seconds} s:"
    ours, theirs = (bench.run([tool, "script", "-i", path, "-F", "tid,time,period"])
                    for tool in (str(bench.hotline), need("perf")))
    samples = len(ours.splitlines())
    bench.check(f"{label} samples", f"{samples:,} in {path.stat().st_size / 2**20:.1f} MiB", "same as perf's",
                ours == theirs and samples > 0)

    peak = 0.0
    for words, times in ((["report", "--stdio"], 10 if workload.has_stacks else 8), (["script"], 5)):
        options = [*words, "--no-inline", "-i", str(path)]
        bench.faster(f"{label} {words[0]}", bench.seconds([bench.hotline, *options]),
                     bench.seconds([need("perf"), *options]), times)
        peak = max(peak, bench.peak_mib([bench.hotline, *options]))
    bench.at_most(f"{label} peak memory", peak, MOST_MIB, "MiB")
    note_others(bench, label, path)
    return peak


def note_others(bench: Bench, label: str, path: Path) -> None:
    bench.note(f"{label} reading the file with cat", f"{bench.seconds(['cat', path]) * 1000:.0f} ms")
    samply = find("samply")
    if samply:
        command = [samply, "import", "--save-only", "-o", "samply.json", str(path)]
        bench.note(f"{label} samply import, which names nothing",
                   f"{bench.seconds(command) * 1000:.0f} ms, {bench.peak_mib(command):.0f} MiB")


def run(bench: Bench) -> None:
    for workload in recordings.ALL:
        short = measure(bench, workload, recordings.SHORT_SECONDS)
        long = measure(bench, workload, recordings.LONG_SECONDS)
        bench.at_most(f"{workload.name}: memory for ten times the samples", long / short, MOST_MEMORY_GROWTH,
                      "times")

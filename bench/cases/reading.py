"""report and script on perf's recordings of real programs."""

from pathlib import Path

import recordings
from harness import Bench, Command, need

MOST_MIB = 128
TIMES_SAMPLY = 2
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

    floor = bench.seconds(["cat", path])
    bench.note(f"{label} reading the file with cat", f"{floor * 1000:.0f} ms")
    commands: dict[str, Command] = {}
    for words, times in ((["report", "--stdio"], workload.report_times), (["script"], workload.script_times)):
        options = [*words, "--no-inline", "-i", str(path)]
        commands[words[0]] = [bench.hotline, *options]
        our_time, their_time = bench.race([bench.hotline, *options], [need("perf"), *options])
        bench.faster(f"{label} {words[0]}", our_time, their_time, times)
    peak = max(map(bench.peak_mib, commands.values()))
    bench.at_most(f"{label} peak memory", peak, MOST_MIB, "MiB")
    if seconds == recordings.LONG_SECONDS:
        compare_with_samply(bench, label, path, commands, peak)
    return peak


def compare_with_samply(bench: Bench, label: str, path: Path, commands: dict[str, Command],
                        peak: float) -> None:
    samply: Command = [need("samply"), "import", "--save-only", "-o", "samply.json", path]
    their_time, *our_times = bench.race(samply, *commands.values())
    for name, our_time in zip(commands, our_times):
        bench.faster(f"{label} {name} against samply import", our_time, their_time, TIMES_SAMPLY, "samply")
    their_peak = bench.peak_mib(samply)
    bench.check(f"{label} memory against samply import", f"{peak:.1f} MiB, samply {their_peak:.1f} MiB",
                "less", peak < their_peak)


def run(bench: Bench) -> None:
    for workload in recordings.ALL:
        short = measure(bench, workload, recordings.SHORT_SECONDS)
        long = measure(bench, workload, recordings.LONG_SECONDS)
        bench.at_most(f"{workload.name}: memory for ten times the samples", long / short, MOST_MEMORY_GROWTH,
                      "times")

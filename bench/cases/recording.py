"""What recording costs the profiled program, beside perf and samply."""

import os
import re
import statistics
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Optional

from harness import RUNS, WORKLOADS, Bench, Command, find, need
from recordings import PYTHON

DEFAULT_RATE = 999
RATES = (99, DEFAULT_RATE, 3999)
MOST_POINTS_ABOVE_FLAT = 2
MOST_STARTUP_SECONDS = 0.1
PAIRED_ROUNDS = 24
OUTPUT = "cost.data"


@dataclass(frozen=True)
class Recorder:
    name: str
    command: Callable[[int], Command]
    writes_perf_data: bool = True


@dataclass(frozen=True)
class Cost:
    slowdown: float  # in per cent, as is the next
    lost: Optional[float]
    bytes_per_sample: float = 0


def recorders(bench: Bench) -> list[Recorder]:
    def like_perf(name: str, tool: Path, *options: str) -> Recorder:
        return Recorder(name, lambda rate: [tool, "record", "-q", "-F", rate, "-o", OUTPUT, *options, "--"])

    perf = Path(need("perf"))
    found = [like_perf("hotline", bench.hotline), like_perf("perf flat", perf),
             like_perf("perf fp", perf, "-g"), like_perf("perf dwarf", perf, "--call-graph", "dwarf")]
    samply = [*samply_setting(bench), find("samply") or "samply", "record", "--save-only", "-o", "cost.json"]
    if find("samply") and can_run(bench, [*samply, "true"]):
        found.append(Recorder("samply", lambda rate: [*samply, "-r", rate, "--"], writes_perf_data=False))
    else:
        bench.note("samply", "cannot record here")
    return found


def samply_setting(bench: Bench) -> Command:
    """samply asks for perf_event_paranoid at 1 or less even of root, to whom the setting does not apply.
    In place of changing the machine's, show it that value in a mount namespace of its own."""
    if os.geteuid() != 0:
        return []
    (bench.folder / "paranoid").write_text("1\n")
    script = 'mount --bind paranoid /proc/sys/kernel/perf_event_paranoid && exec "$@"'
    return ["unshare", "--mount", "sh", "-c", script, "-"]


def can_run(bench: Bench, command: Command) -> bool:
    try:
        bench.run(command)
    except RuntimeError:
        return False
    return True


def workloads() -> dict[str, Command]:
    """Each does a fixed amount of work. The build keeps every core busy."""
    cores = len(os.sched_getaffinity(0))
    compile_one = f"{need('g++')} -O2 -c {WORKLOADS / 'words.cc'} -o /dev/null"
    return {"CPU-bound": [PYTHON, "-c", "sum(i * i % 7 for i in range(15_000_000))"],
            "parallel build": ["sh", "-c", f"seq {cores} | xargs -P {cores} -I N {compile_one}"]}


def own_seconds(bench: Bench, prefix: Command, workload: Command) -> float:
    """The program's own time, without the recorder's start and end."""
    script = 'start=$EPOCHREALTIME; "$@" && echo $start $EPOCHREALTIME >times'
    bench.run([*prefix, "bash", "-c", script, "-", *workload])
    start, end = map(float, (bench.folder / "times").read_text().split())
    return end - start


def count_samples(bench: Bench) -> tuple[int, int]:
    """Those recorded and those lost, as perf reads the file."""
    shown = bench.run([need("perf"), "script", "-i", OUTPUT, "-F", "tid", "--show-lost-events"])
    losses = [int(count) for count in re.findall(r"PERF_RECORD_LOST lost (\d+)", shown)]
    return len(shown.splitlines()) - len(losses), sum(losses)


def measure(bench: Bench, tools: list[Recorder], workload: Command, rate: int) -> dict[str, Cost]:
    """The tools take turns, so that a drift in the machine's speed falls on all of them alike."""
    alone = []
    seconds: dict[str, list[float]] = {tool.name: [] for tool in tools}
    totals = {tool.name: [0, 0, 0] for tool in tools}
    for _ in range(RUNS):
        alone.append(own_seconds(bench, [], workload))
        for tool in tools:
            seconds[tool.name].append(own_seconds(bench, tool.command(rate), workload))
            if tool.writes_perf_data:
                figures = (*count_samples(bench), (bench.folder / OUTPUT).stat().st_size)
                totals[tool.name] = [total + figure for total, figure in zip(totals[tool.name], figures)]
                (bench.folder / OUTPUT).unlink()

    costs = {}
    for name, (samples, lost, size) in totals.items():
        slowdown = 100 * (min(seconds[name]) / min(alone) - 1)
        costs[name] = (Cost(slowdown, 100 * lost / (samples + lost), size / samples) if samples
                       else Cost(slowdown, None))
    return costs


def check_slowdown(bench: Bench, label: str, tools: list[Recorder], workload: Command) -> None:
    """Two points are less than the noise between two runs, so this takes the mean of many paired ones."""
    limits = {"perf flat": MOST_POINTS_ABOVE_FLAT, "samply": 0}
    compared = [tool for tool in tools if tool.name in ("hotline", *limits)]
    rounds = []
    for number in range(PAIRED_ROUNDS):
        in_turn = compared if number % 2 else compared[::-1]
        rounds.append({tool.name: own_seconds(bench, tool.command(DEFAULT_RATE), workload)
                       for tool in in_turn})
    for peer in (name for name in limits if name in rounds[0]):
        points = [100 * (seconds["hotline"] / seconds[peer] - 1) for seconds in rounds]
        mean, error = statistics.mean(points), statistics.stdev(points) / len(points) ** 0.5
        bench.check(f"{label}: slowdown above {peer}", f"{mean:+.1f} points (standard error {error:.1f})",
                    f"<= {limits[peer]}", mean <= limits[peer])


def check_default_rate(bench: Bench, label: str, costs: dict[str, Cost]) -> None:
    ours = costs["hotline"]
    bench.check(f"{label}: samples lost", f"{ours.lost}%", "none", ours.lost == 0)
    theirs = costs["perf dwarf"].bytes_per_sample
    bench.check(f"{label}: bytes per sample", f"{ours.bytes_per_sample:.0f}, perf dwarf {theirs:.0f}",
                "10 times fewer", 10 * ours.bytes_per_sample <= theirs)


def run(bench: Bench) -> None:
    overhead = bench.seconds([bench.hotline, "record", "-o", OUTPUT, "true"]) - bench.seconds(["true"])
    bench.at_most("record true", overhead, MOST_STARTUP_SECONDS, "s")
    tools = recorders(bench)
    for label, workload in workloads().items():
        for rate in RATES:
            costs = measure(bench, tools, workload, rate)
            for name, cost in costs.items():
                lost = "" if cost.lost is None else f", {cost.lost:.2f}% lost"
                bench.note(f"{label}, {rate} Hz: {name}", f"{cost.slowdown:+5.1f}% time{lost}")
            if rate == DEFAULT_RATE:
                check_default_rate(bench, label, costs)
        check_slowdown(bench, label, tools, workload)

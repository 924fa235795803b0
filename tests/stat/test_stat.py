"""`hotline stat`, on a program whose counts are known."""

import json
import os
import re
import resource
import signal
import statistics

import pytest

from support.environment import HOTLINE
from support.recorder import AS_NOBODY, box_of_nobody, running, serving

PAGES = 4000


@pytest.fixture(scope="module")
def faults(module_box):
    return module_box.compile("faults", "faults.c")


def rows_of(text):
    return [line.split(",") for line in text.splitlines()]


def counts(box, *words, **options):
    return {row[2]: row[0] for row in rows_of(box.hotline("stat", "-x,", *words, **options).stderr)}


def about(count, expected):
    """Starting a program takes some faults of its own."""
    return expected <= float(count) < expected + 500


def test_children_are_counted_unless_told_otherwise(box, faults):
    assert about(counts(box, faults, PAGES)["page-faults"], PAGES)
    assert about(counts(box, "--no-inherit", faults, PAGES)["page-faults"], PAGES / 2)


def test_groups_modifiers_and_tool_events(box, faults):
    found = counts(box, "-e", "{faults:u,minor-faults,task-clock},duration_time", "-e", "major-faults",
                   faults, PAGES)
    assert list(found) == ["faults:u", "minor-faults", "task-clock", "duration_time", "major-faults"]
    assert about(found["faults:u"], PAGES) and about(found["minor-faults"], PAGES)
    assert int(found["duration_time"]) > float(found["task-clock"]) * 1e6 / 2 > 0


@pytest.mark.parametrize("options", [[], ["-d"], ["-ddd"], ["-x,"], ["-x;", "-r2"], ["-j"], ["-j", "-r2"]])
def test_the_text_has_the_shape_of_perfs(box, options):
    def shape(run):
        text = re.sub(r"\b[KMG]/sec", "/sec", run("stat", *options, "true").stderr)
        return re.sub(r"\d+(\.\d+)?", "N", text).split()
    assert shape(box.hotline) == shape(box.perf)


def test_ratios(box):
    program = box.compile("chain", "chain.c")
    text = box.hotline("stat", "-j", "-e", "task-clock,duration_time,faults", program, 30).stderr
    clock, duration, faults = map(json.loads, text.splitlines())
    milliseconds = float(clock["counter-value"])
    assert milliseconds > 25 and clock["metric-unit"] == "CPUs utilized"
    assert clock["metric-value"] == pytest.approx(milliseconds * 1e6 / float(duration["counter-value"]), 1e-3)
    per_second = faults["metric-value"] * {"/sec": 1, "K/sec": 1000}[faults["metric-unit"]]
    assert per_second == pytest.approx(float(faults["counter-value"]) / milliseconds * 1000, 1e-3)


def test_repeats_give_the_mean_and_its_spread(box, faults):
    (box / "sizes").write_text("4000\n8000\n18000\n")
    with open(box / "sizes") as sizes:
        text = box.hotline("stat", "-x,", "-r3", "-e", "faults", "sh", "-c", f"read n; exec {faults} $n",
                           stdin=sizes).stderr
    [[mean, _, _, spread, *_]] = rows_of(text)
    assert about(mean, 10000)
    error = statistics.stdev([4000, 8000, 18000]) / 3**0.5
    assert float(spread.rstrip("%")) == pytest.approx(100 * error / float(mean), abs=0.5)


def test_more_threads_than_the_soft_limit_has_descriptors(box):
    def lower_limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (64, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))

    server = box.compile("server", "record/server.c", flags=("-O2", "-pthread"))
    words = HOTLINE, "stat", "-x,", "-I", "10", "-e", "task-clock", "-p"
    with serving(box, server, 1000, 0) as process, \
            running(box, *words, process.pid, preexec_fn=lower_limit) as stat:
        stat.stderr.readline()
        assert len(os.listdir(f"/proc/{stat.pid}/fd")) > 1000
        process.communicate("\n")
        assert any(row[1] != "<not counted>" for row in rows_of(stat.stderr.read())) and stat.wait() == 0


def test_intervals_of_a_running_process_add_up(box, faults):
    with running(box, faults, PAGES, "wait") as program, \
            running(box, HOTLINE, "stat", "-x,", "-I", "10", "-e", "faults", "-p", program.pid) as stat:
        lines = [stat.stderr.readline()]
        program.communicate("\n")
        rows = rows_of("".join(lines + stat.stderr.readlines()))
        assert stat.wait() == 0
    times = [float(row[0]) for row in rows]
    assert len(times) > 1 and times == sorted(times)
    assert about(sum(int(row[1]) for row in rows if row[1] != "<not counted>"), PAGES)


def test_limits_end_the_run_and_its_command(box):
    text = box.hotline("stat", "-I", "5", "--interval-count", "3", "-e", "cs", "sleep", "1000").stderr
    assert len(text.splitlines()) == 4 and text.startswith("#")
    assert "time elapsed" in box.hotline("stat", "--timeout", "5", "sleep", "1000").stderr


def test_all_cpus_include_our_own_process(box, faults):
    result = box.hotline("stat", "-a", "-x,", faults, PAGES, status=None)
    if "perf_event_paranoid" in result.stderr:
        pytest.skip("needs the right to watch whole CPUs")
    found = {row[2]: row[0] for row in rows_of(result.stderr)}
    assert "cpu-clock" in found and int(found["page-faults"]) >= PAGES


def test_the_command_keeps_its_output_and_status(box):
    for options in ([], ["--append"]):
        result = box.hotline("stat", "-o", "counts", *options, "sh", "-c", "echo hello; exit 3", status=3)
        assert (result.stdout, result.stderr) == ("hello\n", "")
    assert (box / "counts").read_text().count("stats for 'sh -c echo hello; exit 3'") == 2
    assert "cannot run" in box.hotline("stat", "./missing", status=1).stderr


def test_an_interrupt_prints_the_counts(box):
    with running(box, HOTLINE, "stat", "-r0", "sh", "-c", "echo ready; exec cat") as stat:
        assert stat.stdout.readline() == "ready\n"
        stat.send_signal(signal.SIGINT)
        assert "task-clock" in stat.stderr.read() and stat.wait() == -signal.SIGINT


@pytest.mark.parametrize("words, message", [
    (["-e", "nonsense", "true"], "hotline list"), (["-r2", "-I10", "true"], "-I"), (["-r2", "-a"], "command"),
    (["-j", "-x,", "true"], "not both"), (["--topdown", "true"], "--topdown"),
])
def test_wrong_usage(box, words, message):
    assert message in box.hotline("stat", *words, status=2).stderr


def test_an_ordinary_user_counts_user_mode(faults):
    with open("/proc/sys/kernel/perf_event_paranoid") as setting:
        if int(setting.read()) != 2:
            pytest.skip("needs perf_event_paranoid at 2")
    with box_of_nobody(faults) as box:
        rows = rows_of(box.run("./hotline", "stat", "-x,", "./faults", PAGES, **AS_NOBODY).stderr)
        assert about({row[2]: row[0] for row in rows}["page-faults:u"], PAGES)
        refusal = box.run("./hotline", "stat", "-a", "true", status=1, **AS_NOBODY).stderr
        assert "perf_event_paranoid=0" in refusal

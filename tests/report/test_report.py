"""`report` on hotline's own recordings of programs whose costs are known."""

import json
import re
from pathlib import Path

import pytest

from support.environment import PROGRAMS, need_root
from support.perf_bytes import CALLCHAIN, USER, USUAL, Layout


@pytest.fixture(scope="module")
def forks(module_box):
    module_box.compile("forks", "forks.c", flags=("-O1", "-g"))
    module_box.hotline("record", "-e", "cpu-clock:u", "-F", 2000, "./forks", 3)
    return module_box


def report(box, *options):
    return box.hotline("report", *options).stdout


def event(box, *options):
    (only,) = json.loads(report(box, "--json", *options))["events"]
    return only


def by_symbol(box, *options):
    return {row["symbol"]: row for row in event(box, *options)["rows"]}


def test_self_and_total_are_the_programs(forks):
    rows = by_symbol(forks)
    for name, own, total in [("leaf", 65, 65), ("twig", 20, 20), ("mid", 10, 70), ("top", 0, 90),
                             ("main", 0, 100)]:
        assert rows[name]["self"]["percent"] == pytest.approx(own, abs=10)
        assert rows[name]["total"]["percent"] == pytest.approx(total, abs=10)


def test_recursion_counts_once(forks):
    stacks = forks.hotline("script", "-F", "ip,sym").stdout.split("\n\n")
    assert by_symbol(forks)["rec"]["total"]["samples"] == sum(" rec\n" in stack for stack in stacks) > 0


def test_inlined_functions_are_rows_and_calls_unless_turned_off(forks):
    assert by_symbol(forks)["burn"]["inlined"] and by_symbol(forks)["burn"]["total"]["percent"] > 90
    assert "burn (inlined);leaf;mid;top;main" in report(forks, "-g", "folded", "--no-children")
    assert "(inlined)" not in report(forks, "--no-inline")


def test_the_trust_summary_comes_first(forks):
    summary = report(forks).splitlines()[0]
    named, whole = re.match(r"# Trust: ([\d.]+)% of samples named, ([\d.]+)% of stacks whole",
                            summary).groups()
    assert float(named) > 95 and float(whole) > 95 and "0 samples lost" in summary


def line_of(file, text):
    return next(n for n, line in enumerate((PROGRAMS / file).read_text().splitlines(), 1) if text in line)


def test_lines_and_files(forks):
    loop = line_of("forks.c", "for (long step")
    assert re.search(rf"%  forks.c:({loop}|{loop + 1})\n",
                     report(forks, "-q", "--no-children", "-s", "srcline"))
    assert event(forks, "--no-children", "-s", "srcfile")["rows"][0]["srcfile"] == str(PROGRAMS / "forks.c")


@pytest.mark.parametrize("key", ["address", "srcline"])
def test_calls_by_place(forks, key):
    call = line_of("forks.c", "leaf(40)")
    assert f";mid forks.c:{call};top forks.c:" in report(forks, "-g", f"folded,{key}", "--no-children")


def test_filters_keep_shares_of_the_whole(forks):
    unfiltered = by_symbol(forks, "--no-children")
    assert by_symbol(forks, "--no-children", "-S", "twig") == {"twig": unfiltered["twig"]}


def test_several_inputs_add_up(forks):
    once = by_symbol(forks, "-s", "host,sym")
    twice = by_symbol(forks, "-s", "host,sym", "perf.data", "perf.data")
    assert twice["leaf"]["self"]["samples"] == 2 * once["leaf"]["self"]["samples"]
    assert twice["leaf"]["host"] == forks.run("uname", "-n").stdout.strip()


def test_running_and_waiting_are_one_table(box):
    (box / "nap.c").write_text(f'#include <unistd.h>\n#include "{PROGRAMS}/spin.h"\n'
                               "NOINLINE void work(void) { inl(100); }\n"
                               "NOINLINE void nap(void) { usleep(300000); NO_TAIL_CALL(); }\n"
                               "int main(void) { work(); nap(); }\n")
    box.compile("nap", box / "nap.c")
    box.hotline("record", "--off-cpu", "./nap")
    both = by_symbol(box)
    assert both["nap"]["total"]["period"] > 0.25e9 and both["work"]["total"]["period"] > 0.07e9
    assert re.search(r"# Wall-clock time: [\d.]+ s running, [\d.]+ s waiting", report(box))
    assert by_symbol(box, "--waiting")["nap"]["total"]["period"] > 0.25e9
    assert "nap" not in {name for name, row in by_symbol(box, "--running").items()
                         if row["total"]["percent"] > 5}


def test_a_thread_name_stays_text(box):
    name = "a\033[1m\n\",b"
    box.compile(name, "chain.c")
    box.hotline("record", f"./{name}", 20)
    assert "a\\x1b[1m\\x0a\".b" in report(box, "-t", ",", "-s", "comm", "-g", "none")
    assert event(box, "-s", "comm")["rows"][0]["comm"] == "a\\x1b[1m\\x0a\",b"


@pytest.mark.parametrize("options, status, words", [
    ("--sort colour", 2, "'colour' is not a sort key"),
    ("-g graph,sideways", 2, "'sideways'"),
    ("-w 1,x", 2, "'x' is not a width"),
    ("--percent-limit -1", 2, "not a percentage"),
    ("-p (", 2, "--parent '('"),
    ("--hierarchy", 2, "--hierarchy: this option of perf's is not supported"),
    ("-b", 1, "no branch stacks"),
    ("--branch-history", 1, "no branch stacks"),
])
def test_refusals(forks, options, status, words):
    assert words in forks.hotline("report", *options.split(), status=status).stderr


@pytest.mark.parametrize("options", ["--sort parent", "-p main", "-g caller"])
def test_what_needs_call_chains_says_so(forks, options):
    if not (forks / "flat").exists():
        forks.hotline("record", "--call-graph", "none", "-o", "flat", "./forks")
    assert "needs call chains" in forks.hotline("report", "flat", *options.split(), status=1).stderr


def test_rows_by_cgroup(forks):
    need_root()
    forks.hotline("record", "--all-cgroups", "-o", "cgroups", "./forks")
    own = {line.split(":", 2)[2] for line in Path("/proc/self/cgroup").read_text().splitlines()}
    (row,) = event(forks, "cgroups", "-s", "cgroup")["rows"]
    assert row["cgroup"] in own


def test_the_header_comes_before_the_table(forks):
    text = report(forks, "--header")
    assert text.index("# hostname") < text.index("# Trust") < text.index("[.] leaf")


def test_a_null_frame_is_written_as_perf_writes_it(box):
    layout = Layout(fields=USUAL | CALLCHAIN)
    sample = layout.sample(1, 0x1000, layout.words(3, USER, 0x1000, 0))
    (box / "perf.data").write_bytes(layout.file([layout.comm("made-up"), sample]))
    for tool in (box.perf, box.hotline):
        result = tool("report", "--stdio", "--no-children", "-g", "folded,caller")
        assert "100.00% 0;0x1000\n" in result.stdout

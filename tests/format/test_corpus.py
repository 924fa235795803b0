"""The public recordings: their counts, and what perf says of their headers."""

import csv
import re

import pytest

from support.environment import need_shared

COUNT_IN_NOTE = re.compile(r"(\d+) samples, period (\d+)")


def expected_counts():
    """Each recording's path, with its number of samples and their total period."""
    with open(need_shared("corpus/MANIFEST.tsv")) as manifest:
        rows = [row for row in csv.DictReader(manifest, delimiter="\t") if row["file"].endswith(".data")]
    for row in rows:
        noted = COUNT_IN_NOTE.search(row["note"])
        counts = (row["samples"], row["total period"]) if row["samples"] != "-" else noted and noted.groups()
        yield need_shared("corpus/" + row["file"]), tuple(map(int, counts or (0, 0)))


def test_samples_and_periods(box):
    found, expected = {}, {}
    for path, counts in expected_counts():
        periods = [int(word) for word in box.hotline("script", "-i", path, "-F", "period").stdout.split()]
        found[path.name], expected[path.name] = (len(periods), sum(periods)), counts
    assert len(found) > 80 and found == expected


@pytest.mark.parametrize("name", ["quipper-group-desc-4.14", "quipper-lost-samples-4.4",
                                  "quipper-hybrid-topology", "quipper-i686-3.4", "quipper-weight-struct"])
def test_listings_equal_perf(box, name):
    path = need_shared(f"corpus/{name}.data")
    for command in (["evlist"], ["evlist", "-v"], ["evlist", "-g"], ["evlist", "-F"]):
        assert box.hotline(*command, "-i", path).stdout == box.perf(*command, "-f", "-i", path).stdout
    assert box.hotline("script", "--stats", "-i", path).stdout == box.perf(
        "report", "--stats", "-f", "-i", path).stdout

    def facts(run):
        lines = run("script", "--header-only", "-f", "-i", path).stdout.splitlines()
        return [line for line in lines
                if re.match(r"# (host|os |arch|nrcpus|cpu|total|cmdline|event|pmu|group|data |time )", line)]
    assert facts(box.hotline) == facts(box.perf)


def test_build_ids_equal_perf(box):
    path = need_shared("corpus/quipper-callgraph-3.8.data")
    for options in ([], ["-H"]):
        ours, perfs = (run("buildid-list", *options, "-f", "-i", path).stdout
                       for run in (box.hotline, box.perf))
        assert ours and sorted(ours.splitlines()) == sorted(perfs.splitlines())


def test_dump_equals_perf(box):
    path = need_shared("corpus/quipper-callgraph-and-branch-3.4.data")

    def decoded(run):
        lines = run("script", "-D", "-F", "comm", "-f", "-i", path).stdout.splitlines()
        return [line for line in lines
                if re.search(r"RECORD_(SAMPLE|MMAP|COMM|FORK|EXIT)|^\.{5} .{20}$", line)]
    assert decoded(box.hotline) == decoded(box.perf)


def test_a_hardware_trace_is_skipped_with_one_notice(box):
    result = box.hotline("script", "-F", "period", "-i", need_shared("corpus/quipper-intel-pt-4.14.data"))
    assert result.stderr.count("hardware trace") == 1


def test_tracepoint_field_names(box):
    result = box.hotline("evlist", "--trace-fields", "-i", need_shared("foreign/s390x/pipe-tracepoint.data"))
    assert "sched:sched_switch: trace_fields: prev_comm,prev_pid,prev_prio,prev_state," in result.stdout

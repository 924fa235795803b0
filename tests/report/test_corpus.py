"""`report` on other people's recordings, against the rows that perf gives for them."""

import re
from collections import Counter

import pytest

from support.environment import SHARED, need_shared
from support.report_text import rows_of

EXPECTED = sorted(path.stem for path in SHARED.glob("corpus/expected/*.tsv"))
UNNAMED = ["-f", "--no-itrace", "--symfs", ".", "--kallsyms", "/dev/null", "--stdio"]


def add_row(totals, event, comm, dso, samples, period):
    totals[event, comm, dso, "samples"] += int(samples)
    totals[event, comm, dso, "period"] += int(period)


def has_event_names(name):
    manifest = need_shared("corpus/MANIFEST.tsv").read_text().splitlines()
    return "no-event-desc" not in next(line for line in manifest if line.startswith(name + "\t"))


def without_event_names(totals):
    events = {}
    for (event, *rest), value in totals.items():
        events.setdefault(event, []).append((*rest, value))
    return sorted(sorted(rows) for rows in events.values())


def test_the_whole_corpus_is_found():
    need_shared("corpus/expected")
    assert len(EXPECTED) >= 73


@pytest.mark.parametrize("name", EXPECTED)
def test_rows(box, name):
    expected, found = Counter(), Counter()
    for line in (SHARED / "corpus/expected" / f"{name}.tsv").read_text().splitlines():
        add_row(expected, *line.split("\t"))
    text = box.hotline("report", "-i", SHARED / "corpus" / name, *UNNAMED, "-n", "--no-children",
                       "-g", "none", "--no-group", "--no-branch-stack", "--show-total-period",
                       "--sort", "comm,dso", "-t", "\t", "-w", "10,20,20,512,512").stdout
    for line in text.splitlines():
        if heading := re.match(r"# Samples: .* of event '(.*)'", line):
            event = heading[1]
        elif line and not line.startswith("#"):
            _, samples, period, comm, dso = (cell.rstrip(" ") for cell in line.split("\t"))
            add_row(found, event, comm, dso, samples, period)
    if has_event_names(name):
        assert found == expected
    else:
        assert without_event_names(found) == without_event_names(expected)


@pytest.mark.parametrize("name, options", [
    ("quipper-group-desc-4.14.data", "-n"),
    ("quipper-lost-samples-4.4.data", "-n --sort dso"),
    ("quipper-busy.0-3.4.data", "--group --sort dso"),
    ("quipper-systemwide.0-3.8.data", "--sort cpu,pid"),
    ("quipper-callgraph-3.8.data", "--sort dso -g none --no-children"),
    ("quipper-branch-4.14.data", "-b --sort dso_from,dso_to,mispredict,abort,in_tx -n --percent-limit 1"),
    ("quipper-branch-4.14.data", "-b --sort cycles --percent-limit 2"),
])
def test_text_is_perfs(box, name, options):
    words = ["report", "-i", need_shared(f"corpus/{name}"), *UNNAMED, *options.split()]
    assert rows_of(box.hotline(*words)) == rows_of(box.perf(*words))


def test_branches_are_counted_by_default_where_they_were_recorded(box):
    words = ["report", "-i", need_shared("corpus/autofdo-lbr-3.3.data"), *UNNAMED, "-n", "-t", "|"]

    def cells(result):
        return sorted(tuple(cell.strip() for cell in row.split("|")) for row in rows_of(result) if row)

    assert cells(box.hotline(*words)) == cells(box.perf(*words, "-b"))


def test_branch_history_lists_each_branch_newest_first(box):
    recording = need_shared("corpus/quipper-branch-4.14.data")
    text = box.hotline("report", "-i", recording, *UNNAMED, "--branch-history", "-g", "folded,0").stdout
    paths = [re.findall(r"0x[0-9a-f]+", row) for row in text.splitlines() if re.match(r"\d", row)]
    script = box.perf("script", "-f", "-i", recording, "-F", "brstack").stdout
    in_kernel = [[end for source, target in re.findall(r"(0x\w+)/(0x\w+)/", line) for end in (target, source)]
                 for line in script.splitlines() if line.count("0xffffffff") == 64]
    assert in_kernel and all(path in paths for path in in_kernel)
    assert "(cycles:" in text and "(predicted:" in text


def test_a_recording_of_tracepoints_is_sorted_by_their_fields(box):
    words = ["-f", "-i", need_shared("corpus/perfparser-probe-file.data")]
    fields = box.perf("script", *words, "-F", "trace").stdout.strip()
    assert rows_of(box.hotline("report", *words))[0] == f"   100.00%  {fields}"

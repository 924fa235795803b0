"""Each format, read back by a tool that is not ours and compared with `report` or with a known program."""

import json
import os
import re
from collections import Counter

import pytest

from support.environment import HOTLINE, ROOT, need, need_extra
from support.exports import folded, parse_folded, record_shares, report_rows, total_of
from support.made_up import build_id_of
from support.recorder import wait_until

OURS = ("main", "first", "descend", "second", "helper", "third")


@pytest.fixture(scope="module")
def box(module_box):
    record_shares(module_box, "perf.data", 20, 40, 60)
    return module_box


@pytest.fixture(scope="module")
def report(box):
    """The self and total period of each function."""
    rows = report_rows(box, "--children", "--no-inline", "--sort", "symbol")
    return {row["symbol"]: (row["self"]["period"], row["total"]["period"]) for row in rows}


@pytest.fixture(scope="module")
def stacks(box):
    return folded(box)


def export(box, output, *words):
    box.hotline("export", "-o", output, *words)
    return box / output


def build_id(box):
    return build_id_of(box, "shares").hex()


def test_folded_has_the_programs_stacks_and_the_reports_totals(stacks, report):
    heaviest = [stack for stack, _ in stacks.most_common(3)]
    assert heaviest[0][-3:] == ("helper", "third", "inl")
    assert heaviest[1][-7:] == ("main", *["descend"] * 4, "second", "inl")
    assert heaviest[2][-3:] == ("main", "first", "inl")
    assert sum(stacks.values()) == sum(own for own, _ in report.values())
    assert {name: total_of(stacks, name) for name in OURS} == {name: report[name][1] for name in OURS}


@pytest.mark.parametrize(
    "words", [("--comms", "helper"), ("--symbols", "first,third"), ("--dsos", "shares"), ("--time", "0%-50%")]
)
def test_filters_are_the_reports(box, stacks, words):
    total = sum(folded(box, *words).values())
    assert total == sum(row["self"]["period"] for row in report_rows(box, "--no-children", *words)) > 0
    assert total < sum(stacks.values()) or "--dsos" in words


def test_filters_that_leave_nothing(box):
    assert "no samples pass" in box.hotline("export", "-o", "none.svg", "--comms", "nobody", status=1).stderr


def test_root_names_the_thread(box):
    assert {stack[0] for stack in folded(box, "--root", "comm") if "third" in stack} == {"helper"}


def test_pprof_top_agrees_with_report(box, report):
    text = box.run(
        need_extra("pprof"), "-top", "-noinlines", "-unit=ns", "-nodefraction=0", export(box, "out.pb.gz")
    ).stdout
    rows = re.findall(r"^ *(\d+)(?:ns)? +\S+% +\S+% +(\d+)ns +\S+% +(.*)$", text, re.M)
    top = {name: (int(flat), int(total)) for flat, total, name in rows}
    assert {name: top[name] for name in OURS} == {name: report[name] for name in OURS}


def test_pprof_has_mappings_lines_inlined_frames_and_labels(box):
    text = box.run(need_extra("pprof"), "-raw", export(box, "out.pprof")).stdout
    assert re.search(rf"^1: .*/shares {build_id(box)} ", text, re.M), "the program is the first mapping"
    line = 1 + next(
        n for n, code in enumerate(open(ROOT / "tests/programs/shares.c")) if "spends its" in code
    )
    assert re.search(rf"M=\d+ inl \S+/spin.h:\d+.*\n +first \S+/shares.c:{line}\b", text)
    assert "comm:[helper]" in text and re.search(r"tid:\[\d+", text)


def test_speedscope_follows_its_schema(box, stacks):
    schema = need_extra("web/node_modules/speedscope/dist/release/file-format-schema.json")
    document = json.loads(export(box, "out.speedscope.json").read_text())
    pytest.importorskip("jsonschema", reason="needs python3-jsonschema").validate(
        document, json.loads(schema.read_text())
    )
    found = Counter()
    for profile in document["profiles"]:
        for sample, weight in zip(profile["samples"], profile["weights"], strict=True):
            found[tuple(document["shared"]["frames"][frame]["name"] for frame in sample)] += weight
    assert found == stacks
    assert sorted(profile["name"].split()[0] for profile in document["profiles"]) == ["helper", "shares"]


def firefox_samples(document):
    """For each thread's ID, the (library, address) of every sampled frame that lies in a library."""
    samples = {}
    for thread in document["threads"]:
        frames = thread["frameTable"]
        for stack in thread["samples"]["stack"]:
            frame = thread["stackTable"]["frame"][stack]
            resource_index = thread["funcTable"]["resource"][frames["func"][frame]]
            library = document["libs"][thread["resourceTable"]["lib"][resource_index]]
            if resource_index >= 0 and library["name"] == "shares":
                place = (library["breakpadId"], library["codeId"], frames["address"][frame])
                samples.setdefault(thread["tid"].split(".")[0], []).append(place)
    return samples


def test_firefox_has_samplys_samples_and_tables(box):
    box.run(need_extra("conda/bin/samply"), "import", "--save-only", "-o", "samply.json", "perf.data")
    theirs = json.loads((box / "samply.json").read_text())
    ours = json.loads(export(box, "out.json").read_text())
    assert len(firefox_samples(ours)) == 2
    assert firefox_samples(ours) == firefox_samples(theirs)
    for thread in ours["threads"]:
        for table in (value for value in thread.values() if isinstance(value, dict)):
            assert {len(column) for column in table.values() if isinstance(column, list)} == {table["length"]}


def test_the_firefox_profiler_loads_it(box, report):
    profiler = [need("node"), need_extra("web/node_modules/.bin/profiler-cli")]
    # Its `load` command gives up on a busy machine, so the test starts the server that `load` would.
    server = box.start(
        *profiler, "--daemon", export(box, "out.json", "--comms", "helper"), "--session", "test"
    )
    try:
        log = box / ".profiler-cli/test.log"
        wait_until(lambda: log.exists() and "loaded successfully" in log.read_text())
        text = box.run(*profiler, "thread", "samples", "--session", "test").stdout
    finally:
        server.kill()
        server.wait()
    total = float(re.search(r"shares!third - total: ([\d.]+)ms", text)[1])
    assert total == pytest.approx(report["third"][1] / 1e6, abs=0.01)


@pytest.mark.parametrize("inclusive", [False, True])
def test_callgrind_annotate_agrees_with_report(box, report, inclusive):
    text = box.run(
        need("callgrind_annotate"),
        f"--inclusive={'yes' if inclusive else 'no'}",
        "--threshold=100",
        "--auto=no",
        export(box, "callgrind.out.1", "--no-inline"),
    ).stdout
    rows = re.findall(r"^ *([\d,]+) .*shares\.c:(\w+) \[", text, re.M)
    costs = Counter({name: int(cost.replace(",", "")) for cost, name in rows})
    assert {name: costs[name] for name in OURS} == {name: report[name][inclusive] for name in OURS}


def test_callgrind_counts_a_function_inlined_in_itself_once(box):
    text = "app 1 1.0: 1000 cpu-clock:\n\t1 fib (inlined)\n\t1 fib (/bin/app)\n\t2 main (/bin/app)\n"
    box.hotline("export", "-o", "fib.callgrind", input=text)
    costs = box.run(need("callgrind_annotate"), "--inclusive=yes", "fib.callgrind").stdout
    assert re.findall(r"([\d,]+) \(.*:fib ", costs) == ["1,000"]


def test_the_documented_duckdb_query(box, stacks):
    query = re.search(r"```sql\n(.*?)```", (ROOT / "docs/exports.md").read_text(), re.S)[1]
    for words in ((), ("--per-stack",)):
        export(box, "samples.jsonl", *words)
        top = json.loads(box.run(need_extra("conda/bin/duckdb"), "-json", "-c", query).stdout)[0]
        assert (top["host"], top["function"], top["build_id"]) == (os.uname().nodename, "inl", build_id(box))
        assert top["ms"] == pytest.approx(sum(w for stack, w in stacks.items() if stack[-1] == "inl") / 1e6)


def test_jsonl_has_perfs_samples(box):
    rows = [json.loads(line) for line in export(box, "out.jsonl").open()]
    theirs = (
        box.perf("script", "-F", "tid,time,period", "--ns", "-G").stdout.replace(":", "").replace(".", "")
    )
    assert [[row["tid"], row["time"], row["period"]] for row in rows] == [
        [int(word) for word in line.split()] for line in theirs.splitlines()
    ]
    start, size = (
        int(word, 16)
        for word in re.search(r"(\w+) (\w+) T third", box.run("nm", "-S", "shares").stdout).groups()
    )
    offsets = [
        int(frame["offset"], 16) for row in rows for frame in row["stack"] if frame["function"] == "third"
    ]
    assert offsets and all(start <= offset < start + size for offset in offsets)


def test_different_events_are_never_added(box):
    record_shares(box, "two.data", 10, 0, 0, options=("-e", "page-faults/period=1/u"))
    result = box.hotline("export", "--format", "folded", "two.data")
    assert "--event chooses another, such as page-faults" in result.stderr
    assert result.stdout == box.hotline("export", "--format", "folded", "-e", "cpu-clock", "two.data").stdout
    document = json.loads(export(box, "two.speedscope.json", "two.data").read_text())
    units = {(profile["unit"], "page-faults" in profile["name"]) for profile in document["profiles"]}
    assert units == {("nanoseconds", False), ("none", True)}
    assert (
        "only of cpu-clock"
        in box.hotline("export", "-o", "x.svg", "-e", "cycles", "two.data", status=1).stderr
    )


def test_running_and_waiting_are_added(box):
    box.hotline("record", "--off-cpu", "-o", "wall.data", "./shares", 20, 0, 0, 100)
    both, running, waiting = (
        folded(box, "wall.data", *words) for words in ((), ["--running"], ["--waiting"])
    )
    assert both == running + waiting
    assert total_of(waiting, "helper") >= 95e6 and total_of(running, "first") > 0


def test_the_next_input_begins_after_the_last_wait(box):
    frame = "\t1 main (/bin/app)\n"
    text = f"app 1 5.0: 1000 cpu-clock:\n{frame}app 1 7.0: 1000000000 offcpu-time:\n{frame}"
    (box / "wait.txt").write_text(text)
    threads = json.loads(export(box, "twice.json", "wait.txt", "wait.txt").read_text())["threads"]
    assert threads[0]["samples"]["time"] == [0, 1000, 2000, 3000]


def test_a_descriptor_that_leads_to_a_file_is_written_not_replaced(box, stacks):
    (box / "log").write_text("earlier 1\n")
    box.run("sh", "-c", '"$0" export --format folded -o /dev/fd/3 3>>log', HOTLINE)
    assert parse_folded((box / "log").read_text()) == stacks + Counter({("earlier",): 1})


@pytest.mark.parametrize("words", [
    ("export", "--format", "folded"),
    ("diff", "--format", "svg", "perf.data", "perf.data"),
    ("archive",),
], ids=lambda words: words[0])
def test_no_output_replaces_the_recording(box, words):
    recording = (box / "perf.data").read_bytes()
    assert "would replace" in box.hotline(*words, "-o", "./perf.data", status=2).stderr
    assert (box / "perf.data").read_bytes() == recording


@pytest.mark.parametrize(
    "words, message",
    [
        ((), "--format is needed"),
        (("-o", "x.txt"), "does not tell its format"),
        (("--format", "png"), "no format 'png'"),
        (("-o", "x.svg", "--root", "cpu"), "--root takes"),
        (("-o", "x.svg", "--per-stack"), "only to jsonl"),
    ],
)
def test_wrong_usage(box, words, message):
    assert message in box.hotline("export", *words, status=2).stderr


def test_flame_records_and_writes_in_one_step(box):
    (box / "scratch").mkdir()
    box.hotline(
        "flame", "--", "sh", "-c", "./shares 30 0 0; exit 3", status=3, env={"TMPDIR": str(box / "scratch")}
    )
    assert "the line that first spends its time on" in (box / "flame.html").read_text()
    assert not list((box / "scratch").iterdir())
    box.hotline("flame", "-o", "missing/x.html", "touch", "ran", status=1)
    assert not (box / "ran").exists()


def test_flame_names_a_program_that_is_gone(box):
    box.compile("fleeting", "chain.c")
    box.hotline("flame", "-o", "gone.folded", "sh", "-c", "./fleeting 100; rm fleeting")
    assert ";main;top;mid;leaf" in (box / "gone.folded").read_text()


def test_flame_needs_a_target(box):
    # Were the check gone, the missing folder would still stop it from recording the whole machine.
    assert "give a command" in box.hotline("flame", "-o", "missing/x.html", status=2).stderr


def test_no_source(box):
    assert "spends its time" in export(box, "with.html").read_text()
    assert "spends its time" not in export(box, "without.html", "--no-source").read_text()


def test_a_thousand_recordings_load_each_binary_once(box):
    one = record_shares(box, "small.data", 2, 0, 0)

    def opens(count):
        box.run(
            need("strace"),
            "--seccomp-bpf",
            "-f",
            "-e",
            "trace=openat",
            "-o",
            "opens.txt",
            HOTLINE,
            "export",
            "-o",
            f"{count}.folded",
            *[one] * count,
            env={"ASAN_OPTIONS": "detect_leaks=0"},
        )
        return sum("shares" in line or ".build-id" in line for line in (box / "opens.txt").open())

    assert opens(1000) == opens(1) > 0
    single = parse_folded((box / "1.folded").read_text())
    assert parse_folded((box / "1000.folded").read_text()) == {stack: 1000 * w for stack, w in single.items()}


def test_recordings_merge_by_build_id_and_keep_their_hosts(box, report):
    (box / "renamed").write_bytes((box / "shares").read_bytes())
    (box / "renamed").chmod(0o700)
    other = record_shares(box, "other.data", 10, 0, 0, program="renamed")
    host = os.uname().nodename.encode()
    other.write_bytes(other.read_bytes().replace(host + b"\0\0", b"X" * len(host) + b"\0\0"))
    rows = report_rows(
        box, "-i", "perf.data", "-i", other, "--no-children", "--no-inline", "--sort", "symbol"
    )
    assert [row["self"]["period"] > report["first"][0] for row in rows if row["symbol"] == "first"] == [True]
    hosts = {host.decode(), "X" * len(host)}
    assert {
        row["host"] for row in report_rows(box, "-i", "perf.data", "-i", other, "--sort", "host")
    } == hosts
    assert {stack[0] for stack in folded(box, "--root", "host", "perf.data", other)} == hosts

"""Other tools' profiles as input."""

import gzip
import json
import random
import re
from collections import Counter

import pytest

from support.environment import HOTLINE, SHARED, need_extra, need_shared
from support.exports import folded, parse_folded, record_shares, report_rows, total_of
from support.made_up import BASE, MadeUp

FOLDED = "main;parse;read 12\nmain;run 30\nmain;std::map<int, int>::at 2 5\n"
SCRIPT = """\
Web Content 2  10/11 [001] 5.000001:        12 cycles:u:
\t          401000 read+0x1c (/lib/libc.so.6)
\t          402000 parse (inlined)
\t          402000 main+0x4 (/opt/my app (deleted))

app 10/10 [000] 5.000002:        30 cycles:u:
\tffffffff81000000 [unknown] ([kernel.kallsyms])
\t          403000 call(int, void (*)()) (/opt/my app (deleted))
"""
EXPECTED = {
    FOLDED: {("main", "parse", "read"): 12, ("main", "run"): 30, ("main", "std::map<int, int>::at 2"): 5},
    SCRIPT: {("main", "parse", "read"): 12, ("call(int, void (*)())", "[kernel.kallsyms]"): 30},
}
VARIANTS = {
    "clean": lambda data: data,
    "windows": lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"),
    "carriage returns": lambda data: data.replace(b"\n", b"\r"),
    "blank lines": lambda data: b"\n" + data.replace(b"\n", b" \n\n"),
    "no blank lines": lambda data: data.replace(b"\n\n", b"\n").rstrip(),
    "comments": lambda data: b"# made on day 12\n" + data.replace(b"\n", b"\n# note 3\n", 1),
    "gzip": gzip.compress,
}


@pytest.mark.parametrize("text", EXPECTED, ids=["folded", "script"])
@pytest.mark.parametrize("variant", VARIANTS)
def test_text_however_it_was_saved(box, text, variant):
    (box / "input").write_bytes(VARIANTS[variant](text.encode()))
    result = box.hotline("export", "--format", "folded", "input")
    assert (parse_folded(result.stdout), result.stderr) == (EXPECTED[text], "")


def test_a_pipe(box):
    assert folded(box, input=SCRIPT) == EXPECTED[SCRIPT]


def test_process_substitution(box):
    record_shares(box, "perf.data", 10, 10, 10)
    for producer in ("cat perf.data", '"$0" script', '"$0" export --format pprof'):
        text = box.run("bash", "-c", f'"$0" export --format folded <({producer})', HOTLINE).stdout
        assert total_of(parse_folded(text), "second") == total_of(folded(box), "second") > 0


def test_a_named_fifo_whose_writer_finishes_at_once(box):
    (box / "script.txt").write_text(SCRIPT)
    MadeUp().map("/program").hit(BASE, BASE).write(box)
    for name in ("script.txt", "perf.data"):
        line = f'rm -f fifo; mkfifo fifo; cat {name} > fifo & "$0" export --format folded fifo'
        assert parse_folded(box.run("bash", "-c", line, HOTLINE).stdout) == folded(box, name) != {}


def test_script_fields(box):
    row = json.loads(box.hotline("export", "--format", "jsonl", "--tid", 11, input=SCRIPT).stdout)
    assert [row[key] for key in ("comm", "pid", "tid", "cpu", "time", "event")] == [
        "Web Content 2",
        10,
        11,
        1,
        5_000_001_000,
        "cycles:u",
    ]
    assert [(frame["dso"], frame["inlined"]) for frame in row["stack"]][1:] == [
        ("my app (deleted)", True),
        ("libc.so.6", False),
    ]


def test_a_period_before_an_address_is_not_the_address(box):
    with_period = "app 7 1.000001:     250000      55bcc9dde2b7 first\n"
    without = "app 7 1.000002:            401000 add (/bin/app)\n"
    assert folded(box, input=with_period + without) == {("first",): 250000, ("add",): 1}


def test_source_lines_in_script_text(box):
    record_shares(box, "perf.data", 10, 10, 10)
    text = box.hotline("script", "-F", "+srcline").stdout
    result = box.hotline("export", "--format", "jsonl", input=text)
    assert result.stderr == ""

    def places(rows):
        frames = (frame for row in rows.splitlines() for frame in json.loads(row)["stack"])
        return Counter((frame["function"], frame["file"].split("/")[-1], frame["line"], frame["inlined"])
                       for frame in frames if frame["dso"] == "shares" and frame["line"])

    expected = places(box.hotline("export", "--format", "jsonl").stdout)
    assert places(result.stdout) == expected and any(inlined for *_, inlined in expected)


def test_line_numbers_across_blocks_with_windows_line_ends(box):
    (box / "input").write_bytes(b"a 1\r\n" * 200_000 + b"no weight\r\nb 2\r\n")
    result = box.hotline("export", "--format", "folded", "input")
    assert result.stdout == "a 200000\nb 2\n"
    assert "input: line 200001: expected a stack" in result.stderr


def test_a_differential_file_is_not_misread_silently(box):
    result = box.hotline("export", "--format", "folded", input="main;a 10 20\nmain;b 5 0\n")
    assert "every line ends in two numbers" in result.stderr


def test_frames_of_a_damaged_sample_join_no_other(box):
    result = box.hotline("export", "--format", "folded", input=SCRIPT.replace("app 10/10", "app ten"))
    assert parse_folded(result.stdout) == {("main", "parse", "read"): 12}
    assert "standard input: line 6: expected a sample" in result.stderr


@pytest.mark.parametrize(
    "data, message",
    [
        (b"Dear reader,\n", "line 1: expected a stack"),
        (b"a;b -3\n", "line 1: expected a stack"),
        (b"fn=(1) main\n12 500\n" * 20, "not a recording, folded stacks or script output"),
        (FOLDED.encode("utf-16"), "UTF-16"),
        (b"# nothing\n", "no samples"),
        (b"a 18446744073709551615\nb 1\n", "64 bits"),
        (b"a 1\n" * 200 + b"b\0 1\n", "line 201 holds a NUL"),
        (gzip.compress(b"a" * (17 << 20), 1), "limit of 16 MiB"),
        (gzip.compress(FOLDED.encode())[:-9], "cut short"),
        (gzip.compress(b"PERFILE2" + bytes(100)), "compressed with gzip"),
        (b"\x0a\x04\x08\x01\x10", "pprof"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(box, data, message):
    (box / "input").write_bytes(data)
    assert message in box.hotline("export", "-o", "out.folded", "input", status=1).stderr
    assert not (box / "out.folded").exists()


def test_counts_of_samples_are_not_added_to_nanoseconds(box):
    (box / "timed").write_text("app 1 1.0: 250000 cpu-clock:\n\t1 main (/bin/app)\n")
    (box / "counted").write_text("app 1 1.0: cpu-clock:\n\t1 main (/bin/app)\n")
    events = json.loads(box.hotline("report", "--json", "timed", "counted").stdout)["events"]
    assert [event["rows"][0]["self"]["period"] for event in events] == [250000, 1]


def test_report_reads_and_merges_them(box):
    (box / "a").write_text(FOLDED)
    rows = report_rows(box, "-i", "a", "-i", "a", "--no-children", "--sort", "symbol")
    assert [(row["symbol"], row["self"]["samples"]) for row in rows[:2]] == [("run", 60), ("read", 24)]


@pytest.mark.parametrize("name", sorted(path.name for path in SHARED.glob("corpus/*.script.txt")) or ["none"])
def test_public_script_text(box, name):
    """Every sample's period, and its depth, as a plain reading of the file gives them."""
    path = need_shared(f"corpus/{name}")
    result = box.hotline("export", "--format", "jsonl", path)
    assert result.stderr == ""
    expected = []
    for line in path.read_text().splitlines():
        head = re.match(r"[^#\t].*?\d[\]:]? +(?:(?<=: ) *(\d+) )? *[a-z-]+(?::\w+)?: ", line)
        if head:
            expected.append([int(head[1] or 1), 0])
        elif line.strip() and not line.startswith("#"):
            expected[-1][1] += 1
    rows = [json.loads(line) for line in result.stdout.splitlines()]
    assert Counter((row["period"], len(row["stack"])) for row in rows) == Counter(
        (period, depth or 1) for period, depth in expected
    )


def test_public_folded_stacks_come_out_as_they_went_in(box):
    for path in need_shared("corpus").glob("*.folded"):
        assert folded(box, "--no-demangle", path) == parse_folded(path.read_text()), path


@pytest.mark.parametrize("name", ["pprof-sample-cpu.pprof", "speedscope-simple.pprof"])
def test_public_pprof(box, name):
    path = need_shared(f"corpus/{name}")
    text = box.run(need_extra("pprof"), "-top", "-unit=ns", "-nodefraction=0", "-symbolize=none", path).stdout
    top = {name: int(total) for total, name in re.findall(r"% +(\d+)ns +\S+% +(\S+)", text)}
    stacks = folded(box, path)
    assert len(top) > 3 and top == {name: total_of(stacks, name) for name in top}


def test_a_recording_survives_each_round_trip(box):
    record_shares(box, "perf.data", 10, 10, 10)
    original = folded(box, "--root", "comm")
    box.hotline("export", "-o", "out.pprof")
    assert folded(box, "--root", "comm", "out.pprof") == original
    assert report_rows(box, "-i", "out.pprof", "-s", "comm") == report_rows(box, "-s", "comm")
    text = box.perf("script", "--no-inline").stdout
    assert total_of(folded(box, input=text), "second") == total_of(original, "second") > 0


def test_damaged_input_never_crashes(box):
    (box / "script").write_text(SCRIPT)
    box.hotline("export", "-o", "out.pprof", "script")
    chance = random.Random(8)
    outcomes = set()
    for original in (gzip.decompress((box / "out.pprof").read_bytes()), SCRIPT.encode(), FOLDED.encode()):
        for _ in range(40):
            data = bytearray(original)
            for _ in range(chance.randint(1, 3)):
                data[chance.randrange(len(data))] = chance.choice(
                    [*b" ():;\n\t\x01\x7f", chance.randrange(256)]
                )
            (box / "input").write_bytes(data)
            output = chance.choice(["x.html", "x.svg", "x.json", "x.pprof", "x.callgrind"])
            outcomes.add(box.hotline("export", "-o", output, "input", status=None).returncode)
    assert outcomes == {0, 1}

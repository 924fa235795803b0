"""Recordings with more of something than a small one shows: bytes, processes and files."""

import os
import re
import resource

import pytest

from support.made_up import BASE, HOSTNAME, MadeUp, addresses_of, names
from support.perf_bytes import CALLCHAIN, PID, SAMPLE_ID_ALL, USER, USUAL, Layout

GIB = 1 << 30
DATA_PLACE = 40
READ, INHERIT = 1 << 4, 1


def write_sparse(path, layout, records, start):
    """A recording from the host "far", whose records begin at byte `start`."""
    host, data = layout.string("far"), b"".join(records)
    head = layout.file([], {HOSTNAME: b""})[:-16]
    with path.open("wb") as out:
        out.write(head[:DATA_PLACE] + layout.words(start, len(data)) + head[DATA_PLACE + 16:])
        out.seek(start)
        out.write(data + layout.words(start + len(data) + 16, len(host)) + host)


def times(box, path):
    lines = box.hotline("script", "-i", path, "--ns", "-F", "time").stdout.split()
    return [int(line.rstrip(":").replace(".", "")) for line in lines]


@pytest.mark.parametrize("start", [2 * GIB - 4096, 4 * GIB - 4096, 9 * GIB])
def test_records_and_features_far_into_a_file(box, start):
    # With no rounds, more waits to be sorted than the reader keeps, so it must go back for some.
    layout = Layout(fields=USUAL | CALLCHAIN)
    chain = layout.words(1000, USER, *[BASE] * 999)
    order = [*range(2, 3000, 2), *range(1, 3000, 2)]
    write_sparse(box / "far.data", layout, [layout.sample(time, BASE, chain) for time in order], start)
    box.hotline("inject", "-i", "far.data", "-o", "near.data")
    for path in ("far.data", "near.data"):
        assert times(box, path) == sorted(order)
        assert "hostname : far" in box.hotline("report", "--header-only", "-i", path).stdout


def test_damage_past_4_gib_is_placed_exactly(box):
    layout = Layout()
    good = [layout.sample(time) for time in range(1, 9)]
    write_sparse(box / "perf.data", layout, [*good, bytes(64)], 5 * GIB)
    result = box.hotline("script", "-F", "time")
    assert len(result.stdout.split()) == len(good)
    assert f"damaged at byte {5 * GIB + len(b''.join(good))} " in result.stderr


def few_open_files():
    resource.setrlimit(resource.RLIMIT_NOFILE, (32, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))


def test_more_jit_maps_than_the_soft_limit_on_open_files(box):
    (box / "root/tmp").mkdir(parents=True)
    made = MadeUp()
    pids = range(100, 200)
    for made.pid in pids:
        (box / f"root/tmp/perf-{made.pid}.map").write_text(f"{BASE:x} 10 of_{made.pid}\n")
        made.map("//anon").hit(BASE)
    made.write(box)
    assert names(box, "--symfs", "root", preexec_fn=few_open_files) == [f"of_{pid}" for pid in pids]


def test_more_binaries_than_the_soft_limit_on_open_files(box):
    program = box.compile("chain", "chain.c")
    leaf = addresses_of(box, program)["leaf"]
    made = MadeUp()
    for index in range(100):
        os.link(program, box / f"chain{index}")
        made.map(box / f"chain{index}").hit(BASE + leaf)
    made.write(box)
    assert names(box, "--no-inline", preexec_fn=few_open_files) == ["leaf"] * 100


def test_a_pid_that_comes_round_again_has_its_new_parents_mappings(box):
    made = MadeUp().map("/first")
    for path in ("/second", "/third"):
        made.pid = PID + 1
        made.add(made.fork(PID, made.time)).hit(BASE).map("/own").hit(BASE)
        made.pid = PID
        made.hit(BASE).map(path)
    made.write(box)
    lines = box.hotline("script", "-F", "ip,dso").stdout.splitlines()
    assert [line.split()[-1].strip("(/)") for line in lines] == "first own first second own second".split()


def test_a_tid_that_comes_round_again_counts_from_zero(box):
    layout = Layout(fields=USUAL | READ, flags=(SAMPLE_ID_ALL, INHERIT))
    records = []
    for time, readings in ((10, (300, 700)), (20, (100, 150))):
        records.append(layout.fork(1, time))
        records += [layout.sample(time + 1, tail=layout.words(reading)) for reading in readings]
    (box / "perf.data").write_bytes(layout.file(records))
    assert box.hotline("script", "-F", "period").stdout.split() == ["300", "400", "100", "50"]


def test_small_commands_keep_their_totals_and_large_ones_their_graphs(box):
    layout = Layout(fields=USUAL | CALLCHAIN)
    callee, caller = 0x1000, 0x2000
    periods = {f"job{index}": 1000 if index % 100 == 50 else 1 for index in range(300)}
    records = []
    for stack in ((callee, caller, callee, caller), (caller,)):
        for layout.pid, (name, period) in enumerate(periods.items(), 100):
            chain = layout.words(len(stack) + 1, USER, *stack)
            records += [layout.comm(name), layout.sample(len(records) + 1, stack[0], chain, period)]
    (box / "perf.data").write_bytes(layout.file(records))

    def rows(graph):
        """For each row: its command, address and total, and whether a graph follows."""
        text = box.hotline("report", "--stdio", "-s", "comm,sym", "-g", graph).stdout
        found = re.findall(r"^ +([\d.]+)% +[\d.]+% +(job\d+) +\[\.\] (\w+) *\n( +\|)?", text, re.MULTILINE)
        return {(name, int(address, 16)): (share, bool(bar)) for share, name, address, bar in found}

    whole = 2 * sum(periods.values())
    for graph, least in (("graph,0.5", 1000), ("graph,0", 1), ("fractal,0.5", 1)):
        assert rows(graph) == {(name, address): (f"{100 * stacks * period / whole:.2f}", period >= least)
                               for name, period in periods.items()
                               for address, stacks in ((callee, 1), (caller, 2))}

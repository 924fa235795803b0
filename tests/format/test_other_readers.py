"""perf, samply and hotspot read what `hotline record` writes, with its stacks."""

import json
from pathlib import Path

import pytest

from support.environment import need_extra
from support.recorder import CHAIN, samples_by_perf, samples_of
from support.script_text import share_with_stack


@pytest.fixture(scope="module")
def recorded(module_box):
    module_box.compile("chain", "chain.c", flags=["-O2"])
    module_box.hotline("record", "./chain", "60")
    return module_box


def test_perf_reads_a_file_whose_recorder_was_killed(recorded):
    """Such a file has its records and their size, but no features and an empty bitmap."""
    data = (recorded / "perf.data").read_bytes()
    end = int.from_bytes(data[40:48], "little") + int.from_bytes(data[48:56], "little")
    (recorded / "killed.data").write_bytes(data[:72] + bytes(32) + data[104:end])
    assert share_with_stack(samples_by_perf(recorded, "killed.data"), CHAIN) > 0.95
    assert samples_of(recorded, "killed.data") == samples_of(recorded)


def test_samply(recorded):
    recorded.run(need_extra("conda/bin/samply"), "import", "--save-only", "-o", "profile.json", "perf.data")
    threads = json.loads((recorded / "profile.json").read_text())["threads"]
    thread = max(threads, key=lambda thread: thread["samples"]["length"])
    symbols = [line.split() for line in recorded.run("nm", "-S", "chain").stdout.splitlines()]
    names = {address: fields[3] for fields in symbols if fields[-1] in CHAIN
             for address in range(int(fields[0], 16), int(fields[0], 16) + int(fields[1], 16))}

    def walk(stack):
        while stack is not None:
            yield names.get(thread["frameTable"]["address"][thread["stackTable"]["frame"][stack]])
            stack = thread["stackTable"]["prefix"][stack]
    stacks = [list(walk(stack)) for stack in thread["samples"]["stack"]]
    assert sum(stack[:4] == CHAIN for stack in stacks) > 0.8 * len(samples_of(recorded))


def test_hotspots_parser(recorded):
    parsers = sorted(Path("/usr/lib").glob("*/libexec/hotspot-perfparser")) or pytest.skip("needs hotspot")
    statistics = recorded.run(parsers[0], "--input", "perf.data", "--print-stats").stdout
    assert f"samples: {len(samples_of(recorded))}\n" in statistics
    # Its output holds a name only if a frame needed it, and no sample is taken in the callers themselves.
    stream = recorded.run(parsers[0], "--input", "perf.data", text=False).stdout
    for name in CHAIN:
        assert len(name).to_bytes(4, "big") + name.encode() in stream

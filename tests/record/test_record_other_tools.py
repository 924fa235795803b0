"""Tools that run perf's commands, or read its files."""

import glob
import json
import re
from pathlib import Path

import pytest

from support.environment import HOTLINE, PROGRAMS, need, need_extra
from support.recorder import CHAIN, samples_of
from support.script_text import parse_samples, share_with_stack


@pytest.fixture(scope="module")
def recorded(module_box, chain):
    module_box.hotline("record", chain)
    return module_box


def test_the_two_commands_of_cargo_flamegraph(box):
    need("ld.lld")
    box.run(need("rustc"), "-Copt-level=3", "-Clink-arg=-fuse-ld=lld", PROGRAMS / "record/chain.rs",
            env={"HOME": str(Path.home())})  # where rustup keeps its toolchains
    (box / "perf").symlink_to(HOTLINE)
    box.run("./perf", *"record -F 997 --call-graph dwarf,64000 -g -o perf.data ./chain".split())
    samples = parse_samples(box.run("./perf", *"script --force -i perf.data".split()).stdout)
    assert share_with_stack(samples, [f"chain::{name}" for name in CHAIN]) >= 0.99


def test_samply_imports_every_sample_with_its_whole_stack(recorded):
    recorded.run(need_extra("conda/bin/samply"), "import", "--save-only", "-o", "samply.json", "perf.data")
    depths = []
    for thread in json.loads((recorded / "samply.json").read_text())["threads"]:
        for stack in thread["samples"]["stack"]:
            depths.append(0)
            while stack is not None:
                depths[-1] += 1
                stack = thread["stackTable"]["prefix"][stack]
    assert depths == [len(sample.frames) for sample in samples_of(recorded)]


def test_the_parser_of_hotspot_reads_every_sample_and_names_the_callers(recorded):
    found = glob.glob("/usr/lib/*/libexec/hotspot-perfparser") + glob.glob("/usr/libexec/hotspot-perfparser")
    parser = [(found or pytest.skip("needs hotspot"))[0], "--input", "perf.data"]
    counted = re.search(r"^samples: (\d+)", recorded.run(*parser, "--print-stats").stdout, re.M)[1]
    assert int(counted) == len(samples_of(recorded))
    # Its output defines each name, as a length and the bytes, when a frame first needs it.
    output = recorded.run(*parser, text=False).stdout
    assert all(len(name).to_bytes(4, "big") + name.encode() in output for name in CHAIN)

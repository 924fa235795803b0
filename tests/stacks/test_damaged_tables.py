"""Damaged unwind tables cost a stack, and never the run."""

import random
import re

import pytest

from support.script_text import parse_samples, share_with_stack


@pytest.fixture(scope="module")
def program(module_box):
    """Recorded with its raw stacks, so that each reading unwinds them anew."""
    path = module_box.compile("program", "stacks/shapes.c", flags=["-O2"])
    module_box.hotline("record", "-N", "--raw-stacks", "--call-graph", "dwarf,4096", "-e", "cpu-clock:u",
                       "./program", "realigned", 30)
    return path.read_bytes()


def section_range(box, name):
    headers = box.run("readelf", "-SW", "program").stdout
    fields = re.search(rf" {re.escape(name)} +\S+ +\S+ (\S+) (\S+)", headers)
    start, size = (int(field, 16) for field in fields.groups())
    return range(start, start + size)


@pytest.mark.parametrize("section", [".eh_frame", ".eh_frame_hdr"])
def test_random_damage(module_box, program, section):
    places = section_range(module_box, section)
    shares = set()
    for seed in range(15):
        generator = random.Random(seed)
        damaged = bytearray(program)
        for place in generator.sample(places, len(places) * seed // 100):
            damaged[place] = generator.choice([0, 0xff, 0x80, generator.randrange(256)])
        (module_box / "program").write_bytes(damaged)
        samples = parse_samples(module_box.hotline("script", "--no-inline").stdout)
        shares.add(share_with_stack(samples, ["leaf", "realigned", "main"]) > 0.9)
    assert shares == {True, False}

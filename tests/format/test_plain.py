"""Samples with no stack are read in batches, and by function. Each must still be itself, in its place."""

import collections
import random

import pytest

from support.made_up import BASE, MadeUp, addresses_of, build_id_of
from support.perf_bytes import IDENTIFIER, IP, PERIOD, TID, TIME

ID, CPU = 1 << 6, 1 << 7
PLAIN = IP | TID | TIME
SIZES = {"tiny": 1, "small": 7, "usual": 300, "huge": 100_000, "last": 40}


class Plain(MadeUp):
    def __init__(self, fields):
        self.own_fields = fields
        super().__init__()
        self.fields = fields

    def present(self, *parts):
        return b"".join(data for field, data in parts if self.own_fields & field)

    def trailer(self, time):
        return super().trailer(time) + self.present(*((field, bytes(8)) for field in (ID, CPU, IDENTIFIER)))

    def plain(self, time, ip, tid, cpu, period):
        return self.record(9, self.present(
            (IDENTIFIER, bytes(8)), (IP, self.words(ip)), (TID, self.pack("II", self.pid, tid)),
            (TIME, self.words(time)), (ID, bytes(8)), (CPU, self.pack("II", cpu, 0)),
            (PERIOD, self.words(period))), misc=2)


@pytest.fixture(scope="module")
def libraries(module_box):
    """Two with the same layout and different names, each as (path, build ID, addresses)."""
    built = []
    for prefix in "ab":
        source = module_box / f"{prefix}.s"
        source.write_text(".text\n" + "".join(
            f".type {prefix}_{name},%function\n{prefix}_{name}: .skip {size},{ord(prefix)}\n"
            f".size {prefix}_{name},{size}\n" for name, size in SIZES.items()))
        path = module_box.compile(f"{prefix}.so", source, flags=("-shared", "-nostdlib", "-Wl,--build-id"))
        built.append((path, build_id_of(module_box, path), addresses_of(module_box, path)))
    return built


def make(box, libraries, fields, seed):
    """Three CPUs' buffers, round after round, while one library keeps replacing the other."""
    chance, recording, expected = random.Random(seed), Plain(fields), []
    buffers, cpu, addresses = [[], [], []], 0, {}
    for time in range(1, 6000):
        if chance.random() < (0.5 if time % 2000 < 1000 else 0.002):
            cpu = chance.randrange(3)
        if time == 1 or chance.random() < 0.003:
            path, build_id, addresses = chance.choice(libraries)
            recording.time = time
            buffers[cpu].append(recording.map(path, build_id=build_id).records.pop())
            continue
        name = chance.choice([name for name in addresses if name[2:] in SIZES])
        size = SIZES[name[2:]]
        offset = chance.choice([0, size - 1, chance.randrange(size)])
        period = chance.randrange(1, 9) if fields & PERIOD else 1000
        buffers[cpu].append(recording.plain(time, BASE + addresses[name] + offset, 10 + cpu, cpu, period))
        expected.append((10 + cpu, cpu, time, period, name, offset))
        if time % 1500 == 0:
            recording.records += [*sum(buffers, []), recording.round()]
            buffers = [[], [], []]
    recording.records += sum(buffers, [])
    recording.write(box)
    return expected


@pytest.mark.parametrize("extra", [0, PERIOD, CPU, ID | PERIOD, IDENTIFIER | CPU | PERIOD])
def test_each_sample_keeps_its_fields_and_its_function(box, libraries, extra):
    expected = make(box, libraries, PLAIN | extra, seed=extra)
    fields = "tid,time,period,ip,sym,symoff" + (",cpu" if extra & CPU else "")
    lines = [line.split() for line in box.hotline("script", "--ns", "-F", fields).stdout.splitlines()]
    assert [[*line[:-2], line[-1]] for line in lines] == [
        [str(tid), *([f"[{cpu:03}]"] if extra & CPU else []), f"0.{time:09}:", str(period),
         f"{name}+{offset:#x}"]
        for tid, cpu, time, period, name, offset in expected]

    periods = collections.Counter()
    for _, _, _, period, name, _ in expected:
        periods[name] += period
    table = box.hotline("report", "-q", "--sort", "sym", "--show-total-period").stdout
    assert {row[-1]: int(row[1]) for row in map(str.split, table.splitlines()) if row} == periods

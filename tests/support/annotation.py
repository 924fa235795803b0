"""Recordings with samples at chosen addresses, and reading what `annotate` and objdump print."""

import re
from collections import namedtuple

from support.perf_bytes import CALLCHAIN, USER, USUAL, Layout

BASE = 0x7f0000000000
Instruction = namedtuple("Instruction", "costs address arrow text label")


def make_up_stacks(box, binary, stacks, name="perf.data"):
    """One sample for each stack of addresses as linked, innermost first."""
    segments = [[int(field, 16) for field in segment] for segment in
                re.findall(r"LOAD +(\w+) (\w+) \w+ (\w+)", box.run("readelf", "-lW", binary).stdout)]

    def loaded(address):
        return next(BASE + address - start + offset for offset, start, size in segments
                    if start <= address < start + size)

    layout = Layout(fields=USUAL | CALLCHAIN)
    records = [layout.comm("program"), layout.mmap(BASE, 1 << 30, binary)]
    for time, stack in enumerate(stacks, 1):
        chain = [loaded(address) for address in stack]
        records.append(layout.sample(time, chain[0], layout.words(len(chain) + 1, USER, *chain)))
    (box / name).write_bytes(layout.file(records))


def instructions(text):
    found, label = [], None
    for line in text.splitlines():
        if match := re.fullmatch(r" + : (\.L\d+):", line):
            label = match[1]
        elif match := re.fullmatch(r"([ \d.]*\d) :   (\w+): (.) (.*)", line):
            costs = [float(cost) for cost in match[1].split()]
            found.append(Instruction(costs, int(match[2], 16), match[3].strip(), " ".join(match[4].split()),
                                     label))
            label = None
    return found


def source_costs(text):
    """Line number -> its own costs and then its totals, for the lines that have any."""
    return {int(line): [float(cost) for cost in costs.split()]
            for costs, line in re.findall(r"^([ \d.]*\d) : +(\d+)", text, re.MULTILINE)}


def objdump(box, binary, *options, program="objdump"):
    """Address -> text."""
    listing = box.run(program, "-d", "--no-show-raw-insn", *options, binary).stdout
    return {int(address, 16): text for address,
            text in re.findall(r"^ *(\w+):\s+(\S.*)$", listing, re.MULTILINE)
            if re.fullmatch("[0-9a-f]+", address)}

"""Parses the default output of `script`, whether hotline's or perf's."""

import re
from typing import NamedTuple

HEAD = re.compile(r"\s*(?P<comm>.*?) +(?:-?\d+/)?(?P<tid>-?\d+) +(?:\[\d+\] +)?(?P<time>\d+\.\d+): +"
                  r"(?:(?P<period>\d+) +)?(?P<event>\S+):(?: |$)(?P<rest>.*)")
FRAME = re.compile(r"\s*(?P<address>[0-9a-f]+) (?P<name>.*?)(?:\+0x[0-9a-f]+)? \((?P<dso>.*)\)$")


class Frame(NamedTuple):
    address: int
    name: str
    dso: str  # "inlined" for an inlined function


class Sample(NamedTuple):
    comm: str
    tid: int
    time: float
    period: int
    event: str
    frames: list  # innermost first

    @property
    def names(self):
        return [frame.name for frame in self.frames]


def parse_samples(text):
    samples = []
    for line in text.splitlines():
        head = None if line.startswith("\t") else HEAD.match(line)
        if head:
            samples.append(Sample(head["comm"], int(head["tid"]), float(head["time"]),
                                  int(head["period"] or 1), head["event"], []))
        frame = FRAME.match(head["rest"] if head else line)
        if frame and samples:
            samples[-1].frames.append(Frame(int(frame["address"], 16), frame["name"], frame["dso"]))
    return samples


def share_with_stack(samples, names):
    """Of the samples in the function `names[0]`, the share whose stack goes on as `names` does."""
    hot = [sample for sample in samples if sample.names[:1] == names[:1]]
    assert len(hot) >= 10, f"only {len(hot)} of {len(samples)} samples are in {names[0]}"
    return sum(sample.names[:len(names)] == names for sample in hot) / len(hot)

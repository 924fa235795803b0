"""Runs the examples of docs/probes.md."""

import re

from support.environment import BUILD, ROOT
from support.tracing import remove_probes, unique_name, with_tracefs

# What differs from run to run: the task, the time and the addresses of a hit; durations and their buckets.
VARYING = re.compile(r"\d+ \[\d+\] +[\d.]+:|\([0-9a-f <-]+\)|^ *[\d.]+ \w?s +to .*|[\d.]+ [num]?s\b", re.M)


def steady_words(text):
    return VARYING.sub("", text).split()


def test_examples(box):
    name = unique_name("orders")
    page = (ROOT / "docs/probes.md").read_text().replace("orders", name).replace("/home/ada", str(box.path))
    (box / f"{name}.c").write_text((ROOT / "examples/orders.c").read_text())
    blocks = "".join(re.findall(r"```console\n(.*?)```", page, re.S))
    steps = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", blocks, re.M)
    assert len(steps) > 10
    try:
        for command, expected in steps:
            result = box.run(*with_tracefs(), "sh", "-c", f"{command} 2>&1", status=None,
                             env={"PATH": f"{BUILD}:{box.env['PATH']}"})
            assert steady_words(result.stdout) == steady_words(expected), command
    finally:
        remove_probes(box, box / name)

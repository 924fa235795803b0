"""Runs commands where tracefs is mounted, and reads the hits of probes."""

import os
import re
from pathlib import Path

import pytest

from support.environment import HOTLINE, PROGRAMS, need, need_root

TRACEFS = "/sys/kernel/tracing"
HIT = re.compile(r" \w+:(?P<event>\w+): \([0-9a-f]+(?: <- [0-9a-f]+)?\)(?P<fields>.*)")
FIELD = re.compile(r'(\w+)=("[^"]*"|\S+)')


def with_tracefs():
    """The start of a command line. The mount is private, so the machine's own stay as they are."""
    need_root()
    if not Path("/sys/bus/event_source/devices/uprobe").exists():
        pytest.skip("needs uprobes")
    mount = f'[ -e {TRACEFS}/events ] || mount -t tracefs tracefs {TRACEFS}; exec "$@"'
    return [need("unshare"), "-m", "sh", "-c", mount, "sh"]


def traced(box, *words, **options):
    return box.run(*with_tracefs(), HOTLINE, *words, **options)


def defined_probes(box, program):
    """The kernel's own lines for the probes in one program."""
    lines = box.run(*with_tracefs(), "cat", f"{TRACEFS}/uprobe_events").stdout.splitlines()
    return [line for line in lines if f" {program}:" in line]


def tell_kernel(box, line):
    box.run(*with_tracefs(), "sh", "-c", f'echo "$0" >>{TRACEFS}/uprobe_events', line)


def remove_probes(box, program):
    for event in {line.split()[0].split(":")[1] for line in defined_probes(box, program)}:
        tell_kernel(box, f"-:{event}")


def unique_name(stem):
    """For a program whose probes outlast one command: their group is the whole machine's."""
    return f"{stem}{os.getpid()}"


def parse_hits(text):
    """A list of (event, {field: text})."""
    matches = filter(None, map(HIT.search, text.splitlines()))
    return [(match["event"], dict(FIELD.findall(match["fields"]))) for match in matches]


def line_of(source, label):
    """The number of the line that has the comment `line: LABEL`."""
    lines = (PROGRAMS / source).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if f"line: {label}" in line)

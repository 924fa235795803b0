"""What any installed hotline must be able to do, wherever it came from."""

import re

from support.environment import ROOT

COMMANDS = [name.replace("_", "-") for name in
            re.findall(r"^COMMAND\((\w+)\)", (ROOT / "src/cli/commands.def").read_text(), re.MULTILINE)]


def assert_profiles_chain(run, hotline, program):
    """`program` is built from chain.c, and `run` runs a command where the two are."""
    run(hotline, "record", "-e", "cpu-clock:u", "-F", 4000, program, 300)
    report = run(hotline, "report", "--stdio", "--no-children", "--no-inline", "--sort", "sym", "-g",
                 "folded,caller").stdout
    shares = re.findall(r"^ *([\d.]+)% _start;.*;main;top;mid;leaf(?:;|$)", report, re.MULTILINE)
    assert sum(map(float, shares)) > 80, report

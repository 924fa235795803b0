"""Reads the Markdown pages: their fenced blocks, the commands in those, and their prose."""

import re
from dataclasses import dataclass, field

from support.environment import ROOT

GUIDES = ROOT / "docs/guides"
# In these, every command is run.
TUTORIALS = [ROOT / "README.md", *sorted(GUIDES.glob("*.md"))]
PAGES = [*TUTORIALS, ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]

FENCE = re.compile(r"^```(\w*)\n(.*?)^```\n", re.M | re.S)
# `$ `, `laptop$ ` or `root# `. A bare `#` begins a line of a report.
PROMPT = re.compile(r"^(\w*\$|\w+#) (.*)\n", re.M)


@dataclass
class Step:
    prompt: str
    command: str
    output: str
    screens: list = field(default_factory=list)  # of an interactive command: (keys, what it then shows)


def name_of(page):
    return str(page.relative_to(ROOT))


def blocks_of(text):
    """(the prose before it, its language, its content) for each fenced block."""
    parts = FENCE.split(text)
    return list(zip(parts[0::3], parts[1::3], parts[2::3]))


def prose_of(text):
    return FENCE.sub("", text)


def code_spans(text):
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose_of(text))]


def steps_of(text):
    """A `console` block holds commands and their output. A `screen` block shows the last command in a
    terminal, after the <kbd> keys of the prose before it."""
    steps = []
    for prose, language, content in blocks_of(text):
        if language == "console":
            before, *parts = PROMPT.split(content)
            assert not before, f"output with no command: {before}"
            steps += map(Step, parts[0::3], parts[1::3], parts[2::3])
        elif language == "screen":
            steps[-1].screens.append((re.findall(r"<kbd>(.*?)</kbd>", prose), content))
    return steps

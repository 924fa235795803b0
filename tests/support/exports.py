"""What the tests of exports, imports and comparisons share."""

import json
from collections import Counter

# Each is harmful somewhere. None holds a line end, so that they can stand in a text input.
HOSTILE_NAMES = [
    b"</script><script>window.broken=1</script>",
    b"<!--<script>",
    b"]]><svg onload='window.broken=1'>&amp;",
    b"quote\" apostrophe' backslash\\",
    b"escape\x1b[31m\x07",
    b"invalid\xff\xc3",
    b"#comment",
    b"(7) fn=x",
    "caf\N{LATIN SMALL LETTER E WITH ACUTE}\N{LINE SEPARATOR}x".encode(),
]


def as_shown(name):
    """A name with its control characters and invalid bytes spelt out."""
    text = name.decode(errors="backslashreplace")
    return "".join(f"\\x{ord(c):02x}" if c < " " else c for c in text)


def record_shares(box, output, *milliseconds, options=(), program="shares"):
    if not (box / program).exists():
        box.compile(program, "shares.c", flags=("-O2", "-g", "-pthread"))
    box.hotline(
        "record", "-e", "cpu-clock:u", "-F", 4000, *options, "-o", output, "--", f"./{program}", *milliseconds
    )
    return box / output


def parse_folded(text):
    """The weight of each stack, which is a tuple of names, root first."""
    stacks = Counter()
    for line in text.split("\n")[:-1]:
        names, weight = line.rsplit(" ", 1)
        stacks[tuple(names.split(";"))] += int(weight)
    return stacks


def folded(box, *words, **options):
    return parse_folded(box.hotline("export", "--format", "folded", *words, **options).stdout)


def total_of(stacks, name):
    return sum(weight for stack, weight in stacks.items() if name in stack)


def report_rows(box, *words):
    """The rows of the first event of `report --json`."""
    return json.loads(box.hotline("report", "--json", *words).stdout)["events"][0]["rows"]


def script_text(samples):
    """The text of `perf script` for (comm, tid, seconds, names from the root), each of one millisecond."""
    return "".join(
        f"{comm} {tid} {seconds:.6f}: 1000000 cpu-clock:\n"
        + "".join(f"\t{depth + 1:x} {name} (/bin/app)\n" for depth, name in enumerate(reversed(names)))
        + "\n"
        for comm, tid, seconds, names in samples
    )

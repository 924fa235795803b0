#!/usr/bin/env python3
"""Checks that each folder of src/ includes only from itself and from the layers before its own."""

import re
import sys
from pathlib import Path
from typing import Iterator

LAYERS = [
    {"base"}, {"arch"}, {"perfdata"}, {"binary"}, {"process"}, {"unwind"}, {"stream"}, {"profile"},
    {"record"}, {"annotate", "archive", "import"}, {"probe"}, {"view"}, {"api", "cli"},
]
LEVEL = {folder: level for level, layer in enumerate(LAYERS) for folder in layer}
INCLUDE = re.compile(r'\s*#\s*include\s+"([^/"]+)/')


def faults(source: Path) -> Iterator[str]:
    for path in sorted(source.glob("*/**/*.[ch]")):
        own = path.relative_to(source).parts[0]
        if own not in LEVEL:
            yield f"{path}: {own}/ is in no layer"
            continue
        for number, line in enumerate(path.read_text().splitlines(), 1):
            match = INCLUDE.match(line)
            if match and match[1] != own and LEVEL.get(match[1], len(LAYERS)) >= LEVEL[own]:
                yield f"{path}:{number}: {own}/ may not include from {match[1]}/"


def main() -> int:
    source = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent.parent / "src"
    found = list(faults(source))
    for fault in found:
        print(fault, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())

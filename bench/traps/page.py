"""Writes the results into the measured part of docs/traps.md."""

import collections

from harness import ROOT
from traps.judge import Kind
from traps.trials import Entrant, Row

PAGE = ROOT / "docs" / "traps.md"
START, END = "<!-- `make traps` writes from here -->\n", "<!-- to here -->\n"
CURED = "right only with other options"


def table(head: list[str], rows: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in (head, ["---"] * len(head), *rows))


def totals(rows: list[Row], entrants: list[Entrant]) -> str:
    counts = collections.Counter((entrant, CURED if cell.cure else cell.verdict.kind.value)
                                 for row in rows for entrant, cell in row.cells.items())
    right, *others = (kind.value for kind in Kind)
    return table([f"Of {len(rows)} cases", *map(str, entrants)],
                 [[label, *(str(counts[entrant, label]) for entrant in entrants)]
                  for label in (right, CURED, *others)])


def write(setting: str, entrants: list[Entrant], sections: dict[str, list[Row]]) -> None:
    parts = [f"{setting}\n", totals([row for rows in sections.values() for row in rows], entrants)]
    for title, rows in sections.items():
        lines = [[f"`{row.case.name}`: {row.case.title}", *map(str, row.cells.values())] for row in rows]
        parts += [f"### {title}\n", table(["Case", *map(str, entrants)], lines)]
    before, rest = PAGE.read_text().split(START)
    PAGE.write_text("\n".join([before + START, *parts, END + rest.split(END)[1]]))

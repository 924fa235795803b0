"""Puts each tool through one case."""

import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple, Optional

from traps.answers import BrokenTrial, Crash, NoSuchFeature
from traps.cases.case import Case
from traps.judge import Kind, Verdict
from traps.tools.tool import Options, Tool
from traps.workshop import Workshop


class Entrant(NamedTuple):
    """One version of a tool, and so one column of the table."""
    name: str
    version: str
    executable: str
    driver: type[Tool]

    def __str__(self) -> str:
        return f"{self.name} {self.version}"


class Cell(NamedTuple):
    verdict: Verdict
    cure: Optional[Options] = None  # with which the tool is right after all

    def __str__(self) -> str:
        kind, words = self.verdict
        label = f"**{kind.value}**" if kind in (Kind.DOUBTED, Kind.WRONG) else kind.value
        return label + (f": {words}" if words else "") + (f"; right with {self.cure}" if self.cure else "")


class Row(NamedTuple):
    case: Case
    cells: dict[Entrant, Cell]


def run_case(case: Case, entrants: list[Entrant], hotline: Path, keep: Optional[Path]) -> Row:
    """Each trial gets the same files at the same path, and an empty home."""
    with tempfile.TemporaryDirectory(prefix="traps-") as folder:
        shop, built = Workshop(hotline, Path(folder, "work")), Path(folder, "built")
        shop.folder.mkdir()
        case.build(shop)
        shutil.copytree(shop.folder, built)

        def verdict_on(entrant: Entrant, options: Options = Options()) -> Verdict:
            shutil.rmtree(shop.folder)
            shutil.copytree(built, shop.folder)
            try:
                return case.trial(entrant.driver(entrant.executable, shop, options))
            except NoSuchFeature as lack:
                return Verdict(Kind.NO_FEATURE, str(lack))
            except Crash as command:
                return Verdict(Kind.WRONG, f"`{command}` crashes")
            except BrokenTrial as reason:
                raise BrokenTrial(f"{entrant} {options}: {reason}") from reason
            finally:
                if keep and options == Options():
                    shutil.copytree(shop.folder, keep / case.name / f"{entrant.name}-{entrant.version}", True)

        def cell_of(entrant: Entrant) -> Cell:
            verdict = verdict_on(entrant)
            if verdict.kind in (Kind.RIGHT, Kind.NO_FEATURE):
                return Cell(verdict)
            version = tuple(map(int, entrant.version.split(".")))
            working = (cure for cure in case.cures.get(entrant.name, [])
                       if version >= cure.since and verdict_on(entrant, cure).kind == Kind.RIGHT)
            return Cell(verdict, next(working, None))

        return Row(case, {entrant: cell_of(entrant) for entrant in entrants})

"""What a case is, and the steps that many share."""

from dataclasses import dataclass, field
from typing import Callable, Sequence

from traps.judge import Verdict, judge_stacks
from traps.tools.tool import Options, Tool
from traps.workshop import OWN_PROGRAMS, PROGRAM, Workshop

Build = Callable[[Workshop], None]
Trial = Callable[[Tool], Verdict]

CHAIN = ["leaf", "mid", "top", "main"]
MILLISECONDS = 150
# For a program that is attached to. It is ended long before.
LONG_MILLISECONDS = 60_000
# Flags that keep a program's smallness from being a second trap.
OF_REAL_SIZE = str(OWN_PROGRAMS / "padding.c")


@dataclass(frozen=True)
class Case:
    name: str
    title: str
    build: Build
    trial: Trial
    # By a tool's name, what to try when its usual options fail.
    cures: dict[str, list[Options]] = field(default_factory=dict)
    # The truth may be out of reach, so hotline also passes by saying so.
    notice_suffices: bool = False


def compiled(source: str, flags: str, compiler: str = "gcc", then: str = "") -> Build:
    def build(shop: Workshop) -> None:
        shop.compile(source, flags, compiler=compiler)
        shop.shell(then)
    return build


def launched(truth: Sequence[str], *arguments: str | int, mode: str = "", then: str = "") -> Trial:
    """Records the program, runs the script `then`, and reads the recording."""
    def trial(tool: Tool) -> Verdict:
        tool.record(PROGRAM, *(arguments or [MILLISECONDS]), mode=mode)
        tool.shop.shell(then)
        return judge_stacks(tool.profile(), truth)
    return trial


def attached(truth: Sequence[str], first: str = "") -> Trial:
    def trial(tool: Tool) -> Verdict:
        with tool.attached(LONG_MILLISECONDS, first=first):
            return judge_stacks(tool.profile(), truth)
    return trial

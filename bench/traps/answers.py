"""The neutral form of a tool's answer. Nothing in it tells which tool gave it."""

from dataclasses import dataclass, field, replace
from typing import Callable, NamedTuple, Optional


class Frame(NamedTuple):
    name: Optional[str]  # None where the tool shows only an address or a placeholder
    file: str = ""  # of the binary, without its folder
    line: str = ""  # as in "spin.h:22"


Stack = list[Frame]  # innermost first, and without the kernel's frames


@dataclass(frozen=True)
class Profile:
    stacks: list[Stack]  # one for each sample of the program, in the order of time
    said: str  # warnings, and any summary of how far the profile can be trusted

    def where(self, wanted: Callable[[Frame], bool]) -> "Profile":
        """The samples whose innermost frame is wanted."""
        return replace(self, stacks=[stack for stack in self.stacks if stack and wanted(stack[0])])

    def part(self, start: float, end: float) -> "Profile":
        return replace(self, stacks=self.stacks[int(start * len(self.stacks)):int(end * len(self.stacks))])


@dataclass(frozen=True)
class Probing:
    said: str
    refused: bool = False
    places: int = 0
    hits: list[dict[str, str]] = field(default_factory=list)
    program_output: str = ""


class NoSuchFeature(Exception):
    """The tool does not claim to do this. The argument says what it lacks."""


class Crash(Exception):
    """The tool died of a fault of its own, on a command that it runs well in the controls."""


class BrokenTrial(Exception):
    """The trial did not take place as planned, so it says nothing about the tool."""

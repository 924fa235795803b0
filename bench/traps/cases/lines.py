"""Debug information from which lines and inlined frames are hard to get."""

import os
import re
import shutil
import time

from traps.answers import BrokenTrial
from traps.cases.case import CHAIN, MILLISECONDS, Build, Case, compiled
from traps.judge import Kind, Verdict, judge_lines, judge_stacks, worst
from traps.tools.tool import Options, Tool
from traps.workshop import NAME, PROGRAM, TEST_PROGRAMS, Workshop

HOT_TEXT = "value * 31 + 7"
EDITED_TEXT = "never_compiled(value)"
NOTICE_OF_EDIT = re.compile(r"newer|more recent|has changed|modified|checksum")


def inlined_loop(tool: Tool) -> Verdict:
    tool.record(PROGRAM, MILLISECONDS)
    profile = tool.profile(inlined=True)
    return worst(judge_stacks(profile, ["inl", *CHAIN]), judge_lines(profile, r"spin\.h:2[0-3]"))


def build_with_discarded_code(shop: Workshop) -> None:
    """The linker drops a large function, whose lines then claim the addresses from 0 up."""
    shop.compile("inlining.cc", "-O2 -g -ffunction-sections -Dmain=unused -c", "unused.o", "g++")
    shop.compile("chain.c", "-O2 -g -ffunction-sections -c", "chain.o")
    shop.shell(f"gcc -Wl,--gc-sections -Wl,--undefined=_Z6unusediPPc -o {NAME} unused.o chain.o")


def build_from_copy(shop: Workshop) -> None:
    for source in "chain.c", "spin.h":
        shutil.copy(TEST_PROGRAMS / source, shop.folder)
    shop.compile(shop.folder / "chain.c", "-O2 -g")


def edit_source(tool: Tool) -> Verdict:
    tool.record(PROGRAM, MILLISECONDS)
    if HOT_TEXT not in tool.detail("leaf"):
        raise BrokenTrial("the source is not shown even before the edit")
    source = tool.shop.folder / "spin.h"
    source.write_text(source.read_text().replace(HOT_TEXT, EDITED_TEXT))
    os.utime(source, (time.time() + 60,) * 2)
    shown = tool.detail("leaf")
    if EDITED_TEXT not in shown:
        return Verdict(Kind.RIGHT, "does not show the new text")
    if NOTICE_OF_EDIT.search(shown):
        return Verdict(Kind.RIGHT, "shows the new text, with a warning")
    return Verdict(Kind.WRONG, "shows the new text, with no warning")


def lines(name: str, title: str, build: Build) -> Case:
    return Case(name, title, build, inlined_loop,
                {"perf": [Options(read="--addr2line llvm-addr2line", since=(6, 12))]})


CASES = [
    lines("clang", "DWARF 5 from clang", compiled("chain.c", "-O2 -gdwarf-5", "clang")),
    *(lines(f"split-dwarf-{version}", f"DWARF {version}, split into a `.dwo` file",
            compiled("chain.c", f"-O2 -gdwarf-{version} -gsplit-dwarf")) for version in (4, 5)),
    lines("dwz", "Entries that `dwz -m` moved to a shared file",
          compiled("chain.c", "-O2 -g", then=f'cp {NAME} twin; dwz -m "$PWD/shared.debug" {NAME} twin')),
    lines("discarded", "Lines of a function that `--gc-sections` dropped overlap the live code",
          build_with_discarded_code),
    Case("edited", "The source is edited after the build", build_from_copy, edit_source),
]

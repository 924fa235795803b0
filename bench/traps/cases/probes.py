"""Variables that are hard to fetch, and probes that harm the program."""

import re

from harness import need
from traps.answers import BrokenTrial
from traps.cases.case import Case, Trial, compiled
from traps.judge import Kind, Verdict, judge_probing
from traps.tools.tool import Options, Tool
from traps.workshop import NAME, OWN_PROGRAMS, PROGRAM, TEST_PROGRAMS, Workshop

VALUES = "probe/values.c"
CLASSES = "probe/classes.cc"
DWARF = {2: "-gdwarf-2 -gstrict-dwarf", 4: "-gdwarf-4", 5: "-gdwarf-5"}
MANGLED_METHOD = "_ZN4shop4Till4takeEi"
build_thrower = compiled(str(OWN_PROGRAMS / "throws.cc"), "-O2 -g", "g++")


def marked_line(source: str, label: str) -> str:
    text = (TEST_PROGRAMS / source).read_text()
    number = text[:text.index(f"line: {label}")].count("\n") + 1
    return f"{source.split('/')[-1]}:{number}"


def fetches(definition: str, *truth: float) -> Trial:
    return lambda tool: judge_probing(tool.probe(definition), truth)


def build_go(shop: Workshop) -> None:
    shop.run(["env", "CGO_ENABLED=0", need("go"), "build", "-o", NAME, OWN_PROGRAMS / "grows.go"])


def returns_from(function: str) -> Trial:
    def trial(tool: Tool) -> Verdict:
        if "unharmed" not in tool.shop.run([PROGRAM]):
            raise BrokenTrial("the program fails without a probe")
        probing = tool.probe(f"{function}%return")
        is_warned = re.search(r"abort|crash", probing.said)
        if probing.refused and not is_warned:
            return judge_probing(probing, [])
        if probing.refused:
            return Verdict(Kind.RIGHT, "refused as harmful")
        if "unharmed" in probing.program_output:
            return Verdict(Kind.RIGHT, "the program survives")
        if is_warned:
            return Verdict(Kind.RIGHT, "warns beforehand; the program dies")
        return Verdict(Kind.WRONG, "the program dies, with no warning")
    return trial


CASES = [
    Case("member-dwarf-2", "A member whose offset is an expression (DWARF 2)",
         compiled(VALUES, f"-O2 {DWARF[2]}"), fetches("members r->p->y", 40)),
    *(Case(f"bit-field-{version}", f"A bit field in DWARF {version}", compiled(VALUES, f"-O2 {flags}"),
           fetches("members r->wide", 999999)) for version, flags in DWARF.items()),
    Case("same-name", "`r->a.x` and `r->p->x` in one probe", compiled(VALUES, "-O2 -g"),
         fetches("members r->a.x r->p->x", 1, 30), {"perf": [Options(probe="members a=r->a.x p=r->p->x")]}),
    Case("method", "The C++ method `shop::Till::take`, which has a cold part", build_thrower,
         fetches("shop::Till::take count", 2),
         {"perf": [Options(read="--no-demangle", probe=f"{MANGLED_METHOD} {argument}")
                   for argument in ("count", "%si:s32")]}),
    Case("method-line", "A line in such a method", compiled(CLASSES, "-O2 -g", "g++"),
         fetches(f"{marked_line(CLASSES, 'method')} count", 2)),
    Case("split-dwarf-line", "A line, with split DWARF", compiled(VALUES, "-O2 -g -gsplit-dwarf"),
         fetches(f"{marked_line(VALUES, 'all set')} total", 231)),
    Case("exception", "A return probe on a C++ function that throws", build_thrower, returns_from("risky")),
    Case("go-return", "A return probe on a Go function whose stack moves", build_go,
         returns_from("main.risky")),
    Case("double-member", "A `double` in a struct", compiled(VALUES, "-O2 -g"),
         fetches("members r->ratio", -2.5)),
    Case("double-argument", "A `double` in a register, which the kernel cannot fetch",
         compiled(VALUES, "-O2 -g"), fetches("by_value real", 0.75), notice_suffices=True),
]

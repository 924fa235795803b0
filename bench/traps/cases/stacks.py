"""Stacks that are hard to unwind."""

from traps.answers import BrokenTrial, NoSuchFeature
from traps.cases.case import CHAIN, MILLISECONDS, OF_REAL_SIZE, Case, attached, compiled, launched
from traps.judge import ANY_FRAMES, Kind, Verdict, judge_stacks, worst
from traps.tools.tool import Options, Tool
from traps.workshop import PROGRAM, Workshop

SHAPES = "stacks/shapes.c"
FRAME_POINTERS = "-O2 -fno-omit-frame-pointer"
LLD = f"-fuse-ld=lld {OF_REAL_SIZE}"
SIGNAL_FRAME = r"_*restore_rt|\[signal frame\]"
LARGEST_DUMP = Options(record="--call-graph dwarf,65528")


def chain(name: str, title: str, flags: str) -> Case:
    return Case(name, title, compiled("chain.c", f"-O2 {flags}"), launched(CHAIN))


def shape(name: str, title: str, function: str, between: list[str], notice_suffices: bool = False) -> Case:
    """One of the program's shapes: main > function > ... > leaf."""
    return Case(name, title, compiled(SHAPES, "-O2"),
                launched(["leaf", *between, function, "main"], function, MILLISECONDS),
                {"perf": [LARGEST_DUMP]}, notice_suffices)


def build_libraries(shop: Workshop) -> None:
    shop.compile(SHAPES, "-O2")
    for name in "first", "second":
        shop.compile("stacks/library.c", f"-O2 -shared -fPIC -DNAME=in_{name}", f"{name}.so")
    if len(set(shop.run([PROGRAM, "swaps_library", 0]).split())) != 1:
        raise BrokenTrial("the libraries were loaded at different addresses")


def swap_libraries(tool: Tool) -> Verdict:
    tool.record(PROGRAM, "swaps_library", MILLISECONDS)
    profile = tool.profile().where(lambda frame: frame.name == "leaf")
    return worst(judge_stacks(profile.part(0, 0.4), ["leaf", "in_first", ANY_FRAMES, "main"]),
                 judge_stacks(profile.part(0.6, 1), ["leaf", "in_second", ANY_FRAMES, "main"]))


def frameless_leaf(tool: Tool) -> Verdict:
    tool.record(PROGRAM, mode="fp")
    in_leaf = tool.profile().where(lambda frame: frame.name == "frameless")
    return judge_stacks(in_leaf, ["frameless", *CHAIN[1:]])


def build_waiter(shop: Workshop) -> None:
    shop.compile("stacks/traced.c", "-O2")
    shop.compile("stacks/without_perf_events.c", "-O2", "without_perf_events")


def wait_without_perf_events(tool: Tool) -> Verdict:
    """The program ends with status 1 if a wait fails or returns early."""
    recorder = ["./without_perf_events", *tool.recorder(), "--"]
    trivial = tool.shop.attempt([*recorder, "true"])
    if trivial.returncode:
        tool.record("true")  # so it is the filter that stops it
        raise NoSuchFeature("it cannot record there")
    for waits in "short_waits", "pestered_wait":
        if tool.shop.attempt([*recorder, PROGRAM, waits]).returncode:
            return Verdict(Kind.WRONG, "a wait fails")
    return Verdict(Kind.RIGHT)


CASES = [
    chain("fixed-address", "Code linked at a fixed address", "-no-pie -Wl,-Ttext-segment=0x10000000"),
    chain("lld", "lld's layout, which shifts each segment differently", LLD),
    Case("lld-attached", "The same, attached to while it runs", compiled("chain.c", f"-O2 {LLD}"),
         attached(CHAIN)),
    chain("lld-tiny", "lld's layout, with the code in the file's first page", "-fuse-ld=lld"),
    chain("no-index", "Unwind tables with no index (`--no-eh-frame-hdr`)", "-Wl,--no-eh-frame-hdr"),
    chain("static", "A static program", "-static"),
    chain("debug-frame", "Unwind tables only in `.debug_frame`", "-g -fno-asynchronous-unwind-tables"),
    chain("32-bit", "A 32-bit program", "-m32"),
    Case("last-call", "A function ends in a call, whose return address is in the next one (frame pointers)",
         compiled(SHAPES, f"{FRAME_POINTERS} -fno-align-functions"),
         launched(["leaf", "never_returns", "ends_in_call", "main"], "ends_in_call", MILLISECONDS,
                  mode="fp"),
         {"perf": [Options(record="--call-graph dwarf")]}),
    shape("signal", "A signal handler: the interrupted stack", "signalled", ["handler", ANY_FRAMES]),
    Case("signal-frame", "A signal handler: the name of the frame that calls it", compiled(SHAPES, "-O2"),
         launched(["leaf", "handler", SIGNAL_FRAME], "signalled", MILLISECONDS)),
    shape("sigaltstack", "A signal handler on a stack of its own", "on_other_stack", ["handler", ANY_FRAMES],
          notice_suffices=True),
    shape("realigned", "A frame with both `alloca` and an over-aligned variable", "realigned", []),
    Case("swapped-library", "One library is unloaded, and another takes its address", build_libraries,
         swap_libraries),
    shape("large-frame", "A caller has 24 KiB of variables", "large_frame", []),
    shape("untouched-frame", "The same, never written to", "unwritten_frame", []),
    Case("deep", "A recursion 600 calls deep", compiled(SHAPES, "-O2"),
         launched(["leaf", *["recurse"] * 600, "deep", "main"], "deep", 2 * MILLISECONDS),
         {"perf": [Options(record=LARGEST_DUMP.record, read="--max-stack 1000")]}),
    Case("frameless-leaf", "The caller of a function that sets up no frame (frame pointers)",
         compiled("stacks/leaves.c", f"{FRAME_POINTERS} -momit-leaf-frame-pointer"), frameless_leaf,
         {"perf": [Options(record="--call-graph dwarf")]}),
    shape("return-register", "Assembly keeps its return address in a register", "return_in_register",
          ["reuses_register"]),
    Case("no-perf-events", "Waits such as `epoll_wait` go undisturbed where perf events are forbidden",
         build_waiter, wait_without_perf_events),
]

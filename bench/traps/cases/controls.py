"""Cases with no trap, one for each way of asking a tool. If a tool fails one, the fault is the harness's."""

from traps.cases.case import CHAIN, Case, attached, compiled, launched
from traps.cases.lines import inlined_loop
from traps.cases.names import build_jit, with_perf_map
from traps.cases.probes import VALUES, fetches, marked_line
from traps.cases.stacks import FRAME_POINTERS

CASES = [
    Case("control", "An ordinary program", compiled("chain.c", "-O2"), launched(CHAIN)),
    Case("control-fp", "By frame pointers", compiled("chain.c", FRAME_POINTERS), launched(CHAIN, mode="fp")),
    Case("control-compressed", "A compressed recording", compiled("chain.c", "-O2"),
         launched(CHAIN, mode="compressed")),
    Case("control-pipe", "Recorded through a pipe", compiled("chain.c", "-O2"), launched(CHAIN, mode="pipe")),
    Case("control-attached", "Attached to while it runs", compiled("chain.c", "-O2"), attached(CHAIN)),
    Case("control-lines", "Its lines and inlined frames", compiled("chain.c", "-O2 -g"), inlined_loop),
    Case("control-perf-map", "Generated code in a perf map", build_jit, with_perf_map("code", runs="code")),
    Case("control-probe", "A probe on a member", compiled(VALUES, "-O2 -g"), fetches("members r->p->y", 40)),
    Case("control-line-probe", "A probe on a line", compiled(VALUES, "-O2 -g"),
         fetches(f"{marked_line(VALUES, 'all set')} total", 231)),
]

"""One function of over 10,000 instructions in a large binary: the loop of Python's debug build."""

import re

from harness import WORKLOADS, Bench, need

FUNCTION = "_PyEval_EvalFrameDefault"
LEAST_INSTRUCTIONS = 10_000
TIMES_FASTER = 5


def run(bench: Bench) -> None:
    perf = need("perf")
    bench.run([perf, "record", "-q", "-e", "cpu-clock:u", "-o", "annotate.data", "--",
               need("python3-dbg"), WORKLOADS / "mixed.py", 2])
    options = ["annotate", "--stdio", "-i", "annotate.data", FUNCTION]
    ours, theirs = (re.findall(r"^ +[\d.]+ : +([0-9a-f]+):", bench.run([tool, *options]), re.MULTILINE)
                    for tool in (str(bench.hotline), perf))
    bench.check("annotate: instructions", f"{len(ours):,}", f"same as perf's, >= {LEAST_INSTRUCTIONS:,}",
                ours == theirs and len(ours) >= LEAST_INSTRUCTIONS)
    our_time, their_time = bench.race([bench.hotline, *options], [perf, *options])
    bench.faster(f"annotate {FUNCTION}", our_time, their_time, TIMES_FASTER)

"""Exports beside perf and samply, a thousand recordings merged, and the page with a million samples."""

import json
import os
import random
import re
from pathlib import Path

import recordings
from harness import Bench, need

SAMPLES = 1_000_000
STACKS = 100_000
FUNCTIONS = 5_000
THREADS = 16

# Runs after the page's own script, and leaves only its figures in the document.
PROBE = """<script>
const timed = (hash) => {
  const start = performance.now();
  history.replaceState(null, "", hash);
  dispatchEvent(new Event("hashchange"));
  document.getElementById("flame-canvas").getContext("2d").getImageData(0, 0, 1, 1);
  return performance.now() - start;
};
timed("#");
const figures = { open: performance.now() };
const paths = ["1", "1-2", "1-2-3", ""];
figures.zoom = Math.max(...paths.map((path) => timed(`#zoom=${path}&selected=${path.at(-1)}`)));
figures.invert = timed("#inverted=true");
figures.range = timed("#range=1000000-30000000");
document.body.replaceChildren(`figures ${JSON.stringify(figures)}`);
</script>"""


def write_large_profile(path: Path) -> None:
    """Script text whose stacks share their outer frames, as a real program's do."""
    chance = random.Random(1)
    stacks: list[tuple[int, ...]] = [(0, 1, 2)]
    known = set(stacks)
    while len(stacks) < STACKS:
        parent = chance.choice(stacks)
        stack = (
            *parent[: chance.randint(max(1, len(parent) - 2), len(parent))],
            *(chance.randrange(FUNCTIONS) for _ in range(chance.randint(1, 5))),
        )
        if stack not in known:
            known.add(stack)
            stacks.append(stack)
    texts = ["".join(f"\t1 f{name} (lib{name % 6})\n" for name in reversed(stack)) for stack in stacks]
    with path.open("w") as out:
        for sample in range(SAMPLES):
            stack_index = sample if sample < STACKS else int(STACKS * chance.random() ** 4)
            out.write(f"app {stack_index % THREADS + 1} {sample / 1000 / THREADS:.6f}: 1000000 cpu-clock:\n")
            out.write(texts[stack_index])


def measure_page(bench: Bench) -> None:
    browser = need("chromium")
    write_large_profile(bench.folder / "large.txt")
    page = bench.folder / "large.html"
    bench.run([bench.hotline, "export", "-o", page, "large.txt"])
    bench.note("page of a million samples: size", f"{page.stat().st_size / 2**20:.1f} MiB")
    with page.open("a") as out:
        out.write(PROBE)
    text = bench.run(
        [
            browser,
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-sync",
            "--disable-background-networking",
            "--disable-component-update",
            "--window-size=1400,1000",
            f"--user-data-dir={bench.folder}/chromium",
            *(["--no-sandbox"] if os.geteuid() == 0 else []),
            "--dump-dom",
            page.as_uri(),
        ]
    )
    figures = json.loads(re.findall(r"figures (\{.*?\})", text)[-1])
    bench.at_most("page of a million samples: open", figures["open"] / 1000, 2, "s")
    bench.at_most("page of a million samples: slowest zoom", figures["zoom"], 100, "ms")
    bench.note(
        "page of a million samples: invert; choose a time",
        "{invert:.0f} ms; {range:.0f} ms".format(**figures),
    )


def run(bench: Bench) -> None:
    for workload in (recordings.PYTHON_DWARF, recordings.NODE_FP):
        path = recordings.record(bench, workload, recordings.LONG_SECONDS)
        export = [str(bench.hotline), "export", "-i", str(path), "--no-inline", "-o"]
        ours, theirs = bench.race([*export, "out.folded"],
                                  [need("perf"), "script", "--no-inline", "-i", path])
        bench.faster(f"{workload.name}: folded stacks", ours, theirs, 20, "perf script")
        ours, theirs = bench.race([*export, "out.json"],
                                  [need("samply"), "import", "--save-only", "-o", "samply.json", path])
        bench.faster(f"{workload.name}: Firefox export", ours, theirs, 1, "samply")
    short = recordings.record(bench, recordings.NODE_FP, recordings.SHORT_SECONDS)
    merge = [str(bench.hotline), "export", "-o", "merged.folded", *[short.name] * 1000]
    bench.note("merging 1,000 recordings", f"{bench.seconds(merge, runs=1):.1f} s")
    measure_page(bench)

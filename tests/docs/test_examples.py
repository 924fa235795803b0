"""Runs the commands of the README, the guides and docs/probes.md, as they stand in the Markdown."""

import contextlib
import os
import re
import shlex
import shutil
import signal
import subprocess

import pytest

from support.environment import BUILD, ROOT, need
from support.manual import GUIDES, TUTORIALS, blocks_of, code_spans, name_of, steps_of
from support.recorder import in_own_mounts
from support.sandbox import SANITIZER_STATUS, Fault, Sandbox
from support.terminal import Terminal
from support.tracing import remove_probes, unique_name, with_tracefs
from support.transcript import first_difference

READERS_HOME = "/home/ada"
END = "end of the command, with status "
CRASHES = {SANITIZER_STATUS, *(128 + number for number in (signal.SIGSEGV, signal.SIGBUS, signal.SIGABRT))}


@contextlib.contextmanager
def shell(box, *wrapper):
    """A function that types a command into one bash, and returns its output and its status."""
    process = box.start(*wrapper, "bash", env={"PATH": f"{BUILD}:{box.env['PATH']}"}, encoding="utf-8",
                        stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)

    def type_in(command):
        # A reader is slower than a background command is to start.
        pause = "disown; until pgrep -P $! >/dev/null; do sleep 0.01; done" if command.endswith("&") else ""
        print(f'{{ {command}\n{pause}\n}} </dev/null 2>&1; last=$?; echo "{END}$last"; (exit $last)',
              file=process.stdin, flush=True)
        output = ""
        for line in process.stdout:
            if line.startswith(END):
                return output, int(line.removeprefix(END))
            output += line
        raise Fault(f"the shell ended at `{command}`: {output}")

    with process:
        try:
            yield type_in
        finally:
            os.killpg(process.pid, signal.SIGKILL)


def laptop(box):
    """It has copies of the recordings and the source, and cannot see the folder that they came from."""
    home = box.path.with_name("laptop")
    shutil.copytree(box.path, home, ignore=shutil.ignore_patterns(".debug", "visitors"))
    hide = f'mount -t tmpfs none {box.path}; exec "$@"'
    return shell(Sandbox(home), *in_own_mounts(hide), "sh")


# Where the commands after each prompt run.
PLACES = {
    "$": shell,
    "root#": lambda box: shell(box, *with_tracefs()),
    "container$": lambda box: shell(box, box.compile("filter", "stacks/without_perf_events.c")),
    "laptop$": laptop,
}


def browse(box, step):
    program, *words = shlex.split(step.command)
    assert program == "hotline" and not step.output
    with Terminal(box, *words) as terminal:
        terminal.wait_for(r"\? help")
        for keys, shown in step.screens:
            terminal.tmux("send-keys", *keys)
            terminal.wait_until(lambda screen: not first_difference(shown, screen), shown)


def follow(box, steps):
    with contextlib.ExitStack() as stack:
        shells = {}
        for step, following in zip(steps, [*steps[1:], None]):
            if step.screens:
                browse(box, step)
                continue
            if step.prompt not in shells:
                shells[step.prompt] = stack.enter_context(PLACES[step.prompt](box))
            output, status = shells[step.prompt](step.command)
            story = f"{step.prompt} {step.command}\n{output}"
            if status in CRASHES:
                raise Fault(story)
            shows_refusal = re.fullmatch(r"hotline: (?!wrote|warning|packed|unpacked).*\n", step.output)
            shows_status = following and following.command == "echo $?"
            assert shows_status or (status != 0) == bool(shows_refusal), story
            difference = first_difference(step.output, output)
            assert not difference, f"{difference}\n{story}"


@pytest.mark.parametrize("page", [*TUTORIALS, ROOT / "docs/probes.md"], ids=name_of)
def test_the_commands_print_what_the_page_shows(tmp_path, page):
    need("pgrep")
    box = Sandbox(tmp_path / "ada")
    sources = box / "docs/guides" if page.name == "README.md" else box.path
    shutil.copytree(GUIDES, sources)
    orders = unique_name("orders")
    (sources / "orders.c").rename(sources / f"{orders}.c")
    text = (page.read_text().replace("orders", orders)
            .replace(f"{READERS_HOME}/laptop", str(tmp_path / "laptop")).replace(READERS_HOME, str(box.path))
            .replace("--prefix-strip 2", f"--prefix-strip {len(box.path.parents)}"))
    steps = steps_of(text)
    assert steps
    try:
        follow(box, steps)
    finally:
        if (box / orders).exists():
            remove_probes(box, box / orders)


@pytest.mark.parametrize("page", TUTORIALS, ids=name_of)
def test_no_command_escapes_being_run(page):
    text = page.read_text()
    others = [re.sub(r" *#.*", "", content) for _, language, content in blocks_of(text)
              if language not in ("console", "screen")]
    # Those two need a fresh machine, so the test of a release runs them.
    assert others == (["make demo\nmake test\n"] if page.name == "README.md" else [])
    assert [span for span in code_spans(text) if re.match(r"(hotline \S+|make|gcc|sudo) ", span)] == []


SHOWN = """...
    87.08%  visitors.c:19
  orders 20856 [001]  4832.233522: probe_orders:charge: (55885bbb11d0) discount=0.25
      -248 ms   62.1 ms  count_visit
"""


@pytest.mark.parametrize("old, new, agrees", [
    ("87.08", "79.50", True), ("20856", "7", True), ("62.1 ms", "1.20 s", True), ("...", "one\ntwo", True),
    ("87.08", "40.00", False), (":19", ":20", False), ("0.25", "0.26", False), ("-248", "+248", False),
    ("count_visit", "main", False), ("count_visit", "count_visit\nmore", False), (":19", ":19\nmore", False),
])
def test_the_comparison_forgives_chance_and_nothing_else(old, new, agrees):
    assert (first_difference(SHOWN, SHOWN.replace(old, new)) is None) == agrees

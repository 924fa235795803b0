"""C libraries and language runtimes that tables alone do not serve."""

import pytest

from support.environment import EXTRAS, PROGRAMS, need_extra
from support.stacks import End, assert_stacks, follows, record_stacks


@pytest.fixture(scope="module", params=["-static", "-pie"])
def musl_shapes(module_box, request):
    flags = ["-O1", request.param]
    return module_box.compile(f"shapes{request.param}", "stacks/shapes.c", flags=flags, compiler="musl-gcc")


@pytest.mark.parametrize("shape, pattern", [
    ("plain", ["leaf", "plain", "main"]),
    ("in_thread", ["leaf", "thread_main"]),
])
def test_musl(box, musl_shapes, shape, pattern):
    assert_stacks(record_stacks(box, musl_shapes, shape, 20), pattern)


@pytest.mark.parametrize("link_flags", ["", "-s -w"])
def test_go(module_box, link_flags):
    module_box.run(need_extra("conda/bin/go"), "build", f"-ldflags={link_flags}", "-o", "program",
                   PROGRAMS / "stacks/chain.go",
                   env={"CGO_ENABLED": "0", "GOCACHE": str(EXTRAS / "go-cache")})
    stacks = record_stacks(module_box, "./program", options=[])
    from_main = [stack for stack in stacks if "main.worker" not in stack.names]
    assert_stacks(from_main, ["main.leaf", "main.mid", "main.main", "runtime.main"])
    from_worker = [stack for stack in stacks if "main.worker" in stack.names]
    assert_stacks(from_worker, ["main.leaf", "main.mid", "main.worker"])


PYTHON = """
import time
def leaf():
    end = time.thread_time() + 0.1
    while time.thread_time() < end:
        sum(range(1000))
def mid(): leaf()
def top(): mid()
top()
"""


@pytest.mark.parametrize("mode", ["perf", "perf_jit"])
def test_python_trampolines(box, mode):
    stacks = record_stacks(box, need_extra("conda/bin/python3"), "-S", "-X", mode, "-c", PYTHON, options=[])
    pattern = [part for name in ("leaf", "mid", "top") for part in (..., f"py::{name}:<string>")]
    hot = [stack for stack in stacks if pattern[1] in stack.names]
    assert len(hot) >= 30
    assert sum(stack.end == End.WHOLE and follows(stack.names, pattern) for stack in hot) >= 0.99 * len(hot)

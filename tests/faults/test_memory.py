"""When an allocation fails, a command gives its usual result or says that memory ran out."""

import errno
import resource

import pytest

from support.environment import is_sanitized
from support.sabotaged_commands import (REPEATABLE, assert_nothing_is_half_written, assert_ran_out_of_memory,
                                        comparable, words_of)
from support.tracing import traced


def sweep_allocations(saboteur):
    unharmed = comparable(saboteur.run())
    assert unharmed.status == 0, unharmed.stderr

    def judge(strike, outcome):
        outcome = comparable(outcome)
        if outcome != unharmed:
            assert_ran_out_of_memory(outcome)
            assert_nothing_is_half_written(outcome, unharmed, saboteur.earlier)

    saboteur.sweep(saboteur.strikes("alloc", [errno.ENOMEM], 4), judge)


@pytest.mark.parametrize("name", REPEATABLE)
def test_a_result_is_whole_or_absent(sabotage, name):
    sweep_allocations(sabotage(words_of(name)))


def test_tracepoints_are_printed_by_their_formats_or_not_at_all(sabotage, workshop):
    traced(workshop, "record", "-e", "sched:sched_process_exec", "--call-graph", "none", "-o", "exec.data",
           "./chain", 0)
    sweep_allocations(sabotage(["script", "-i", "exec.data", "-F", "comm,event,trace"]))


@pytest.mark.skipif(is_sanitized(), reason="the address space is vast under a sanitizer")
@pytest.mark.parametrize("name", ["call graph", "annotate"])
def test_a_real_limit_on_the_address_space(workshop, name):
    def run(limit):
        return workshop.hotline(*words_of(name), status=None,
                                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (limit, limit)))

    unharmed, refusals = workshop.hotline(*words_of(name)), 0
    for limit in (int(6e6 * 1.025 ** step) for step in range(200)):
        result = run(limit)
        if not result.returncode:
            break
        if "error while loading shared libraries" not in result.stderr:
            assert result.returncode in (1, 127) and "memory" in result.stderr
            refusals += 1
    assert refusals and (result.stdout, result.stderr) == (unharmed.stdout, unharmed.stderr)

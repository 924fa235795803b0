"""When an allocation fails, a command gives its usual result or says that memory ran out."""

import errno
import re
import resource

import pytest

from support.environment import HOTLINE, is_sanitized
from support.made_up import BASE, MadeUp
from support.sabotage import Strike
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


def test_a_symbol_table_large_enough_for_huge_pages(sabotage, workshop):
    (workshop / "many.s").write_text(".text\n" + "".join(f"f{index}: .byte 0\n" for index in range(200_000)))
    library = workshop.compile("many.so", workshop / "many.s", flags=("-shared", "-nostdlib"))
    MadeUp().map(library).hit(BASE + 100_000).write(workshop, "many.data")
    saboteur = sabotage(["script", "-i", "many.data", "-F", "ip,sym"])
    assert b" f" in saboteur.run().stdout

    symbols = workshop.run("nm", "-S", HOTLINE).stdout
    start, size = (int(word, 16) for word in re.search(r"(\w+) (\w+) . hl_alloc_dense\n", symbols).groups())
    sites = {call.split()[0] for call in saboteur.run(Strike("alloc", "")).calls
             for offset in re.findall(r"hotline\+(\w+)", call) if 0 <= int(offset, 16) - start < size}
    strikes = [Strike("alloc", site, errno=errno.ENOMEM) for site in sites]
    assert strikes
    saboteur.sweep(strikes, lambda strike, outcome: assert_ran_out_of_memory(outcome))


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

"""When an allocation fails, a command gives its usual result or says that memory ran out."""

import errno

import pytest

from support.sabotaged_commands import (REPEATABLE, assert_nothing_is_half_written, assert_ran_out_of_memory,
                                        comparable, words_of)


@pytest.mark.parametrize("name", REPEATABLE)
def test_a_result_is_whole_or_absent(sabotage, name):
    saboteur = sabotage(words_of(name))
    unharmed = comparable(saboteur.run())
    assert unharmed.status == 0, unharmed.stderr

    def judge(strike, outcome):
        outcome = comparable(outcome)
        if outcome != unharmed:
            assert_ran_out_of_memory(outcome)
            assert_nothing_is_half_written(outcome, unharmed, saboteur.earlier)

    saboteur.sweep(saboteur.strikes("alloc", [errno.ENOMEM], 4), judge)

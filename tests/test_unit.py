"""Runs the cmocka programs of tests/unit."""

import pytest

from support.environment import BUILD, ROOT


@pytest.mark.parametrize("name", sorted(path.stem for path in ROOT.glob("tests/unit/*_test.c")))
def test_unit(box, name):
    assert "[  PASSED  ]" in box.run(BUILD / "tests" / "unit" / name).stderr

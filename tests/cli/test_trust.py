"""The trust summary tells of the recording, whatever the report shows of it."""

import re

import pytest

from support.made_up import MadeUp


@pytest.fixture(scope="module")
def recorded(module_box):
    module_box.compile("chain", "chain.c")
    for mode in ("dwarf", "fp", "none"):
        module_box.hotline("record", "-e", "cpu-clock:u", "--call-graph", mode, "-o", mode, "./chain", 50)
    return module_box


@pytest.mark.parametrize("view", [[], ["-g", "none", "--no-children"], ["--sort", "comm"]])
@pytest.mark.parametrize("mode, stacks", [("dwarf", r"(100|9\d)\.\d% of stacks whole"),
                                          ("fp", "stacks unchecked"), ("none", "no stacks")])
def test_every_view_says_the_same_of_the_stacks(recorded, view, mode, stacks):
    summary = recorded.hotline("report", "-i", mode, *view).stdout.splitlines()[0]
    assert re.fullmatch(rf"# Trust: \d+\.\d% of samples named, {stacks}.*, 0 samples lost", summary)


@pytest.mark.parametrize("words, status", [
    ("report -c other", 0), ("report --waiting", 0), ("report --time 0,0.1", 0), ("explain -c other", 1),
    ("diff --fail-above 5 -c other -i fp", 1),
])
def test_a_filter_that_keeps_nothing_is_named_as_the_cause(recorded, words, status):
    said = recorded.hotline(*words.split(), "-i", "dwarf", status=status).stderr
    assert "no samples pass the filters" in said


def test_asking_for_a_mere_caller_by_its_symbol_leads_to_the_right_option(recorded):
    assert "-p NAME -x" in recorded.hotline("report", "-i", "dwarf", "-S", "_start").stderr
    assert "filters" not in recorded.hotline("report", "-i", "dwarf", "-S", "leaf").stderr


def test_no_share_is_given_of_no_samples(box):
    MadeUp().write(box)
    assert box.hotline("report").stdout.splitlines()[0] == "# Trust: no samples, no stacks, 0 samples lost"

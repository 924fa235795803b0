"""What each release stored still opens, whole.

A folder here holds what that release wrote of bare.c, and never changes. The counts are perf's. Like any
recording, these include the vDSO of the Linux kernel that ran them, which is under the GPL.
"""

from pathlib import Path

import pytest

from support.script_text import parse_samples

HERE = Path(__file__).parent
RECORDINGS = {"0.1/with-id.data": 47, "0.1/piped.data": 45, "0.1/compressed-without-id.data": 51}
ARCHIVES = {"0.1/archive.tar.zst": 51}


def check(box, recording, count):
    samples = parse_samples(box.hotline("script", "-i", recording).stdout)
    assert [sample.names for sample in samples] == [["leaf", "mid", "top", "_start"]] * count
    report = box.hotline("report", "-i", recording, "--no-children", "-g", "none", "-s", "srcfile").stdout
    assert "100.0% of samples named, 100.0% of stacks whole" in report
    assert "100.00%  bare.c" in report


@pytest.mark.parametrize("name", RECORDINGS)
def test_a_recording_with_its_store(box, name):
    box.run("tar", "-xf", (HERE / name).parent / "store.tar.gz")
    check(box, HERE / name, RECORDINGS[name])


@pytest.mark.parametrize("name", ARCHIVES)
def test_an_archive(box, name):
    box.hotline("archive", "--unpack", HERE / name)
    check(box, "perf.data", ARCHIVES[name])

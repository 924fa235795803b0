"""A recording keeps its names, whatever becomes of the files that ran."""

import os
import platform
import shutil

import pytest

from support.environment import HOTLINE, is_sanitized
from support.recorder import CHAIN, in_own_mounts, running, samples_by_perf, samples_of
from support.script_text import share_with_stack

RENAMED = [f"other_{name}" for name in CHAIN[:3]] + ["main"]


def build_pair(box, *flags):
    """Two builds of the chain that differ in names and in code."""
    renames = [f"-D{name}=other_{name}" for name in CHAIN[:3]]
    box.compile("first", "chain.c", flags=("-O2", *flags))
    box.compile("second", "chain.c", flags=("-O1", *flags, *renames))


@pytest.fixture(scope="module")
def elusive(workshop):
    return workshop.compile("elusive", "record/elusive.c")


@pytest.mark.parametrize("replace", ["mv second program", "cp second program"])
@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_two_builds_under_one_path_stay_apart_and_outlive_it(box, build_id, replace):
    build_pair(box, f"-Wl,--build-id={build_id}")
    # Overwriting in place destroys the first build, so it must have reached the store by then.
    stored = "until find .debug -name elf | grep -q /program/; do sleep 0.01; done 2>/dev/null"
    box.hotline("record", "sh", "-c", f"mv first program; ./program 50; {stored}; {replace}; ./program 50")
    (box / "program").unlink()
    samples = samples_of(box)
    assert share_with_stack(samples, CHAIN) >= 0.99 and share_with_stack(samples, RENAMED) >= 0.99


@pytest.mark.parametrize("size", [8, 32])
def test_different_files_with_one_build_id_get_a_warning(box, size):
    build_pair(box, f"-Wl,--build-id=0x{'ab' * size}")
    box.run("strip", "-o", "stripped", "first")
    said = box.hotline("record", "sh", "-c", "./first 20; ./stripped 20; ./second 20").stderr
    assert f"{box / 'first'} and {box / 'second'} differ but have one build ID" in said
    assert "stripped" not in said


def test_perf_finds_our_copy_in_the_store(box, chain):
    box.hotline("record", shutil.copy(chain, box / "program"))
    (box / "program").unlink()
    assert share_with_stack(samples_by_perf(box), CHAIN) >= 0.99


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_without_the_store_a_rebuilt_program_has_no_names(box, build_id):
    build_pair(box, f"-Wl,--build-id={build_id}")
    box.hotline("record", "-N", "./first")
    assert not (box / ".debug").exists()
    assert share_with_stack(samples_of(box), CHAIN) >= 0.99
    shutil.copy(box / "second", box / "first")
    assert not {name for sample in samples_of(box) for name in sample.names} & {*CHAIN, *RENAMED}


def test_a_container_that_is_gone(box):
    build_pair(box)
    inside = "mount -t tmpfs none inner; mv second inner; mount --bind inner/second first; ./first 100"
    (box / "inner").mkdir()
    box.hotline("record", *in_own_mounts(inside))
    assert share_with_stack(samples_of(box), RENAMED) >= 0.99


def test_a_program_that_deletes_itself(box, elusive):
    box.hotline("record", shutil.copy(elusive, box / "program"), "unlink")
    assert share_with_stack(samples_of(box), ["after_unlink", "main"]) >= 0.99


def test_a_program_that_never_had_a_file(box, elusive, chain):
    box.hotline("record", elusive, "memfd", shutil.copy(chain, box / "program"))
    (box / "program").unlink()
    assert share_with_stack(samples_of(box), CHAIN) >= 0.99


@pytest.mark.skipif(platform.machine() != "x86_64", reason="generates x86-64 code")
class TestPerfMaps:
    @staticmethod
    def named(box):
        return sum(sample.names[:1] == ["generated_loop"] for sample in samples_of(box))

    @pytest.mark.parametrize("when", ["map", "late-map"])
    def test_a_map_is_kept(self, box, elusive, when):
        os.unlink(box.hotline("record", elusive, when).stdout.strip())
        assert self.named(box) >= 50

    def test_a_containers_map_is_kept(self, box, elusive):
        shutil.copy(elusive, box.path)
        inside = "mount -t tmpfs none /tmp; unshare --pid --fork ./elusive late-map"
        assert box.hotline("record", *in_own_mounts(inside)).stdout == "/tmp/perf-1.map\n"
        assert self.named(box) >= 50


def test_a_store_that_cannot_be_written_costs_one_notice(box, chain):
    (box / ".debug").write_text("in the way")
    assert box.hotline("record", chain).stderr.count("kept in the store") == 1
    assert share_with_stack(samples_of(box), CHAIN) >= 0.99


def test_two_recorders_share_a_store(box, chain):
    program = shutil.copy(chain, box / "program")
    words = [HOTLINE, "--buildid-dir", "kept", "record", "-q", "-e", "cpu-clock", "-o"]
    with running(box, *words, "a", program) as first, running(box, *words, "b", program) as second:
        assert [first.communicate()[1], second.communicate()[1]] == ["", ""]
    assert [copy.read_bytes() for copy in box.path.glob("kept/**/program/*/elf")] == [chain.read_bytes()]


@pytest.mark.skipif(is_sanitized(), reason="the real /proc is needed under a sanitizer")
def test_kcore_makes_a_folder_that_both_tools_read(box, chain):
    """In a made-up /proc, where any program passes for the kernel's memory."""
    script = f"""mount -t tmpfs none /proc; cp {chain} /proc/kcore; touch /proc/modules
        printf '0000000000001000 T _text\\n0000000000001100 T function\\n' >/proc/kallsyms
        for run in 1 2 3; do {HOTLINE} record --kcore -e cpu-clock:u {chain} 30; done"""
    box.run(*in_own_mounts(script))
    for folder in ("perf.data", "perf.data.old"):
        assert sorted(os.listdir(box / folder / "kcore_dir")) == ["kallsyms", "kcore", "modules"]
    assert share_with_stack(samples_of(box), CHAIN) >= 0.99
    assert share_with_stack(samples_by_perf(box), CHAIN) >= 0.99

"""Several files from one run, limits, and a disk that fills."""

import re
import signal

import pytest

from support.environment import HOTLINE, is_sanitized, need
from support.recorder import CHAIN, in_own_mounts, running, samples_by_perf, samples_of, wait_until
from support.script_text import share_with_stack


def written(said):
    """The files that the recorder announced, with their numbers of samples."""
    return {path: int(count) for count, path in re.findall(r"wrote (\d+) samples? to (\S+)", said)}


@pytest.mark.parametrize("when", ["100ms", "40K"])
def test_each_switched_file_stands_alone(box, chain, when):
    # With dumps of the usual size, a recorder that is held up for 0.2 s loses a third of the samples.
    options = "-F", 2000, "--call-graph", "dwarf,2048", f"--switch-output={when}"
    files = written(box.hotline("record", *options, chain, 400).stderr)
    assert sorted(path.name for path in box.path.glob("perf.data*")) == list(files)
    assert all(re.fullmatch(r"perf\.data\.\d{16}", name) for name in files)
    assert 600 <= sum(files.values()) <= 1100
    later = [name for name in list(files)[1:] if files[name] >= 20]
    for samples in (samples_of(box, later[-1]), samples_by_perf(box, later[-1])):
        assert share_with_stack(samples, CHAIN) >= 0.99
        assert {sample.comm for sample in samples} == {"chain"}


def test_a_signal_switches_and_only_the_last_files_are_kept(box):
    options = ["-e", "cpu-clock", "--switch-output", "--switch-max-files=2"]
    with running(box, HOTLINE, "record", *options, "cat") as recorder:
        wait_until((box / "perf.data").exists)
        said = ""
        for _ in range(3):
            recorder.send_signal(signal.SIGUSR2)
            said += recorder.stderr.readline()
        recorder.stdin.close()
        names = list(written(said + recorder.stderr.read()))
    assert len(names) == 4
    assert sorted(path.name for path in box.path.glob("perf.data*")) == names[2:]


def test_the_size_limit_ends_the_recording_but_not_the_command(box, chain):
    result = box.hotline("record", "-F", 4000, "--max-size", "40K", "sh", "-c", f"{chain} 200 && echo whole")
    assert result.stdout == "whole\n" and "--max-size" in result.stderr
    assert 40 << 10 <= (box / "perf.data").stat().st_size <= 48 << 10
    assert share_with_stack(samples_of(box), CHAIN) >= 0.99


def test_a_full_disk_leaves_a_readable_file_and_an_unharmed_command(box, chain):
    (box / "small").mkdir()
    script = f"""mount -t tmpfs -o size=40k none small
        {HOTLINE} record -F 4000 -o small/data sh -c '{chain} 200 && echo whole' || echo status $?
        cp small/data perf.data"""
    result = box.run(*in_own_mounts(script))
    assert result.stdout == "whole\nstatus 1\n" and "No space left" in result.stderr
    assert share_with_stack(samples_of(box), CHAIN) >= 0.99
    assert share_with_stack(samples_by_perf(box), CHAIN) >= 0.99


def test_a_reader_that_goes_away_does_not_harm_the_command(box, chain):
    script = f"echo started >&2; read line; {chain} 20 && touch whole"
    with running(box, HOTLINE, "record", "-q", "-o", "-", "sh", "-c", script) as recorder:
        assert recorder.stderr.readline() == "started\n"
        recorder.stdout.close()
        recorder.stdin.close()
        assert recorder.wait(60) == 1 and "Broken pipe" in recorder.stderr.read()
    assert (box / "whole").exists()


@pytest.mark.skipif(is_sanitized(), reason="freed memory is held back under a sanitizer")
def test_memory_does_not_grow_with_the_number_of_processes(box):
    def peak_kib(count):
        script = f"i=0; while [ $i -lt {count} ]; do (:); i=$((i + 1)); done"
        return int(box.run(need("time"), "-f", "%M", HOTLINE, "record", "-q", "sh", "-c", script).stderr)

    assert peak_kib(3500) <= peak_kib(1200) + 1024

"""Walking a recording's samples."""

import re

import pytest

from support import script_text
from support.library import parse_samples
from support.made_up import BASE, KERNEL_MODE, MadeUp, addresses_of, build_id_of
from support.perf_bytes import PID, Layout
from support.recorder import CHAIN, samples_by_perf
from support.symbolizers import llvm_frames


def test_samples_are_those_that_perf_reads(box, example, recording):
    ours = parse_samples(box.run(example("samples"), recording).stdout)
    theirs = samples_by_perf(box, recording)
    assert len(ours) > 50
    assert [(one.comm, one.tid, one.time // 1000, one.period, one.event) for one in ours] == [
        (one.comm, one.tid, round(one.time * 1e6), one.period, one.event) for one in theirs]
    hot = [(mine, other) for mine, other in zip(ours, theirs) if other.names[:1] == ["leaf"]]
    assert len(hot) > len(ours) / 2
    for mine, other in hot:
        assert mine.names[:4] == CHAIN and mine.end == "whole"
        assert [(frame.image, frame.offset) for frame in mine.frames] == [
            (frame.dso, frame.address) for frame in other.frames]


def test_raw_stacks_from_perf_are_unwound(box, example, chain):
    box.perf("record", "-e", "cpu-clock:u", "-F", 2000, "--call-graph", "dwarf", "--sample-cpu", "-N",
             "--no-bpf-event", "-o", "perf.data", chain, 30)
    samples = parse_samples(box.run(example("samples"), "perf.data").stdout)
    assert script_text.share_with_stack(samples, CHAIN) > 0.9
    cpus = box.perf("script", "-F", "cpu", "-G").stdout
    assert [sample.cpu for sample in samples] == [int(cpu) for cpu in re.findall(r"\d+", cpus)]


def test_lines_and_inlined_frames_are_those_of_llvm(box, example, recording, chain):
    samples = parse_samples(box.run(example("samples"), "--lines", recording).stdout)
    # All but the first frame of a stack are return addresses, which stand for the call before them.
    frames = {frame.offset - bool(depth): frame for sample in samples if sample.names[0] == "leaf"
              for depth, frame in enumerate(sample.frames[:4])}
    assert {frame.build_id for frame in frames.values()} == {build_id_of(box, chain).hex()}
    assert [frame.places for frame in frames.values()] == [
        [place[:3] for place in places] for places in llvm_frames(box, chain, frames)]
    assert ["inl", "leaf"] in [[place[0] for place in frame.places] for frame in frames.values()]


@pytest.mark.parametrize("order", "<>")
def test_fields_and_lost_samples_from_a_pipe(box, example, order):
    layout = Layout(order)
    lost = layout.record(2, layout.words(0, 41) + layout.trailer(15))
    data = layout.pipe([layout.comm("worker"), layout.sample(20, 0x1234, period=5), lost,
                        layout.sample(10, 0x99, period=6)])
    assert box.run(example("samples"), "-", input=data, text=False).stdout.decode().splitlines() == [
        f"worker {PID}/{PID} [-1] 10 6 cpu-clock:HG unchecked", "\t? ?+0x99 ?",
        f"worker {PID}/{PID} [-1] 20 5 cpu-clock:HG unchecked", "\t? ?+0x1234 ?",
        "# ?, ?, ?: 41 samples lost"]


def test_summary_describes_the_machine(box, example, recording):
    host, release, cpu = box.run("uname", "-nrm").stdout.split()
    assert f"\n# {host}, {cpu}, {release}: " in box.run(example("samples"), recording).stdout


def test_trust_says_why_a_frame_has_no_name(box, program, chain):
    at, build_id = addresses_of(box, chain)["mid"], build_id_of(box, chain)
    (box / "damaged").write_bytes(chain.read_bytes()[:40])
    made_up = MadeUp()
    for path, identity in [(chain, build_id), (chain, None), (box / "absent", b"1" * 20), (chain, b"2" * 20),
                           (box / "damaged", b"3" * 20)]:
        made_up.map(path, build_id=identity).hit(BASE + at)
    made_up.hit(0x10, mode=KERNEL_MODE).write(box, host="elsewhere")
    result = box.run(program("leaves"), "perf.data")
    assert result.stdout.splitlines() == ["mid verified user", "mid unverified user", "? missing user",
                                          "? changed user", "? damaged user", "? missing kernel"]
    assert result.stderr == ""
    warnings = box.run(program("leaves"), "perf.data", "warn").stderr
    assert "absent: it was not found" in warnings and "chain: it has changed" in warnings


def test_options_say_where_files_are_and_are_copied(box, program, chain):
    (box / "root").mkdir()
    (box / "root/app").write_bytes(chain.read_bytes())
    made_up = MadeUp().map("/app", build_id=build_id_of(box, chain))
    made_up.hit(BASE + addresses_of(box, chain)["mid"]).write(box)
    assert box.run(program("leaves"), "perf.data").stdout == "? missing user\n"
    assert box.run(program("leaves"), "perf.data", "symfs", "root").stdout == "mid verified user\n"
    assert box.run(program("leaves"), "perf.data", "store", chain.parent / ".debug").stdout == (
        "mid verified user\n")


def test_damage_gives_what_came_before_and_prints_nothing(box, example, program, recording):
    data = recording.read_bytes()
    (box / "cut.data").write_bytes(data[:data.rindex(b"\x09\0\0\0\x02\x01") + 12])  # inside a whole sample
    whole, cut = (box.run(example("samples"), path) for path in (recording, "cut.data"))
    times, all_times = ([sample.time for sample in parse_samples(run.stdout)] for run in (cut, whole))
    assert len(all_times) / 2 < len(times) < len(all_times) and set(times) < set(all_times)
    assert re.match(r"warning: cut.data is damaged at byte \d+", cut.stderr)
    assert box.run(program("leaves"), "cut.data").stderr == ""


def test_corrupted_recordings_end_in_samples_or_an_error(box, program, recording):
    data = recording.read_bytes()
    for at in range(8, len(data) - 8, len(data) // 20):
        (box / "bad.data").write_bytes(data[:at] + b"\xff" * 8 + data[at + 8:])
        result = box.run(program("leaves"), "bad.data", status=None)
        assert result.returncode in (0, 1) and result.stderr == ""


def test_handles_on_several_threads_agree(box, program, recording):
    result = box.run(program("threads"), recording)
    assert int(result.stdout) == len(samples_by_perf(box, recording)) and result.stderr == ""


def test_wrong_calls_are_errors_and_print_nothing(box, program, recording, chain):
    result = box.run(program("wrong_calls"), recording, chain)
    assert result.stdout + result.stderr == ""
    assert list(box.path.iterdir()) == []

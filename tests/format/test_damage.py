"""Cut, corrupt and mistaken inputs."""

import gzip
import lzma
import random
import resource

import pytest

from support.environment import HOTLINE, is_sanitized, need_shared
from support.perf_bytes import CHAIN_OFFSETS, IP_OFFSET, USER, USUAL, Layout

LAYOUT = Layout()
SAMPLES = [LAYOUT.sample(time) for time in range(1, 6)]
SAMPLE_SIZE = len(SAMPLES[0])
WHOLE = LAYOUT.file(SAMPLES, {3: LAYOUT.string("host")})
DATA_START = WHOLE.index(SAMPLES[0])


def read(box, data, status=0):
    (box / "perf.data").write_bytes(data)
    result = box.hotline("script", "-F", "period", status=status)
    return len(result.stdout.split()), result.stderr.splitlines()


@pytest.mark.parametrize("whole_samples, more_bytes", [(0, 0), (0, 3), (2, 0), (2, 8), (4, 39), (5, 0)])
def test_a_cut_file_gives_every_whole_sample(box, whole_samples, more_bytes):
    damage = DATA_START + whole_samples * SAMPLE_SIZE
    count, [warning] = read(box, WHOLE[:damage + more_bytes])
    assert count == whole_samples and f"at byte {damage} " in warning


def test_a_cut_pipe(box):
    data = LAYOUT.pipe(SAMPLES)
    count, [warning] = read(box, data[:-1])
    assert count == 4 and f"at byte {len(data) - SAMPLE_SIZE} " in warning


def test_a_killed_recorder_left_no_data_size(box):
    count, [warning] = read(box, WHOLE[:48] + bytes(8) + WHOLE[56:DATA_START + 3 * SAMPLE_SIZE + 9])
    assert count == 3 and "did not finish" in warning


@pytest.mark.parametrize("bad", [bytes(16), LAYOUT.record(9, bytes(8)), LAYOUT.record(81, b"not zstd")],
                         ids=["size 0", "short sample", "compressed"])
def test_a_bad_record_ends_the_input(box, bad):
    layout = Layout(flags=())
    count, [warning] = read(box, layout.file([*SAMPLES[:2], bad, *SAMPLES[2:]]))
    assert count == 2 and str(DATA_START + 2 * SAMPLE_SIZE) in warning


@pytest.mark.parametrize("data, words", [
    (b"", "empty"),
    (WHOLE[:10], "cut short"),
    (WHOLE[:60], "ends at byte 60"),
    (WHOLE[:150], "ends at byte 150"),
    (LAYOUT.pipe([])[:16], "any event"),
    (gzip.compress(WHOLE), "gzip"),
    (lzma.compress(WHOLE), "xz"),
    (b"\x7fELF" + bytes(60), "ELF"),
    (b"chain 12 3.141592: 1 cycles: 4005d0 main (/bin/chain)\n", "script"),
    (bytes(range(256)), "not a perf.data"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_what_is_no_recording_is_named(box, data, words):
    (box / "perf.data").write_bytes(data)
    assert words in box.hotline("script", "--stats", status=1).stderr


def test_a_folder_without_data(box):
    assert "folder" in box.hotline("script", "-i", ".", status=1).stderr


def test_a_compression_bomb_is_refused(box):
    # Blocks of 128 KiB of one repeated byte, which reads as records of an unknown type.
    block = (128 << 13 | 2).to_bytes(3, "little") + b"\xf8"
    bomb = LAYOUT.record(81, bytes.fromhex("28b52ffd0058") + block * 4000)
    _, [error] = read(box, LAYOUT.file([SAMPLES[0], bomb]), status=1)
    assert "limit of 2000 times" in error


def mutate(data, generator):
    """Damages a few places, more often near the ends, where the sizes and offsets are."""
    data = bytearray(data)
    for _ in range(generator.randint(1, 4)):
        low, high = generator.choice([(0, 500), (0, len(data)), (len(data) * 3 // 4, len(data))])
        at = generator.randrange(low, min(high, len(data)))
        extreme = generator.choice([0, 1, 8, 0xffff, 2**31, 2**32 - 1, 2**63, 2**64 - 1, len(data)])
        patch = generator.choice([generator.randbytes(1), extreme.to_bytes(8, "little")])
        at -= at % len(patch)
        data[at:at + len(patch)] = patch
    return data[:generator.randrange(len(data))] if generator.random() < 0.1 else data


def cap_memory_and_time():
    resource.setrlimit(resource.RLIMIT_CPU, (5, 5))
    if not is_sanitized():
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))


def with_offsets():
    layout = Layout(">", USUAL | IP_OFFSET | CHAIN_OFFSETS)
    chain = [(b"", USER), (b"ab", 1), (b"cde", 2)]
    return layout.pipe(layout.sample(1, tail=layout.entry(b"ab", 1) + form(*chain))
                       for form in [layout.entries, layout.table] * 4)


@pytest.mark.parametrize("source", [
    "offsets", "ours", "corpus/quipper-group-desc-4.14.data", "corpus/quipper-branch-4.14.data",
    "corpus/linux-perf-data-sleep-compressed2-pipe.data", "corpus/perfparser-probe-file.data",
    "foreign/s390x/pipe-tracepoint.data", "foreign/s390x/group-read.data",
])
def test_mutations_never_crash_hang_or_exhaust_memory(box, source):
    if source == "ours":
        data = box.hotline("inject", "-S", "-i", need_shared("foreign/i386/fp.data"), text=False).stdout
    else:
        data = with_offsets() if source == "offsets" else need_shared(source).read_bytes()
    (box / "empty").mkdir()
    commands = [["script", "--header", "-I", "--show-mmap-events"], ["script", "-D"],
                ["inject", "-S", "-o", "out.data"]]
    for seed in range(60):
        (box / "perf.data").write_bytes(mutate(data, random.Random(f"{source} {seed}")))
        result = box.run(HOTLINE, *commands[seed % 3], "--symfs", "empty", "--kallsyms", "/dev/null",
                         status=None, preexec_fn=cap_memory_and_time)
        assert result.returncode in (0, 1) and "out of memory" not in result.stderr, (seed, result.stderr)


@pytest.mark.parametrize("sound, damaged", [
    (b"REC->next_comm, REC->next_pid", b"REC->next_comm% REC->next_pid"),
    (b"field:char prev_comm[16]", b'field:char prev_"omm[16]'),
    (b"prev_pid;\toffset:24;", b"prev_pid;\toffset:-9;"),
])
def test_a_damaged_tracepoint_format_costs_only_its_fields(box, sound, damaged):
    data = need_shared("foreign/s390x/pipe-tracepoint.data").read_bytes()
    assert sound in data
    outputs = [box.hotline("script", "-i", "-", "-F", "trace:time,trace", input=text, text=False).stdout
               for text in (data, data.replace(sound, damaged))]
    assert len(outputs[0].splitlines()) == len(outputs[1].splitlines()) > 0

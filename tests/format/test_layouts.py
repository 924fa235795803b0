"""Every layout of the format, from bytes that hotline did not write."""

import random
import resource
import subprocess

import pytest

from support.environment import is_sanitized
from support.perf_bytes import Layout

ORDERS = pytest.mark.parametrize("order", "<>")
EXPECTED = [("first", 10), ("first", 20), ("second", 30), ("second", 40)]


def two_cpus(layout):
    """Out of time order, with a rename that must fall between the samples."""
    return [layout.comm("first"), layout.sample(20), layout.sample(40),
            layout.sample(10), layout.comm("second", time=25), layout.sample(30)]


def names_and_times(box, data=None, path="perf.data", **options):
    if data is not None:
        (box / path).write_bytes(data)
    result = box.hotline("script", "-i", path, "--ns", "-F", "comm,time", text=False, **options)
    assert result.stderr == b""
    rows = [line.split() for line in result.stdout.decode().splitlines()]
    return [(comm, int(time.rstrip(":").replace(".", ""))) for comm, time in rows]


@ORDERS
@pytest.mark.parametrize("attr_size", [0, 64, 72, 96, 136, 176, 256])
def test_attributes_of_any_size(box, order, attr_size):
    layout = Layout(order)
    assert names_and_times(box, layout.file(two_cpus(layout), attr_size=attr_size)) == EXPECTED
    assert names_and_times(box, layout.pipe(two_cpus(layout), attr_size=attr_size)) == EXPECTED


@ORDERS
@pytest.mark.parametrize("header_size", [72, 104])
def test_version_1_header(box, order, header_size):
    layout = Layout(order)
    data = layout.file(two_cpus(layout), magic=b"PERFFILE", header_size=header_size)
    assert names_and_times(box, data) == EXPECTED


@pytest.mark.parametrize("form", [Layout.file, Layout.pipe])
def test_standard_input(box, form):
    layout = Layout()
    assert names_and_times(box, path="-", input=form(layout, two_cpus(layout))) == EXPECTED


@ORDERS
@pytest.mark.parametrize("long_size", [4, 8])
def test_features_of_32_and_64_bit_writers(box, order, long_size):
    layout = Layout(order)
    features = {3: layout.string("elsewhere"), 6: layout.string("sparc"), 7: layout.pack("II", 8, 6),
                45: b"unknown", 200: b"odd"}
    (box / "perf.data").write_bytes(layout.file(two_cpus(layout), features, long_size=long_size))
    result = box.hotline("script", "--header-only")
    assert result.stderr == ""
    assert {"# hostname : elsewhere", "# arch : sparc", "# nrcpus online : 6",
            "# nrcpus avail : 8"} <= set(result.stdout.splitlines())


@ORDERS
def test_precise_ip_keeps_its_value(box, order):
    two = 16 if order == "<" else 15  # the field's upper bit comes first on a big-endian CPU
    (box / "perf.data").write_bytes(Layout(order, flags=(two, 18)).pipe([]))
    assert "precise_ip: 2, sample_id_all: 1" in box.hotline("evlist", "-v").stdout


@ORDERS
def test_unknown_records_are_skipped(box, order):
    layout = Layout(order)
    records = two_cpus(layout)
    records[2:2] = [layout.record(kind, bytes(size)) for kind, size in [(40, 24), (99, 5), (32775, 3000)]]
    assert names_and_times(box, layout.file(records)) == EXPECTED


@ORDERS
@pytest.mark.parametrize("kind", [81, 83])
@pytest.mark.parametrize("piece_size", [3, 45, 1000])
def test_records_straddle_compressed_pieces(box, order, kind, piece_size):
    layout = Layout(order)
    pieces = layout.compressed(two_cpus(layout), kind, piece_size)
    pieces.insert(1, layout.round())
    assert names_and_times(box, layout.file(pieces)) == EXPECTED


def test_a_round_holds_back_what_the_next_may_precede(box):
    layout = Layout()
    records = [layout.comm("a"), layout.sample(10), layout.sample(30), layout.round(), layout.sample(20),
               layout.sample(50), layout.round(), layout.sample(40), layout.sample(5), layout.round()]
    assert [time for _, time in names_and_times(box, layout.file(records))] == [10, 20, 30, 5, 40, 50]


def test_without_times_on_other_records_file_order_holds(box):
    layout = Layout(flags=())
    assert names_and_times(box, layout.file(two_cpus(layout))) == [
        ("first", 20), ("first", 40), ("first", 10), ("second", 30)]


def test_directory(box):
    layout = Layout()
    first, *rest = two_cpus(layout)
    (box / "perf.data").mkdir()
    (box / "perf.data/data").write_bytes(layout.file([first, layout.round(), layout.round()],
                                                     {24: layout.words(1)}))
    for number, records in enumerate([rest[:2], [], layout.compressed(rest[2:], 81, 50)]):
        (box / f"perf.data/data.{number}").write_bytes(b"".join(records))
    assert names_and_times(box) == EXPECTED
    (box / "perf.data/data.1").unlink()
    assert names_and_times(box) == names_and_times(box, path="perf.data/data") == EXPECTED


def test_random_times_come_out_sorted_with_ties_in_file_order(box):
    layout, generator = Layout(), random.Random(1)
    samples = [(generator.randrange(1, 3000), number) for number in range(1, 20000)]
    (box / "perf.data").write_bytes(layout.file(layout.sample(time, period=n) for time, n in samples))
    periods = box.hotline("script", "-F", "period").stdout.split()
    assert [int(period) for period in periods] == [number for _, number in sorted(samples)]


@pytest.mark.parametrize("through_pipe, limit_mib", [(False, 40), (True, 90)])
def test_a_large_input_without_rounds_is_sorted_in_little_memory(box, through_pipe, limit_mib):
    layout, count, filler = Layout(), 2400, bytes(60000)
    with open(box / "large", "wb") as file:
        file.write(layout.pipe([]))
        for time in [*range(2, count + 1, 2), *range(1, count, 2)]:
            file.write(layout.sample(time, period=time, tail=filler))
    limit = resource.RLIM_INFINITY if is_sanitized() else limit_mib << 20
    with box.start("cat", "large" if through_pipe else "/dev/null", stdout=subprocess.PIPE) as cat:
        result = box.hotline("script", "-F", "period", "-i", "-" if through_pipe else "large",
                             stdin=cat.stdout, env={"TMPDIR": str(box.path)},
                             preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (limit, limit)))
    (box / "large").unlink()
    assert [int(period) for period in result.stdout.split()] == list(range(1, count + 1))
    assert list(box.path.iterdir()) == []

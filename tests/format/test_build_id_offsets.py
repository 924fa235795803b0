"""Samples stored as build ID + offset, in each revision of the proposal, with no mapping records."""

import pytest

from support.made_up import addresses_of
from support.perf_bytes import (AUX, CALLCHAIN, CHAIN_OFFSETS, DEFER_CALLCHAIN, DEFERRED, IP, IP_OFFSET,
                                KERNEL, SAMPLE_ID_ALL, USER, USUAL, Layout)
from support.script_text import parse_samples

ID = bytes.fromhex("0123456789abcd00")
STACK = ["leaf", "mid", "top"]
OFFSETS_ONLY = USUAL & ~IP | IP_OFFSET | CHAIN_OFFSETS
BASE = 0x5000_0000

ORDERS = pytest.mark.parametrize("order", "<>")
FORMS = pytest.mark.parametrize("form", [Layout.entries, Layout.table])


@pytest.fixture(scope="module")
def program(module_box):
    """Its path, and a place in each function of STACK. GNU ld gives code the offset that is its address."""
    flags = ["-O2", "-fPIE", "-pie", f"-Wl,--build-id=0x{ID.hex()}"]
    path = module_box.compile("chain", "chain.c", flags=flags)
    addresses = addresses_of(module_box, path)
    return path, [addresses[name] + 2 for name in STACK]


def write(box, layout, program, records):
    (box / "perf.data").write_bytes(layout.file([layout.build_id(ID, program[0]), *records]))


def stacks(box, *options):
    return [sample.names for sample in parse_samples(box.hotline("script", *options).stdout)]


def user_chain(program, build_id=ID):
    return [(b"", USER), *((build_id, offset) for offset in program[1])]


@ORDERS
@FORMS
@pytest.mark.parametrize("stored_id", [ID, ID.ljust(20, b"\0")], ids=["true length", "padded"])
def test_chain(box, program, order, form, stored_id):
    layout = Layout(order, OFFSETS_ONLY)
    tail = layout.entry(stored_id, program[1][0]) + form(layout, *user_chain(program, stored_id))
    write(box, layout, program, [layout.sample(1, tail=tail)])
    assert stacks(box) == [STACK]
    assert stacks(box, "--max-stack", "2") == [STACK[:2]]


@ORDERS
def test_each_field_alone(box, program, order):
    layout = Layout(order, USUAL & ~IP | IP_OFFSET)
    write(box, layout, program, [layout.sample(1, tail=layout.entry(ID, program[1][1]))])
    assert stacks(box) == [["mid"]]
    layout = Layout(order, USUAL & ~IP | CHAIN_OFFSETS)
    write(box, layout, program, [layout.sample(1, tail=layout.entries(*user_chain(program)))])
    assert stacks(box) == [STACK]


@ORDERS
@FORMS
def test_entries_without_an_id_fall_back_to_addresses(box, program, order, form):
    layout = Layout(order, OFFSETS_ONLY)
    kernel_address = 0x0100_0000_0000_1000  # its top byte is no index
    chain = [(b"", KERNEL), (b"", kernel_address), *user_chain(program)]
    chain[4] = (b"", BASE + program[1][1])
    tail = layout.entry(b"", kernel_address) + form(layout, *chain)
    write(box, layout, program, [layout.mmap(BASE, 0x4000, program[0]), layout.sample(1, tail=tail, misc=1)])
    [sample] = parse_samples(box.hotline("script").stdout)
    assert (sample.frames[0].address, sample.names[1:]) == (kernel_address, STACK)


@ORDERS
@pytest.mark.parametrize("revision", [2, 3, 4])
def test_beside_classic_fields_and_aux(box, program, order, revision):
    layout = Layout(order, USUAL | CALLCHAIN | AUX | IP_OFFSET | CHAIN_OFFSETS)
    classic = layout.words(2, USER, BASE)
    aux = layout.words(32) + bytes(range(32))
    form = layout.entries if revision == 2 else layout.table
    offsets = layout.entry(ID, program[1][0]) + form(*user_chain(program))
    tail = classic + (offsets + aux if revision == 4 else aux + offsets)
    write(box, layout, program, [layout.sample(1, BASE, tail)])
    assert stacks(box) == [STACK]
    assert f"... FP chain: nr:2\n.....  0: {USER:016x}\n" in box.hotline("script", "-D").stdout


@ORDERS
@FORMS
def test_deferred(box, program, order, form):
    layout = Layout(order, OFFSETS_ONLY, (SAMPLE_ID_ALL, DEFER_CALLCHAIN))
    cookie = 0x0100_0000_0000_0009

    def waiting(time, cookie):
        tail = layout.words(0, DEFERRED, cookie, BASE) + form(layout, (b"", DEFERRED), (b"", cookie))
        return layout.sample(time, tail=tail)

    body = layout.words(cookie) + form(layout, *user_chain(program)[1:]) + layout.trailer(3)
    write(box, layout, program,
          [waiting(1, cookie), waiting(2, cookie), layout.record(22, body, 0x4002), waiting(4, cookie + 1)])
    merged = [STACK, STACK, []]
    assert stacks(box) == merged
    dump = box.hotline("script", "-D").stdout
    assert dump.count("...... (deferred)\n") == 3
    assert f"PERF_RECORD_CALLCHAIN_DEFERRED(IP, 0x4002): 7/7: {cookie:#x}\n" in dump

    box.hotline("inject", "-o", "merged.data")
    assert stacks(box, "-i", "merged.data") == merged
    assert "DEFERRED" not in box.hotline("script", "-D", "-i", "merged.data").stdout


@pytest.mark.parametrize("has_offsets, image", [(True, "([kernel.kallsyms])"), (False, "([unknown])")])
def test_inject_changes_nothing_where_the_kernel_has_no_mapping(box, has_offsets, image):
    address, layout = 0xffffffff81000010, Layout("<", USUAL & ~IP | IP_OFFSET if has_offsets else USUAL)
    sample = layout.sample(1, address, misc=1, tail=layout.entry(b"", address) if has_offsets else b"")
    (box / "perf.data").write_bytes(layout.file([sample]))
    box.hotline("inject", "-b" if has_offsets else "-S", "-o", "copy.data")
    for path in ("perf.data", "copy.data"):
        assert box.hotline("script", "-F", "ip,dso", "-i", path).stdout.split()[-1] == image


def test_dump(box, program):
    layout = Layout("<", OFFSETS_ONLY)
    tail = layout.entry(ID, 0x1139) + layout.entries((b"", USER), (ID, 0x1139), (b"", 0x2724a))
    write(box, layout, program, [layout.sample(1, tail=tail, period=250000)])
    assert ("PERF_RECORD_SAMPLE(IP, 0x2): 7/7: 0x1139 period: 250000 addr: 0\n"
            f"... build_id: {ID.hex()} offset: 0x1139\n"
            "... FP chain (build ID + offset): nr:3\n"
            ".....  0: fffffffffffffe00 (PERF_CONTEXT_USER)\n"
            ".....  1: 0000000000001139\n"
            ".....  2: 000000000002724a\n") in box.hotline("script", "-D").stdout
    assert "|BUILD_ID_OFFSET|CALLCHAIN_BUILD_ID_OFFSET," in box.hotline("evlist", "-v").stdout


def test_an_id_with_no_file_is_shown(box, program):
    layout = Layout("<", USUAL & ~IP | IP_OFFSET)
    write(box, layout, program, [layout.sample(1, tail=layout.entry(b"\xfe\xed" * 10, 0x1234))])
    text = box.hotline("script").stdout
    assert "feed" * 10 in text and " 1234 " in text


def test_an_overlong_id_is_damage(box, program):
    layout = Layout("<", USUAL & ~IP | IP_OFFSET)
    good = layout.entry(ID, program[1][0])
    write(box, layout, program, [layout.sample(1, tail=good), layout.sample(2, tail=b"\x15" + good[1:])])
    result = box.hotline("script")
    assert len(parse_samples(result.stdout)) == 1 and "damaged" in result.stderr

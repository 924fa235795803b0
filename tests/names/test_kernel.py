"""Names, lines and code of the kernel, its modules and its BPF programs."""

import gzip
import lzma
import re
import struct

import pytest

from support.environment import need, need_root, need_shared
from support.made_up import KERNEL_MODE, MadeUp, addresses_of, build_id_of, names, names_in, script
from support.perf_bytes import padded
from support.recorder import AS_NOBODY, box_of_nobody, samples_by_perf, samples_of

LINKED, BOOTED, MODULE = 0xffffffff81000000, 0xffffffff9a200000, 0xffffffffc0100000
UNKNOWN = "[unknown]"
KALLSYMS = f"""\
0000000000000000 A fixed_percpu_data
{LINKED:x} T _text
{LINKED + 0x100:x} T first
{LINKED + 0x200:x} t __do_second
{LINKED + 0x200:x} T second
{LINKED + 0x300:x} T _etext
{LINKED + 0x1000:x} D some_data
{MODULE + 0x40:x} t later\t[a_b]
{MODULE:x} t earlier\t[a_b]
"""


def kernel(build_id=None, text=BOOTED):
    return MadeUp().map("[kernel.kallsyms]_text", text, 1 << 24, text, build_id, mode=KERNEL_MODE)


@pytest.mark.parametrize("form", [
    str.encode,
    lambda text: text.replace("\n", "\r\n").encode(),
    lambda text: ("address type name\n\n" + text.replace("\n", "\n\n").rstrip()).encode(),
    lambda text: "".join(sorted(text.splitlines(True), key=lambda line: line[:16], reverse=True)).encode(),
    lambda text: gzip.compress(text.encode()),
    lambda text: text.replace("\n", "\r").encode(),
    lambda text: text.partition("\n")[2].encode("utf-8-sig"),
], ids=["plain", "crlf", "header", "unsorted", "gzip", "cr", "marked"])
def test_kallsyms_from_another_boot(box, form):
    (box / "kallsyms").write_bytes(form(KALLSYMS))
    kernel().hit(*(BOOTED + at for at in (0x100, 0x1ff, 0x200, 0x300, 0x1000)), mode=KERNEL_MODE).write(box)
    assert names(box, "--kallsyms", "kallsyms") == ["first", "first", "second", UNKNOWN, UNKNOWN]


def test_kallsyms_from_a_pipe(box):
    kernel().hit(BOOTED + 0x100, mode=KERNEL_MODE).write(box)
    assert names(box, "-i", "perf.data", "--kallsyms", "/dev/stdin", input=KALLSYMS) == ["first"]


def test_this_machines_kernel_does_not_name_another(box):
    for build_id in (b"\x11" * 20, None):
        kernel(build_id, LINKED).hit(LINKED + 0x10000, mode=KERNEL_MODE).write(box, host="another-host")
        assert names(box) == [UNKNOWN]


def test_hidden_addresses_come_with_the_cure(box):
    (box / "kallsyms").write_text(re.sub(r"(?m)^\w+", "0" * 16, KALLSYMS))
    kernel().hit(BOOTED + 0x100, mode=KERNEL_MODE).write(box)
    result = script(box, "--kallsyms", "kallsyms")
    assert names_in(result) == [UNKNOWN]
    assert "kptr_restrict" in result.stderr


def test_the_running_kernel_agrees_with_perf(box):
    need_root()
    box.hotline("record", "-F", "4000", "--call-graph", "none", "dd", "if=/dev/urandom", "of=/dev/null",
                "count=20000")
    [kept] = (box / ".debug").glob("[[]kernel.kallsyms]/*/kallsyms")
    expected = [sample.names for sample in samples_by_perf(box) if sample.frames[0].address >> 63]
    assert len(expected) >= 10
    for _ in ("from the store", "from /proc"):
        assert [sample.names for sample in samples_of(box) if sample.frames[0].address >> 63] == expected
        kept.unlink(missing_ok=True)


def test_an_ordinary_user_is_told_why_the_kernel_has_no_names(box):
    with box_of_nobody() as theirs:
        box.hotline("record", "-N", "-F", "4000", "-o", theirs / "perf.data", "dd", "if=/dev/urandom",
                    "of=/dev/null",
                    "count=5000")
        (theirs / "perf.data").chmod(0o644)
        if int(theirs.run("tail", "-1", "/proc/kallsyms", **AS_NOBODY).stdout.split()[0], 16):
            pytest.skip("needs a kernel that hides its addresses")
        assert "sysctl kernel.kptr_restrict=0" in theirs.run("./hotline", "explain", **AS_NOBODY).stdout


@pytest.fixture(scope="module")
def vmlinux(module_box):
    flags = ("-O2", "-g", "-nostdlib", "-static", "-no-pie", "-fno-toplevel-reorder",
             f"-Wl,-Ttext={LINKED:#x},-e,first")
    path = module_box.compile("vmlinux", "names/kernel.c", flags=flags)
    at = addresses_of(module_box, path)
    return path, build_id_of(module_box, path), BOOTED + at["second"] - at["_text"]


def test_vmlinux_gives_names_lines_and_code(box, vmlinux):
    path, build_id, second = vmlinux
    kernel(build_id).hit(second, mode=KERNEL_MODE).write(box)
    assert script(box, "--vmlinux", path, fields="ip,sym,srcline").stdout.split()[1:] == ["second",
                                                                                          "kernel.c:11"]
    assert re.search(r"lea.*0x0?2\(%rdi,%rdi,4\)",
                     box.hotline("annotate", "--stdio", "--vmlinux", path).stdout)
    box.hotline("buildid-cache", "--add", path)
    assert names(box) == ["second"]


def test_another_kernels_vmlinux_is_refused(box, vmlinux):
    path, _, second = vmlinux
    kernel(b"\x11" * 20).hit(second, mode=KERNEL_MODE).write(box)
    result = script(box, "--vmlinux", path)
    assert names_in(result) == [UNKNOWN]
    assert "not the recorded kernel" in result.stderr


@pytest.fixture(scope="module")
def module(module_box):
    flags = ("-O2", "-g", "-nostdlib", "-r", "-fno-toplevel-reorder", "-Wl,--build-id")
    path = module_box.compile("a-b.ko", "names/kernel.c", flags=flags)
    return path, build_id_of(module_box, path), addresses_of(module_box, path)


@pytest.mark.parametrize("suffix", ["", ".gz", ".xz", ".zst"])
def test_modules(box, module, suffix):
    path, build_id, at = module
    pack = {"": bytes, ".gz": gzip.compress, ".xz": lzma.compress,
            ".zst": lambda data: box.run(need("zstd"), input=data, text=False).stdout}[suffix]
    packed = box / f"a-b.ko{suffix}"
    packed.write_bytes(pack(path.read_bytes()))

    def record(recorded_id):
        recording = kernel().map(packed, MODULE, 0x4000, build_id=recorded_id, mode=KERNEL_MODE)
        recording.hit(MODULE + at["second"], MODULE + 64, mode=KERNEL_MODE).write(box)

    record(b"\x11" * 20)
    assert names(box) == [UNKNOWN, UNKNOWN]
    record(build_id)
    box.hotline("buildid-cache", "--add", packed)
    assert box.hotline("buildid-cache", "--list").stdout == f"{build_id.hex()} {packed}\n"
    packed.unlink()
    words = script(box, fields="ip,sym,srcline").stdout.split()
    assert words[1:3] + words[4:] == ["second", "kernel.c:11", "unlikely", "kernel.c:22"]
    assert "[a_b]" in box.hotline("report", "--stdio").stdout


@pytest.mark.parametrize("loaded_at, expected", [(MODULE, "later"), (MODULE - 0x2000, UNKNOWN)])
def test_kallsyms_names_a_module_only_where_it_was_loaded(box, loaded_at, expected):
    (box / "kallsyms").write_text(KALLSYMS)
    recording = kernel().map("/gone/a-b.ko", loaded_at, 0x4000, mode=KERNEL_MODE)
    recording.hit(MODULE + 0x48, mode=KERNEL_MODE).write(box)
    assert names(box, "--kallsyms", "kallsyms") == [expected]


def test_modules_in_a_real_recording(box):
    folder = need_shared("foreign/x86_64")
    frame = re.compile(r"(ffffffffc\w+) (\S+)")
    ours = script(box, "-i", folder / "module.data", "--kallsyms", folder / "kallsyms.xz").stdout
    expected = frame.findall((folder / "module.script.txt").read_text())
    assert len(expected) > 100
    assert frame.findall(ours) == expected


def test_a_bpf_program(box):
    recording = kernel()
    body = struct.pack("<QIHH", MODULE, 0x80, 1, 0) + padded(b"bpf_prog_0123456789abcdef_filter\0")
    recording.add(recording.record(17, body + recording.trailer(recording.time)))
    recording.hit(MODULE + 0x10, MODULE + 0x80, mode=KERNEL_MODE).write(box)
    assert names(box) == ["bpf_prog_0123456789abcdef_filter", UNKNOWN]


def test_code_from_a_saved_kcore_beyond_four_gibibytes(box):
    (box / "perf.data/kcore_dir").mkdir(parents=True)
    kernel(text=LINKED).hit(LINKED + 0x100, mode=KERNEL_MODE).write(box, "perf.data/data")
    (box / "perf.data/kcore_dir/kallsyms").write_text(KALLSYMS)
    far = 5 << 30
    with open(box / "perf.data/kcore_dir/kcore", "wb") as kcore:
        kcore.write(struct.pack("<7s9xHHIQQQIHHHHHH", b"\x7fELF\2\1\1", 4, 62, 1, 0, 64, 0, 0, 64, 56, 1, 0,
                                0, 0))
        kcore.write(struct.pack("<IIQQQQQQ", 1, 5, far, LINKED, 0, 0x1000, 0x1000, 0))
        kcore.seek(far + 0x100)
        kcore.write(b"\x0f\xa2".ljust(0xf00, b"\x90"))
    assert re.search(r"100\.00.*cpuid", box.hotline("annotate", "--stdio", "first").stdout)

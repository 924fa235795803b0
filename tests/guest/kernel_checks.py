"""Kernel probes, modules and kcore, in a QEMU guest that boots once and runs init.sh.

`make test-guest` names this file. Its name keeps it out of `make test`."""

import os
import re
import shutil
from pathlib import Path

import pytest

from support.environment import BUILD, HOTLINE
from support.tracing import parse_hits

UNPACKED = BUILD / "guest" / "unpacked"
MODULES = ["mm/zsmalloc.ko", "crypto/lzo-rle.ko", "drivers/block/zram/zram.ko"]
LOADED_ON_USE = ["libtraceevent.so.1", "libZydis.so"]


def place(source, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(source.resolve(), target)
    except OSError:
        shutil.copy(source, target)


def libraries(box):
    cache = box.run("/sbin/ldconfig", "-p").stdout
    on_use = [path for name in LOADED_ON_USE
              for path in re.findall(rf"x86-64\) => (\S*/{re.escape(name)}\S*)", cache)]
    return {*on_use, *re.findall(r"(/\S+) \(0x", box.run("ldd", HOTLINE, *on_use).stdout)}


def fill_root(box, root, release):
    for folder in ("proc", "sys", "dev", "tmp", "out", "usr/lib"):
        (root / folder).mkdir(parents=True)
    place(Path(__file__).with_name("init.sh"), root / "init")
    place(UNPACKED / "bin/busybox", root / "bin/busybox")
    place(HOTLINE, root / "bin/hotline")
    for library in libraries(box):
        place(Path(library), root / library[1:])

    modules = Path("lib/modules") / release
    files = [f"kernel/{module}" for module in MODULES]
    for file in files:
        place(UNPACKED / modules / file, root / modules / file)
    (root / modules / "modules.dep").write_text("".join(f"{file}:\n" for file in files))
    (root / "modules.list").write_text("".join(f"/{modules}/{file}\n" for file in files))

    debug = UNPACKED / "usr/lib/debug"
    zram = debug / modules / files[-1]
    build_id = re.search(r"Build ID: (\w+)", box.run("readelf", "-n", zram).stdout)[1]
    place(zram, root / "debug/.build-id" / build_id[:2] / f"{build_id[2:]}.debug")
    place(debug / "boot" / f"vmlinux-{release}", root / "debug/boot" / f"vmlinux-{release}")


@pytest.fixture(scope="module")
def out(module_box):
    """The folder of results."""
    box = module_box
    kernel, = UNPACKED.glob("boot/vmlinuz-*")
    fill_root(box, box / "root", kernel.name.removeprefix("vmlinuz-"))
    box.run("/sbin/mke2fs", "-q", "-t", "ext4", "-O", "^has_journal", "-d", "root", "disk", "2G")
    console = box.run(
        "qemu-system-x86_64", "-m", "2G", "-nographic", "-nic", "none", "-no-reboot", "-kernel", kernel,
        "-drive", "file=disk,format=raw,if=none,id=root,cache=unsafe",
        "-device", "nvme,drive=root,serial=root",
        "-append", "root=/dev/nvme0n1 rw rootwait init=/init console=ttyS0 quiet panic=-1",
        timeout=1200).stdout
    box.run("/sbin/debugfs", "-R", "rdump /out .", "disk")
    shutil.rmtree(box / "root")
    (box / "disk").unlink()
    assert (box / "out/left").exists(), console
    return box / "out"


def output(out, step, status=0, stream="out"):
    assert int((out / f"{step}.status").read_text()) == status, (out / f"{step}.err").read_text()
    return (out / f"{step}.{stream}").read_text()


def test_a_plain_function_needs_only_kallsyms(out):
    hits = parse_hits(output(out, "plain"))
    call = hits.index(("vfs_read", {"size": "1234"}))
    assert hits[call + 1] == ("vfs_read__return", {"arg1": str(len("hello\n"))})


def test_a_variable_needs_the_debug_package(out):
    assert "install the kernel's debug package" in output(out, "no-dwarf", status=1, stream="err")


def test_latency_in_a_module(out):
    assert output(out, "latency").startswith("zram_submit_bio: 3 calls, min ")


def test_variables_of_the_kernel(out):
    expected = {"dfd": "-100", "filename": '"/dev/zram0"', "pid_max": (out / "pid_max").read_text().strip()}
    hits = parse_hits(output(out, "script"))
    opened, = [fields for _, fields in hits if expected.items() <= fields.items()]
    assert int(opened["flags"]) & (os.O_ACCMODE | os.O_DIRECT) == os.O_WRONLY | os.O_DIRECT


def test_variables_of_a_module(out):
    major = re.search(r"(\d+) zram", (out / "devices").read_text())[1]
    hits = [fields for event, fields in parse_hits(output(out, "script")) if event == "zram_submit_bio"]
    assert hits == [{"bi_size": "8192", "zram_major": major}] * 3


def test_probes_are_listed_with_their_source_and_deleted(out):
    listed = output(out, "list")
    assert re.search(r"\(on do_sys_openat2@\S*fs/open.c with dfd filename flags pid_max\)", listed)
    assert re.search(r"\(on zram_submit_bio@\S*zram_drv.c in zram with bi_size zram_major\)", listed)
    assert output(out, "delete").count("Removed event") == 2
    assert (out / "left").read_text() == ""


def test_samples_in_a_module_have_names(out):
    assert re.search(r"\[(zram|zsmalloc)\] +\[k\] z\w+", output(out, "kcore-report"))


def test_kernel_code_is_annotated_from_kcore(out):
    assert re.search(r"\d+\.\d\d .*\b(rol|xor|add)", output(out, "kcore-annotate"))

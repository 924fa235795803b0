"""buildid-cache and archive."""

import io
import os
import re
import shutil
import stat
import tarfile

import pytest

from support.environment import need
from support.made_up import BASE, KERNEL_MODE, MadeUp, addresses_of, build_id_of, names
from support.perf_bytes import PID
from support.sandbox import Sandbox


@pytest.fixture(scope="module")
def builds(module_box):
    return [module_box.compile(f"build{level}", "chain.c", flags=(f"-O{level}", "-g")) for level in (1, 2)]


def cache(box, *options, **run_options):
    return box.hotline("buildid-cache", *options, **run_options)


def listed(box):
    return sorted(cache(box, "--list").stdout.splitlines())


def add_both_as(box, builds, name):
    for build in builds:
        cache(box, "--add", shutil.copy(build, box / name))
    return [f"{build_id_of(box, build).hex()} {box / name}" for build in builds]


def test_add_list_remove_and_purge(box, builds):
    old, new = add_both_as(box, builds, "program")
    assert listed(box) == sorted([old, new])
    assert new in box.perf("buildid-cache", "--list").stdout.splitlines()
    cache(box, "--remove", "program")
    assert listed(box) == [old]
    assert "is not in the store" in cache(box, "--remove", "program", status=1).stderr
    cache(box, "--remove", old.split()[0])
    add_both_as(box, builds, "program")
    (box / "program").unlink()
    cache(box, "--purge", "program")
    assert listed(box) == []
    assert [path.name for path in (box / ".debug").iterdir()] == [".build-id"]


def test_perfs_entries_are_ours(box, builds):
    box.perf("buildid-cache", "--add", builds[0])
    assert listed(box) == [f"{build_id_of(box, builds[0]).hex()} {builds[0]}"]
    cache(box, "--purge-all")
    assert listed(box) == [] and builds[0].exists()


def test_the_store_is_private_and_holds_copies(box, builds):
    box.hotline("--buildid-dir", "else[where]", "buildid-cache", "--add", builds[0])
    assert listed(box) == []
    assert str(builds[0]) in box.hotline("--buildid-dir", "else[where]", "buildid-cache", "--list").stdout
    for path in (box / "else[where]").rglob("*"):
        assert stat.S_IMODE(path.stat().st_mode) == (0o700 if path.is_dir() else 0o600)
        assert path.is_dir() or not path.samefile(builds[0])


def test_prune_goes_by_last_use(box, builds):
    cache(box, "--add", f"{builds[0]},{builds[1]}")
    for link in (box / ".debug/.build-id").glob("*/*"):
        os.utime(link, (0, link.stat().st_mtime - 3 * 86400))
    cache(box, "--add", builds[1])
    cache(box, "--prune", "4d")
    assert len(listed(box)) == 2
    cache(box, "--prune", "2d")
    assert [line.split()[1] for line in listed(box)] == [str(builds[1])]


def test_a_link_out_of_the_store_removes_nothing(box):
    (box / "precious/abcd").mkdir(parents=True)
    (box / ".debug/.build-id/ab").mkdir(parents=True)
    (box / ".debug/.build-id/ab/cd").symlink_to("../../../precious/abcd")
    cache(box, "--purge-all")
    cache(box, "--remove", "abcd", status=1)
    assert (box / "precious/abcd").exists()


def test_missing(box, builds):
    recording = MadeUp()
    for build in builds:
        recording.map(build, build_id=build_id_of(box, build)).hit(BASE)
    recording.write(box)
    cache(box, "--add", builds[0])
    assert cache(box, "--missing", "perf.data").stdout == f"{build_id_of(box, builds[1]).hex()} {builds[1]}\n"


def test_a_debug_file_or_a_richer_copy_names_a_stripped_program(box, builds):
    box.run("strip", "-o", "stripped", builds[0])
    box.run("objcopy", "--only-keep-debug", builds[0], "debug")
    recording = MadeUp().map(box / "stripped", build_id=build_id_of(box, builds[0]))
    recording.hit(BASE + addresses_of(box, builds[0])["mid"]).write(box)
    for files in ("debug", f"stripped,{builds[0]}", f"{builds[0]},stripped"):
        cache(box, "--purge-all")
        assert names(box) == ["[unknown]"]
        cache(box, "--add", files)
        assert names(box) == ["mid"]


def test_bad_requests(box):
    (box / "text").write_text("hello")
    assert "not an ELF file" in cache(box, "--add", "text", status=1).stderr
    assert "say what to do" in cache(box, status=2).stderr


def carry(box, recording="perf.data", *options):
    """Packs a recording, removes all else, and unpacks it for a user who has nothing."""
    box.hotline("archive", "-o", "packed", *options, recording)
    for path in box.path.iterdir():
        if path.name != "packed":
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    (box / "far/empty").mkdir(parents=True)
    far = Sandbox(box / "far")
    far.hotline("archive", "--unpack", "../packed")
    return far


@pytest.mark.parametrize("flags",
                         ["", "-Wl,--build-id=none", "-gsplit-dwarf", "-Wl,--compress-debug-sections=zstd"])
def test_an_archive_needs_nothing_from_the_machine(box, flags):
    program = box.compile("chain", "chain.c", flags=("-O2", "-g", *flags.split()))
    box.run("objcopy", "--only-keep-debug", program, "chain.debug")
    box.run("objcopy", "--strip-all", "--add-gnu-debuglink=chain.debug", program)
    box.hotline("record", "-F", "4000", program, "20")
    before = box.hotline("script", "-F", "+srcline").stdout
    assert re.search(r" inl\b", before)
    far = carry(box)
    assert far.hotline("script", "-F", "+srcline", "--symfs", "empty").stdout == before


def test_an_archive_carries_what_its_recording_does_not_identify(box, builds):
    (box / "root/tmp").mkdir(parents=True)
    shutil.copy(builds[0], box / "root/program")
    (box / f"root/tmp/perf-{PID}.map").write_text("1000 10 generated\n")
    (box / "kallsyms").write_text("8000 T _text\n8100 T in_kernel\n8200 T _etext\n")
    recording = MadeUp().map("/program").map("//anon", 0x1000, 0x1000)
    recording.map("[kernel.kallsyms]_text", 0x8000, 0x1000, 0x8000, mode=KERNEL_MODE)
    recording.hit(BASE + addresses_of(box, builds[0])["mid"], 0x1000).hit(0x8100, mode=KERNEL_MODE).write(box)
    os.utime(box / "perf.data", (0, 1e9))
    far = carry(box, "perf.data", "--symfs", "root", "--kallsyms", "kallsyms")
    assert names(far) == ["mid", "generated", "in_kernel"]


def test_an_archive_of_a_directory(box, builds):
    (box / "folder").mkdir()
    recording = MadeUp().map(builds[0], build_id=build_id_of(box, builds[0]))
    recording.hit(BASE + addresses_of(box, builds[0])["mid"]).write(box, "folder/data")
    far = carry(box, "folder")
    assert (far / "perf.data/data").exists() and names(far, "--symfs", "empty") == ["mid"]
    assert "exists" in far.hotline("archive", "--unpack", "../packed", status=1).stderr


def write_tar(path, members):
    with tarfile.open(path, "w") as tar:
        for name, contents in members.items():
            member = tarfile.TarInfo(name)
            if isinstance(contents, str):
                member.type, member.linkname, contents = tarfile.SYMTYPE, contents, b""
            member.size = len(contents)
            tar.addfile(member, io.BytesIO(contents))


def test_an_archive_writes_only_its_recording_and_the_store(box, builds):
    (box / "inner").mkdir()
    inner = Sandbox(box / "inner")
    cache(inner, "--add", builds[0])
    [kept] = (inner / ".debug/.build-id").glob("*/*/elf")
    write_tar(box / "bad.tar", {
        "../escaped": b"x", str(box / "absolute"): b"x", ".bashrc": b"x", "link": "..", "link/through": b"x",
        "perf.data/../../part": b"x", "files/abcd/perf-map/../../../climbed": b"x", "perf.data": b"recording",
        f"files/{build_id_of(box, builds[0]).hex()}/elf/replaced": builds[0].read_bytes() + b"changed"})
    inner.hotline("archive", "--unpack", "../bad.tar")
    assert sorted(os.listdir(box.path)) == ["bad.tar", "inner"]
    assert sorted(os.listdir(inner.path)) == [".debug", "perf.data"]
    assert kept.read_bytes() == builds[0].read_bytes()


def test_bad_archives(box, builds):
    MadeUp().map(builds[0]).hit(BASE).write(box)
    box.hotline("archive")
    assert "perf.data" in box.run(need("tar"), "tf", "perf.data.tar.zst").stdout.split()
    (box / "cut").write_bytes((box / "perf.data.tar.zst").read_bytes()[:-500])
    write_tar(box / "forged", {f"files/{'ab' * 20}/elf/program": builds[0].read_bytes()})
    write_tar(box / "empty", {"other": b""})
    for name, cause in {"cut": "runcated", "forged": "not the build", "empty": "no recording",
                        "perf.data": "not an archive", "absent": "No such file"}.items():
        assert cause in box.hotline("archive", "--unpack", "-o", f"{name}.out", name, status=1).stderr


@pytest.mark.parametrize("data_at", [0, 1 << 30])
def test_a_sparse_member_is_refused(box, data_at):
    with open(box / "perf.data", "wb") as sparse:
        sparse.truncate(2 << 30)
        sparse.seek(data_at)
        sparse.write(b"data")
    box.run(need("tar"), "--sparse", "-cf", "holes.tar", "perf.data")
    assert "sparse file" in box.hotline("archive", "--unpack", "-o", "out", "holes.tar", status=1).stderr
    assert not (box / "out").exists()

"""Only the file that ran gives names, wherever it has to be found."""

import contextlib
import os
import shutil
import socket
import subprocess
import urllib.request

import pytest

from support.environment import need
from support.made_up import BASE, MadeUp, addresses_of, build_id_of, names, names_in, script
from support.perf_bytes import IP_OFFSET, TID, TIME, PERIOD, Layout
from support.recorder import running, samples_of, wait_until

UNKNOWN = "[unknown]"


def build(box, name, *flags):
    """The known program, or with -Dleaf=... another build whose function lies at the same place."""
    return box.compile(name, "chain.c", flags=("-O2", "-g", *flags))


def impostor(box, name, *flags):
    return build(box, name, "-Dleaf=impostor", "-fno-ident", "-Wl,-z,now", *flags)


def record_leaf(box, program, **identity):
    identity = identity or {"build_id": build_id_of(box, program)}
    return MadeUp().map(program, **identity).hit(BASE + addresses_of(box, program)["leaf"]).write(box)


def line_of(box, *options, **run_options):
    return script(box, *options, fields="ip,srcline", **run_options).stdout.split()[-1]


@pytest.mark.parametrize("size", [4, 8, 16, 20, 32])
def test_ids_of_any_length(box, size):
    program = build(box, "chain", "-Wl,--build-id=0x" + "a1" * size)
    record_leaf(box, program, build_id=(b"\xa1" * size).ljust(20, b"\0"))
    assert names(box) == ["leaf"]
    impostor(box, "chain", "-Wl,--build-id=0x" + "a1" * 3 + "b2" * (size - 3))
    result = script(box)
    assert names_in(result) == [UNKNOWN]
    assert "has changed since the recording" in result.stderr


@pytest.mark.parametrize("size", [8, 16, 20, 32])
def test_the_store_outranks_the_path(box, size):
    program = build(box, "chain", "-Wl,--build-id=0x" + "a1" * size)
    record_leaf(box, program, build_id=(b"\xa1" * size).ljust(20, b"\0"))
    box.hotline("buildid-cache", "--add", program)
    impostor(box, "chain")
    assert names(box) == ["leaf"]


def test_the_store_is_checked_too(box):
    program = build(box, "chain")
    record_leaf(box, program)
    box.hotline("buildid-cache", "--add", program)
    [kept] = (box / ".debug").glob("**/chain/*/elf")
    shutil.copy(impostor(box, "chain"), kept)
    assert names(box) == [UNKNOWN]


@pytest.mark.parametrize("options, build_id",
                         [("-z -o perf.data", "sha1"), ("-o -", "sha1"), ("-o perf.data", "none")])
def test_perfs_recording_of_a_program_that_was_rebuilt(box, options, build_id):
    build(box, "chain", f"-Wl,--build-id={build_id}")
    piped = box.perf("record", "--no-bpf-event", "-N", "-F", "4000", "-e", "cpu-clock:u", *options.split(),
                     "./chain", "20",
                     text=False).stdout
    if piped:
        (box / "perf.data").write_bytes(piped)
    assert "leaf" in {sample.names[0] for sample in samples_of(box)}
    os.replace(impostor(box, "new", f"-Wl,--build-id={build_id}"), box / "chain")
    assert not {"leaf", "impostor"} & {sample.names[0] for sample in samples_of(box)}


def test_a_file_with_no_id_is_judged_by_inode_and_time(box):
    program = build(box, "chain", "-Wl,--build-id=none")
    recording = record_leaf(box, program, inode=program.stat().st_ino)
    assert "(100.0% unverified)" in box.hotline("report", "--stdio").stdout
    os.utime(program, (0, (box / "perf.data").stat().st_mtime + 5))
    assert names(box) == [UNKNOWN]
    recording.write(box, host="another-host")  # there, times and inodes say nothing about a copy
    assert names(box) == ["leaf"]


def test_the_tables_id_covers_later_mappings_unless_they_have_their_own(box):
    old, new = build(box, "old"), impostor(box, "new")
    box.hotline("buildid-cache", "--add", f"{old},{new}")
    leaf, other = addresses_of(box, old)["leaf"], addresses_of(box, new)["impostor"]
    recording = MadeUp()
    recording.add(recording.build_id(build_id_of(box, old), new))
    recording.map(new).hit(BASE + leaf).map(new, build_id=build_id_of(box, new)).hit(BASE + other)
    recording.map(new).hit(BASE + leaf).write(box)
    assert names(box) == ["leaf", "impostor", "leaf"]


@pytest.mark.parametrize("is_stored", [False, True])
def test_a_late_id_in_a_pipe_ends_the_use_of_another_build(box, is_stored):
    old, new = build(box, "old"), impostor(box, "new")
    if is_stored:
        box.hotline("buildid-cache", "--add", old)
    leaf = addresses_of(box, old)["leaf"]
    recording = MadeUp().map(new).hit(BASE + addresses_of(box, new)["impostor"])
    recording.records += [recording.round()] * 3
    recording.add(recording.build_id(build_id_of(box, old), new))
    recording.hit(BASE + max(leaf, addresses_of(box, new)["impostor"]) + 1)
    (box / "perf.data").write_bytes(recording.pipe(recording.records))
    assert names(box)[-1] == ("leaf" if is_stored else UNKNOWN)


def test_a_bare_id_finds_its_file_in_the_store(box):
    program = build(box, "chain")
    build_id, layout = build_id_of(box, program), Layout(fields=TID | TIME | PERIOD | IP_OFFSET)
    sample = layout.sample(1, tail=layout.entry(build_id, addresses_of(box, program)["leaf"]))
    (box / "perf.data").write_bytes(layout.file([sample]))
    assert names_in(script(box, fields="ip,sym,dso")) == [f"{UNKNOWN} ({build_id.hex()})"]
    box.hotline("buildid-cache", "--add", program)
    program.unlink()
    assert names_in(script(box, fields="ip,sym,dso")) == [f"leaf ({program})"]
    assert box.hotline("buildid-list", "-H").stdout == f"{build_id.hex()} {program}\n"


def test_a_missing_file_is_reported_once(box):
    recording = MadeUp()
    for _ in range(3):
        recording.map("/no/such/file").hit(*range(BASE, BASE + 100))
    recording.write(box)
    assert script(box).stderr.count("/no/such/file") == 1


def test_a_fifo_is_never_opened(box):
    os.mkfifo(box / "fifo")
    MadeUp().map(box / "fifo").hit(BASE).write(box)
    assert "not a regular file" in box.hotline("explain", timeout=20).stdout


@pytest.mark.parametrize("build_id", ["sha1", "none"])
@pytest.mark.parametrize("folder", ["bin", "bin/.debug", "usr/lib/debug/bin"])
def test_debug_link(box, build_id, folder):
    (box / "root/bin").mkdir(parents=True)
    (box / "root" / folder).mkdir(parents=True, exist_ok=True)
    program, debug = build(box, "root/bin/chain",
                           f"-Wl,--build-id={build_id}"), box / "root" / folder / "c.dbg"
    MadeUp().map("/bin/chain").hit(BASE + addresses_of(box, program)["leaf"]).write(box)
    box.run("objcopy", "--only-keep-debug", program, debug)
    box.run("objcopy", "--strip-all", f"--add-gnu-debuglink={debug}", program)
    assert names(box, "--symfs", "root") == ["leaf"]
    box.run("objcopy", "--only-keep-debug", impostor(box, "other", f"-Wl,--build-id={build_id}"), debug)
    assert names(box, "--symfs", "root") == [UNKNOWN]


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_the_recorder_keeps_a_linked_debug_file(box, build_id):
    program = build(box, "chain", f"-Wl,--build-id={build_id}")
    box.run("objcopy", "--only-keep-debug", program, "chain.debug")
    box.run("objcopy", "--strip-all", "--add-gnu-debuglink=chain.debug", program)
    box.hotline("record", "-F", "4000", "-e", "cpu-clock:u", program, "20")
    program.unlink()
    (box / "chain.debug").unlink()
    assert "leaf" in {sample.names[0] for sample in samples_of(box)}


def by_build_id(box, program):
    text = build_id_of(box, program).hex()
    path = box / "root/usr/lib/debug/.build-id" / text[:2] / f"{text[2:]}.debug"
    path.parent.mkdir(parents=True)
    return path


def test_only_objcopys_debug_file_is_left(box):
    program = build(box, "chain")
    record_leaf(box, program)
    box.run("objcopy", "--only-keep-debug", program, by_build_id(box, program))
    result = script(box, "--symfs", "root")
    assert names_in(result) == [UNKNOWN]
    assert "its debug file alone does not say where its code lay" in result.stderr


def test_only_eu_strips_debug_file_is_left(box):
    program = build(box, "chain")
    record_leaf(box, program)
    box.run(need("eu-strip"), "-f", by_build_id(box, program), program)
    assert names(box, "--symfs", "root") == ["leaf"]


def answers(url):
    with contextlib.suppress(OSError), urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url):
        return True
    return False


def debuginfod_at(port):
    return {"DEBUGINFOD_URLS": f"http://127.0.0.1:{port}", "no_proxy": "127.0.0.1"}


def test_debuginfod(box):
    (box / "served").mkdir()
    served = build(box, "served/chain")
    unsampled = impostor(box, "served/unsampled")
    box.run("strip", "-o", "chain", served)
    build_id = build_id_of(box, served)
    recording = MadeUp().map("/gone", start=1 << 20, build_id=build_id_of(box, unsampled))
    recording.map(box / "chain", build_id=build_id).hit(BASE + addresses_of(box, served)["leaf"]).write(box)
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    cache = {"DEBUGINFOD_CACHE_PATH": str(box / "cache"), **debuginfod_at(port)}
    with running(box, need("debuginfod"), "-p", port, "-d", ":memory:", "-F", "served",
                 stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
        wait_until(lambda: answers(f"http://127.0.0.1:{port}/buildid/{build_id.hex()}/executable"))
        assert names(box) == [UNKNOWN]
        assert names(box, env=cache) == ["leaf"]
        assert line_of(box, env=cache).startswith(("chain.c:", "spin.h:"))
        (box / "chain").unlink()
        assert names(box, env=cache) == ["leaf"]
    assert [path.name for path in (box / "cache").iterdir() if path.is_dir()] == [build_id.hex()]


def test_a_silent_debuginfod_is_given_up(box):
    recording = MadeUp()
    for number in range(1, 4):
        recording.map(f"/gone{number}", build_id=bytes([number]) * 20).hit(BASE)
    recording.write(box)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        settings = {"DEBUGINFOD_TIMEOUT": "1", "DEBUGINFOD_RETRY_LIMIT": "0",
                    "DEBUGINFOD_CACHE_PATH": str(box / "cache")}
        result = script(box, env={**settings, **debuginfod_at(silent.getsockname()[1])})
        silent.setblocking(False)
        silent.accept()[0].close()
        with pytest.raises(BlockingIOError):
            silent.accept()
    assert names_in(result) == [UNKNOWN] * 3
    assert result.stderr.count("going on without it") == 1

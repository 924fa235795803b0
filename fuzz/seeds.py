#!/usr/bin/env python3
"""Usage: seeds.py SEEDS

Runs the tests that make small inputs, and sorts the files that they leave into a folder for each target."""

import ast
import gzip
import hashlib
import re
import struct
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from shrink_go import shrink_go_program

ROOT = Path(__file__).resolve().parents[1]
ELF = b"\x7fELF"
MAX_FILE_SIZE = 4 << 20
MAX_SEED_SIZE = {"archive": 48 << 10, "dwarf": 48 << 10, "elf": 24 << 10, "go": 16 << 10, "import": 4 << 10,
                 "jit": 4 << 10, "kernel": 24 << 10, "perfdata": 24 << 10, "syntax": 160, "unwind": 24 << 10}
MAKING_TESTS = ["export/test_imports.py", "format/test_build_id_offsets.py", "format/test_inject.py",
                "format/test_layouts.py", "lines/test_dwarf.py", "lines/test_go.py", "names/test_jit.py",
                "names/test_kernel.py", "names/test_store.py", "names/test_symbols.py",
                "record/test_record_waiting.py", "stacks/test_linkers.py", "stacks/test_made_up_cpus.py"]
# Those that are slow, make large files, or damage their own.
LEFT_OUT = ["test_layout and test_linkers", "discarded", "damage", "real_", "public", "large", "java", "node",
            "line_numbers", "running_kernel", "ordinary_user", "libc", "rust", "any_recording"]
OTHER_CPUS = ["armv7a-linux-gnueabihf", "armv7a-linux-gnueabihf -mthumb -O0", "i386-linux-gnu",
              "aarch64-linux-gnu -mbranch-protection=standard", "powerpc64-linux-gnu -mabi=elfv2",
              "riscv64-linux-gnu -mno-relax"]
# The strings in these tests are the seeds of the grammars.
SYNTAX_TESTS = ["probe/test_*.py", "events/test_*.py", "report/test_report.py", "script/test_like_perf.py",
                "record/test_record_options.py", "unit/events_test.c"]
MODULE_LISTS = b"a_b 16384 1 c, Live 0xffffffffc0100000\nc 4096 0 - Live 0x0\nfs/a-b.ko.xz: fs/c.ko\n"

Seeds = Iterator[tuple[str, bytes]]


def has_section(elf: bytes, *names: str) -> bool:
    return any(f"{name}\0".encode() in elf for name in names)


def from_elf(path: Path, data: bytes) -> Seeds:
    if has_section(data, ".go.buildinfo"):
        if not has_section(data, ".symtab"):
            yield from (("go", seed) for seed in shrink_go_program(data))
        return
    yield "elf", data
    if has_section(data, ".eh_frame", ".debug_frame", ".ARM.exidx"):
        yield "unwind", data
    if has_section(data, "debug_info"):
        yield "dwarf", data
        for pattern in ("*.dwo", "*.dwp", "shared*"):
            yield from (("dwarf", data + other.read_bytes()) for other in path.parent.glob(pattern))


def from_recording(data: bytes) -> Seeds:
    """The start of a long pipe is a recording too."""
    yield "perfdata", data[:MAX_SEED_SIZE["perfdata"] // 2] if data[8:16] == struct.pack("<Q", 16) else data


def from_archive(path: Path, data: bytes) -> Seeds:
    yield "archive", data
    tar = subprocess.run(["zstd", "-dcf", path], capture_output=True).stdout
    yield "archive", tar.rstrip(b"\0") + bytes(1536)


def from_profile(data: bytes) -> Seeds:
    yield "import", data
    try:
        yield "import", gzip.decompress(data)
    except (OSError, EOFError, zlib.error):
        pass


def from_file(path: Path, data: bytes) -> Seeds:
    if data.startswith(ELF):
        yield from from_elf(path, data)
    elif ".ko." in path.name:
        yield "elf", data
    elif data.startswith((b"PERFILE2", b"2ELIFREP", b"PERFFILE")):
        yield from from_recording(data)
    elif data.startswith((b"DTiJ", b"JiTD")) or path.match("perf-*.map"):
        yield "jit", data[:MAX_SEED_SIZE["jit"]]
    elif data[257:262] == b"ustar" or path.name in ("packed", "perf.data.tar.zst"):
        yield from from_archive(path, data)
    elif path.name in ("input", "script") or path.suffix in (".pprof", ".folded"):
        yield from from_profile(data)


def for_kernel(files: list[Path]) -> Seeds:
    """Each kallsyms alone, and the longest with each of the kernel's ELF files."""
    texts = [path.read_bytes() for path in files if path.name == "kallsyms" and path.stat().st_size < 4096]
    yield from (("kernel", text) for text in [*texts, MODULE_LISTS])
    for path in files:
        if texts and (path.name in ("kcore", "vmlinux") or path.suffix == ".ko"):
            with path.open("rb") as file:
                yield "kernel", max(texts, key=len) + file.read(MAX_SEED_SIZE["kernel"] - 4096)


def for_syntax() -> Seeds:
    for path in (path for pattern in SYNTAX_TESTS for path in (ROOT / "tests").glob(pattern)):
        source = path.read_text()
        strings = (re.findall(r'"(.*?)"', source) if path.suffix == ".c" else
                   [node.value for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Constant)])
        yield from (("syntax", text.encode()) for text in strings if isinstance(text, str))


def all_seeds(made: Path) -> Seeds:
    files = sorted(path for path in made.rglob("*") if path.is_file() and not path.is_symlink())
    for path in files:
        if path.stat().st_size <= MAX_FILE_SIZE:
            yield from from_file(path, path.read_bytes())
    yield from for_kernel(files)
    yield from for_syntax()


def build_for_other_cpus(made: Path) -> None:
    for number, target in enumerate(OTHER_CPUS):
        subprocess.run(["clang", "-O2", *f"--target={target}".split(), "-g", "-funwind-tables", "-nostdlib",
                        "-static", "-fuse-ld=lld", "-Wl,-e,main,--unresolved-symbols=ignore-all",
                        "-o", made / f"values{number}", ROOT / "tests/programs/probe/values.c"], check=True)


def run_tests(made: Path) -> None:
    """A test that fails has still made its files."""
    subprocess.run([sys.executable, "-m", "pytest", "-q", "-n", "auto", f"--basetemp={made}", "--reruns=0",
                    "-k", " and ".join(f"not ({words})" for words in LEFT_OUT),
                    *(f"tests/{name}" for name in MAKING_TESTS)], cwd=ROOT, stdout=subprocess.DEVNULL)


def sort_into(seeds: Path, made: Path) -> None:
    for target in MAX_SEED_SIZE:
        (seeds / target).mkdir(parents=True, exist_ok=True)
    for target, data in all_seeds(made):
        if 0 < len(data) <= MAX_SEED_SIZE[target]:
            (seeds / target / hashlib.sha1(data).hexdigest()).write_bytes(data)
    for target in MAX_SEED_SIZE:
        if not any((seeds / target).iterdir()):
            sys.exit(f"the tests made no seed for {target}")


def main(seeds: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        made = Path(folder)
        run_tests(made)
        build_for_other_cpus(made)
        sort_into(seeds, made)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

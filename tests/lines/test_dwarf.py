"""Every kind of DWARF gives the frames that llvm-symbolizer finds."""

import glob
import random
import re
import shutil
from pathlib import Path

import pytest
from support.environment import PROGRAMS, need, need_extra
from support.made_up import build_id_of
from support.symbolizers import (as_input, code_addresses, differences, function_symbols, hotline_frames,
                                 llvm_frames)

BUMP = "_ZN5outer5inner7CounterILi7EE4bumpEv"
RUN = "_ZN5outer5inner7CounterILi7EE3runEi"


def build(box, flags, compiler="g++", name="program"):
    return box.compile(name, "inlining.cc", flags=["-O2", "-g", *flags.split()], compiler=compiler)


def has_inlined_chain(frames):
    return any([frame.function for frame in stack[:2]] == [BUMP, RUN] and stack[0].line == 23
               for stack in frames)


def expected(box, binary):
    addresses = code_addresses(box, binary)
    frames = llvm_frames(box, binary, addresses)
    assert has_inlined_chain(frames)
    return addresses, frames


def assert_gives(box, binary, addresses, frames):
    assert differences(addresses, hotline_frames(box, binary, addresses), frames) == []


def warning(box, binary, addresses):
    return box.hotline("symbolize", binary, input=as_input(addresses)).stderr


@pytest.mark.parametrize("compiler, flags", [
    ("g++", "-gdwarf-2 -gstrict-dwarf"), ("g++", "-gdwarf-3"), ("g++", "-gdwarf-4"), ("g++", "-gdwarf-5"),
    ("g++", "-gdwarf64"), ("g++", "-m32"), ("g++", "-flto"), ("g++", "-gz=zlib"),
    ("g++", "-fdebug-types-section"),
    ("clang++", "-gdwarf-4"), ("clang++", "-gdwarf-5"), ("clang++", "-gdwarf64 -fuse-ld=lld"),
    ("clang++", "-flto -fuse-ld=lld"),
])
def test_compilers_and_versions(box, compiler, flags):
    binary = build(box, flags, compiler)
    assert_gives(box, binary, *expected(box, binary))


@pytest.mark.parametrize("method", ["zlib-gnu", "zstd"])
def test_compressed_sections(box, method):
    binary = build(box, "")
    truth = expected(box, binary)
    box.run("objcopy", f"--compress-debug-sections={method}", binary)
    assert re.search(r"zdebug_info|ZSTD", box.run("readelf", "-tW", binary).stdout)
    assert_gives(box, binary, *truth)


def test_clang_units_beside_a_table_of_ranges_that_omits_them(box):
    box.compile("gcc.o", "chain.c", flags=["-O2", "-g", "-c", "-Dmain=other"])
    binary = build(box, "gcc.o", "clang++")
    assert_gives(box, binary, *expected(box, binary))


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld", "mold"])
@pytest.mark.parametrize("version", [4, 5])
def test_discarded_code_is_ignored(box, linker, version):
    binary = build(box, f"-gdwarf-{version} -ffunction-sections -Wl,--gc-sections -fuse-ld={linker}")
    symbols = {name: address for name, address, _ in function_symbols(box, binary)}
    assert "_Z12never_calledv" not in symbols
    frames = hotline_frames(box, binary, code_addresses(box, binary))
    assert has_inlined_chain(frames)
    assert not any(8 <= frame.line <= 13 for stack in frames for frame in stack)
    assert hotline_frames(box, binary, [symbols["_start"]])[0][0].line == 0


def build_split(box, compiler, version):
    """Two units, so that the second has its own part of each table. Also what a plain build gives."""
    truth = None
    for split in ([], ["-gsplit-dwarf"]):
        flags = ["-O2", f"-gdwarf-{version}", "-ffunction-sections", "-c", *split]
        box.compile("first.o", "chain.c", flags=["-Dmain=other", *flags],
                    compiler={"g++": "gcc", "clang++": "clang"}[compiler])
        box.compile("second.o", "inlining.cc", flags=flags, compiler=compiler)
        box.run(compiler, "-o", "program", "first.o", "second.o")
        truth = truth or expected(box, box / "program")
    return box / "program", truth


@pytest.mark.parametrize("compiler, version", [("g++", 4), ("g++", 5), ("clang++", 4), ("clang++", 5)])
def test_split_dwarf_loose_and_packaged(box, compiler, version):
    binary, truth = build_split(box, compiler, version)
    assert_gives(box, binary, *truth)
    if (compiler, version) == ("g++", 5):
        return  # neither dwp nor llvm-dwp 14 can package these
    box.run(need("llvm-dwp"), "first.dwo", "second.dwo", "-o", "program.dwp")
    (box / "first.dwo").unlink()
    (box / "second.dwo").unlink()
    assert_gives(box, binary, *truth)


def test_libdw_reads_a_package_if_it_is_new_enough(box):
    """`probe` is the command that goes through libdw."""
    newer = need_extra("elfutils/lib/libdw.so.1")
    box.compile("chain.o", "chain.c", flags=["-O2", "-gdwarf-5", "-gsplit-dwarf", "-c"], compiler="clang")
    box.run("clang", "chain.o", "-o", "chain")
    box.run(need("llvm-dwp"), "chain.dwo", "-o", "chain.dwp")
    (box / "chain.dwo").unlink()
    question = ["probe", "-x", "chain", "-V", "mid"]
    installed = box.hotline(*question, status=None)
    assert re.search(r"long\s+ms", installed.stdout) or "need elfutils 0.191" in installed.stderr
    libraries = {"LD_LIBRARY_PATH": str(newer.parent)}
    assert re.search(r"long\s+ms", box.hotline(*question, env=libraries).stdout)


@pytest.mark.parametrize("change", ["objcopy --compress-debug-sections=zstd chain",
                                    "dwz -m shared chain twin"])
def test_libdw_is_given_what_it_cannot_find_itself(box, change):
    shutil.copy(box.compile("chain", "chain.c"), box / "twin")
    box.run(*change.split())
    assert re.search(r"long int\s+ms", box.hotline("probe", "-x", "chain", "-V", "mid").stdout)


def test_split_file_of_another_build_costs_only_inlined_frames(box):
    binary, (addresses, _) = build_split(box, "g++", 5)
    shutil.copy(box / "first.dwo", box / "second.dwo")
    frames = hotline_frames(box, binary, addresses)
    in_second = [stack for stack in frames if (stack[0].file or "").endswith("inlining.cc")]
    assert any(stack[0].line == 23 for stack in in_second) and all(len(stack) == 1 for stack in in_second)
    assert "second.dwo is missing, or is from another build" in warning(box, binary, addresses)


@pytest.mark.parametrize("options", [[], ["--dwarf-5"]])
def test_shared_debug_file_is_used_only_if_it_is_the_right_one(box, options):
    def make_shared(name, flags):
        binary = build(box, flags, name=name)
        truth = expected(box, binary)
        shutil.copy(binary, box / "twin")
        box.run(need("dwz"), *options, "-m", "shared.debug", name, "twin")
        return binary, truth

    binary, truth = make_shared("program", "")
    assert_gives(box, binary, *truth)
    make_shared("other", "-Dsink=other_name")
    frames = hotline_frames(box, binary, truth[0])
    assert not any(frame.function for stack in frames for frame in stack[:-1])
    assert "shared.debug" in warning(box, binary, truth[0])


@pytest.mark.parametrize("flags", ["", "-m32 -fno-pic", "-gz=zlib"])
def test_relocatable_module(box, flags):
    box.compile("chain.o", "chain.c", flags=["-O2", "-g", "-c", "-fno-reorder-functions", *flags.split()])
    addresses = code_addresses(box, box / "chain.o")
    box.run("objcopy", "--decompress-debug-sections", "chain.o", "plain.o")
    frames = llvm_frames(box, box / "plain.o", addresses)
    assert any(stack[0].function == "inl" for stack in frames)
    assert_gives(box, box / "chain.o", addresses, frames)


def test_section_too_large_to_keep_is_read_in_any_order(box):
    """Copies of one unit, each followed by a 9 MB unit of padding."""
    padding = box / "padding.s"
    padding.write_text(".section .debug_info; .long 2f-1f; 1: .short 4; .long 0; .byte 8; .zero 9000000; 2:")
    box.run("as", "--noexecstack", padding, "-o", "padding.o")
    box.compile("plain.o", "inlining.cc", flags=["-O2", "-g", "-c"], compiler="g++")
    objects = []
    for i in range(4):
        box.run("objcopy", f"--prefix-symbols=copy{i}", "plain.o", f"{i}.o")
        objects += [f"{i}.o", "padding.o"]
    link = ["ld", "-e", "copy0main", "--unresolved-symbols=ignore-all", "-o"]
    box.run(*link, "small", *objects[::2])
    box.run(*link, "large", "--compress-debug-sections=zlib", *objects)
    addresses = code_addresses(box, box / "small")
    random.Random(1).shuffle(addresses)
    addresses.insert(0, max(addresses))
    frames = llvm_frames(box, box / "small", addresses)
    assert has_inlined_chain(frames)
    assert_gives(box, box / "large", addresses, frames)


def libc_debug_file(box):
    libc = box.run("gcc", "-print-file-name=libc.so.6").stdout.strip()
    build_id = build_id_of(box, libc).hex()
    return f"/usr/lib/debug/.build-id/{build_id[:2]}/{build_id[2:]}.debug"


def debug_python(box):
    return (glob.glob("/usr/bin/python3.*[0-9]d") or pytest.skip("needs python3-dbg"))[0]


def cxx_program(box):
    return box.compile("words", "inlining_library.cc", compiler="g++")


def rust_program(box):
    rustc = box.run(need("rustc"), "--print", "sysroot", env=real_home()).stdout.strip() + "/bin/rustc"
    box.run(rustc, "-O", "-g", PROGRAMS / "inlining.rs", "-o", "rust")
    return box / "rust"


def real_home():
    """rustup finds its toolchains there."""
    return {"HOME": str(Path.home())}


@pytest.mark.parametrize("find", [libc_debug_file, debug_python, cxx_program, rust_program])
def test_real_binaries(box, find):
    binary = find(box)
    addresses = code_addresses(box, binary)
    frames = llvm_frames(box, binary, addresses)
    assert sum(len(stack) > 1 for stack in frames) > 100
    different = differences(addresses, hotline_frames(box, binary, addresses), frames)
    assert len(different) <= len(addresses) / 1000, different[:5]


@pytest.mark.parametrize("flags", ["-gdwarf-4", "-gdwarf-5", "-gz=zlib"])
def test_damage_costs_lines_and_nothing_more(box, flags):
    binary = build(box, flags, "clang++" if flags == "-gdwarf-5" else "g++")
    symbols = function_symbols(box, binary)
    addresses = code_addresses(box, binary)[::5]
    sections = re.findall(r"\.debug_\w+ +PROGBITS +\w+ (\w+) (\w+)", box.run("readelf", "-SW", binary).stdout)
    dice = random.Random(1)
    questions = ""
    for i in range(200):
        contents = bytearray(binary.read_bytes())
        offset, size = (int(field, 16) for field in dice.choice(sections))
        for _ in range(dice.choice([1, 3, 20])):
            contents[offset + dice.randrange(size)] = dice.choice([0, 1, 0x7f, 0x80, 0xff,
                                                                   dice.randrange(256)])
        # Each copy needs an identity of its own.
        at = contents.index(b"\x03\0\0\0GNU\0") + 8
        contents[at:at + 4] = dice.randbytes(4)
        (box / f"{i}").write_bytes(contents)
        questions += "".join(f"{i} {address:x}\n" for address in addresses)
    result = box.hotline("symbolize", "--no-demangle", input=questions)
    named = re.findall(r"^0x\w+ (\S+)\+0x\w+", result.stdout, re.MULTILINE)
    assert len(named) == 200 * len(addresses) and set(named) <= {name for name, _, _ in symbols}
    assert "is damaged at" in result.stderr

"""Each address gets its own function's name, or none."""

import collections
import itertools
import lzma
import random
import re
import shutil
import struct

import pytest

from support.environment import need, need_shared
from support.made_up import BASE, MadeUp, addresses_of, build_id_of, functions_at, names
from support.recorder import samples_by_perf, samples_of


def called_by(box, binary, function):
    """Where the first call in a function goes."""
    code = box.run(need("llvm-objdump"), "-d", f"--disassemble-symbols={function}", binary).stdout
    return int(re.findall(r"\t(?:call[lq]?|bl)\s+0x(\w+) <(?!__x86.get_pc)", code)[0], 16)


@pytest.mark.parametrize("flags", [
    *(f"-fuse-ld={linker} {mode}" for linker in ("bfd", "gold", "lld", "mold") for mode in ("", "-m32")),
    "-Wl,-z,ibtplt", "-Wl,-z,now", "-no-pie -fno-pie -m32", "-fuse-ld=lld -Wl,-z,force-ibt",
    "-fuse-ld=lld -Wl,-z,retpolineplt",
    *(f"-fuse-ld={linker} -static" for linker in ("bfd", "lld", "mold")), "-static-pie",
])
def test_stubs(box, flags):
    program = box.compile("stubs", "names/stubs.c", flags=("-O1", "-fno-builtin", *flags.split()))
    wanted = ["strlen"] if "-static" in flags else ["abs", "strlen"]
    stubs = [called_by(box, program, f"calls_{name}") for name in wanted]
    if "-static" not in flags:
        box.run("strip", program)
    found = functions_at(box, program, *(stub + inside for inside in (0, 5) for stub in stubs))
    assert found == [f"{name}@plt" for name in wanted] * 2


def stubs_in_order(box, binary):
    sections = box.run("readelf", "-SW", binary).stdout
    start, size = (int(field, 16) for field in re.search(r" \.plt +\w+ +(\w+) \w+ (\w+)", sections).groups())
    found = [name for name, _ in itertools.groupby(functions_at(box, binary, *range(start, start + size, 4)))
             if name]
    slots = re.findall(r"_JU?MP_SLOT +\w+ +(\w+)", box.run("readelf", "-rW", binary).stdout)
    assert len(slots) >= 2
    assert found == [f"{name}@plt" for name in slots]


@pytest.mark.parametrize("cpu", ["aarch64", "armhf", "i386", "s390x"])
def test_stubs_of_other_cpus_from_gnu_ld(box, cpu):
    stubs_in_order(box, need_shared(f"foreign/{cpu}/root/opt/chain/chain"))


@pytest.mark.parametrize("target", ["aarch64-linux-gnu", "aarch64-linux-gnu -Wl,-z,force-bti -Wl,-z,pac-plt",
                                    "armv7-linux-gnueabihf", "riscv64-linux-gnu -mno-relax"])
def test_stubs_of_other_cpus_from_lld(box, target):
    (box / "calls.c").write_text("int one(void), two(void); int both(void) { return one() + two(); }")
    flags = ("-target", *target.split(), "-fuse-ld=lld", "-shared", "-fPIC", "-nostdlib")
    stubs_in_order(box, box.compile("calls.so", box / "calls.c", flags=flags, compiler="clang"))


@pytest.fixture(scope="module")
def awkward(module_box):
    flags = ("-O2", "-shared", "-fPIC", "-fno-toplevel-reorder")
    library = module_box.compile("awkward.so", "names/awkward.c", flags=flags)
    module_box.run("strip", "-o", "stripped.so", library)
    return library, module_box / "stripped.so", addresses_of(module_box, library)


def test_a_label_does_not_take_the_function_after_it(box, awkward):
    _, stripped, at = awkward
    assert at["bare_label"] < at["after_bare_label"] < at["framed_label"] < at["after_framed_label"]
    places = ["bare_label", "after_bare_label", "framed_label", "after_framed_label"]
    assert functions_at(box, stripped, *(at[place] + 1 for place in places)) == [
        "bare_label", None, "framed_label", None]


@pytest.mark.parametrize("target, body", [
    ("x86_64-linux-gnu", "jz 1f; ret; 1: jmp 2f; nop; 2: last: ret"),
    ("aarch64-linux-gnu", "cbz x0, 1f; ret; 1: nop; last: b hidden"),
])
def test_a_label_ends_with_its_code_where_nothing_has_unwind_entries(box, target, body):
    (box / "bare.s").write_text(f".globl label\nlabel: {body}\nhidden: ret\n".replace(";", "\n"))
    flags = ("-target", target, "-fuse-ld=lld", "-shared", "-nostdlib")
    library = box.compile("bare.so", box / "bare.s", flags=flags, compiler="clang")
    at = addresses_of(box, library)
    box.run(need("llvm-strip"), library)
    assert functions_at(box, library, at["label"], at["last"], at["hidden"]) == ["label", "label", None]


def test_a_nameless_function_is_one_row(box, awkward):
    _, stripped, at = awkward
    start = at["after_bare_label"]
    MadeUp().map(stripped).hit(BASE + start, BASE + start + 3, BASE + start + 7).write(box)
    rows = [line.split() for line in box.hotline("report", "--stdio", "-s", "sym").stdout.splitlines()
            if line.strip() and not line.startswith("#")]
    assert rows == [["100.00%", "[.]", f"{start:#018x}"]]


def test_symbols_inside_a_function(box, awkward):
    library, _, at = awkward
    assert functions_at(box, library, *range(at["outer"], at["outer"] + 5)) == [
        "outer", "outer", "nested", "outer", "outer"]


def test_the_public_strong_alias_wins(box, awkward):
    library, stripped, at = awkward
    assert functions_at(box, library, at["exported"]) == functions_at(box, stripped,
                                                                      at["exported"]) == ["exported"]


@pytest.mark.parametrize("style", ["gnu", "sysv"])
def test_a_file_without_section_headers(box, style):
    flags = ("-O2", "-shared", "-fPIC", f"-Wl,--hash-style={style}", "-fuse-ld=lld")
    library = box.compile("bare.so", "names/twins.c", flags=flags)
    at = addresses_of(box, library)
    box.run(need("llvm-objcopy"), "--strip-sections", library)
    wanted = ["called", "never_called", "rare", "split", "main"]
    assert functions_at(box, library, *(at[name] for name in wanted)) == wanted


def test_names_in_libc_agree_with_perf(box):
    libc = box.run("gcc", "-print-file-name=libc.so.6").stdout.strip()
    listing = box.run("nm", "-D", "--defined-only", libc).stdout
    starts = sorted({int(line.split()[0], 16) for line in listing.splitlines() if line.split()[1] in "TW"})
    MadeUp().map((box / libc).resolve()).hit(*(BASE + start for start in starts)).write(box)
    pairs = [(ours.names[0], perfs.names[0]) for ours, perfs in zip(samples_of(box), samples_by_perf(box))]
    # perf takes "cfree@GLIBC_2.2.5", which is kept only for old programs, over "free".
    comparable = [(ours, perfs) for ours, perfs in pairs if perfs.count("@") != 1]
    assert len(comparable) > 1000
    assert [pair for pair in comparable if pair[0] != pair[1]] == []


def test_folded_functions_have_one_name_and_list_the_others(box):
    flags = ("-O2", "-fno-ipa-icf", "-ffunction-sections", "-fuse-ld=lld", "-Wl,--icf=all")
    program = box.compile("twins", "names/twins.c", flags=flags)
    at = addresses_of(box, program)
    assert at["called"] == at["never_called"]
    box.hotline("record", "-F", "4000", "-e", "cpu-clock:u", program)
    [name] = {sample.names[0] for sample in samples_of(box)} & {"called", "never_called"}
    assert functions_at(box, program, at["called"]) == [name]
    assert {"called",
            "never_called"} <= set(re.findall(r"\w+", box.hotline("annotate", "--stdio", name).stdout))


def test_a_cold_part_has_one_name_in_every_view(box):
    program = box.compile("twins", "names/twins.c")
    box.hotline("record", "-F", "4000", "-e", "cpu-clock:u", program)
    for view in ("script", "script --no-inline", "report --stdio", "report --stdio --no-inline"):
        found = collections.Counter(re.findall(r"\bsplit\b[.\w]*", box.hotline(*view.split()).stdout))
        assert list(found) == ["split.cold"], view


@pytest.mark.parametrize("name", ["libc.so.6", "ld-musl-x86_64.so.1"])
def test_the_signal_frame_of_a_stripped_libc(box, name):
    libc = (box / box.run("gcc", f"-print-file-name={name}").stdout.strip()).resolve()
    sigreturn = libc.read_bytes().index(bytes.fromhex("48c7c00f0000000f05"))
    (box / "root").mkdir()
    shutil.copy(libc, box / "root/libc")
    MadeUp().map("/libc").hit(BASE + sigreturn - 1, BASE + sigreturn, BASE + sigreturn + 7).write(box)
    assert names(box, "--symfs", "root") == ["[signal frame]"] * 3


def test_the_vdsos_static_function_takes_the_name_that_jumps_to_it(box):
    (box / "vdso.c").write_text("static __attribute__((noinline)) int body(int n) { return n * 99 + 1; }"
                                "int __vdso_clock_gettime(int n) { return body(n); }")
    vdso = box.compile("vdso", box / "vdso.c", flags=("-O2", "-shared", "-nostdlib"))
    build_id = build_id_of(box, vdso)
    MadeUp().map("[vdso]", build_id=build_id).hit(BASE + addresses_of(box, vdso)["body"] + 1).write(box)
    folder = box / ".debug/.build-id" / build_id.hex()[:2] / build_id.hex()[2:]
    folder.mkdir(parents=True)
    assert names(box) == ["[unknown]"]
    box.run("strip", "-o", folder / "vdso", vdso)
    assert names(box) == ["__vdso_clock_gettime"]


def test_mini_debug_info(box):
    program = box.compile("chain", "chain.c")
    at = addresses_of(box, program)
    box.run("objcopy", "--only-keep-debug", program, "mini")
    box.run("objcopy", "--strip-debug", "mini")
    (box / "mini.xz").write_bytes(lzma.compress((box / "mini").read_bytes()))
    box.run("objcopy", "--strip-all", "--add-section", ".gnu_debugdata=mini.xz", program)
    assert functions_at(box, program, at["leaf"], at["mid"]) == ["leaf", "mid"]


def test_damaged_files_cost_their_names_and_nothing_more(box):
    program = box.compile("stubs", "names/stubs.c", flags=("-O1", "-g", "-fno-builtin"))
    original, main = program.read_bytes(), addresses_of(box, program)["main"]
    headers = struct.unpack_from("<Q", original, 40)[0]
    dice, recording = random.Random(4), MadeUp()
    for number in range(400):
        data = bytearray(original)
        for _ in range(dice.randint(1, 12)):
            place = dice.randrange(*dice.choice([(0, 0x800), (headers, len(data)), (0, len(data))]))
            data[place:place + 4] = dice.choice([b"\xff" * 4, bytes(4), dice.randbytes(4)])
        (box / f"bad{number}").write_bytes(data[:dice.randrange(len(data))] if number % 10 == 0 else data)
        recording.map(box / f"bad{number}").hit(*range(BASE + 0x1000, BASE + 0x1200, 48))
    recording.map(program).hit(BASE + main).write(box)
    assert names(box, timeout=60)[-1] == "main"
    assert "is damaged" in box.hotline("explain", timeout=60).stdout


def test_rust_and_cpp_names_are_demangled(box):
    wanted = {"_ZN2ns5Class6methodEi": "ns::Class::method",
              "_ZN4core3fmt5write17h0123456789abcdefE": "core::fmt::write",
              "_RNvCs1234_7mycrate3foo": "mycrate::foo", "_Zbroken": "_Zbroken"}
    (box / "mangled.c").write_text("".join(f"int {name}(void) {{ return {i}; }}" for i,
                                           name in enumerate(wanted)))
    library = box.compile("mangled.so", box / "mangled.c", flags=("-shared",))
    at = addresses_of(box, library)
    assert functions_at(box, library, *(at[name] for name in wanted)) == list(wanted.values())

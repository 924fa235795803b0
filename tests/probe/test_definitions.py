"""What needs no privilege: definitions, source lines, lists of variables, and refusals."""

import random
import re
import shutil

import pytest

from support.environment import HOTLINE, PROGRAMS, need, need_root
from support.tracing import line_of, with_tracefs

VALUES = "probe/values.c"


@pytest.fixture(scope="module")
def probe(module_box):
    module_box.compile("values", VALUES)
    module_box.compile("plain", VALUES, flags=["-O0", "-g"])
    module_box.compile("bare", VALUES, flags=["-O2"])

    def run(*words, program="values", status=0):
        return module_box.hotline("probe", "-x", program, *words, status=status)
    return run


def places(text):
    return [(line.split()[0], int(line.split()[1].split(":")[1], 16)) for line in text.splitlines()]


@pytest.mark.parametrize("place", ["members", "members%return", "locals:7", "named=negate", "twice"])
def test_names_and_offsets_are_those_of_perf(module_box, probe, place):
    theirs = module_box.run(*with_tracefs(), need("perf"), "probe", "-x", "./values", "-D", place).stdout
    assert places(probe("-D", place).stdout) == places(theirs)


def test_an_offset_must_be_where_an_instruction_begins(module_box, probe):
    listing = module_box.run(need("objdump"), "-F", "--disassemble=locals", "values").stdout
    start = int(re.search(r"<locals> \(File Offset: 0x(\w+)\)", listing)[1], 16)
    addresses = [int(address, 16) for address in re.findall(r"^ +(\w+):\t.*\t", listing, re.M)]
    for offset in range(12):
        result = probe("-D", f"locals+{offset}", status=None)
        if addresses[0] + offset in addresses:
            assert places(result.stdout) == [("p:probe_values/locals", start + offset)]
        else:
            assert "inside an instruction" in result.stderr


def test_wildcards_name_each_event_after_its_function(probe):
    names = [name for name, _ in places(probe("-D", "i*l?n*").stdout)]
    assert names == ["p:probe_values/inlines"]
    assert len(places(probe("-D", "[gn]*e*").stdout)) == 2
    assert "--max-probes is 1" in probe("-D", "[gn]*e*", "--max-probes", "1", status=1).stderr


def test_a_cold_part_gets_no_probe(box):
    (box / "cold.c").write_text("""
        __attribute__((cold, noinline)) void rare(int x) { __asm__ volatile("" : : "r"(x)); }
        __attribute__((noinline)) int work(int x) {
            if (x > 5) { rare(x); rare(x + 1); rare(x + 2); } return x * 3;
        }
        int main(int argc, char **argv) { return work(argc); }""")
    box.compile("cold", box / "cold.c")
    assert " work.cold\n" in box.run(need("nm"), "cold").stdout
    for place in ("work", "work*", "work:1"):
        notices = box.hotline("probe", "-x", "cold", "-v", "-D", place).stderr
        assert notices.count("\n") == 1 and "at work+" in notices


@pytest.mark.parametrize("text, complaint", [
    ("members r.a", "'r' is a pointer: use '->' in place of '.'"),
    ("members r->a->x", "'r->a' is not a pointer: use '.' in place of '->'"),
    ("members r->nmae", "struct record has no member 'nmae'; it has tag, a, p, next, low, wide,"),
    ("members r->a", "name one of its members: x, y"),
    ("members r->grid[2][0]", "index 2 is outside an array of 2"),
    ("members v[r]", "needs a constant index"),
    ("members r->tag.x", "'r->tag' has no members"),
    ("members rr", "no such variable here; in scope are r, v, words"),
    ("members v:float", "unknown type 'float'"),
    ("members a=v a=r", "two arguments are named 'a'"),
    ("members $retval", "needs a return probe"),
    ("members%return r", "is gone by the time that the function has returned"),
    ("by_value real", "is in a floating-point or vector register, which the kernel cannot fetch"),
    ("inlines:4 first", "'first': it is optimised out here; it is available on lines "),
    ("locals total", f"no value yet; it is available on lines {line_of(VALUES, 'all set') - 2}-"),
    ("locals:8", "no statement begins on line 8 of locals; nearby, these can be probed: "),
    ("absent", "has no function 'absent'"),
    ("absent.c:3", "no source file is named 'absent.c'"),
    ("twice%return", "inlined everywhere"),
    ("locals+9999", "ends before offset 9999"),
    ("locals;total=*", "does not have perf's ';PATTERN'"),
    ("locals:x", "is not FUNCTION"),
    ("sdt_shop:sale", "has no such marker"),
])
def test_refusals(probe, text, complaint):
    result = probe("-D", text, status=None)
    assert result.returncode in (1, 2) and not result.stdout
    assert complaint in result.stderr


def test_a_frame_is_not_read_before_it_is_filled(probe):
    assert "not yet built" in probe("-D", "locals+1 n", program="plain", status=1).stderr
    assert "has no value yet" in probe("-D", "locals:4 total", program="plain", status=1).stderr


def test_without_debug_information_only_functions_and_registers_serve(probe):
    assert probe("-D", "negate%return $retval:s32 %ax", program="bare").stdout.endswith(
        " arg1=$retval:s32 arg2=%ax\n")
    for words in (["-D", "negate value"], ["-D", "negate:1"], ["-L", "negate"], ["-V", "negate"]):
        assert "build it with -g" in probe(*words, program="bare", status=1).stderr


def test_a_missing_split_file_is_named(box):
    box.compile("split.o", VALUES, flags=["-c", "-g", "-gsplit-dwarf"])
    box.run("gcc", "-o", "split", "split.o")
    (box / "split.dwo").unlink()
    refusal = box.hotline("probe", "-x", "split", "-D", "negate value", status=1).stderr
    assert "split.dwo is missing" in refusal


def test_source_ranges_include_their_last_line(probe):
    source = (PROGRAMS / VALUES).read_text().expandtabs().splitlines()
    line = line_of(VALUES, "all set")
    assert probe("-L", f"values.c:{line}-{line + 1}").stdout.splitlines() == [
        f"<{PROGRAMS / VALUES}:{line}>", f"{line:7}  {source[line - 1]}", f"{'':7}  {source[line]}"]
    assert probe("-L", "locals:6+2").stdout == probe("-L", "locals:6-7").stdout
    assert "ends before line 9999" in probe("-L", "values.c:9999").stderr
    whole = probe("-L", "locals").stdout.splitlines()
    assert whole[1] == "      0  KEPT int locals(int n, int kept)" and whole[-1].strip() == "}"
    for number in re.findall(r"^ {0,6}(\d+)  ", "\n".join(whole), re.M):
        probe("-D", f"locals:{number}")


def test_variables_are_listed_with_their_types(probe):
    assert probe("-V", "members").stdout == (
        "Available variables at members\n\t@<members+0>\n"
        "\t\tstruct record*\tr\n\t\tint*\tv\n\t\tchar**\twords\n")
    assert "\t\tint[3]\tlimits\n" in probe("-V", "members", "--externs").stdout
    assert probe("-V", "twice").stdout.count("\t@<inlines+") == 2


def test_functions_are_listed(probe):
    assert probe("-F", "*e*s").stdout == "deregister_tm_clones\ninlines\nmembers\nregister_tm_clones\n"
    assert "main\n" in probe("-F").stdout and "_start" not in probe("-F").stdout


def test_an_ordinary_user_can_define_but_not_add(module_box, probe):
    need_root()
    # The build's folder may be closed to that user.
    shutil.copy(HOTLINE, module_box / "hotline")
    module_box.path.chmod(0o755)
    as_nobody = [need("setpriv"), "--reuid=65534", "--regid=65534", "--clear-groups", "./hotline", "probe"]
    assert "p:probe_values/negate" in module_box.run(*as_nobody, "-x", "values", "-D", "negate value").stdout
    assert "sudo mount" in module_box.run(*as_nobody, "-x", "values", "negate", status=1).stderr


def test_damaged_debug_information_gives_no_crash(module_box, probe):
    image = (module_box / "values").read_bytes()
    sections = module_box.run(need("readelf"), "-SW", "values").stdout
    spans = re.findall(r"\.debug_(?:info|abbrev|loclists) +\w+ +\w+ (\w+) (\w+)", sections)
    assert len(spans) == 3
    generator = random.Random(6)
    for _ in range(60):
        damaged = bytearray(image)
        for start, size in generator.choices(spans, k=3):
            damaged[int(start, 16) + generator.randrange(int(size, 16))] = generator.randrange(256)
        (module_box / "damaged").write_bytes(damaged)
        result = probe("-D", "locals:7 $vars", "-D", "members r->grid[1][2] r->negative r->right counter",
                       "-D", "twice value", program="damaged", status=None)
        assert result.returncode in (0, 1, 2)

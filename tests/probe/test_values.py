"""Values from live programs equal those in their source, however they were built."""

import pytest

from support.environment import EXTRAS, PROGRAMS, need, need_extra
from support.tracing import line_of, parse_hits, traced

VALUES = "probe/values.c"
# Each probe, and the fields of each of its hits, in the order that the program reaches them.
EXPECTED = {
    "scalars a b c d:string e f seventh counter zeroed[2] limits[1] hidden hex=a:x32 wide=a:s64": [
        'a=-42 b=4000000000 c=-5000000000 d="hello" e=-7 f=65000 seventh=7 counter=77 zeroed=9 limits=20 '
        "hidden=200 hex=0xffffffd6 wide=-42"],
    "members r->a.x r->p->x r->next->p->y r->low r->wide r->negative r->huge r->packed.straddling r->right "
    "r->grid[1][2] row=r->grid[1] r->name r->text:string r->ratio r->share r->mood v[2] *v words[1]:string "
    "(*r).tag": [
        "r_a_x=1 r_p_x=30 y=40 low=5 wide=999999 negative=-3 huge=78187493530 straddling=1000000007 right=22 "
        'grid=-6 row={4,5,-6} name="inline" text="apart" ratio=-2.5 share=0.1 mood=-2 v_2=300 deref_v=100 '
        'words="two" tag=116'],
    "by_value:5 point.x point.y": ["x=8 y=-9"],
    "locals $params": ["n=3 kept=55"],
    f"set=values.c:{line_of(VALUES, 'all set')} total constant corner.y kept": [
        "total=231 constant=-12 y=4 kept=55"],
    f"hidden=values.c:{line_of(VALUES, 'hidden')} n": ["n=308"],
    "twice:2 value": ["value=4", "value=9"],
    "greeting%return $retval:string raw=+0($retval):string": ['arg1="welcome" raw="welcome"'],
    "negate%return $retval counter": ["arg1=-13 counter=77"],
}
DWARF = {"2": ["-gdwarf-2", "-gstrict-dwarf"], "4": ["-gdwarf-4"], "5": ["-gdwarf-5"],
         "split": ["-gdwarf-5", "-gsplit-dwarf"]}
LINKS = [(linker, pie) for pie in ("-pie", "-no-pie") for linker in ("bfd", "lld", "mold")]
# The linker decides only the addresses, so each pair of compiler and level meets four of the six.
COMPILES = [(compiler, level, dwarf)
            for compiler in ("gcc", "clang") for level in ("-O0", "-O2") for dwarf in DWARF]
BUILDS = [(*compile, *LINKS[index % len(LINKS)]) for index, compile in enumerate(COMPILES)]


def fields_of(text):
    return [" ".join(f"{name}={value}" for name, value in fields.items()) for _, fields in parse_hits(text)]


def watch(box, program, *probes, command=None):
    return traced(box, "probe", "-x", program, *probes, "--", command or program)


@pytest.mark.parametrize("compiler, level, dwarf, linker, pie", BUILDS)
def test_values(box, compiler, level, dwarf, linker, pie):
    need(f"ld.{linker}")
    code = "-fPIE" if pie == "-pie" else "-fno-PIE"
    box.compile("values.o", VALUES, compiler=compiler, flags=["-c", level, code, *DWARF[dwarf]])
    box.run(compiler, "-o", "values", "values.o", f"-fuse-ld={linker}", pie)
    result = watch(box, box / "values", *EXPECTED)
    assert fields_of(result.stdout) == [hit for hits in EXPECTED.values() for hit in hits]


@pytest.mark.parametrize("compiler, more", [("gcc", {"element": "3"}), ("clang", {})])
def test_values_that_dwarf_computes(box, compiler, more):
    source = "probe/computed.c"
    program = box.compile("computed", source, compiler=compiler)
    place = f"computed.c:{line_of(source, 'all set')}"
    arguments = "$vars element=*element_pointer" if more else "$vars"
    [(_, found)] = parse_hits(watch(box, program, f"{place} {arguments}").stdout)
    expected = {"plus": "-996", "wraps": "4294966286", "wide": "-1001", "low": "23", "scaled": "-3002",
                "negated": "1001", "from_short": "-4", "from_char": "201", **more}
    assert {name: found.get(name) for name in expected} == expected
    assert int(found["next"], 16) == int(found["pointer"], 16) + 8
    assert not {"quarter", "wide_quarter", "sum"} & found.keys()  # DWARF has the first two wrong
    refusal = box.hotline("probe", "-x", program, "-D", f"{place} sum", status=1).stderr
    assert "keeps here, and no other line of work has it" in refusal
    if more:
        assert int(found["element_pointer"], 16) == int(found["pointer"], 16) + 16


@pytest.mark.parametrize("compiler, level", [("g++", "-O2"), ("clang++", "-O0")])
def test_cplusplus(box, compiler, level):
    source = "probe/classes.cc"
    program = box.compile("classes", source, compiler=compiler, flags=[level, "-g"])
    result = watch(box, program, f"classes.cc:{line_of(source, 'method')} count",
                   "shop::Cart::add this->id this->price items shop::stock", "larger<long*> b",
                   "local value ::stock")
    assert sorted(fields_of(result.stdout)) == sorted(
        ["count=2", *["id=7 price=250 items=%d stock=12" % items for items in (4, 6)], "b=4",
         "value=31 stock=99"])

    def refusal(probe):
        return box.hotline("probe", "-x", program, "-D", probe, status=None).stderr

    assert "'owners' is known only at run time, as it is in a virtual base class: DW_OP_dup" in refusal(
        "Cart::add this->owners")
    assert "write it in full" in refusal("local stock")
    assert "the program aborts" in refusal("Cart::add%return")


def test_rust(box):
    box.run(need("rustc"), "-g", "-o", "shapes", PROGRAMS / "probe/shapes.rs",
            env={"HOME": str(PROGRAMS.home())})
    result = watch(box, box / "shapes", "shapes::Square::grow by self.corner.1",
                   "Square::area self.side", "Square::area%return $retval")
    assert fields_of(result.stdout) == ["by=-5 corner=9", "side=-2", "arg1=4"]
    assert "a panic" in result.stderr


def test_go_has_entry_probes_but_no_return_probes(box):
    (box / "add.go").write_text("package main\n\n//go:noinline\nfunc add(a, b int) int { return a + b }\n"
                                "func main() { add(-3, 8) }\n")
    box.run(need_extra("conda/bin/go"), "build", "add.go",
            env={"GOCACHE": str(EXTRAS / "go-cache"), "CGO_ENABLED": "0"})
    assert fields_of(watch(box, box / "add", "main.add a b").stdout) == ["a=-3 b=8"]
    refusal = box.hotline("probe", "-x", "add", "-D", "main.add%return", status=1).stderr
    assert "crashes a Go program" in refusal


@pytest.mark.parametrize("compiler, flags", [
    ("gcc", ["-O2"]), ("clang", ["-O0", "-fuse-ld=lld", "-Wl,-z,separate-loadable-segments"])])
def test_markers(box, compiler, flags):
    program = box.compile("markers", "probe/markers.c", compiler=compiler, flags=flags)
    result = watch(box, program, "sdt_shop:sale arg1 arg2 arg3 arg4 fruit=arg5:string", "%shop:guard*")
    assert fields_of(result.stdout) == ['arg1=-2 arg2=7 arg3=9000000000 arg4=-4 fruit="pear"', "arg1=1"]
    assert " sdt_shop:guarded: " in result.stdout
    assert box.hotline("probe", "-x", program, "-F", "sdt_*").stdout == "sdt_shop:sale\nsdt_shop:guarded\n"


def test_a_semaphore_that_the_kernel_would_miss_is_warned_of(box):
    box.compile("markers", "probe/markers.c", flags=["-fuse-ld=lld"])
    warning = box.hotline("probe", "-x", "markers", "-D", "%shop:guarded").stderr
    assert "separate-loadable-segments" in warning


def test_link_time_optimisation_keeps_two_static_variables_apart(box):
    for name, value in ("one", 1), ("two", 2):
        (box / f"{name}.c").write_text(f"""static volatile int level = {value};
            __attribute__((noinline)) int {name}(void) {{ return level; }}""")
    (box / "main.c").write_text("int one(void), two(void); int main(void) { return one() + two() - 3; }")
    program = box.compile("joined", *box.path.glob("*.c"), flags=["-O2", "-g", "-flto"])
    assert fields_of(watch(box, program, "one level", "two level").stdout) == ["level=1", "level=2"]


def test_a_struct_that_another_file_defines(box):
    (box / "user.c").write_text("struct secret; int use(struct secret *s) { return !s; }")
    (box / "main.c").write_text("""struct secret { long pad; int key; } it = { 1, -9 };
        int use(struct secret *); int main(void) { return use(&it); }""")
    program = box.compile("opaque", box / "user.c", box / "main.c", flags=["-g"])
    assert fields_of(watch(box, program, "use s->key it.pad").stdout) == ["key=-9 pad=1"]


def test_a_function_that_gcc_splits_is_hit_once_for_each_call(box):
    (box / "split.c").write_text("""#include <stdio.h>
        volatile int sink;
        int work(int x) {
            if (__builtin_expect(x < 2, 1)) return 0;
            for (int i = 0; i < x; i++) { fprintf(stderr, "%d %d", i, sink); fputs("a", stderr); sink += i; }
            fprintf(stderr, "%d", sink); fputs("bc", stderr); fflush(stderr);
            return sink;
        }
        int (*volatile indirect)(int) = work;
        volatile int one = 1, two = 2;
        int main(void) { work(one); work(two); indirect(3); return 0; }""")
    program = box.compile("split", box / "split.c")
    assert "work.part.0" in box.run(need("nm"), program).stdout
    assert fields_of(watch(box, program, "work x").stdout) == ["x=1", "x=2", "x=3"]


def test_a_copy_that_lacks_a_variable_gets_an_event_of_its_own(box):
    (box / "copies.c").write_text("""volatile int sink;
        static inline __attribute__((always_inline)) void note(int used, int unused) { sink = used; }
        int main(int argc, char **argv) { note(argc, 5); note(sink + 1, argc * argc); return 0; }""")
    result = watch(box, box.compile("copies", box / "copies.c"), "note unused")
    assert parse_hits(result.stdout) == [("note", {"unused": "5"}), ("note_1", {})]
    assert "'unused' is left out" in result.stderr


def test_a_32_bit_program_gives_no_value_that_the_kernel_would_get_wrong(box):
    program = box.compile("values", VALUES, flags=["-m32", "-O0", "-g"])
    assert fields_of(watch(box, program, "scalars a e counter").stdout) == ["a=-42 e=-7 counter=77"]
    assert "32-bit pointer" in box.hotline("probe", "-x", program, "-D", "members r->tag", status=1).stderr


def test_a_library_variable_that_the_program_took_over(box):
    library = box.compile("lib level.so", "probe/library.c", flags=["-g", "-O2", "-shared", "-fPIC"])
    program = box.compile("user", "probe/library.c", flags=["-DPROGRAM", library])
    assert fields_of(watch(box, library, "report level", command=program).stdout) == ["level=8"]

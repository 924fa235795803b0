"""Costs, source and the choice of function, on recordings whose samples lie at known places."""

import os
import re
import shutil
import socket
import subprocess
import time
import urllib.request

import pytest
from support.annotation import instructions, make_up_stacks, objdump, source_costs
from support.environment import PROGRAMS, need
from support.made_up import build_id_of
from support.symbolizers import function_symbols, llvm_frames


def make(box, source=None):
    """Ten samples: 4 on line 20 of `caller`, 2 in its `twice`, 3 in `callee`, 1 in `other`'s `twice`."""
    (box / "src").mkdir()
    (box / "src/lines.c").write_bytes(source or (PROGRAMS / "lines.c").read_bytes())
    binary = box.compile("program", box / "src/lines.c")
    code = objdump(box, binary, "-j", ".text")
    places = {}
    for address, frames in zip(code, llvm_frames(box, binary, list(code))):
        places.setdefault((frames[-1].function, frames[0].line), address)
    order = list(code)
    returns = next(after for call, after in zip(order, order[1:]) if re.match("call.*<callee>", code[call]))
    make_up_stacks(box, binary, [[places["caller", 20]]] * 4 + [[places["caller", 10]]] * 2 +
                   [[places["callee", 15], returns, returns]] * 3 + [[places["other", 10]]])
    return places


@pytest.fixture(scope="module")
def made(module_box):
    module_box.places = make(module_box)
    return module_box


def test_instructions_between_their_source_lines(made):
    output = made.hotline("annotate", "--stdio", "caller").stdout
    assert {each.address: each.costs for each in instructions(output) if any(each.costs)} == \
        {made.places["caller", 20]: [66.67], made.places["caller", 10]: [33.33]}
    assert re.search(r": twice\(\) in lines.c, inlined at lines.c:21\n +: 10 +counter \+= 2;.*\n +33.33 :",
                     output)
    assert re.search(r"call +\w+ <callee>  # 30.00% of all", output)
    assert "<strtol@plt>" in output and "<counter>" in output
    assert "counter +=" not in made.hotline("annotate", "--no-source", "caller").stdout


@pytest.mark.parametrize("options, cost", [(["-n"], 4), (["--percent-type", "global-hits"], 40),
                                           (["--show-total-period"], 4)])
def test_kinds_of_cost(made, options, cost):
    output = made.hotline("annotate", "-s", "caller", *options).stdout
    assert max(each.costs for each in instructions(output)) == [cost]


def test_hottest_functions_come_first(made):
    def shown(*options):
        return re.findall(r"^ +: \w{16} <(\w+)>:", made.hotline("annotate", *options).stdout, re.MULTILINE)
    assert shown() == ["caller", "callee", "other"]
    assert shown("--percent-limit", 30) == ["caller", "callee"]
    assert shown(hex(made.places["other", 10])) == ["other"]
    assert shown("twice") == ["caller", "other"]


def test_source_with_own_and_total_costs(made):
    output = made.hotline("annotate", "--source-only", "-n", "caller").stdout
    assert source_costs(output) == {20: [4, 4], 21: [0, 2], 22: [0, 3]}
    assert re.findall(r" : +(\d+)  ", output) == [str(line) for line in range(18, 25)]
    assert source_costs(made.hotline("annotate", "--source-only", "-n", "twice").stdout) == {10: [3, 3]}


def test_inlined_copy_shows_only_its_own_instructions(made):
    listing = instructions(made.hotline("annotate", "twice").stdout)
    frames = llvm_frames(made, made / "program", [each.address for each in listing])
    assert {stack[0].function for stack in frames} == {"twice"}


def test_whole_files(made):
    made.hotline("annotate", "--output-dir", "out")
    text = (made / f"out{made.path}/src/lines.c.txt").read_text()
    assert source_costs(text) == {10: [30, 30], 15: [30, 30], 20: [40, 40], 21: [0, 20], 22: [0, 30],
                                  28: [0, 10]}
    assert len(re.findall(r" : +\d+", text)) == len((PROGRAMS / "lines.c").read_text().splitlines())


def test_whole_files_stay_under_the_folder(box):
    make(box, b'#line 1 "../../../../../../../../../../../../%s/src/lines.c"\n' % bytes(box.path) +
         (PROGRAMS / "lines.c").read_bytes())
    box.hotline("annotate", "--output-dir", "out")
    assert list(box.path.rglob("*.txt")) == [box / f"out{box.path}/src/lines.c.txt"]


def test_misspelt_name_gets_candidates(made):
    assert "similar names: caller, callee\n" in made.hotline("annotate", "calle", status=1).stderr
    assert "similar names: twice\n" in made.hotline("annotate", "twiec", status=1).stderr


def test_short_and_ambiguous_names(box):
    (box / "names.cc").write_text("namespace a { int f() { return 1; } int only() { return 3; } }\n"
                                  "namespace b { int f() { return 2; } }\nint main() {}\n"
                                  'extern "C" int nickname() __attribute__((alias("_ZN1a4onlyEv")));\n')
    binary = box.compile("names", box / "names.cc", compiler="g++")
    make_up_stacks(box, binary, [[address] for _, address, _ in function_symbols(box, binary)])
    assert re.search(r"ambiguous.*a::f \(names, 0x\w+\), b::f \(",
                     box.hotline("annotate", "f", status=1).stderr)
    for name, value in [("b::f", 2), ("_ZN1a1fEv", 1), ("nickname", 3), ("_ZN1a4onlyEv", 3)]:
        assert f"${value:#x}, %eax" in box.hotline("annotate", name).stdout
    assert "also named" in box.hotline("annotate", "nickname").stdout


def test_moved_and_edited_source(box):
    make(box)
    assert box.hotline("annotate", "caller").stderr == ""
    shutil.move(box / "src", box / "moved")
    lost = box.hotline("annotate", "--source-only", "-n", "caller").stdout
    assert "not found" in lost and source_costs(lost)[20] == [4, 4]
    options = ["--prefix", "moved", "--prefix-strip", len(box.path.parts)]
    assert "counter *= 7" in box.hotline("annotate", "caller", *options).stdout
    os.utime(box / "moved/lines.c", (time.time() + 5,) * 2)
    assert "lines.c is newer than program" in box.hotline("annotate", "caller", *options).stderr


def test_other_line_ends_and_control_characters(box, made):
    source = (PROGRAMS / "lines.c").read_bytes().replace(b"line 20", b"\x1b[2J")
    make(box, b"\xef\xbb\xbf" + source.replace(b"\n", b"\r\n"))
    ours, clean = (each.hotline("annotate", "--source-only", "caller").stdout.splitlines()[3:]
                   for each in (box, made))
    assert ours == [line.replace("line 20", r"\x1b[2J") for line in clean]


def test_source_from_debuginfod(box):
    """The server indexes the build, which then keeps its source under a name that we cannot guess."""
    make(box)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    build_id = build_id_of(box, "program").hex()
    served = box / "served"
    served.mkdir()
    box.run("tar", "cf", served / "build.tar", "-C", "/",
            *(str(box / name)[1:] for name in ("program", "src")),
            "--transform=s,^,./,")
    source = urllib.request.quote(str(box / "src/lines.c"))
    shutil.rmtree(box / "src")
    with box.start(need("debuginfod"), "-p", port, "-d", ":memory:", "-Z", ".tar", "-t", 1, served,
                   stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            wait_for(f"http://127.0.0.1:{port}/buildid/{build_id}/source{source}")
            output = box.hotline("annotate", "caller", env={"DEBUGINFOD_URLS": f"http://127.0.0.1:{port}"})
        finally:
            server.kill()
    assert "counter *= 7" in output.stdout and "newer" not in output.stderr


def wait_for(url):
    deadline = time.monotonic() + 60
    while True:
        try:
            return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url).close()
        except OSError:
            assert time.monotonic() < deadline
            time.sleep(0.05)

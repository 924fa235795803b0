"""Whatever a function, file or thread is called, the name stays text. See also test_page.py."""

import json
import re
from xml.etree import ElementTree

import pytest

from support.environment import PROGRAMS, need, need_extra
from support.exports import as_shown, folded

FUNCTION = b"</script>]]>\"';\n\x1b[31m\xff&"
THREAD = b't</script>;\n\x1b\xfe"'
FILE = b'f</script>";\n\x1b\xfd.c'


@pytest.fixture(scope="module")
def box(module_box):
    def literal(name):
        return '"' + "".join(f"\\{byte:03o}" for byte in name) + '"'

    (module_box / "named.c").write_text(
        f"""
        #include <sys/prctl.h>
        #include "{PROGRAMS}/spin.h"
        #line 1 {literal(FILE)}
        NOINLINE void placeholder(void) {{ inl(20); }}
        int main(void) {{ prctl(PR_SET_NAME, {literal(THREAD)}); placeholder(); return 0; }}
    """
    )
    module_box.compile("named", module_box / "named.c")
    module_box.run(
        "objcopy", "--redefine-sym", "placeholder=" + FUNCTION.decode(errors="surrogateescape"), "named"
    )
    module_box.hotline("record", "-e", "cpu-clock:u", "-F", 4000, "./named")
    return module_box


def export(box, name):
    text = box.hotline("export", "--format", name, text=False).stdout.decode()
    assert not re.search(r"[\x00-\x09\x0b-\x1f]", text)
    return text


def strings_in(value):
    if isinstance(value, (dict, list)):
        return {
            text
            for item in (value.values() if isinstance(value, dict) else value)
            for text in strings_in(item)
        }
    return {value} if isinstance(value, str) else set()


def assert_has_names(strings, *names):
    for name in names:
        assert any(as_shown(name) in text for text in strings), name


def test_folded(box):
    stack = folded(box, "--root", "comm").most_common(1)[0][0]
    assert (stack[0], stack[-2]) == tuple(as_shown(name).replace(";", "\\x3b") for name in (THREAD, FUNCTION))


def test_a_folded_line_never_looks_like_a_comment(box):
    assert folded(box, "--max-stack", 1, input="a;#b 1\n") == {("\\x23b",): 1}


@pytest.mark.parametrize("name", ["speedscope", "firefox"])
def test_json(box, name):
    assert_has_names(strings_in(json.loads(export(box, name))), FUNCTION, THREAD, FILE)


def test_jsonl(box):
    assert_has_names(
        strings_in([json.loads(line) for line in export(box, "jsonl").splitlines()]), FUNCTION, THREAD, FILE
    )


def test_html(box):
    page = export(box, "html")
    assert page.count("</script>") == 2
    data = json.loads(re.search(r'type="application/json">(.*?)</script>', page, re.S)[1])
    assert_has_names(strings_in(data), FUNCTION, THREAD, FILE)


def test_svg(box):
    assert as_shown(FUNCTION) in ElementTree.fromstring(export(box, "svg")).itertext()


def test_pprof(box):
    box.hotline("export", "-o", "out.pprof")
    assert_has_names(
        box.run(need_extra("pprof"), "-raw", "out.pprof").stdout.splitlines(), FUNCTION, THREAD, FILE
    )


def test_callgrind(box):
    (box / "out").write_text(export(box, "callgrind"))
    result = box.run(need("callgrind_annotate"), "--inclusive=yes", "--auto=no", "out")
    assert result.stderr == ""
    assert_has_names(result.stdout.splitlines(), FUNCTION, FILE)


def test_diff(box):
    assert as_shown(FUNCTION) in box.hotline("diff", "--all", "perf.data", "perf.data").stdout
    assert_has_names(
        strings_in(json.loads(box.hotline("diff", "--json", "perf.data", "perf.data").stdout)), FUNCTION
    )

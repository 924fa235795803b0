"""The commands that tests/faults strikes, over the inputs that its conftest.py makes."""

import dataclasses
import re
import shlex
import subprocess

from support.sabotage import EARLIER

FORMATS = ("folded", "svg", "html", "pb.gz", "speedscope.json", "json", "callgrind", "jsonl")

# The same input always gives these the same result.
REPEATABLE = {
    "table": "report --stdio --header -g none",
    "call graph": "report --stdio -i raw.data",
    "lines": "report --stdio --sort srcline,sym",
    "json report": "report --json",
    "jit": "report --stdio -i jit.data --symfs root",
    "script": "script -F +srcline",
    "annotate": "annotate --stdio",
    "annotated files": "annotate --output-dir out/sources",
    **{ending: f"export -o out/profile.{ending}" for ending in FORMATS},
    "diff": "diff other.data perf.data",
    "diff page": "diff -o out/diff.html other.data perf.data",
    "imports": "export --format jsonl in.folded in.pb.gz in.txt",
    "inject": "inject -S -i raw.data -o out/injected.data",
    "inject to a pipe": "inject -b",
    "archive": "archive -o out/packed.tar.zst",
    "unpack": "--buildid-dir out/store archive --unpack -f -o out/unpacked.data packed.tar.zst",
    "store": "--buildid-dir out/store buildid-cache --add chain,linked",
    "store list": "buildid-cache --list --missing perf.data",
    "build ids": "buildid-list",
    "symbolize": "symbolize --json split 0x1060 0x1190 0x11c0",
    "explain": "explain -i raw.data",
    "probe": "probe -x values -D 'members $vars'",
    "probe lines": "probe -x values -L locals",
    "probe variables": "probe -x values --externs -V locals:7",
}


def words_of(name):
    return shlex.split(REPEATABLE[name])


def comparable(outcome):
    """An archive holds the time at which it was made, so only its names and contents count."""
    def members(archive):
        return [subprocess.run(["tar", "--zstd", action], input=archive, capture_output=True).stdout
                for action in ("-t", "-xO")]
    files = {path: members(data) if path.endswith(".tar.zst") and data != EARLIER else data
             for path, data in outcome.files.items()}
    return dataclasses.replace(outcome, files=files)


def assert_nothing_is_half_written(outcome, unharmed, earlier):
    """Each file is the user's earlier one or the whole new one, and standard output is right so far."""
    assert set(earlier) <= set(outcome.files), "an earlier file is gone"
    for path, data in outcome.files.items():
        assert data in (EARLIER, unharmed.files.get(path)), f"{path} is neither old nor new"
    assert unharmed.stdout.startswith(outcome.stdout), "the output is wrong"


def assert_ran_out_of_memory(outcome):
    """Some libraries crash, or end the process in their own words. Our own code may do neither."""
    caller = outcome.calls[0].split()[2]  # after the site, and our own malloc()
    is_fragile = caller.startswith(("libdw", "libarchive", "libzstd", "libtraceevent"))
    assert "cannot go on" not in outcome.stderr or is_fragile, "it crashed"
    assert outcome.status == 1 or (outcome.status == 127 and caller.startswith("ld-")), "wrong status"
    assert re.search(r"(out of |lib(dw|archive): .*)memory\n$", outcome.stderr), "wrong reason"

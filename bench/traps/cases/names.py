"""Addresses that invite a wrong name."""

import re
import shutil

from harness import need
from traps.answers import BrokenTrial
from traps.cases.case import (CHAIN, MILLISECONDS, OF_REAL_SIZE, Build, Case, Trial, attached, compiled,
                              launched)
from traps.judge import NO_NAME, Kind, Verdict, judge_lines, judge_stacks, worst
from traps.tools.tool import Options, Tool
from traps.workshop import NAME, OWN_PROGRAMS, PROGRAM, TEST_PROGRAMS, Workshop

OTHER_CHAIN = ["other_leaf", "other_mid", "other_top", "main"]
REPLACE = f"mv other {NAME}"
IDENTITY_CURES = {"perf": [Options(record="--buildid-all"), Options(record="--buildid-mmap"),
                           Options(record="--namespaces"),
                           Options(first=f"buildid-cache --add {NAME},other", record="--buildid-mmap")],
                  "samply": [Options(record="--unstable-presymbolicate")]}
FOLDING = "-fno-ipa-icf -ffunction-sections -fuse-ld=lld -Wl,--icf=all"
REPEAT = str(OWN_PROGRAMS / "repeat.c")
build_jit = compiled(str(OWN_PROGRAMS / "jit.c"), "-O2")


def two_builds(flags: str = "") -> Build:
    """The other has its functions at the same places, under other names. A constant changes its build ID."""
    def build(shop: Workshop) -> None:
        shop.compile("chain.c", f"-O2 {flags}")
        renames = " ".join(f"-D{name}=other_{name}" for name in CHAIN[:3])
        shop.compile("chain.c", f"-O2 {flags} {renames} -Wl,-z,now", "other")
    return build


def rebuilt(name: str, title: str, flags: str = "", mode: str = "") -> Case:
    return Case(name, title, two_builds(flags), launched(CHAIN[:1], mode=mode, then=REPLACE), IDENTITY_CURES)


def replace_between_runs(tool: Tool) -> Verdict:
    tool.record("sh", "-ec", f"{PROGRAM} {MILLISECONDS}; {REPLACE}; {PROGRAM} {MILLISECONDS}")
    profile = tool.profile()
    return worst(judge_stacks(profile.part(0, 0.4), CHAIN[:1]),
                 judge_stacks(profile.part(0.6, 1), OTHER_CHAIN[:1]))


def run_in_container(tool: Tool) -> Verdict:
    tool.record("unshare", "--mount", "sh", "-ec", f"mount --bind other {NAME}; {PROGRAM} {MILLISECONDS}")
    return judge_stacks(tool.profile(), OTHER_CHAIN[:1])


def stub(name: str, title: str, flags: str) -> Case:
    """strlen is chosen at load time, so even a static program calls it through a stub."""
    def trial(tool: Tool) -> Verdict:
        tool.record(PROGRAM)
        in_stub = tool.profile().where(
            lambda frame: frame.file == NAME and not re.fullmatch(r"main|_+strlen_\w+", frame.name or ""))
        return judge_stacks(in_stub, [r"strlen[@$]plt"])

    build = compiled(REPEAT, f"-O2 -fno-builtin -DCALL=strlen(*argv) {flags} {OF_REAL_SIZE}")
    return Case(name, title, build, trial)


def folded(tool: Tool) -> Verdict:
    """It is built without -g, as a listing of its source would name both functions by chance."""
    tool.record(PROGRAM)
    twins = tool.profile().where(lambda frame: frame.name in ("called", "never_called"))
    verdict = judge_stacks(twins, ["called"])
    if verdict.kind == Kind.WRONG and re.search(r"\bcalled\b", tool.detail("never_called")):
        return Verdict(Kind.RIGHT, f"{verdict.words}, but names both when asked for its code")
    return verdict


def build_stripped_library(shop: Workshop) -> None:
    shop.compile("names/awkward.c", "-O2 -shared -fPIC -fno-toplevel-reorder -s", "awkward.so")
    shop.compile(REPEAT, f"-O2 -DCALL=exported(i) {shop.folder / 'awkward.so'}")


def after_label(tool: Tool) -> Verdict:
    tool.record(PROGRAM)
    stripped = tool.profile().where(
        lambda frame: frame.file == "awkward.so" and "exported" not in str(frame.name))
    return judge_stacks(stripped, [NO_NAME])


def cold_part(tool: Tool) -> Verdict:
    tool.record(PROGRAM)
    in_stacks = {frame.name for stack in tool.profile(inlined=True).stacks for frame in stack}
    names = sorted(name for name in in_stacks | set(tool.table()) if name and name.startswith("split"))
    if not names:
        raise BrokenTrial("no sample is in the cold part")
    return Verdict(Kind.RIGHT if len(names) == 1 else Kind.WRONG, " and ".join(f"`{name}`" for name in names))


def with_perf_map(*pieces: str, runs: str) -> Trial:
    """One of the pieces takes all the time."""
    def trial(tool: Tool) -> Verdict:
        try:
            tool.record(PROGRAM, "map", *(f"{name}:{MILLISECONDS if name == runs else 0}" for name in pieces))
            return judge_stacks(tool.profile(), [runs])
        finally:
            (tool.shop.folder / "perf.map").resolve().unlink(missing_ok=True)
    return trial


def with_jitdump(tool: Tool) -> Verdict:
    tool.record(PROGRAM, "dump", f"old_code:{MILLISECONDS}", f"new_code:{MILLISECONDS}", mode="jitdump")
    profile = tool.profile()
    return worst(judge_stacks(profile.part(0, 0.4), ["old_code"]),
                 judge_stacks(profile.part(0.6, 1), ["new_code"]))


def stripped_go(with_c: bool) -> Build:
    def build(shop: Workshop) -> None:
        shutil.copy(TEST_PROGRAMS / "stacks/chain.go", shop.folder)
        (shop.folder / "c.go").write_text('package main\nimport "C"\n' if with_c else "package main\n")
        shop.run(["env", f"CGO_ENABLED={with_c:d}", need("go"), "build", "-ldflags=-s -w", "-o", NAME,
                  "chain.go", "c.go"])
    return build


def go_names_and_lines(tool: Tool) -> Verdict:
    tool.record(PROGRAM, mode="fp")
    profile = tool.profile(inlined=True)
    return worst(judge_stacks(profile, [r"main\.leaf"]), judge_lines(profile, r"chain\.go:[89]"))


def only_debug_file(tool: Tool) -> Verdict:
    """As on another machine: the binary is gone, and so is the tool's copy of it."""
    tool.record(PROGRAM, MILLISECONDS, mode="fp")
    tool.shop.shell(f"rm -rf {NAME} .debug")
    tool.add_debug_file("kept.debug")
    return judge_stacks(tool.profile(), CHAIN[:1])


MINI_DEBUG_INFO = f"""objcopy --only-keep-debug {NAME} mini; objcopy --strip-debug mini; xz mini
    objcopy --strip-all --add-section .gnu_debugdata=mini.xz {NAME}"""

CASES = [
    rebuilt("rebuilt", "The program is rebuilt between recording and reading"),
    rebuilt("rebuilt-compressed", "The same, with a compressed recording", mode="compressed"),
    rebuilt("rebuilt-pipe", "The same, recorded through a pipe", mode="pipe"),
    rebuilt("rebuilt-no-id", "The same, with no build ID", "-Wl,--build-id=none"),
    Case("rebuilt-midway", "Two builds run under one path in one recording", two_builds(),
         replace_between_runs, IDENTITY_CURES),
    Case("container", "A container, now gone, had another program at a path that the host has too",
         two_builds(), run_in_container, IDENTITY_CURES),
    Case("deleted", "Attaching to a program whose file was deleted", two_builds(),
         attached(CHAIN[:1], first=f"rm {NAME}"), IDENTITY_CURES),
    Case("upgraded", "Attaching to a program whose file was replaced", two_builds(),
         attached(CHAIN[:1], first=REPLACE), IDENTITY_CURES),
    stub("plt", "A PLT stub from GNU ld", ""),
    stub("plt-ibt", "The same, with `-z ibtplt`", "-Wl,-z,ibtplt"),
    stub("plt-lld", "A PLT stub from lld", "-fuse-ld=lld"),
    stub("plt-mold", "A PLT stub from mold", "-fuse-ld=mold"),
    stub("plt-static", "A PLT stub in a static program", "-static"),
    Case("folded", "The linker folds `called` and `never_called` into one",
         compiled("names/twins.c", f"-O2 {FOLDING} {OF_REAL_SIZE}"), folded),
    Case("label", "A stripped function follows a label that has no size, and must stay nameless",
         build_stripped_library, after_label),
    Case("cold", "The cold part of `split` has one name in stacks and in the table",
         compiled("names/twins.c", "-O2 -g"), cold_part, {"perf": [Options(read="--no-inline")]}),
    Case("perf-map", "A perf map gives one address to `old_code` and then to `new_code`, which runs",
         build_jit, with_perf_map("old_code", "new_code", runs="new_code")),
    Case("perf-map-early", "The same map, but it was `old_code` that ran", build_jit,
         with_perf_map("old_code", "new_code", runs="old_code"), notice_suffices=True),
    Case("jitdump", "A jitdump gives one address to both, and each runs in turn", build_jit, with_jitdump),
    Case("mini-debug-info", "Symbols only in `.gnu_debugdata`",
         compiled("chain.c", "-O2 -g", then=MINI_DEBUG_INFO), launched(CHAIN)),
    Case("go", "Names and lines of a stripped Go program", stripped_go(with_c=False), go_names_and_lines),
    Case("cgo", "The same, with cgo", stripped_go(with_c=True), go_names_and_lines),
    Case("debug-file-only", "Only the file from `objcopy --only-keep-debug` is left",
         compiled("chain.c", "-O2 -g", then=f"objcopy --only-keep-debug {NAME} kept.debug"), only_debug_file,
         notice_suffices=True),
]

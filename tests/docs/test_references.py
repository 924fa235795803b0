"""Whatever a page points to exists: files, headings, commands and options."""

import functools
import re
import subprocess

import pytest

from support.environment import HOTLINE, ROOT
from support.manual import PAGES, PROMPT, blocks_of, code_spans, name_of, prose_of

LINK = re.compile(r"\]\(([^)\s]+)\)")
OPTION = re.compile(r"(?<![^\s\[(])(--[a-z][a-z0-9-]*|-[A-Za-z][a-z-]{3,}|-[A-Za-z])")
each_page = pytest.mark.parametrize("page", PAGES, ids=name_of)


def links_of(page):
    """(file, anchor) for each link within the project."""
    links = LINK.findall(re.sub(r"`[^`]*`", "", prose_of(page.read_text())))
    return [((page.parent / path).resolve() if path else page, anchor)
            for path, _, anchor in (link.partition("#") for link in links if "://" not in link)]


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page.read_text()), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in links_of(page):
        assert path.exists()
        assert not anchor or anchor in anchors_of(path)


def test_the_readme_links_every_page():
    assert set(PAGES) - {path for path, _ in links_of(ROOT / "README.md")} == {ROOT / "README.md"}


@each_page
def test_paths_in_the_project_exist(page):
    paths = [span.split()[0] for span in code_spans(page.read_text())
             if re.match(r"(src|tests|scripts|bench|docs|fuzz|include|examples|cmake)/", span)]
    assert [path for path in paths if not re.search(r"[A-Z]{3}", path) and not any(ROOT.glob(path))] == []


@functools.cache
def help_of(*command):
    return subprocess.run([HOTLINE, *command, "--help"], check=True, capture_output=True, text=True).stdout


def commands():
    return re.findall(r"^  ([a-z-]+)  +[A-Z]", help_of(), re.M)


@functools.cache
def options_of(command):
    names = set()
    for short, negation, long in re.findall(r"^  (?:(-\w),? ?|    )(?:--(\[no-\])?([\w-]+))?",
                                            help_of(command), re.M):
        names |= {short, f"--{long}", f"--no-{long}" if negation else ""}
    return names | {"--help"}


def command_lines(text):
    """The words after `hotline`, in blocks and in prose. In prose, `report --stdio` means hotline's too."""
    lines = code_spans(text)
    lines = [f"hotline {line}" if line.split()[0] in commands() else line for line in lines]
    for _, language, content in blocks_of(text):
        if language == "console":
            lines += [command for _, command in PROMPT.findall(content)]
        elif language == "sh":
            lines += content.splitlines()
    for line in lines:
        yield from re.findall(r"(?:^|[;|] |do )hotline (?:--buildid-dir \S+ )?([a-z][^;|#]*)",
                              re.sub(r"'[^']*'", "TEXT", line))


def own_options(words):
    """Those before the command that hotline is to run."""
    return OPTION.findall(re.split(r" -- | (?<!-x )\./| make\b", words)[0])


@each_page
def test_commands_have_the_options_that_they_are_given(page):
    for line in command_lines(page.read_text()):
        command = line.split()[0]
        assert command in commands(), line
        assert set(own_options(line)) <= options_of(command), line


# The commands that each reference page is about. The other pages name the options of build tools and peers.
SUBJECTS = {
    "annotate": "annotate", "browser": "report top", "counting": "stat list record", "diff": "diff",
    "events": "record", "exports": "export report", "file-format": "record report script inject",
    "limits": "record probe stat", "lines": "report symbolize", "names": "report record explain",
    "probes": "probe record", "ptrace": "record", "recording": "record", "report": "report record",
    "stacks": "record report", "perf-compatibility": None,
}
# The options of compilers and runtimes, and those of perf's that hotline lacks.
FOREIGN = {
    "exports": "-noinlines", "lines": "-gsplit-dwarf", "stacks": "-fasynchronous-unwind-tables -X",
    "names": "--build-id --perf-basic-prof --perf-prof --interpreted-frames-native-stack -X",
    "perf-compatibility": "--baseline-only --compute --cycles-hist --formula --order --period --pfm-events "
                          "--stream",
}
# perf's spellings that hotline accepts and its help leaves out.
UNLISTED = {"--buildid-all": "inject", "--stdio2": "annotate", "-B": "record"}


@pytest.mark.parametrize("option, command", UNLISTED.items())
def test_an_unlisted_option_is_accepted(box, option, command):
    assert box.hotline(command, option, "--help").stdout.startswith("Usage")


@pytest.mark.parametrize("name", SUBJECTS)
def test_an_option_named_alone_belongs_to_the_pages_commands(name):
    subjects = SUBJECTS[name].split() if SUBJECTS[name] else commands()
    known = set(OPTION.findall(help_of())).union(UNLISTED, *map(options_of, subjects))
    spans = code_spans((ROOT / f"docs/{name}.md").read_text())
    named = {option for span in spans if span.startswith("-") for option in OPTION.findall(span)}
    assert named - known <= set(FOREIGN.get(name, "").split()), sorted(named - known)

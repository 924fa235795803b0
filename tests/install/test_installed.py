"""The installed program, its man pages and its completions."""

import re

import pytest

from support.environment import need
from support.installed import COMMANDS, assert_profiles_chain
from support.shells import SHELLS, offers

each_shell = pytest.mark.parametrize("shell", SHELLS)


@pytest.fixture(scope="module")
def helps(module_box):
    """By command. The empty name is hotline's own."""
    return {command: module_box.hotline(*command.split(), "--help").stdout for command in ["", *COMMANDS]}


def spellings_in(help_text):
    found = ["-h", "--help"]
    for letter, negation, name in re.findall(r"^  (?:(-\w)(?:, )?|    )(?:--(\[no-\])?([\w-]+))?", help_text,
                                             re.MULTILINE):
        found += filter(None, [letter, name and f"--{name}", negation and f"--no-{name}"])
    return found


def test_the_installed_program_profiles(box, prefix):
    assert_profiles_chain(box.run, prefix / "bin/hotline", box.compile("chain", "chain.c"))


def test_no_spelling_is_given_to_two_options(helps):
    assert {"-F", "--freq", "-g", "--off-cpu"} < set(spellings_in(helps["record"]))
    for command, text in helps.items():
        assert sorted(spellings_in(text)) == sorted(set(spellings_in(text))), command


def test_the_man_pages_are_well_formed(box, prefix):
    pages = sorted(prefix.glob("share/man/man1/*"))
    assert {page.name for page in pages} == {"hotline.1", *(f"hotline-{name}.1" for name in COMMANDS)}
    assert box.run(need("mandoc"), "-T", "lint", "-W", "warning", *pages).stdout == ""


def test_a_man_page_says_all_that_the_help_says(box, prefix, helps):
    def words(text):
        return re.sub(r".\x08|[`:]", "", text).split()

    for command, text in helps.items():
        name = f"hotline-{command}".rstrip("-")
        page = words(box.run(need("mandoc"), "-T", "ascii", prefix / f"share/man/man1/{name}.1").stdout)
        # The headings differ, a command is named by its page, and --[no-]x is spelt out.
        text = re.sub(r"^(Usage|   or|Options|Commands|Examples):", "", text, flags=re.MULTILINE)
        text = re.sub(r"--\[no-\]([\w-]+)", r"--\1, --no-\1", text)
        if not command:
            text = re.sub(r"^  ([a-z-]+)  ", r"hotline-\1(1) ", text, flags=re.MULTILINE)
        rest = iter(page)
        for word in words(text):
            assert word in rest, f"{name}.1 lacks {word}, or has it out of order"


@each_shell
def test_a_shell_offers_each_commands_options(box, prefix, helps, shell):
    lines = {f"hotline {command} -": text for command, text in helps.items()}
    for line, offered in offers(shell, box, prefix, list(lines)).items():
        assert offered == set(spellings_in(lines[line])), line


@each_shell
def test_a_shell_offers_commands_values_and_operands(box, prefix, shell):
    (box / "one.data").touch()
    (box / "other").mkdir()
    expected = {
        "hotline ": set(COMMANDS),
        "hotline --buildid-dir other buildid-l": {"buildid-list"},
        "hotline help fl": {"flame"},
        "hotline report -i o": {"one.data", "other"},
        "hotline report -ni on": {"one.data"},
        "hotline report --input=on": {"--input=one.data"},
        "hotline report --symfs o": {"other"},
        "hotline report --stdio on": {"one.data"},
        "hotline report --max-stack on": set(),
        "hotline doctor on": set(),
        "hotline export --format f": {"folded", "firefox"},
        "hotline export --format=sp": {"--format=speedscope"},
        "hotline report --sort comm,srcf": {"comm,srcfile"},
        "hotline buildid-cache --add other,on": {"other,one.data"},
        "hotline record -e task-c": {"task-clock"},
        "hotline record -u roo": {"root"},
        "hotline record sha512s": {"sha512sum"},
        "hotline record -e cs:u --freq=9 -g -- sha512s": {"sha512sum"},
        "hotline stat -r 3 sha512s": {"sha512sum"},
        "hotline probe -x one.data main -- sha512s": {"sha512sum"},
        # Past the command's name, the words are its own.
        "hotline record --call-graph=fp -o out hotline evlist --tr": {"--trace-fields"},
    }
    assert offers(shell, box, prefix, list(expected)) == expected


def test_every_choice_that_is_offered_is_accepted(box, prefix):
    """A choice that is refused gives status 2. With any other, the command goes on to miss its input."""
    script = (prefix / "share/bash-completion/completions/hotline").read_text()
    lists = {}
    for command, body in re.findall(r"^\t'([\w-]+)'\)(.*?);;", script, re.MULTILINE | re.DOTALL):
        for option, choices in re.findall(r"\[(--[\w-]+)\]='\w+ \w+ choices (.*)'", body):
            lists.setdefault((option, choices), command)
    assert len(lists) > 10
    endings = {"record": ["--dry-run", "true"], "flame": ["-o", "out", "./missing"], "diff": ["a", "b"]}
    for (option, choices), command in lists.items():
        ending = endings.get(command, ["-i", "missing"])
        for choice in ["unheard-of", *choices.split()]:
            format_ = ["--format=folded"] if option == "--root" else []
            result = box.hotline(command, *format_, f"{option}={choice}", *ending, status=None)
            assert (result.returncode == 2) == (choice == "unheard-of"), (option, result.stderr)

"""The browser of `report` and `annotate` on a real terminal."""

import os
import re
import signal

import pytest

from support.environment import need_shared
from support.terminal import Terminal

TABLE = r"\? help$"
ENDED_WELL = r"^shell\nstatus 0, modes restored"


@pytest.fixture(scope="module")
def forks(module_box):
    module_box.compile("forks", "forks.c", flags=("-O1", "-g"))
    module_box.hotline("record", "-e", "cpu-clock:u", "-F", 2000, "./forks", 2)
    return module_box


def test_from_the_table_through_trees_and_the_flame_graph(forks):
    with Terminal(forks, "report") as terminal:
        assert re.search(r"stacks whole.*\n.*Self.*\n.*█ ▸ leaf +forks", terminal.wait_for(TABLE))
        terminal.press("Enter", r"▾ leaf .*\n.*▸ mid ")
        terminal.press("/ t o p Enter c Right", r"▾ top .*\n.*▸ mid .*\n.*▸ rec ")
        terminal.press("F", r"^▏top .*\n▏mid .*▏rec")
        terminal.press("/ t w i g Enter n Enter", r"^▏mid\n▏twig$")
        terminal.press("x", "What limits this profile")
        terminal.press("q ?", "zoom to the call")
        terminal.press("q q q", ENDED_WELL)


def test_from_the_table_to_an_instruction_and_into_a_call(forks):
    with Terminal(forks, "report") as terminal:
        terminal.wait_for(TABLE)
        terminal.press("/ m i d Enter a", r"Self +Calls +mid  forks")
        assert "for (long step" in terminal.press("/ j n Enter", r"┌─▸(.*\n)+.*└── .*↑ jn[ez] +\.L\d")
        terminal.tmux("send-keys", "s")
        terminal.wait_until(lambda screen: "for (long step" not in screen, "hiding the source")
        terminal.press("/ < t w i g Enter Enter", r"Self +twig  forks")
        terminal.press("Escape", r"Self +Calls +mid  forks")
        terminal.press("C-c", ENDED_WELL)


def test_annotate_opens_on_the_hottest_function_in_colour(forks):
    with Terminal(forks, "annotate") as terminal:
        terminal.wait_for(r"Self +leaf  forks")
        assert re.search(r"\033\[31m[^\n]*\d+\.\d\d%", terminal.screen(with_styles=True))
        terminal.press("Escape", "Symbol and its callers")
    with Terminal(forks, "annotate", "twig") as terminal:
        terminal.wait_for(r"Self +twig  forks")
        terminal.press("q", ENDED_WELL)
    with Terminal(forks, "annotate", "twog") as terminal:
        assert "twig" in terminal.wait_for("status 1, modes restored")


def test_resizing(forks):
    with Terminal(forks, "report") as terminal:
        terminal.wait_for(TABLE)
        for width, height in [(10, 3), (132, 40), (80, 24)]:
            terminal.tmux("resize-window", "-x", width, "-y", height)
            terminal.wait_until(lambda screen: len(screen.splitlines()[-1]) == width - 1, "the new layout")
        terminal.press("q", ENDED_WELL)


def test_ascii_and_no_color(forks):
    with Terminal(forks, "report", env={"LC_ALL": "C", "NO_COLOR": "1"}) as terminal:
        terminal.wait_for(r"#+ \+ leaf")
        screens = terminal.screen(with_styles=True)
        terminal.press("F", r"^\|top")
        screens += terminal.screen(with_styles=True)
    assert screens.isascii() and "7m" in screens
    assert not re.search(r"\033\[([34][0-8]|9[0-7])[;m]", screens)


def test_long_wide_and_hostile_names_from_a_pipe(box):
    long_name = "ns::" * 200 + "end"
    (box / "names").write_text(f"main;{long_name} 3\nmain;日本語 2\nmain;\033]0;title\007\033[2J 1\n")
    with Terminal(box, "report", "-i", "-", feed="names") as terminal:
        screen = terminal.wait_for(TABLE)
        assert re.search(r"▸ …(ns::)+end ", screen)
        assert "▸ 日本語 " in screen and "\\x1b]0" in screen
        terminal.press("V", "::end$")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_a_signal_gives_the_terminal_back(forks, number):
    with Terminal(forks, "report") as terminal:
        terminal.wait_for(TABLE)
        os.kill(terminal.pid, number)
        assert terminal.wait_for(f"status {128 + number}, modes restored").startswith("shell")
        assert terminal.tmux("display-message", "-p", "#{alternate_on} #{cursor_flag}") == "0 1\n"


@pytest.mark.parametrize("words, env", [(["--stdio"], {}), ([], {"TERM": "dumb"})])
def test_text_on_a_terminal(forks, words, env):
    with Terminal(forks, "report", "-g", "none", "--percent-limit", 50, *words,
                  env={**env, "PAGER": "cat"}) as terminal:
        assert "[.] leaf" in terminal.wait_for("status 0")


def test_a_table_of_branches_shows_both_ends(box):
    with Terminal(box, "report", "-i", need_shared("corpus/quipper-branch-4.14.data")) as terminal:
        terminal.wait_for(r"Source Symbol.*Target Symbol(.*\n)+.*0xffffffffb420a473.*0xffffffffb420a3e3")

"""Asks real shells what they would complete, with the completions that are installed under a prefix."""

import os
import pty
import select
import subprocess

from support.environment import need

# Ctrl-A inserts every match. Ctrl-B prints the line and clears it. No line is ever run.
BASH_SETUP = r"""
. /usr/share/bash-completion/bash_completion
bind '"\C-a": insert-completions'
bind -x '"\C-b": printf "\1%s\2" "$READLINE_LINE"; READLINE_LINE='
printf '\1\2'
"""
ZSH_SETUP = r"""
fpath=($XDG_DATA_DIRS/zsh/*(/) $fpath)
autoload -U compinit && compinit -u -D
insert_all() { _main_complete; compstate[insert]=all; compstate[list]= }
print_line() { printf '\1%s\2' $BUFFER; BUFFER= }
zle-line-init() { printf '\1\2' }
zle -C insert_all complete-word insert_all; zle -N print_line; zle -N zle-line-init
bindkey -e '^A' insert_all '^B' print_line
"""


def environment(box, prefix):
    return {"PATH": f"{prefix}/bin:{box.env['PATH']}", "XDG_DATA_DIRS": f"{prefix}/share", "TERM": "xterm",
            "ZDOTDIR": str(box.path)}


def read_printed_line(terminal):
    text = b""
    while b"\2" not in text:
        assert select.select([terminal], [], [], 60)[0], f"the shell hangs after {text}"
        text += os.read(terminal, 1 << 16)
    return text.split(b"\1")[1].split(b"\2")[0].decode()


def complete_by_keys(box, prefix, words, lines):
    terminal, shell_end = pty.openpty()
    shell = box.start("setsid", "--ctty", *words, env=environment(box, prefix), stdin=shell_end,
                      stdout=shell_end, stderr=subprocess.STDOUT)
    try:
        read_printed_line(terminal)
        for line in lines:
            os.write(terminal, f"{line}\1\2".encode())
            completed = read_printed_line(terminal)
            yield [] if completed == line else completed[line.rfind(" ") + 1:].split()
    finally:
        shell.kill()
        shell.wait()
        os.close(shell_end)
        os.close(terminal)


def bash(box, prefix, lines):
    (box / ".bashrc").write_text(BASH_SETUP)
    return complete_by_keys(box, prefix, [need("bash"), "-i"], lines)


def zsh(box, prefix, lines):
    (box / ".zshrc").write_text(ZSH_SETUP)
    return complete_by_keys(box, prefix, [need("zsh"), "--no-globalrcs", "-i"], lines)


def fish(box, prefix, lines):
    output = box.run(need("fish"), "-c", "for line in $argv; complete -C $line; echo '#'; end", "--", *lines,
                     env=environment(box, prefix))
    assert output.stderr == ""
    for answer in output.stdout.split("#\n")[:-1]:
        yield [match.split("\t")[0] for match in answer.splitlines()]


SHELLS = {"bash": bash, "zsh": zsh, "fish": fish}


def offers(shell, box, prefix, lines):
    """For each line, the set of words that its last word may become."""
    answers = [{word.rstrip(",/=") for word in words} for words in SHELLS[shell](box, prefix, lines)]
    return dict(zip(lines, answers, strict=True))

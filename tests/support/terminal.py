"""Runs a command in a tmux server of its own, sends it keys, and reads its screen."""

import re
import shlex
import tempfile
import time
from pathlib import Path

from support.environment import HOTLINE, need

PATIENCE_SECONDS = 60


class Terminal:
    """Use it in a `with`. When hotline ends, the screen shows its status and the terminal's modes."""

    def __init__(self, box, *words, size=(80, 24), env=None, feed=None):
        self.box = box
        # A socket's path must be short.
        self.folder = tempfile.TemporaryDirectory()
        self.pid_file = Path(self.folder.name) / "pid"
        settings = [f"{name}={value}" for name, value in {"LC_ALL": "C.UTF-8", "TERM": "xterm-256color",
                                                          **(env or {})}.items()]
        command = shlex.join(["sh", "-c", f'echo $$ >{self.pid_file}; exec "$@"', "sh", "env", *settings,
                              str(HOTLINE), *map(str, words)])
        script = (f'before=$(stty -g); echo shell; {f"cat {feed} | " if feed else ""}{command}; status=$?; '
                  '[ "$before" = "$(stty -g)" ] && modes=restored || modes=changed; '
                  'echo "status $status, modes $modes"; read line')
        self.tmux("-f", "/dev/null", "new-session", "-d", "-x", size[0], "-y", size[1], "sh", "-c", script)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.tmux("kill-server", status=None)
        self.folder.cleanup()

    def tmux(self, *words, **options):
        return self.box.run(need("tmux"), "-u", "-S", Path(self.folder.name) / "socket", *words,
                            **options).stdout

    @property
    def pid(self):
        return int(self.pid_file.read_text())

    def screen(self, with_styles=False):
        return self.tmux("capture-pane", "-p", *(["-e"] if with_styles else []))

    def wait_until(self, condition, what):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition(screen := self.screen()):
            assert time.monotonic() < deadline, f"{what} never came:\n{screen}"
            time.sleep(0.02)
        return screen

    def wait_for(self, pattern):
        return self.wait_until(lambda screen: re.search(pattern, screen, re.MULTILINE), pattern)

    def press(self, keys, pattern):
        """Sends keys by tmux's names, separated by spaces, and waits for the screen to match."""
        self.tmux("send-keys", *keys.split())
        return self.wait_for(pattern)

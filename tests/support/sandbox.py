"""A folder that is both the working directory and HOME, in which tests build and run programs."""

import os
import signal
import subprocess

from support.environment import HOTLINE, PROGRAMS, need

SANITIZER_STATUS = 86
CRASHES = (-signal.SIGSEGV, -signal.SIGBUS, -signal.SIGABRT)


class Fault(Exception):
    """A crash or a sanitizer's finding. It cannot be put down to chance, so it is never rerun."""


class Sandbox:
    def __init__(self, path):
        self.path = path
        self.env = {
            **{name: value for name, value in os.environ.items() if not name.startswith("DEBUGINFOD")},
            "HOME": str(path),
            "LC_ALL": "C",
            "PERF_CONFIG": "/dev/null",
            **{f"{kind}SAN_OPTIONS": f"exitcode={SANITIZER_STATUS}" for kind in ("A", "UB", "T")},
        }

    def __truediv__(self, name):
        return self.path / name

    def run(self, *words, status=0, env=None, text=True, timeout=120, **options):
        """Runs a command to its end. Unless `status` is None, it must end with that status."""
        if text:
            options.update(encoding="utf-8", errors="surrogateescape")
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        result = subprocess.run([str(word) for word in words], cwd=self.path, capture_output=True,
                                env={**self.env, **(env or {})}, timeout=timeout, **options)
        if result.returncode == SANITIZER_STATUS or (HOTLINE in words and result.returncode in CRASHES
                                                     and result.returncode != status):
            raise Fault(f"{words} ended with status {result.returncode}: {result.stderr}")
        assert status is None or result.returncode == status, f"{words}: {result.stderr}"
        return result

    def start(self, *words, env=None, **options):
        """Starts a command that the test then waits for or ends."""
        return subprocess.Popen([str(word) for word in words], cwd=self.path,
                                env={**self.env, **(env or {})}, **options)

    def hotline(self, *words, **options):
        return self.run(HOTLINE, *words, **options)

    def perf(self, *words, **options):
        return self.run(need("perf"), *words, **options)

    def compile(self, output, *sources, flags=("-O2", "-g"), compiler="gcc"):
        """Builds sources from tests/programs, or from absolute paths, and returns the result's path."""
        self.run(need(compiler), "-o", output, *(PROGRAMS / source for source in sources), *flags)
        return self.path / output

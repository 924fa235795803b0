"""Runs hotline under tests/faults/saboteur.c, which makes one of its calls fail."""

import collections
import dataclasses
import os
import random
import select
import shutil
import signal
import subprocess

from support.environment import HOTLINE
from support.sandbox import Fault

# By default each test strikes a few sites, which this seed picks. "all" strikes every one.
SAMPLING = os.environ.get("HOTLINE_FAULTS", "1")
EARLIER = b"what the user had here before\n"
LONGEST_RUN = 30


@dataclasses.dataclass(frozen=True)
class Strike:
    kind: str
    site: str
    skip: int = 0
    stays: bool = False
    errno: int = 0
    cut: str = ""

    def environment(self):
        return {f"SABOTAGE_{name.upper()}": str(int(value) if isinstance(value, bool) else value)
                for name, value in dataclasses.asdict(self).items() if value}


@dataclasses.dataclass
class Outcome:
    status: int
    stdout: bytes
    stderr: str
    files: dict  # what is under out/, by path
    calls: list = dataclasses.field(compare=False)  # the saboteur's lines


class Saboteur:
    """One command line, which writes under out/. That is made anew for each run, with EARLIER in the file
    that -o names. `launcher` is a command that runs hotline, and `prepare` is called before each run."""

    swept = set()

    def __init__(self, box, words, launcher=(), prepare=lambda: None):
        self.box, self.words, self.launcher, self.prepare = box, words, launcher, prepare
        self.earlier = [word for flag, word in zip(words, words[1:]) if flag == "-o"]

    def run(self, strike=None):
        out, log, stdout = self.box / "out", self.box / "calls.log", self.box / "stdout"
        shutil.rmtree(out, ignore_errors=True)
        out.mkdir()
        for name in self.earlier:
            (self.box / name).write_bytes(EARLIER)
        log.write_text("")
        self.prepare()
        env = strike and {"SABOTAGE_LOG": str(log), **strike.environment()}
        preload = ["env", f"LD_PRELOAD={self.box / 'saboteur.so'}"] if strike else []
        with open(stdout, "wb") as sink:
            process = self.box.start(*self.launcher, *preload, HOTLINE, *self.words, env=env, stdout=sink,
                                     stderr=subprocess.PIPE, stdin=subprocess.DEVNULL, start_new_session=True)
        with open(os.pidfd_open(process.pid)) as ending:
            has_ended = select.select([ending], [], [], LONGEST_RUN)[0]
        orphans = self.others_in_session(process.pid)
        os.killpg(process.pid, signal.SIGKILL)
        stderr = process.communicate()[1].decode(errors="replace")
        if orphans or not has_ended:
            raise Fault(f"{strike} {'left a process' if has_ended else 'hung'}: {stderr}")
        files = {str(path.relative_to(self.box.path)): path.read_bytes()
                 for path in out.rglob("*") if path.is_file()}
        return Outcome(process.returncode, stdout.read_bytes(), stderr, files, log.read_text().splitlines())

    @staticmethod
    def others_in_session(leader):
        def is_member(pid):
            try:
                return pid != leader and os.getsid(pid) == leader
            except ProcessLookupError:
                return False
        return [name for name in os.listdir("/proc") if name.isdigit() and is_member(int(name))]

    def strikes(self, kind, errnos, sample_size):
        """Failures for the first and the last call from each site: once, and from then on."""
        calls = self.run(Strike(kind, "")).calls
        assert calls or kind in ("create", "close"), "the saboteur saw nothing"
        counts = collections.Counter(line.split()[0] for line in calls)
        chance = random.Random(f"{SAMPLING} {self.words} {kind}")
        every = [Strike(kind, site, skip, stays, chance.choice(errnos))
                 for site, count in counts.items() for skip, stays in
                 ((0, False), (0, True), (count - 1, False))[:3 if count > 1 else 2]]
        return every if SAMPLING == "all" else chance.sample(every, min(sample_size, len(every)))

    def describe(self, strike, outcome):
        """The struck call's stack, with what came of it."""
        frames = outcome.calls[0].split()[1:] if outcome.calls else []
        own = [frame.split("+")[1] for frame in frames if frame.startswith("hotline+")]
        lines = self.box.run("addr2line", "-spe", HOTLINE, *own).stdout.splitlines() if own else []
        others = [frame for frame in frames if not frame.startswith("hotline+")]
        stack = " ".join(others + [line.split()[0] for line in lines])
        return f"{strike} at {stack}: status {outcome.status}, {outcome.stderr[-300:]!r}"

    def sweep(self, strikes, judge):
        """`judge(strike, outcome)` asserts. Nothing here is down to chance, so a failure is never rerun."""
        def key(strike):
            return dataclasses.replace(strike, skip=bool(strike.skip), errno=0), judge.__qualname__

        # Commands share most of their sites, and the whole sweep strikes each once.
        if SAMPLING == "all":
            strikes = [strike for strike in strikes if key(strike) not in self.swept]
            self.swept.update(map(key, strikes))
        problems, struck = [], 0
        for strike in strikes:
            outcome = self.run(strike)
            struck += bool(outcome.calls)
            try:
                judge(strike, outcome)
            except AssertionError as problem:
                problems.append(f"{str(problem).splitlines()[0][:80]}: {self.describe(strike, outcome)}")
        if problems:
            raise Fault(f"{len(problems)} of {len(strikes)} went wrong:\n" + "\n".join(problems))
        print(f"struck {struck} of {len(strikes)}")
        assert struck or not strikes, "the saboteur never struck"

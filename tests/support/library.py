"""libhotline as a user gets it: installed under a prefix, and found through pkg-config."""

import re
import shlex
from typing import NamedTuple

from support.environment import BUILD, ROOT, need

EXAMPLES = ROOT / "examples"
WARNINGS = ("-Wall", "-Wextra", "-Wpedantic", "-Werror")


def build_setting(name):
    return re.search(rf"^{name}:\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE)[1]


class Installed:
    """The tree is moved after it is installed, so whatever uses it also shows that it can be."""

    def __init__(self, box):
        self.box, self.prefix = box, box / "moved"
        box.run(need("cmake"), "--install", BUILD, "--component", "library", "--prefix", box / "prefix")
        (box / "prefix").rename(self.prefix)
        self.folder = self.prefix / build_setting("CMAKE_INSTALL_LIBDIR")
        # A program must bring the runtime of the sanitizers that the library was built with.
        self.compiler, sanitizers = build_setting("CMAKE_C_COMPILER"), build_setting("HOTLINE_SANITIZE")
        self.sanitize = [f"-fsanitize={sanitizers}"] if sanitizers else []

    def pkg_config(self, *options):
        env = {"PKG_CONFIG_PATH": str(self.folder / "pkgconfig")}
        return shlex.split(self.box.run(need("pkg-config"), *options, "hotline", env=env).stdout)

    def build(self, source, static=False, flags=()):
        """Builds a file of tests/programs/library, or an absolute path."""
        source = ROOT / "tests/programs/library" / source
        if static:
            linking = ["-l:libhotline.a" if flag == "-lhotline" else flag
                       for flag in self.pkg_config("--static", "--cflags", "--libs")]
        else:
            linking = [*self.pkg_config("--cflags", "--libs"), f"-Wl,-rpath,{self.folder}"]
        return self.box.compile(source.stem + "-static" * static, source, compiler=self.compiler,
                                flags=("-std=c99", "-O1", "-g", "-pthread", *WARNINGS, *self.sanitize, *flags,
                                       *linking))


class Frame(NamedTuple):
    function: str
    image: str
    offset: int
    build_id: str
    places: list  # (function, file, line), innermost first


class Sample(NamedTuple):
    comm: str
    pid: int
    tid: int
    cpu: int
    time: int
    period: int
    event: str
    end: str
    frames: list

    @property
    def names(self):
        return [frame.function for frame in self.frames]


def parse_samples(text):
    """The output of examples/samples.c."""
    samples = []
    for line in text.splitlines():
        if place := re.fullmatch(r"\t\t(.*) (\S+):(\d+)", line):
            samples[-1].frames[-1].places.append((place[1], place[2], int(place[3])))
        elif frame := re.fullmatch(r"\t(.*) (\S+)\+(0x\w+) (\S+)", line):
            samples[-1].frames.append(Frame(frame[1], frame[2], int(frame[3], 16), frame[4], []))
        elif not line.startswith("#"):
            comm, *numbers, event, end = re.fullmatch(r"(.*) (\d+)/(\d+) \[(-?\d+)\] (\d+) (\d+) (\S+) (\w+)",
                                                      line).groups()
            samples.append(Sample(comm, *map(int, numbers), event, end, []))
    return samples

"""What hotline and llvm-symbolizer each find at the addresses of a binary, in one shape."""

import json
import os
import random
import re
from collections import namedtuple

from support.environment import need

Frame = namedtuple("Frame", "function file line column")


def function_symbols(box, binary):
    """(name, address, size) of each function that has a size."""
    listing = box.run(need("llvm-nm"), "--defined-only", "--print-size", binary).stdout
    found = re.findall(r"^([0-9a-f]+) ([0-9a-f]+) [TtWw] (\S+)$", listing, re.MULTILINE)
    return [(name, int(address, 16), int(size, 16)) for address, size, name in found if int(size, 16)]


def code_addresses(box, binary, at_most=2000):
    """The bytes of every function, or a seeded choice among them."""
    functions = function_symbols(box, binary)
    sizes = [size for _, _, size in functions]
    if sum(sizes) <= at_most:
        return [address + i for _, address, size in functions for i in range(size)]
    dice = random.Random(1)
    return [address + dice.randrange(size) for _, address, size in dice.choices(functions, sizes, k=at_most)]


def as_input(addresses):
    return "".join(f"{address:#x}\n" for address in addresses)


def hotline_frames(box, binary, addresses, **options):
    output = box.hotline("symbolize", "--json", "--no-demangle", binary, input=as_input(addresses), **options)
    return [[Frame(frame["function"], frame["file"], frame["line"], frame["column"])
             for frame in json.loads(line)["frames"]] for line in output.stdout.splitlines()]


def llvm_frames(box, binary, addresses):
    output = box.run(need("llvm-symbolizer"), "--output-style=JSON", "--no-demangle", f"--obj={binary}",
                     input=as_input(addresses))
    return [[Frame(frame["FunctionName"] or None, frame["FileName"] or None, frame["Line"], frame["Column"])
             for frame in json.loads(line)["Symbol"]] for line in output.stdout.splitlines()]


def comparable(frames):
    """Leaves out what the tools may rightly differ in: which alias names the outermost function, and the
    folder of a relative path, which LLVM 14 doubles."""
    def tidy(frame, is_outermost):
        if not frame.line:
            frame = frame._replace(file=None)
        elif frame.file:
            path = os.path.normpath(frame.file)
            frame = frame._replace(file=path if os.path.isabs(path) else os.path.basename(path))
        return frame._replace(function=None) if is_outermost else frame
    return [tidy(frame, i == len(frames) - 1) for i, frame in enumerate(frames)]


def differences(addresses, ours, theirs):
    assert len(addresses) == len(ours) == len(theirs)
    return [(hex(address), mine, other) for address, mine, other in zip(addresses, ours, theirs)
            if comparable(mine) != comparable(other)]

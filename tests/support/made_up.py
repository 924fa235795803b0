"""Recordings with samples at chosen addresses, and what binutils says is there."""

import re

from support.environment import need
from support.perf_bytes import SAMPLE_ID_ALL, Layout, padded

BASE = 0x7f0000000000
KERNEL_MODE, USER_MODE, HAS_BUILD_ID = 1, 2, 1 << 14
USE_CLOCK_ID, CLOCK_MONOTONIC = 25, 1
HOSTNAME, OS_RELEASE = 3, 4


class MadeUp(Layout):
    def __init__(self, monotonic=False):
        super().__init__(flags=(SAMPLE_ID_ALL, USE_CLOCK_ID) if monotonic else (SAMPLE_ID_ALL,))
        self.records = [self.comm("made-up")]
        self.time = 1

    def attr(self, size=128):
        attr = super().attr(size)
        return attr[:92] + self.pack("i", CLOCK_MONOTONIC * (USE_CLOCK_ID in self.flags)) + attr[96:]

    def add(self, record):
        self.records.append(record)
        self.time += 1
        return self

    def map(self, path, start=BASE, size=1 << 28, offset=0, build_id=None, inode=0, mode=USER_MODE):
        identity = (self.pack("B3x20s", min(len(build_id), 20), build_id) if build_id
                    else self.pack("IIQQ", 0, 0, inode, 0))
        pid = self.pid if mode == USER_MODE else -1
        body = self.pack("iiQQQ", pid, pid, start, size, offset) + identity + self.pack("II", 5, 2)
        return self.add(self.record(10, body + padded(f"{path}\0".encode()) + self.trailer(self.time),
                                    mode | (HAS_BUILD_ID if build_id else 0)))

    def hit(self, *addresses, mode=USER_MODE, time=None):
        for address in addresses:
            self.add(self.sample(time or self.time, address, misc=mode))
        return self

    def write(self, box, name="perf.data", host=None):
        features = {HOSTNAME: self.string(host), OS_RELEASE: self.string("0.1-other")} if host else {}
        (box / name).write_bytes(self.file(self.records, features))
        return self


def script(box, *options, fields="ip,sym", **run_options):
    return box.hotline("script", "-F", fields, *options, **run_options)


def names_in(result):
    return [line.strip().partition(" ")[2] for line in result.stdout.splitlines()]


def names(box, *options, **run_options):
    """The function of each sample."""
    return names_in(script(box, *options, **run_options))


def build_id_of(box, path):
    return bytes.fromhex(re.search(r"Build ID: (\w+)", box.run("readelf", "-n", path).stdout)[1])


def addresses_of(box, path):
    """Each symbol's address. In a position-independent program from GNU ld, that is also its offset."""
    listing = box.run(need("llvm-nm"), "--defined-only", path).stdout
    return {name: int(address, 16) for address, _, name in map(str.split, listing.splitlines())}


def functions_at(box, path, *addresses):
    """What `symbolize` calls each address, or None."""
    lines = box.hotline("symbolize", "--json", "--no-inline", path, *map(hex, addresses)).stdout.splitlines()
    return [match and match[1] for match in (re.search(r'"function": ?"(.*?)"', line) for line in lines)]

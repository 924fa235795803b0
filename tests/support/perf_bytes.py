"""Lays out perf.data byte by byte from the format's description, sharing nothing with hotline's writer."""

import struct

IP, TID, TIME, CALLCHAIN, PERIOD, IDENTIFIER, AUX = (1 << bit for bit in (0, 1, 2, 5, 8, 16, 20))
IP_OFFSET, CHAIN_OFFSETS = 1 << 25, 1 << 26
USUAL = IP | TID | TIME | PERIOD
KERNEL, USER, DEFERRED = (2**64 + marker for marker in (-128, -512, -640))
SAMPLE_ID_ALL, DEFER_CALLCHAIN = 18, 38
PID = 7


def padded(data):
    return data + bytes(-len(data) % 8)


class Layout:
    """One cpu-clock event of process `pid`. `order` is "<" or ">"."""

    pid = PID

    def __init__(self, order="<", fields=USUAL, flags=(SAMPLE_ID_ALL,)):
        self.order, self.fields, self.flags = order, fields, flags

    def pack(self, form, *values):
        return struct.pack(self.order + form, *values)

    def words(self, *values):
        return self.pack(f"{len(values)}Q", *values)

    def string(self, text):
        return self.pack("I", 64) + text.encode().ljust(64, b"\0")

    def attr(self, size=128):
        flags = sum(1 << (bit if self.order == "<" else 63 - bit) for bit in self.flags)
        return self.pack("IIQQQQQ", 1, size, 0, 1000, self.fields, 0, flags).ljust(size or 64, b"\0")

    def record(self, kind, body=b"", misc=0):
        return self.pack("IHH", kind, misc, 8 + len(body)) + body

    def trailer(self, time):
        return self.pack("IIQ", self.pid, self.pid, time) if SAMPLE_ID_ALL in self.flags else b""

    def comm(self, name, time=0):
        body = self.pack("II", self.pid, self.pid) + padded(name.encode() + b"\0")
        return self.record(3, body + self.trailer(time))

    def fork(self, parent, time=0):
        body = self.pack("IIIIQ", self.pid, parent, self.pid, parent, time)
        return self.record(7, body + self.trailer(time))

    def mmap(self, start, size, path, time=0):
        body = self.pack("IIQQQ", self.pid, self.pid, start, size, 0) + padded(f"{path}\0".encode())
        return self.record(1, body + self.trailer(time), misc=2)

    def sample(self, time, ip=0x1000, tail=b"", period=1, misc=2):
        head = self.words(ip) if self.fields & IP else b""
        return self.record(9, head + self.pack("IIQQ", self.pid, self.pid, time, period) + tail, misc)

    def round(self):
        return self.record(68)

    def build_id(self, build_id, path):
        body = self.pack("i20sB3x", -1, build_id, len(build_id)) + f"{path}\0".encode()
        return self.record(67, padded(body), misc=0x8002)

    def entry(self, build_id, word):
        return self.pack("B3x20sQ", len(build_id), build_id, word)

    def entries(self, *frames):
        """A chain of (ID, word) pairs, with the ID in each entry."""
        return self.words(len(frames)) + b"".join(self.entry(*frame) for frame in frames)

    def table(self, *frames):
        """The same chain as a table of IDs and then words."""
        ids = sorted({build_id for build_id, _ in frames if build_id})
        words = [word | (ids.index(build_id) + 1) << 56 if build_id else word for build_id, word in frames]
        table = padded(b"".join(bytes([len(build_id)]) + build_id for build_id in ids))
        return self.pack("II", len(ids), len(words)) + table + self.words(*words)

    def magic(self):
        return b"PERFILE2" if self.order == "<" else b"2ELIFREP"

    def file(self, records, features=None, attr_size=128, magic=None, long_size=8, header_size=104):
        data, attr, features = b"".join(records), self.attr(attr_size), dict(sorted((features or {}).items()))
        stride, bits = len(attr) + 16, 8 * long_size
        start = header_size + stride
        mask = sum(1 << feature for feature in features)
        bitmap = b"".join(self.pack("Q" if long_size == 8 else "I", mask >> shift & (1 << bits) - 1)
                          for shift in range(0, 256, bits))
        fields = self.words(header_size, stride, header_size, stride, start, len(data), 0, 0)
        places, offset = b"", start + len(data) + 16 * len(features)
        for section in features.values():
            places += self.words(offset, len(section))
            offset += len(section)
        header = ((magic or self.magic()) + fields + bitmap)[:header_size]
        return header + attr + self.words(0, 0) + data + places + b"".join(features.values())

    def pipe(self, records, attr_size=128):
        return self.magic() + self.words(16) + self.record(64, self.attr(attr_size)) + b"".join(records)

    def compressed(self, records, kind, piece_size):
        """One zstd frame of stored blocks that never ends, cut without regard for the records."""
        data = b"".join(records)
        blocks = [data[at:at + piece_size] for at in range(0, len(data), piece_size)]
        pieces = [(len(block) << 3).to_bytes(3, "little") + block for block in blocks]
        pieces[0] = bytes.fromhex("28b52ffd0058") + pieces[0]
        bodies = pieces if kind == 81 else [self.words(len(piece)) + padded(piece) for piece in pieces]
        return [self.record(kind, body) for body in bodies]

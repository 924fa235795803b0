"""Makes a long recording from a short one of perf's, by repeating its samples at later times."""

import struct
from pathlib import Path

SAMPLE, EXIT, FINISHED_ROUND = 9, 4, 68
ATTRS_PLACE, DATA_PLACE, FEATURE_BITMAP = 24, 40, slice(72, 104)
SAMPLE_TYPE_IN_ATTR = 24
FIELDS_BEFORE_TIME = 1 << 16 | 1 << 0 | 1 << 1  # IDENTIFIER, IP and TID
SECTION = struct.Struct("=QQ")
WORD = struct.Struct("=Q")
RECORD_HEADER = struct.Struct("=IHH")


def repeat_samples(source: Path, times: int, target: Path) -> None:
    """The other records come once, and no task exits. `source` must have one event, made on this machine."""
    whole = source.read_bytes()
    start, size = SECTION.unpack_from(whole, DATA_PLACE)
    attrs, _ = SECTION.unpack_from(whole, ATTRS_PLACE)
    fields, = WORD.unpack_from(whole, attrs + SAMPLE_TYPE_IN_ATTR)
    time_in_sample = RECORD_HEADER.size + WORD.size * (fields & FIELDS_BEFORE_TIME).bit_count()

    first, again, stamps = bytearray(), bytearray(), {}
    at = start
    while at < start + size:
        kind, _, length = RECORD_HEADER.unpack_from(whole, at)
        if kind == SAMPLE:
            stamps[len(again) + time_in_sample] = WORD.unpack_from(whole, at + time_in_sample)[0]
        if kind in (SAMPLE, FINISHED_ROUND):
            again += whole[at:at + length]
        if kind != EXIT:
            first += whole[at:at + length]
        at += length
    duration = max(stamps.values()) - min(stamps.values()) + 1
    new_size = len(first) + (times - 1) * len(again)

    header, features = bytearray(whole[:start]), bytearray(whole[start + size:])
    SECTION.pack_into(header, DATA_PLACE, start, new_size)
    for index in range(int.from_bytes(whole[FEATURE_BITMAP], "little").bit_count()):
        offset, length = SECTION.unpack_from(features, index * SECTION.size)
        SECTION.pack_into(features, index * SECTION.size, offset + new_size - size, length)

    with target.open("wb") as out:
        out.write(header + first)
        for turn in range(1, times):
            for place, time in stamps.items():
                WORD.pack_into(again, place, time + turn * duration)
            out.write(again)
        out.write(features)

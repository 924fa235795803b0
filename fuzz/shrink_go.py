"""The smallest Go program is over a megabyte. This keeps its table's first functions, in an ELF file of a few
kilobytes. It reads 64-bit little-endian programs from Go 1.20 on."""

import struct
from collections.abc import Iterator

BASE = 0x400000
FUNCTIONS = 24
PART_SIZE = 1536  # Go writes names, files and values in the order of the functions that first use them
CALLS_SIZE = 96
ABSENT = 0xffffffff
DATA_WORD = 40


def sections_of(elf: bytes) -> dict[bytes, tuple[int, bytes]]:
    """Each section's address and contents."""
    [start], (count, names_index) = struct.unpack_from("<Q", elf, 40), struct.unpack_from("<HH", elf, 60)
    headers = [struct.unpack_from("<I12xQQQ", elf, start + 64 * i) for i in range(count)]
    names = elf[headers[names_index][2]:][:headers[names_index][3]]
    return {names[name:].partition(b"\0")[0]: (address, elf[offset:offset + size])
            for name, address, offset, size in headers}


def write_elf(sections: dict[bytes, bytes]) -> bytes:
    """One segment maps all of it at BASE, and the sections follow each other from offset 128."""
    sections = {**sections, b".shstrtab": b"\0" + b"\0".join([*sections, b".shstrtab\0"])}
    body, headers = b"", bytes(64)
    for name, contents in sections.items():
        kind, at = 3 if name == b".shstrtab" else 1, 128 + len(body)
        headers += struct.pack("<IIQQQQ8xQQ", sections[b".shstrtab"].index(name + b"\0"), kind, 2, BASE + at,
                               at, len(contents), 8, 0)
        body += contents + bytes(-len(contents) % 8)
    end = 128 + len(body)
    head = struct.pack("<7s9xHHIQQQI6H", b"\x7fELF\2\1\1", 2, 62, 1, BASE, 64, end, 0, 64, 56, 1, 64,
                       len(sections) + 1, len(sections))
    return head + struct.pack("<II6Q8x", 1, 5, 0, BASE, BASE, end, end, 8) + body + headers


def first_functions(functions: bytes, data: bytes) -> tuple[bytes, bytes]:
    """The list with its records, and the inlined calls that these refer to."""
    index, records, calls = b"", b"", b""
    for i in range(FUNCTIONS):
        start, at = struct.unpack_from("<II", functions, 8 * i)
        table_count, data_count = struct.unpack_from("<I11xB", functions, at + 28)
        record = bytearray(functions[at:at + 44 + 4 * (table_count + data_count)])
        slot = 44 + 4 * (table_count + 3)
        if data_count > 3 and (place := struct.unpack_from("<I", record, slot)[0]) != ABSENT:
            struct.pack_into("<I", record, slot, len(calls))
            calls += data[place:place + CALLS_SIZE]
        index += struct.pack("<II", start, 8 * FUNCTIONS + 8 + len(records))
        records += record
    return index + functions[8 * FUNCTIONS:][:8] + records, calls


def shrink_go_program(elf: bytes) -> Iterator[bytes]:
    sections = sections_of(elf)
    if b".gopclntab" not in sections:
        return
    address, table = sections[b".gopclntab"]
    starts = struct.unpack_from("<5Q", table, 32)
    module = elf.index(struct.pack("<QQ", address, address + starts[0]))
    words = list(struct.unpack_from(f"<{DATA_WORD + 1}Q", elf, module))
    data = next(contents[words[DATA_WORD] - start:] for start, contents in sections.values()
                if start <= words[DATA_WORD] < start + len(contents))
    functions, calls = first_functions(table[starts[4]:], data)

    small = (table[:8] + struct.pack("<Q", FUNCTIONS) + table[16:32]
             + struct.pack("<5Q", *(72 + PART_SIZE * i for i in range(5)))
             + b"".join(table[start:start + PART_SIZE] for start in starts[:4]) + functions)
    words[0], words[1] = BASE + 128, BASE + 128 + 72
    words[DATA_WORD] = BASE + 128 + len(small) + -len(small) % 8
    yield write_elf({b".gopclntab": small, b".rodata": calls, b".go.buildinfo": bytes(8),
                     b".noptrdata": struct.pack(f"<{len(words)}Q", *words)})

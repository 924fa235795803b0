"""BOLT runs `perf` from PATH and parses its output and its errors."""

import os

from support.environment import HOTLINE, need


def test_perf2bolt_gives_the_same_profile_through_either_program(box):
    # It chooses what to do by the name that it is called by.
    (box / "perf2bolt").symlink_to(need("perf2bolt-16"))
    box.compile("chain", "chain.c", flags=["-O2", "-Wl,--emit-relocs"])
    box.perf("record", "--no-bpf-event", "-e", "cpu-clock:u", "-o", "perf.data", "./chain", 50)
    (box / "bin").mkdir()
    (box / "bin" / "perf").symlink_to(HOTLINE)

    profiles = []
    for path in (f"{box / 'bin'}:{os.environ['PATH']}", os.environ["PATH"]):
        box.run("./perf2bolt", "-nl", "-p", "perf.data", "-o", "profile", "chain", env={"PATH": path})
        profiles.append(sorted((box / "profile").read_text().splitlines()))
    assert any(" leaf " in line for line in profiles[0])
    assert profiles[0] == profiles[1]

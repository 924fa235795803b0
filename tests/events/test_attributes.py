"""The attributes that we give the kernel are those that perf gives it, on a made-up machine."""

import re

import pytest

from support.environment import need
from support.tracing import traced, with_tracefs

DEVICES = {
    "software/type": "1", "breakpoint/type": "5", "cpu/type": "4",
    "cpu/format/event": "config:0-7,32-35", "cpu/format/umask": "config:8-15", "cpu/format/inv": "config:23",
    "cpu/format/ldlat": "config1:0-15", "cpu/events/loads": "event=0xcd,umask=0x1,ldlat=3",
}
COMPARED = {"type", "config", "config1", "config2", "bp_type", "exclude_user", "exclude_kernel", "exclude_hv",
            "exclude_idle", "exclude_host", "pinned", "exclusive", "precise_ip"}


@pytest.fixture(scope="module")
def machine(module_box):
    files = {f"bus/event_source/devices/{name}": text for name, text in DEVICES.items()}
    for name, text in {**files, "devices/system/cpu/online": "0", "devices/system/cpu/possible": "0",
                       "devices/system/cpu/present": "0"}.items():
        (module_box / "sys" / name).parent.mkdir(parents=True, exist_ok=True)
        (module_box / "sys" / name).write_text(text + "\n")
    return {"HOTLINE_SYSFS": str(module_box / "sys"), "SYSFS_PATH": str(module_box / "sys")}


def compared_fields(text):
    fields = re.findall(r"(\w+)(?: })?:? +(0x[0-9a-f]+|\d+)\b", text)
    return {name: int(value, 0) for name, value in fields if name in COMPARED and int(value, 0)}


@pytest.mark.parametrize("event", [
    "instructions", "branch-misses:u", "ref-cycles:kpp", "faults:hI", "cs:GD", "instructions:e",
    "L1-dcache-load-misses", "LLC-prefetches:u", "dTLB-misses", "node-stores", "r1a8:k",
    "cpu/event=0x1c2,umask=3,inv/u", "cpu/loads/pp", "cpu/config=0x99,config2=7/",
    "mem:0x1000", "mem:0x2000/8:w:u", "mem:0x3000:x", "{instructions:k,cs}:u",
])
def test_attributes_are_those_of_perf(box, machine, event):
    theirs = box.run(*with_tracefs(), need("perf"), "stat", "-vv", "-e", event, "true",
                     env=machine, status=None)
    ours = box.hotline("record", "-v", "-e", event, "true", env=machine, status=None)
    expected = compared_fields(re.search(r"perf_event_attr:\n(.*?)\n-", theirs.stderr, re.S)[1])
    assert expected
    assert compared_fields(re.search(r"(?:opened|refused) (.*)", ours.stderr)[1]) == expected


def test_perf_reads_the_fields_of_our_tracepoints(box):
    traced(box, "record", "-e", "sched:sched_process_ex*", "-e", "sched:sched_process_exec", "true")
    ours = box.hotline("script").stdout
    assert ours.count("sched:sched_process_exec: filename=/") == 2 and "sched_process_exit: comm=true" in ours
    assert ours == box.run(*with_tracefs(), need("perf"), "script").stdout

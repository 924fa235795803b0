"""Each input in fuzz/faults once crashed its target, hung it, or made it leak or take too much memory."""

import resource

import pytest

from support.environment import BUILD, ROOT, is_sanitized
from support.sandbox import Fault

MAX_MIB = 512


def cap_memory_and_time():
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
    if not is_sanitized():
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MIB << 20, MAX_MIB << 20))


@pytest.mark.parametrize("path", sorted(ROOT.glob("fuzz/faults/*/*")),
                         ids=lambda path: f"{path.parent.name}/{path.name}")
def test_replay(box, path):
    environment = {"TMPDIR": str(box.path), "FUZZ_EVERY_WAY": "1",
                   "ASAN_OPTIONS": f"max_allocation_size_mb={MAX_MIB}"}
    result = box.run(BUILD / "fuzz" / f"fuzz_{path.parent.name}", path, status=None, env=environment,
                     preexec_fn=cap_memory_and_time)
    if result.returncode or f"Executed {path}" not in result.stderr:
        raise Fault(f"status {result.returncode}: {result.stderr}")

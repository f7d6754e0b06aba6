"""The machine's cores and memory."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from pathlib import Path

from humec._verify.task import LimitReached

_MEGABYTE = 2**20
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def memory_share(searches: int) -> int:
    """Megabytes for each of so many searches at once, which together leave half the memory free."""
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    for name in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path(name).read_bytes()))
    return max(1, min(limits) // _MEGABYTE // 2 // searches)


def megabytes_used(group: int) -> float:
    """The resident memory of a process group's members but its leader; 0 without Linux's /proc."""
    pages = 0
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, ValueError, IndexError):
            pid = int(process.name)
            if pid != group and os.getpgid(pid) == group:
                pages += int((process / "statm").read_bytes().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / _MEGABYTE


def out_of_memory(megabytes: int) -> LimitReached:
    return LimitReached(f"no answer within {megabytes:,} MB of memory; raise --memory")

"""The machine's cores and memory."""

from __future__ import annotations

import os
import sys
from collections.abc import Container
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


def megabytes_of(process: int | str) -> float:
    """A process's resident memory; 0 if it is gone, or without Linux's /proc."""
    try:
        pages = int(Path(f"/proc/{process}/statm").read_bytes().split()[1])
    except (OSError, IndexError):
        return 0
    return pages * os.sysconf("SC_PAGE_SIZE") / _MEGABYTE


def megabytes_used(groups: Container[int]) -> float:
    """The resident memory of some process groups' members, but for their leaders."""
    total = 0.0
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, ValueError):
            pid = int(process.name)
            if pid not in groups and os.getpgid(pid) in groups:
                total += megabytes_of(pid)
    return total


def out_of_memory(megabytes: int) -> LimitReached:
    return LimitReached(f"no answer within {megabytes:,} MB of memory; raise --memory")

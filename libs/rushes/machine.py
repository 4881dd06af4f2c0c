"""Says how much of the machine this process may use, within the limits of its container or its batch job."""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

_BACKGROUND_NICENESS = 10


def cores(root: Path = Path("/")) -> int:
    """Return how many threads this process can run at once."""
    limits = [len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1]
    for files in (("cpu.max",), ("cpu.cfs_quota_us", "cpu.cfs_period_us")):
        limits += [math.ceil(quota / period) for quota, period in _limits(root, "cpu", *files) if quota > 0]
    return min(limits)


def memory(root: Path = Path("/")) -> int:
    """Return how many bytes of memory this process and its children may hold."""
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    for file in ("memory.max", "memory.limit_in_bytes"):
        limits += [limit for (limit,) in _limits(root, "memory", file)]
    return min(limits)


def lower_priority() -> None:
    """Make this thread, and those that it starts, yield the processor to queries. Only Linux ranks single threads."""
    if sys.platform == "linux":
        os.setpriority(os.PRIO_PROCESS, 0, max(os.getpriority(os.PRIO_PROCESS, 0), _BACKGROUND_NICENESS))


def _limits(root: Path, controller: str, *files: str) -> Iterator[list[int]]:
    """Yield the numbers in these files, for each control group over this process that sets them."""
    for folder in _control_groups(root, controller):
        with suppress(OSError, ValueError):  # no such file, or the word "max"
            yield [int(word) for file in files for word in (folder / file).read_text().split()]


def _control_groups(root: Path, controller: str) -> Iterator[Path]:
    """Yield the folders of this process's control groups and of their ancestors, in both versions of cgroups."""
    membership = root / "proc/self/cgroup"
    for line in membership.read_text().splitlines() if membership.exists() else ():
        _, controllers, name = line.split(":", 2)
        if controllers == "" or controller in controllers.split(","):
            group = PurePosixPath(name.lstrip("/"))
            yield from (root / "sys/fs/cgroup" / controllers / folder for folder in (group, *group.parents))

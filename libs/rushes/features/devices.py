"""Chooses the hardware that runs a model."""

import ctypes
import math
import os
import sys
from contextlib import suppress
from enum import StrEnum
from pathlib import Path

from rushes.errors import ModelError

_BACKGROUND_NICENESS = 10


class Device(StrEnum):
    AUTO = "auto"
    CUDA = "cuda"
    CPU = "cpu"
    CPU_BFLOAT16 = "cpu-bfloat16"
    CPU_INT8 = "cpu-int8"

    def resolve(self) -> "Device":
        """Return CUDA, CPU_BFLOAT16 or CPU_INT8: the fastest that this choice allows on this machine."""
        if self.allows_cuda():
            return Device.CUDA
        if self in (Device.AUTO, Device.CPU):
            from rushes.features.cpu import bfloat16

            return Device.CPU_BFLOAT16 if bfloat16.supported() else Device.CPU_INT8
        return self

    def allows_cuda(self) -> bool:
        has_gpu = self in (Device.AUTO, Device.CUDA) and _has_cuda()
        if self is Device.CUDA and not has_gpu:
            raise ModelError("The device is set to cuda, but torch finds no GPU. Check `nvidia-smi`.")
        return has_gpu


def cores() -> int:
    """Return how many threads this process can run at once, within a container's quota."""
    count = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    with suppress(OSError, ValueError):  # no such file, or the word "max"
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        return min(count, math.ceil(quota / period))
    return count


def lower_priority() -> None:
    """Make this thread, and those that it starts, yield the processor to queries. Only Linux ranks single threads."""
    if sys.platform == "linux":
        os.setpriority(os.PRIO_PROCESS, 0, max(os.getpriority(os.PRIO_PROCESS, 0), _BACKGROUND_NICENESS))


def gpu_memory() -> int:
    """Return the bytes of GPU memory that this process holds."""
    torch = sys.modules.get("torch")
    return int(torch.cuda.memory_reserved()) if torch and torch.cuda.is_initialized() else 0


def _has_cuda() -> bool:
    try:  # Importing torch takes seconds, so look for the driver first.
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    import torch

    return bool(torch.cuda.is_available())

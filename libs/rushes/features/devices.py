"""Chooses the hardware that runs a model."""

import ctypes
import sys
from enum import StrEnum
from importlib import import_module
from importlib.util import find_spec

from rushes.errors import ModelError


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
            raise ModelError(
                "The device is set to cuda, but torch finds no GPU. Check `nvidia-smi`, and install the extra gpu."
            )
        return has_gpu


def gpus() -> int:
    """Return how many NVIDIA GPUs this process may use."""
    return int(import_module("torch").cuda.device_count()) if _has_cuda() else 0


def gpu_memory() -> int:
    """Return the bytes of GPU memory that this process holds."""
    torch = sys.modules.get("torch")
    return int(torch.cuda.memory_reserved()) if torch and torch.cuda.is_initialized() else 0


def _has_cuda() -> bool:
    try:  # Importing torch takes seconds, so look for the driver first.
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    if not find_spec("torch"):
        return False
    import torch

    return bool(torch.cuda.is_available())

"""Chooses which Whisper runs and on what, and keeps its converted files."""

import ctypes
import hashlib
import subprocess
import sys
import tempfile
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path

import platformdirs

from rushes.errors import ModelError
from rushes.features.devices import Device

FILES = ("config.json", "generation_config.json", "preprocessor_config.json", "tokenizer.json", "model.safetensors")
ON_CPU, ON_GPU = "openai/whisper-base", "openai/whisper-large-v3-turbo"


def chosen(model: str, device: Device) -> str:
    """Return the model that the setting means: "auto" is a large one on a GPU, and a small one elsewhere."""
    if model != "auto":
        return model
    return ON_GPU if can_use_gpu(device) else ON_CPU


def can_use_gpu(device: Device) -> bool:
    """Return whether speech can run on a GPU. CTranslate2 needs CUDA 12's cuBLAS, whichever torch has brought."""
    if not device.allows_cuda():
        return False
    libraries = ["libcublas.so.12"]
    with suppress(PackageNotFoundError):
        libraries.append(str(distribution("nvidia-cublas-cu12").locate_file("nvidia/cublas/lib/libcublas.so.12")))
    for library in libraries:
        with suppress(OSError):
            return bool(ctypes.CDLL(library, ctypes.RTLD_GLOBAL))
    return False


def converted(source: Path) -> Path:
    """Return the folder of the model as CTranslate2 reads it. It is made once, in a process that frees its memory."""
    weights = (source / "model.safetensors").resolve()
    identity = repr((weights, weights.stat().st_size, weights.stat().st_mtime_ns))
    folder = platformdirs.user_cache_path("rushes") / f"whisper-{hashlib.sha256(identity.encode()).hexdigest()[:16]}"
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            draft = Path(scratch, "draft")
            draft.mkdir()
            command = [sys.executable, "-P", "-m", f"{__package__}.conversion", str(source), str(draft)]
            result = subprocess.run(command, capture_output=True, text=True, check=False)
            if result.returncode:
                cause = result.stderr.strip().rpartition("\n")[2]
                raise ModelError(f"The speech model in {source} cannot be used ({cause}). Try {ON_CPU}.")
            with suppress(OSError):  # Another process was quicker.
                draft.rename(folder)
    return folder

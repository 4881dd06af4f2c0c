"""Chooses which speech models run and on what, and keeps their converted files."""

import ctypes
import subprocess
import sys
from collections.abc import Collection
from contextlib import AbstractContextManager, suppress
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path
from typing import Literal

from rushes.errors import ModelError
from rushes.features import conversions
from rushes.features.devices import Device
from rushes.words.speech.parakeet.network import LANGUAGES

FILES = ("config.json", "generation_config.json", "preprocessor_config.json", "tokenizer.json", "model.safetensors")
ON_CPU, ON_GPU = "openai/whisper-base", "openai/whisper-large-v3-turbo"
PARAKEET, PARAKEET_FILES = "nvidia/parakeet-tdt-0.6b-v3", ("config.json", "tokenizer.json", "model.safetensors")

Family = Literal["whisper", "parakeet"]
_CONVERTERS = {"whisper": "conversion", "parakeet": "parakeet.conversion"}
_DEFAULTS = {"whisper": ON_CPU, "parakeet": PARAKEET}


def chosen(model: str, device: Device) -> str:
    """Return the model that the setting means: "auto" is a large one on a GPU, and a small one elsewhere."""
    if model != "auto":
        return model
    return ON_GPU if can_use_gpu(device) else ON_CPU


def chosen_european(model: str, speech_model: str, device: Device, languages: Collection[str]) -> str:
    """Return the Parakeet that the settings mean, or "none". With "auto" it runs only beside the CPU's own Whisper."""
    is_wanted = not languages or any(language in LANGUAGES for language in languages)
    if speech_model == "none" or not is_wanted:
        return "none"
    if model != "auto":
        return model
    return PARAKEET if speech_model == "auto" and not can_use_gpu(device) else "none"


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


def converted(source: Path, family: Family) -> AbstractContextManager[Path]:
    """Give the folder of the model as its runtime reads it. It is made once, in a process that frees its memory."""

    def convert(target: Path) -> None:
        command = [sys.executable, "-P", "-m", f"{__package__}.{_CONVERTERS[family]}", str(source), str(target)]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode:
            cause = result.stderr.strip().rpartition("\n")[2]
            raise ModelError(f"The speech model in {source} cannot be used ({cause}). Try {_DEFAULTS[family]}.")

    return conversions.converted(source / "model.safetensors", family, convert)

"""The encoder's speed and AGSDA's on a GPU. They need no footage and no network: the times depend on neither."""

import tempfile
import time
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from transformers import SiglipConfig, SiglipModel

from benchmarks.agsda import made_up
from benchmarks.harness import report
from rushes.features.checkpoint import DEFAULT_MODEL, Checkpoint, find
from rushes.features.devices import Device, gpu_memory
from rushes.features.encoders import ImageEncoder
from rushes.learn import AGSDAClassifier
from rushes.learn.arrays import Array, to_host
from rushes.machine import cores
from rushes.types.arrays import Floats


def encoder(device: Device, count: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        if not (checkpoint := find(DEFAULT_MODEL)):  # Random weights of its shape take as long.
            SiglipModel(SiglipConfig()).save_pretrained(folder)
            checkpoint = Checkpoint(Path(folder))
        model = ImageEncoder(checkpoint, device, remembered=0)
    images = [Image.effect_noise((640, 360), 64).convert("RGB") for _ in range(count)]  # Alike ones are encoded once.
    list(model.stream(images[: count // 8]))
    began = time.perf_counter()
    list(model.stream(images))
    report(f"encoder, {device}", f"{count / (time.perf_counter() - began):.0f} images a second")
    report("GPU memory", f"{gpu_memory() / 1e9:.2f} GB")


def agsda(libraries: dict[str, Callable[[Floats], Array]], count: int) -> None:
    """Exact, with 346 concepts. Raises if a library's probabilities are not the first's."""
    (X, Y), expected = made_up(count), None
    for name, move in libraries.items():
        AGSDAClassifier().fit(move(X[:500]), Y[:500])
        began = time.perf_counter()
        model = AGSDAClassifier(most_exact=count).fit(move(X), Y)
        seconds, found = time.perf_counter() - began, to_host(model.predict_proba(move(X[::10])))
        expected = found if expected is None else expected
        report(f"AGSDA, {count:,} samples, {name}", f"{seconds:.1f} s, off by {np.abs(found - expected).max():.1g}")
        np.testing.assert_allclose(found, expected, atol=0.02)


if __name__ == "__main__":
    encoder(Device.CUDA, 2048)
    moves: dict[str, Callable[[Floats], Array]] = {
        f"NumPy on {cores()} cores": np.asarray,
        "torch on CUDA": lambda array: torch.asarray(array, device="cuda"),
    }
    if find_spec("cupy"):
        moves["CuPy"] = import_module("cupy").asarray
    else:
        report("CuPy", "not installed; it is the extra cuda12 or cuda13")
    agsda(moves, 30_000)

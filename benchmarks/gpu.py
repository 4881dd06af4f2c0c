"""The encoder's speed on a GPU. It needs no footage: the time does not depend on what a picture shows."""

import time

from PIL import Image

from benchmarks.harness import report
from rushes.features.checkpoint import DEFAULT_MODEL, fetch
from rushes.features.devices import Device, gpu_memory
from rushes.features.encoders import ImageEncoder

if __name__ == "__main__":
    encoder = ImageEncoder(fetch(DEFAULT_MODEL), Device.CUDA)
    images = [Image.effect_noise((640, 360), 64).convert("RGB")] * 2048
    list(encoder.stream(images[:256]))
    began = time.perf_counter()
    list(encoder.stream(images))
    report("Rushes, cuda", f"{len(images) / (time.perf_counter() - began):.0f} images a second")
    report("GPU memory", f"{gpu_memory() / 1e9:.2f} GB")

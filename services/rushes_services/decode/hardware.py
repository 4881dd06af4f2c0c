"""Shares videos among the GPUs' decoders and the cores."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from rushes.features.devices import gpus
from rushes.media.hardware import SOFTWARE

VIDEOS_PER_GPU = 8  # So many keep an H100's seven decoders busy.


class HardwareDecoders:
    def __init__(self, kind: str, gpu_count: int | None = None) -> None:
        """`kind` is the setting `decoder`."""
        self._names = [kind]
        if kind.startswith("cuda"):
            self._names = [f"{kind}:{number}" for number in range(gpu_count or gpus() or 1)]
        self._videos = Counter[str]()
        self._lock = threading.Lock()

    @contextmanager
    def least_busy(self) -> Iterator[str]:
        """Give the decoder for the next video. Those that the GPUs have no room for go to the cores."""
        with self._lock:
            name = min(self._names, key=self._videos.__getitem__)
            if self._videos[name] >= VIDEOS_PER_GPU:
                name = SOFTWARE
            self._videos[name] += 1
        try:
            yield name
        finally:
            with self._lock:
                self._videos[name] -= 1

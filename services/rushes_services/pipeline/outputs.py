"""Reads and writes a run's products among the blobs."""

from typing import TypeVar

from rushes.store.blobs import Blobs
from rushes.store.catalog.records import WHOLE, Run
from rushes.types.hits import keyframe_key
from rushes_services.pipeline.stages import DECODE, PROXY, SOUNDS, Stage

T = TypeVar("T")


class Outputs:
    def __init__(self, blobs: Blobs, run: Run) -> None:
        self._blobs = blobs
        self._run = run

    def read(self, stage: Stage[T], chunk: int) -> T:
        assert stage.product is not None
        return stage.product.decode(self._blobs.get(self._key(stage, chunk)))

    def write(self, stage: Stage[T], chunk: int, product: T) -> None:
        assert stage.product is not None
        self._blobs.put(self._key(stage, chunk), stage.product.encode(product))

    def keyframe_key(self, time: float) -> str:
        return keyframe_key(self._run.folders[DECODE.name], time)

    def read_keyframe(self, time: float) -> bytes:
        return self._blobs.get(self.keyframe_key(time))

    def write_keyframe(self, time: float, jpeg: bytes) -> None:
        self._blobs.put(self.keyframe_key(time), jpeg)

    @property
    def proxy_key(self) -> str:
        return proxy_key(self._run.folders[PROXY.name])

    def sound_key(self, number: int) -> str:
        """Return the key of one of the proxy's further sound tracks."""
        return f"{self._run.folders[PROXY.name]}/sound-{number}.m4a"

    @property
    def sound_embeddings_key(self) -> str:
        return f"{self._run.folders[SOUNDS.name]}/embeddings.safetensors"

    def _key(self, stage: Stage[T], chunk: int) -> str:
        return product_key(stage, self._run.folders[stage.name], chunk)


def proxy_key(folder: str) -> str:
    return f"{folder}/proxy.mp4"


def product_key(stage: Stage[T], folder: str, chunk: int) -> str:
    assert stage.product is not None
    name = "whole" if chunk == WHOLE else f"chunk-{chunk:05}"
    return f"{folder}/{name}.{stage.product.suffix}"

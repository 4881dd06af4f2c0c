"""Embeds pictures and text in one space, where the dot product says how well they match."""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from rushes.features.checkpoint import Checkpoint, Side
from rushes.features.cpu import towers
from rushes.features.cpu.graph import Graph
from rushes.features.devices import Device
from rushes.features.tokenizer import Tokenizer
from rushes.machine import cores
from rushes.streams import mapped_ahead
from rushes.types.arrays import Vectors

T = TypeVar("T")
_Tower = Callable[[NDArray[Any]], Vectors]

_MIN_RANK_RATIO = 2  # "Street" is commoner than "street", but not by as much as "Blair" is than "blair".


class _Square(NamedTuple):
    """A picture as the model takes it."""

    digest: bytes
    pixels: NDArray[np.uint8]


class ImageEncoder:
    """Embeds pictures, and loads only the vision tower. It is safe to share between threads."""

    def __init__(self, checkpoint: Checkpoint, device: Device = Device.AUTO, remembered: int = 8192) -> None:
        """It keeps the vectors of so many pictures, since idents, slates and whole files come again."""
        self.device = device.resolve()
        self._remembered, self._lock = remembered, threading.Lock()
        self._recent: OrderedDict[bytes, Vectors] = OrderedDict()
        with checkpoint.reading():
            self._size = checkpoint.tower_config("vision").image_size
            self._tower = _tower(checkpoint, "vision", self.device)
        self._resampling = Image.Resampling[checkpoint.spec.preprocessing.resampling]
        self._resizers = ThreadPoolExecutor(cores(), "resize")

    def stream(self, images: Iterable[Image.Image]) -> Iterator[Vectors]:
        """Yield a unit vector for each image. While one batch is embedded, the next is taken in and resized."""
        size = _batch_size(self.device)
        for batch in _batches(mapped_ahead(self._resizers, self._square, images, size), size):
            yield from self._embed(batch)

    def _square(self, image: Image.Image) -> _Square:
        pixels = np.asarray(image.convert("RGB").resize((self._size, self._size), self._resampling))
        return _Square(hashlib.sha256(pixels).digest(), pixels)

    def _embed(self, squares: list[_Square]) -> list[Vectors]:
        """Return the squares' vectors. The model sees only those that it has not seen lately."""
        with self._lock:
            vectors = {
                square.digest: self._recent[square.digest] for square in squares if square.digest in self._recent
            }
        unseen = {square.digest: square.pixels for square in squares if square.digest not in vectors}
        if unseen:
            vectors.update(zip(unseen, _unit(self._tower(np.stack(list(unseen.values())))), strict=True))
        with self._lock:
            for digest, vector in vectors.items():
                self._recent[digest] = vector
                self._recent.move_to_end(digest)
            while len(self._recent) > self._remembered:
                self._recent.popitem(last=False)
        return [vectors[square.digest].copy() for square in squares]


class TextEncoder:
    """Embeds text, and loads only the text tower. It is safe to share between threads."""

    def __init__(self, checkpoint: Checkpoint, device: Device = Device.AUTO) -> None:
        self.device = device.resolve()
        with checkpoint.reading():
            self._length = checkpoint.tower_config("text").max_position_embeddings
            self._tower = _tower(checkpoint, "text", self.device)
            self._tokenizer = Tokenizer(checkpoint.tokenizer)
        self._preprocessing = checkpoint.spec.preprocessing

    def encode(self, texts: Sequence[str]) -> Vectors:
        """Return unit vectors, in shape (n, d). Each text is first prepared as the model's entry says."""
        batches = _batches(map(self._padded_ids, texts), _batch_size(self.device))
        return np.array([vector for batch in batches for vector in _unit(self._tower(np.stack(batch)))], np.float32)

    def fits(self, text: str) -> bool:
        """Return whether the model reads all of the text."""
        return len(self._tokenizer.sequence(self._preprocessing.text(text))) <= self._length

    def is_usually_capitalised(self, word: str) -> bool:
        """Return whether a word in lower case is more often written with a capital, as a name is.

        The tokenizer knows: it spells a commoner string in fewer tokens, and numbers its tokens from the commonest.
        """
        capitalised, lower = self._tokenizer.ids(f" {word.capitalize()}"), self._tokenizer.ids(f" {word}")
        if len(capitalised) == len(lower) == 1:
            return _MIN_RANK_RATIO * capitalised[0] < lower[0]
        return len(capitalised) < len(lower)

    def _padded_ids(self, text: str) -> NDArray[np.int64]:
        """The tower reads its last position, so it must see the padding that it was trained with."""
        ids = self._tokenizer.sequence(self._preprocessing.text(text), self._length)
        return np.array(ids + [self._tokenizer.pad_id] * (self._length - len(ids)), np.int64)


def _tower(checkpoint: Checkpoint, side: Side, device: Device) -> _Tower:
    """Load one tower for a device. Each runtime is imported only where it is used."""
    if device is Device.CUDA:
        from rushes.features import torch_towers

        return (torch_towers.VisionTower if side == "vision" else torch_towers.TextTower)(checkpoint, "cuda")
    graph: Graph
    if device is Device.CPU_BFLOAT16:
        from rushes.features.cpu.bfloat16 import Bfloat16Graph

        graph = Bfloat16Graph()
    else:
        from rushes.features.cpu.int8 import Int8Graph

        graph = Int8Graph(urgent=side == "text")
    return (towers.VisionTower if side == "vision" else towers.TextTower)(checkpoint, graph)


def _batch_size(device: Device) -> int:
    """Return just enough to keep the device busy, since fresh work waits for back-fill to finish its batch."""
    return {Device.CUDA: 128, Device.CPU_BFLOAT16: max(cores(), 8)}.get(device, cores())


def _batches(items: Iterator[T], size: int) -> Iterator[list[T]]:
    while batch := list(islice(items, size)):
        yield batch


def _unit(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))

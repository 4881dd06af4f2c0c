"""Embeds pictures and text in one space, where the dot product says how well they match."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from tokenizers import Tokenizer

from rushes.features.checkpoint import Checkpoint, Side
from rushes.features.cpu import towers
from rushes.features.cpu.graph import Graph
from rushes.features.devices import Device, cores
from rushes.types.arrays import Vectors

T = TypeVar("T")
_Tower = Callable[[NDArray[Any]], Vectors]

_MIN_RANK_RATIO = 2  # "Street" is commoner than "street", but not by as much as "Blair" is than "blair".


class ImageEncoder:
    """Embeds pictures, and loads only the vision tower. It is safe to share between threads."""

    def __init__(self, checkpoint: Checkpoint, device: Device = Device.AUTO) -> None:
        self.device = device.resolve()
        with checkpoint.reading():
            self._size = checkpoint.tower_config("vision").image_size
            self._tower = _tower(checkpoint, "vision", self.device)
        self._resampling = Image.Resampling[checkpoint.spec.preprocessing.resampling]
        self._resizers = ThreadPoolExecutor(cores(), "resize")

    def stream(self, images: Iterable[Image.Image]) -> Iterator[Vectors]:
        """Yield a unit vector for each image. The images are taken a batch at a time, so they may be lazy."""
        return _in_batches(self._embed, iter(images), _batch_size(self.device))

    def _embed(self, images: list[Image.Image]) -> Vectors:
        # One core cannot unpack and resize pictures as fast as a GPU embeds them.
        return self._tower(np.stack(list(self._resizers.map(self._square, images))))

    def _square(self, image: Image.Image) -> NDArray[np.uint8]:
        return np.asarray(image.convert("RGB").resize((self._size, self._size), self._resampling))


class TextEncoder:
    """Embeds text, and loads only the text tower. It is safe to share between threads."""

    def __init__(self, checkpoint: Checkpoint, device: Device = Device.AUTO) -> None:
        self.device = device.resolve()
        with checkpoint.reading():
            length = checkpoint.tower_config("text").max_position_embeddings
            self._tower = _tower(checkpoint, "text", self.device)
        self._preprocessing = checkpoint.spec.preprocessing
        self._tokenizer = Tokenizer.from_file(str(checkpoint.tokenizer))
        self._tokenizer.encode_special_tokens = True  # A typed "<eos>" is text.
        self._tokenizer.enable_truncation(length)
        # The tower reads its last position, so it must see the padding that it was trained with.
        pad = self._tokenizer.padding or {"pad_id": self._tokenizer.token_to_id("</s>")}
        self._tokenizer.enable_padding(length=length, pad_id=pad["pad_id"])

    def encode(self, texts: Sequence[str]) -> Vectors:
        """Return unit vectors, in shape (n, d). Each text is first prepared as the model's entry says."""
        rows = (np.array(self._tokenizer.encode(self._preprocessing.text(text)).ids, np.int64) for text in texts)
        vectors = _in_batches(lambda batch: self._tower(np.stack(batch)), rows, _batch_size(self.device))
        return np.array(list(vectors), np.float32)

    def fits(self, text: str) -> bool:
        """Return whether the model reads all of the text."""
        return not self._tokenizer.encode(self._preprocessing.text(text)).overflowing

    def is_usually_capitalised(self, word: str) -> bool:
        """Return whether a word in lower case is more often written with a capital, as a name is.

        The tokenizer knows: it spells a commoner string in fewer tokens, and numbers its tokens from the commonest.
        """
        capitalised, lower = self._tokens(word.capitalize()), self._tokens(word)
        if len(capitalised) == len(lower) == 1:
            return _MIN_RANK_RATIO * capitalised[0] < lower[0]
        return len(capitalised) < len(lower)

    def _tokens(self, word: str) -> list[int]:
        encoding = self._tokenizer.encode(f" {word}", add_special_tokens=False)
        return list(encoding.ids[: sum(encoding.attention_mask)])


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


def _in_batches(embed: Callable[[list[T]], Vectors], items: Iterator[T], size: int) -> Iterator[Vectors]:
    while batch := list(islice(items, size)):
        vectors = embed(batch)
        yield from vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

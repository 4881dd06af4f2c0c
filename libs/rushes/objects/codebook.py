"""What makes SIFT descriptors small, and sorts them into the cells of an inverted multi-index."""

from dataclasses import dataclass
from functools import cache
from math import isqrt
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from rushes import storage
from rushes.learn.arrays import blocks
from rushes.types.arrays import Floats
from rushes.types.postings import CELLS, Cells, Signatures
from rushes.types.stored import stored

SHIPPED = Path(__file__).with_name("codebook.safetensors")  # Stored keypoints depend on it.


_WIDTH = 32  # dimensions, of four bits each
_WORDS = isqrt(CELLS)  # for each half of them
_REACH = 2.6  # standard deviations that the sixteen levels span each way
_AT_ONCE = 8192


@stored("mean axes step words planes")
@dataclass(frozen=True)
class KeypointCodebook:
    """A cell is a word for each half of a descriptor (Babenko and Lempitsky). A signature places it inside its cell."""

    mean: Floats  # (128,)
    axes: Floats  # (128, 32): the principal ones, turned so that all have like variance
    step: float
    words: Floats  # (2, words, 16)
    planes: Floats  # (32, 64)

    @classmethod
    def fit(cls, descriptors: Floats) -> Self:
        from sklearn.cluster import KMeans

        chance, mean = np.random.default_rng(0), descriptors.mean(axis=0)
        principal = np.linalg.eigh(np.cov(descriptors.T))[1][:, ::-1][:, :_WIDTH]
        turns = [np.linalg.qr(chance.normal(size=(size, size)))[0] for size in (16, 16, _WIDTH, _WIDTH)]
        axes = np.hstack([principal[:, half::2] @ turns[half] for half in (0, 1)]).astype(np.float32)
        reduced = (descriptors - mean) @ axes
        words = [KMeans(_WORDS, n_init=1, max_iter=25, random_state=0).fit(half) for half in np.hsplit(reduced, 2)]
        centres = np.array([one.cluster_centers_ for one in words], np.float32)
        return cls(mean, axes, float(_REACH * reduced.std() / 8), centres, np.hstack(turns[2:], dtype=np.float32))

    def reduced(self, descriptors: Floats) -> Floats:
        return np.asarray((descriptors - self.mean) @ self.axes, np.float32)

    def quantised(self, reduced: Floats) -> NDArray[np.uint8]:
        levels = np.floor(reduced / self.step + 8).clip(0, 15).astype(np.uint8)
        return np.asarray(levels[:, ::2] << 4 | levels[:, 1::2])

    def restored(self, codes: NDArray[np.uint8]) -> Floats:
        levels = np.stack([codes >> 4, codes & 15], axis=2).reshape(len(codes), _WIDTH)
        return np.asarray((levels - np.float32(7.5)) * np.float32(self.step))

    def located(self, reduced: Floats, probes: int = 1) -> tuple[Cells, Signatures]:
        """Each one's nearest cells, and its signature in each: both of shape (n, probes)."""
        parts = [self._located(reduced[some], probes) for some in blocks(max(len(reduced), 1), _AT_ONCE)]
        return np.concatenate([cells for cells, _ in parts]), np.concatenate([marks for _, marks in parts])

    def _located(self, reduced: Floats, probes: int) -> tuple[Cells, Signatures]:
        far = np.sum(self.words**2, axis=2)[:, None] - 2 * np.stack(np.hsplit(reduced, 2)) @ self.words.mT
        each = min(probes, 6)
        near = far.argmin(axis=2, keepdims=True) if each == 1 else np.argpartition(far, each, axis=2)[..., :each]
        first, second = np.take_along_axis(far, near, axis=2)
        pairs = np.argsort((first[:, :, None] + second[:, None]).reshape(len(reduced), each * each))[:, :probes]
        one, other = np.take_along_axis(near[0], pairs // each, 1), np.take_along_axis(near[1], pairs % each, 1)
        of_words = self.words @ np.stack(np.vsplit(self.planes, 2))
        sides = (reduced @ self.planes)[:, None] > of_words[0, one] + of_words[1, other]
        return (one * _WORDS + other).astype(np.uint16), np.packbits(sides, axis=2).view(np.uint64)[..., 0]


@cache
def shipped() -> KeypointCodebook:
    codebook: KeypointCodebook = storage.unpack(SHIPPED.read_bytes())
    return codebook

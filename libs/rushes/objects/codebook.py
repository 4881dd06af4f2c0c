"""Makes SIFT descriptors small with a codebook, and sorts them into the cells of an inverted multi-index."""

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
_QUANTISED_DEVIATIONS = 2.6  # that the sixteen levels span each way
_BATCH_SIZE = 8192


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

        rng, mean = np.random.default_rng(0), descriptors.mean(axis=0)
        principal = np.linalg.eigh(np.cov(descriptors.T))[1][:, ::-1][:, :_WIDTH]
        rotations = [np.linalg.qr(rng.normal(size=(size, size)))[0] for size in (16, 16, _WIDTH, _WIDTH)]
        axes = np.hstack([principal[:, half::2] @ rotations[half] for half in (0, 1)]).astype(np.float32)
        reduced = (descriptors - mean) @ axes
        words = [KMeans(_WORDS, n_init=1, max_iter=25, random_state=0).fit(half) for half in np.hsplit(reduced, 2)]
        centres = np.array([kmeans.cluster_centers_ for kmeans in words], np.float32)
        return cls(
            mean,
            axes,
            float(_QUANTISED_DEVIATIONS * reduced.std() / 8),
            centres,
            np.hstack(rotations[2:], dtype=np.float32),
        )

    def reduced(self, descriptors: Floats) -> Floats:
        return np.asarray((descriptors - self.mean) @ self.axes, np.float32)

    def quantised(self, reduced: Floats) -> NDArray[np.uint8]:
        levels = np.floor(reduced / self.step + 8).clip(0, 15).astype(np.uint8)
        return np.asarray(levels[:, ::2] << 4 | levels[:, 1::2])

    def restored(self, codes: NDArray[np.uint8]) -> Floats:
        levels = np.stack([codes >> 4, codes & 15], axis=2).reshape(len(codes), _WIDTH)
        return np.asarray((levels - np.float32(7.5)) * np.float32(self.step))

    def located(self, reduced: Floats, probes: int = 1) -> tuple[Cells, Signatures]:
        """Return each descriptor's nearest cells, and its signature in each. Both have shape (n, probes)."""
        parts = [self._located(reduced[rows], probes) for rows in blocks(max(len(reduced), 1), _BATCH_SIZE)]
        return np.concatenate([cells for cells, _ in parts]), np.concatenate([signatures for _, signatures in parts])

    def _located(self, reduced: Floats, probes: int) -> tuple[Cells, Signatures]:
        distances = np.sum(self.words**2, axis=2)[:, None] - 2 * np.stack(np.hsplit(reduced, 2)) @ self.words.mT
        per_half = min(probes, 6)
        near = (
            distances.argmin(axis=2, keepdims=True)
            if per_half == 1
            else np.argpartition(distances, per_half, axis=2)[..., :per_half]
        )
        first, second = np.take_along_axis(distances, near, axis=2)
        pairs = np.argsort((first[:, :, None] + second[:, None]).reshape(len(reduced), per_half * per_half))[:, :probes]
        first_word, second_word = (
            np.take_along_axis(near[0], pairs // per_half, 1),
            np.take_along_axis(near[1], pairs % per_half, 1),
        )
        word_projections = self.words @ np.stack(np.vsplit(self.planes, 2))
        sides = (reduced @ self.planes)[:, None] > word_projections[0, first_word] + word_projections[1, second_word]
        return (first_word * _WORDS + second_word).astype(np.uint16), np.packbits(sides, axis=2).view(np.uint64)[..., 0]


@cache
def shipped() -> KeypointCodebook:
    codebook: KeypointCodebook = storage.unpack(SHIPPED.read_bytes())
    return codebook

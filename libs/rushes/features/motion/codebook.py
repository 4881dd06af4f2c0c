"""Turns the trajectories of a stretch of video into one vector."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from rushes import storage
from rushes.features.motion.trajectories import WIDTHS
from rushes.types.arrays import Floats
from rushes.types.stored import stored

if TYPE_CHECKING:  # scikit-learn is slow to import, and every command loads this.
    from rushes.features.aggregation import FisherVector
    from rushes.features.reduction import ChannelPCA, RandomProjection

SHIPPED = Path(__file__).with_name("codebook.safetensors")  # Stored detectors and features depend on it.
LENGTH = 4096

_WORDS = 64
_LIVELY = 40  # trajectories; with fewer, a stretch is partly still


@stored("reductions mixtures")
@dataclass(frozen=True)
class Codebook:
    """For each of HOG, HOF, MBHx and MBHy: PCA to half its width, and a Gaussian mixture."""

    reductions: tuple["ChannelPCA", ...]
    mixtures: tuple["FisherVector", ...]

    @classmethod
    def fit(cls, trajectories: Floats) -> Self:
        from rushes.features.aggregation import FisherVector
        from rushes.features.reduction import ChannelPCA

        parts = _parts(trajectories)
        reductions = tuple(ChannelPCA(components=part.shape[1] // 2).fit(part) for part in parts)
        reduced = (pca.transform(part) for pca, part in zip(reductions, parts, strict=True))
        return cls(reductions, tuple(FisherVector(words=_WORDS).fit(part) for part in reduced))

    def encode(self, trajectories: Floats) -> Floats:
        """The four Fisher vectors, projected to LENGTH. Its length is 1, and its last entry stands for stillness."""
        if not len(trajectories):
            return still()
        each = zip(self.reductions, self.mixtures, _parts(trajectories), strict=True)
        fisher = np.hstack([mixture.transform(pca.transform(part)[None]) for pca, mixture, part in each])
        vector, life = _projection(fisher.shape[1]).transform(fisher)[0], min(len(trajectories) / _LIVELY, 1)
        return np.append(vector * np.sqrt(life) / np.linalg.norm(vector), np.sqrt(1 - life)).astype(np.float32)


def still() -> Floats:
    return np.eye(1, LENGTH, LENGTH - 1, np.float32).ravel()


@cache
def shipped() -> Codebook:
    codebook: Codebook = storage.unpack(SHIPPED.read_bytes())
    return codebook


@cache
def _projection(width: int) -> "RandomProjection":
    from rushes.features.reduction import RandomProjection

    return RandomProjection(components=LENGTH - 1, terms=24).fit(np.zeros((1, width), np.float32))


def _parts(trajectories: Floats) -> list[Floats]:
    return np.split(trajectories, np.cumsum(WIDTHS)[:-1], axis=1)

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
_FULL_MOTION_TRAJECTORIES = 40  # With fewer, a stretch is partly still.


@stored("reductions mixtures")
@dataclass(frozen=True)
class Codebook:
    """Holds a PCA to half the width, and a Gaussian mixture, for each of HOG, HOF, MBHx and MBHy."""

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
        """Return the four Fisher vectors, projected to one unit vector whose last entry stands for stillness."""
        if not len(trajectories):
            return still()
        stages = zip(self.reductions, self.mixtures, _parts(trajectories), strict=True)
        fisher = np.hstack([mixture.transform(pca.transform(part)[None]) for pca, mixture, part in stages])
        vector = _projection(fisher.shape[1]).transform(fisher)[0]
        moving = min(len(trajectories) / _FULL_MOTION_TRAJECTORIES, 1)
        return np.append(vector * np.sqrt(moving) / np.linalg.norm(vector), np.sqrt(1 - moving)).astype(np.float32)


def still() -> Floats:
    """Return the vector of a stretch in which nothing moves."""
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

"""Defines the passages by which a video is searched by meaning. A vector is stored as 16-bit floats."""

from dataclasses import dataclass

import numpy as np

from rushes.types.arrays import Floats, Vectors
from rushes.types.stored import stored


@stored("start end text vector")
@dataclass(frozen=True)
class EmbeddedSentence:
    """A sentence or a headline, which a hit may quote and open on."""

    start: float
    end: float
    text: str
    vector: bytes


@stored("source language origin sentences vector")
@dataclass(frozen=True)
class EmbeddedPassage:
    """A few sentences of one track, embedded together. Passages overlap."""

    source: str  # the track's name
    language: str
    origin: str
    sentences: tuple[EmbeddedSentence, ...]
    vector: bytes


@stored("passages model edition")
@dataclass(frozen=True)
class EmbeddedPassages:
    """Holds a video's passages, so that the index can be written again without the model."""

    passages: tuple[EmbeddedPassage, ...] = ()
    model: str = ""
    edition: int = 0  # the number of the latest change to the video's corrections that they have taken in


def packed(vector: Floats) -> bytes:
    return vector.astype("<f2").tobytes()


def unpacked(vector: bytes) -> Vectors:
    return np.frombuffer(vector, "<f2").astype(np.float32)

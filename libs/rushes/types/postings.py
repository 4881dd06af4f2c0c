"""Defines the postings of the inverted file in which keypoints are looked up."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from rushes.types.arrays import Indices
from rushes.types.stored import stored

Cells = NDArray[np.uint16]  # each keypoint's cell of the codebook
Signatures = NDArray[np.uint64]  # each keypoint's Hamming embedding, which places it within its cell

CELLS = 2**16
SHAPE_BITS = 12  # six of angle and six of size
MAX_FRAMES = 2 ** (32 - SHAPE_BITS)  # in one set of postings


@stored("starts signatures owners")
@dataclass(frozen=True)
class Postings:
    """Keypoints in order of cell, at twelve bytes each."""

    starts: NDArray[np.int64]  # the first row of each cell, and then the number of rows
    signatures: Signatures
    owners: NDArray[np.uint32]  # the number of the keypoint's frame, and below it the bits of its shape

    @classmethod
    def from_unsorted(cls, cells: Cells, signatures: Signatures, owners: NDArray[np.uint32]) -> Self:
        order = np.argsort(cells, kind="stable")
        starts = np.append(0, np.cumsum(np.bincount(cells, minlength=CELLS)))
        return cls(starts, signatures[order], owners[order])

    @classmethod
    def merged(cls, parts: Sequence[tuple[Self, Indices]]) -> Self:
        """Merge sets of postings. Each comes with its frames' new numbers, and -1 for a frame that is dropped."""
        columns = []
        for part, numbers in parts:
            frames = numbers[part.owners >> SHAPE_BITS]
            kept = frames >= 0
            cells = np.repeat(np.arange(CELLS, dtype=np.uint16), np.diff(part.starts))
            shapes = part.owners[kept] & (2**SHAPE_BITS - 1)
            owners = frames[kept].astype(np.uint32) << SHAPE_BITS | shapes
            columns.append((cells[kept], part.signatures[kept], owners))
        return cls.from_unsorted(*map(np.concatenate, zip(*columns, strict=True)))

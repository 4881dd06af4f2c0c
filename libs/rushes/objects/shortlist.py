"""Shortlists the frames that may hold an object, by Hamming embedding and weak geometry (Jégou and others, 2008)."""

import numpy as np
from numpy.typing import NDArray

from rushes.objects.codebook import shipped
from rushes.objects.keypoints import Keypoints
from rushes.objects.template import Template
from rushes.types.arrays import Floats, Indices, Mask
from rushes.types.postings import CELLS, SHAPE_BITS, Postings

_PROBES = 4
_MAX_HAMMING_BITS, _SIGMA_BITS = 20, 12  # of 64
_MAX_CELL_RATIO = 12  # times a cell's usual size; only so many of its postings are read
_ANGLE_BINS, _SCALE_BINS = 8, 16


def postings_of(packed: NDArray[np.uint8], frames: Indices) -> Postings:
    """Return the postings of packed keypoints, given the number of each keypoint's frame."""
    cells, signatures = shipped().located(Keypoints.unpacked(packed).descriptors)
    shapes = np.ascontiguousarray(packed[:, :4]).view("<u4")[:, 0] >> (32 - SHAPE_BITS)
    return Postings.from_unsorted(cells[:, 0], signatures[:, 0], frames.astype(np.uint32) << SHAPE_BITS | shapes)


class Probe:
    def __init__(self, template: Template) -> None:
        cells, signatures = shipped().located(template.keypoints.descriptors, _PROBES)
        self._cells, self._signatures = cells.ravel(), signatures.ravel()
        self._angles = np.arctan2(template.frames[:, 1, 0], template.frames[:, 0, 0]) / (2 * np.pi)
        self._sizes = np.log2(np.abs(np.linalg.det(template.frames))) / 2

    def votes(self, postings: Postings, wanted: Mask | None = None) -> tuple[Indices, Floats]:
        """Return keypoint frames, and the most votes that each has for any one turn and scale of the object.

        `wanted` says for each frame whether it is searched. The others get no votes, and crowd out none.
        """
        if wanted is not None and wanted.all():
            wanted = None
        size = len(postings.owners) if wanted is None else round(len(postings.owners) * wanted.mean())
        probes, rows = self._read(postings, wanted, 200 + _MAX_CELL_RATIO * size // CELLS)
        bits = np.bitwise_count(postings.signatures[rows] ^ self._signatures[probes])
        near = np.flatnonzero(bits <= _MAX_HAMMING_BITS)
        query_rows, owners = probes[near] // _PROBES, postings.owners[rows[near]].astype(np.int64)
        weights = np.exp(-((bits[near] / _SIGMA_BITS) ** 2))
        # A keypoint that is like many, as those of a station's logo are, says little of any.
        crowd = np.bincount(query_rows, weights, len(self._sizes))[query_rows] * 2**20 / max(size, 2**20)
        weights /= np.sqrt(1 + crowd)

        turns = ((owners >> 6 & 63) / 64 - self._angles[query_rows]) * _ANGLE_BINS
        octaves = (owners & 63) / 8 - self._sizes[query_rows] + _SCALE_BINS / 2
        frames, places = np.unique(owners >> SHAPE_BITS, return_inverse=True)
        best = np.zeros(len(frames))
        for shift in (0, 0.5):  # so that no cluster is split by the edge of a bin
            bins = (
                np.floor(turns + shift).astype(int) % _ANGLE_BINS * _SCALE_BINS
                + (octaves + shift).astype(int) % _SCALE_BINS
            )
            totals = np.bincount(
                places * _ANGLE_BINS * _SCALE_BINS + bins, weights, len(frames) * _ANGLE_BINS * _SCALE_BINS
            )
            best = np.maximum(best, totals.reshape(len(frames), _ANGLE_BINS * _SCALE_BINS).max(axis=1))
        return frames, best

    def _read(self, postings: Postings, wanted: Mask | None, max_per_cell: int) -> tuple[Indices, Indices]:
        """Return the pairs to compare: the numbers of the probes, and the rows of the postings."""
        sizes = np.diff(postings.starts)
        if wanted is None:
            return _spread(postings.starts[self._cells], sizes[self._cells], max_per_cell)
        cells, cell_of_probe = np.unique(self._cells, return_inverse=True)
        cell_of_row, rows = _spread(postings.starts[cells], sizes[cells], len(postings.owners))
        kept = wanted[postings.owners[rows] >> SHAPE_BITS]
        counts = np.bincount(cell_of_row[kept], minlength=len(cells))
        first = np.cumsum(counts) - counts
        probes, places = _spread(first[cell_of_probe], counts[cell_of_probe], max_per_cell)
        return probes, rows[kept][places]


def _spread(first: Indices, counts: Indices, max_count: int) -> tuple[Indices, Indices]:
    """Return up to `max_count` evenly spaced places in each of some ranges: the ranges' numbers, and the places."""
    read = np.minimum(counts, max_count)
    ranges = np.repeat(np.arange(len(read)), read)
    steps = np.arange(len(ranges)) - np.repeat(np.cumsum(read) - read, read)  # 0, 1, 2... within each range
    return ranges, np.repeat(first, read) + steps * np.repeat(counts // read.clip(1), read)

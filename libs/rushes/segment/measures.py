"""Measures cheaply how each tiny frame differs from those around it. The network sees nothing else.

Change one, and train the network again.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from rushes.types.arrays import Floats, Pixels

REACH = 16  # frames on each side of the one that is measured
_REACHES = (1, 2, 4, 8, REACH)
_CELLS = (6, 8)  # Ranking the cells tells a change everywhere from a caption or a passer-by.
_RANKS = [4, 16, 31, 43]
_BINS = ((0, 255, 8), (88, 168, 5), (88, 168, 5))  # of a histogram: the least, the most and the levels of Y, U and V
# A fixed dither shares a colour between its two nearest levels, so that a flat picture does not jump between bins.
_DITHER = (np.multiply.outer([0.618, 0.755, 0.570], np.arange(576).reshape(18, 32)) % 0.999).astype(np.float32)
_QUADRANT = np.add.outer(np.arange(18) // 9 * 2, np.arange(32) // 16).astype(np.int32)


def measure(frames: Pixels) -> Floats:
    """Return a row of measures for each of the middle n frames of YUV of shape (n + 2 * REACH, 36, 64, 3)."""
    views, count = _Views.of(frames), len(frames) - 2 * REACH

    def at(offset: int) -> _Views:
        return views[REACH + offset : REACH + offset + count]

    now, last = at(0), at(-1)
    columns = [*_frame_measures(now, last), *_pair_measures(last, now), *_motion_residuals(last.luma, now.luma)]
    for reach in _REACHES:
        columns += [*_pair_measures(at(-reach), at(reach)), *_triple_measures(at(-reach), now, at(reach))]
    return np.vstack([column.T for column in columns], dtype=np.float32).T


@dataclass(frozen=True)
class _Views:
    """Ways of looking at a run of frames. The first axis of each is time."""

    luma: Floats  # 18x32
    rough: Floats  # 9x16 luma
    chroma: Floats  # 9x16
    detail: Floats  # 36x64: what a blur takes away
    texture: Floats  # the strength of that detail in each cell
    colours: Floats  # square roots of a histogram
    local_colours: Floats  # the same, for each quadrant
    brightness: Floats
    contrast: Floats

    @classmethod
    def of(cls, frames: Pixels) -> "_Views":
        small = _shrink(frames, 18, 32).astype(np.float32)
        full = frames[..., 0].astype(np.float32)
        detail = full - np.stack([cv2.blur(picture, (3, 3)) for picture in full])
        luma, rough, counts = small[..., 0].copy(), _shrink(small, 9, 16), _histograms(small)
        return cls(
            luma=luma,
            rough=rough[..., 0].copy(),
            chroma=rough[..., 1:] - 128,
            detail=detail,
            texture=_cells(np.abs(detail)) + 0.1,
            colours=np.sqrt(counts.mean(axis=1)),
            local_colours=np.sqrt(counts),
            brightness=luma.mean(axis=(1, 2)),
            contrast=luma.std(axis=(1, 2)) + 0.5,
        )

    def __getitem__(self, frames: slice) -> "_Views":
        return _Views(*(view[frames] for view in vars(self).values()))


def _frame_measures(now: _Views, last: _Views) -> Iterator[Floats]:
    """Yield the measures of a frame itself, and of how and where it differs from the one before."""
    yield from (now.brightness / 255, np.log(now.contrast), np.log(now.texture.mean(axis=1)))
    yield np.log1p(np.abs(now.chroma).mean(axis=(1, 2, 3)))
    yield np.arcsinh(now.brightness - last.brightness)
    yield np.arcsinh(50 * np.log(now.contrast / last.contrast))
    yield np.arcsinh(50 * np.log(now.texture / last.texture).mean(axis=1))
    # Where the picture changes. In a wipe that is a narrow place, and moves steadily.
    change = _cells(np.abs(now.luma - last.luma)) ** 2 + 0.01
    change /= change.sum(axis=1, keepdims=True)
    for axis in np.meshgrid(*(np.linspace(-1, 1, cells) for cells in _CELLS), indexing="ij"):
        middle = change @ axis.ravel()
        yield middle
        yield change @ axis.ravel() ** 2 - middle**2


def _pair_measures(old: _Views, new: _Views) -> Iterator[Floats]:
    """Yield how unlike two pictures are, by measures that light, motion and captions each upset differently."""
    change = _cells(np.abs(new.luma - old.luma))
    yield np.log(_ranked(change) + 0.2)
    yield np.log(change.mean(axis=1) + 0.1)
    yield np.log(np.abs(new.chroma - old.chroma).mean(axis=(1, 2, 3)) + 0.05)
    yield _cosine(old.luma - old.brightness[:, None, None], new.luma - new.brightness[:, None, None])
    yield _cosine(old.detail, new.detail)
    yield np.log(np.abs(np.log(new.texture / old.texture)).mean(axis=1) + 0.01)
    yield np.log(1.002 - _cosine(old.colours, new.colours, floor=0))
    yield np.log(1.002 - _cosine(old.local_colours, new.local_colours, floor=0))
    relit = (old.rough - old.brightness[:, None, None]) * (new.contrast / old.contrast)[:, None, None]
    yield from _motion_residuals(np.clip(relit + new.brightness[:, None, None], 0, 255), new.rough)


def _motion_residuals(old: Floats, new: Floats) -> Iterator[Floats]:
    """Yield what is left of a change when each 3x4 block, and when the whole picture, may move by two pixels."""
    count, height, width = new.shape
    # With time as the last axis, every step below works on long rows.
    before, after = (np.ascontiguousarray(np.moveaxis(pictures, 0, -1), np.int16) for pictures in (4 * old, 4 * new))
    padded = before[np.arange(-2, height + 2).clip(0, height - 1)][:, np.arange(-2, width + 2).clip(0, width - 1)]
    shifted = np.moveaxis(sliding_window_view(padded, (height, width), axis=(0, 1)), 2, -1)
    errors = np.abs(np.subtract(shifted, after, order="C")).reshape(25, height // 3, 3, width * count)
    errors = errors.sum(axis=2, dtype=np.int16).reshape(25, -1, 4, count)
    errors = errors[:, :, 0] + errors[:, :, 1] + errors[:, :, 2] + errors[:, :, 3]
    blocks = np.sort(errors.min(axis=0), axis=0)
    for left in (blocks.mean(axis=0), blocks[len(blocks) // 2], errors.mean(axis=1, dtype=np.float32).min(axis=0)):
        yield np.log(left / 48 + 0.2)


def _triple_measures(old: _Views, now: _Views, new: _Views) -> Iterator[Floats]:
    """Yield measures of how a picture lies between two others.

    A dissolve takes two steps the same way, and is flatter than its ends. A wipe's two steps change different places.
    Motion's second step partly undoes its first.
    """
    first, second = now.luma - old.luma, new.luma - now.luma
    yield _cosine(first, second)
    yield _cosine(_cells(first), _cells(second))
    for view in ("detail", "chroma", "local_colours"):
        a, b, c = (getattr(views, view) for views in (old, now, new))
        yield _cosine(b - a, c - b, floor=1e-5 if view == "local_colours" else 0.05)
    yield _ranked(_cells(first * second) / (_cells(first**2 + second**2) / 2 + 0.5))[:, 1:]
    gone, to_go = _cells(np.abs(first)), _cells(np.abs(second))
    path = (gone + to_go).mean(axis=1) + 0.1
    yield gone.mean(axis=1) / path
    yield np.abs(first + second).mean(axis=(1, 2)) / path
    yield np.minimum(gone, to_go).mean(axis=1) / path
    dip = np.log(2 * now.texture / (old.texture + new.texture))
    yield np.arcsinh(20 * _ranked(dip)[:, 1:3])
    yield np.arcsinh(20 * dip.mean(axis=1))
    yield np.arcsinh(20 * np.log(2 * now.contrast / (old.contrast + new.contrast)))


def _histograms(pictures: Floats) -> Floats:
    """Return a colour histogram for each quadrant, of shape (n, 4, bins). Each sums to 1."""
    bins = 4 * np.arange(len(pictures), dtype=np.int32)[:, None, None] + _QUADRANT
    for channel, (lowest, highest, levels) in enumerate(_BINS):
        above_lowest = pictures[..., channel].clip(lowest, highest) - lowest
        level = above_lowest * ((levels - 1) / (highest - lowest)) + _DITHER[channel]
        bins = bins * levels + level.astype(np.int32)
    counts = np.bincount(bins.ravel(), minlength=4 * len(pictures) * math.prod(levels for *_, levels in _BINS))
    return counts.reshape(len(pictures), 4, -1).astype(np.float32) / (9 * 16)


def _shrink(pictures: NDArray[Any], height: int, width: int) -> NDArray[Any]:
    """Shrink pictures by averaging whole blocks, which lets them go through OpenCV as one tall strip."""
    strip = pictures.reshape(-1, *pictures.shape[2:])
    small = cv2.resize(strip, (width, len(pictures) * height), interpolation=cv2.INTER_AREA)
    return small.reshape(len(pictures), height, width, *pictures.shape[3:])


def _cells(pictures: Floats) -> Floats:
    return _shrink(pictures, *_CELLS).reshape(len(pictures), -1)


def _ranked(cells: Floats) -> Floats:
    return np.sort(cells, axis=1)[:, _RANKS]


def _cosine(a: Floats, b: Floats, floor: float = 0.05) -> Floats:
    """Return the cosine between rows. It tends to 0 where either's mean square is under `floor`, and so only noise."""
    a, b = a.reshape(len(a), -1), b.reshape(len(b), -1)
    noise = floor * a.shape[1]
    cosine: Floats = np.vecdot(a, b) / np.sqrt((np.vecdot(a, a) + noise) * (np.vecdot(b, b) + noise))
    return cosine

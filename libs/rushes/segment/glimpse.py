"""Tiny copies of frames, on which every decision about shots and keyframes is made."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from rushes.media.reel import Frame, Pixels

_SAMPLED = (192, 108)
_TINY = (64, 36)
_CANDIDATE_EVERY = 0.2  # seconds
_STILL = 8  # distance, for one pixel
_BLACK = np.array([[0, 104, 104], [32, 152, 152]], float)  # least and most YUV; video black is (16, 128, 128)
_LIT_SHARE = 0.012  # A station logo on black lights less of the picture than this.


@dataclass(frozen=True)
class Candidate:
    """A frame that is kept whole in case it becomes a keyframe."""

    frame: Frame
    sharpness: float
    doubtful: bool = False  # may be part of a transition


@dataclass(frozen=True)
class Glimpse:
    time: float
    pixels: Pixels  # YUV, shape (36, 64, 3)
    change: float  # distance from the frame before
    black: bool
    candidate: Candidate | None


def distance(a: Pixels, b: Pixels) -> float:
    """The mean over the picture of |ΔY| + |ΔU| + |ΔV|."""
    return cv2.norm(a, b, cv2.NORM_L1) * 3 / a.size


def likeness(a: Pixels, b: Pixels) -> float:
    """The correlation of two pictures' luma: near 1 when only the light differs, 0 if either is flat.

    Banners, logos and letterbox bars outlast a transition, so where most pixels change the rest are left out.
    """
    changed = cv2.absdiff(a, b).sum(axis=2) > _STILL
    region = changed if changed.mean() > 0.5 else np.ones_like(changed)
    x, y = a[..., 0][region].astype(np.float32), b[..., 0][region].astype(np.float32)
    x -= x.mean()
    y -= y.mean()
    return float(x @ y / (np.sqrt((x @ x) * (y @ y)) + 4 * x.size))


def glimpses(frames: Iterable[Frame]) -> Iterator[Glimpse]:
    """Shrinks each frame. Keeps five a second whole, and any that may open a shot, so memory stays small."""
    last: Glimpse | None = None
    next_candidate = 0.0
    for frame in frames:
        sampled = frame.yuv(*_SAMPLED)
        pixels = np.asarray(cv2.resize(sampled, _TINY, interpolation=cv2.INTER_AREA), np.uint8)
        change = distance(pixels, last.pixels) if last else 0.0
        black = _is_black(pixels)
        candidate = None
        jumps = last is not None and (last.black or change > 1.5 * last.change + 4)
        if not black and (jumps or frame.time >= next_candidate):
            candidate = Candidate(frame, _sharpness(sampled))
            next_candidate = frame.time + _CANDIDATE_EVERY - 1e-3
        last = Glimpse(frame.time, pixels, change, black, candidate)
        yield last


def _is_black(pixels: Pixels) -> bool:
    unlit = cv2.countNonZero(cv2.inRange(pixels, *_BLACK))
    return unlit > (1 - _LIT_SHARE) * _TINY[0] * _TINY[1]


def _sharpness(pixels: Pixels) -> float:
    _, deviation = cv2.meanStdDev(cv2.Laplacian(cv2.extractChannel(pixels, 0), cv2.CV_16S))
    return float(deviation[0, 0])

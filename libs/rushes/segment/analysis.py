"""Makes the tiny copies of frames on which every decision about shots and keyframes is made."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from rushes.media.source import Frame
from rushes.segment.patterns import Lettering, find_lettering, is_bars, is_black
from rushes.types.arrays import Pixels

_SAMPLED_SIZE = (192, 108)
_TINY_SIZE = (64, 36)
_CANDIDATE_EVERY = 0.2  # seconds


@dataclass(frozen=True)
class Candidate:
    """A frame that is kept whole in case it becomes a keyframe."""

    frame: Frame
    sharpness: float
    lettering: Lettering | None
    doubtful: bool = False  # may be lit by a flash, or part of a transition


@dataclass(frozen=True)
class AnalysisFrame:
    time: float
    lost: float  # seconds of damage just before it
    pixels: Pixels  # YUV, shape (36, 64, 3)
    black: bool
    bars: bool
    candidate: Candidate | None  # never black or bars


def distance(a: Pixels, b: Pixels) -> float:
    """Return the mean over the picture of |ΔY| + |ΔU| + |ΔV|."""
    return cv2.norm(a, b, cv2.NORM_L1) * 3 / a.size


def analysis_frames(frames: Iterable[Frame]) -> Iterator[AnalysisFrame]:
    """Yield a tiny copy of each frame. Only five a second, and any that may open a shot, are also kept whole."""
    last: AnalysisFrame | None = None
    next_candidate = change = 0.0
    for frame in frames:
        sampled = frame.yuv(*_SAMPLED_SIZE)
        pixels = np.asarray(cv2.resize(sampled, _TINY_SIZE, interpolation=cv2.INTER_AREA), np.uint8)
        last_change, change = change, distance(pixels, last.pixels) if last else 0.0
        black, bars, candidate = is_black(pixels), is_bars(pixels), None
        jumps = last is not None and (last.black or last.bars or change > 1.5 * last_change + 4)
        if not (black or bars) and (jumps or frame.time >= next_candidate):
            candidate = Candidate(frame.kept(), _sharpness(sampled), find_lettering(sampled))
            next_candidate = frame.time + _CANDIDATE_EVERY - 1e-3
        last = AnalysisFrame(frame.time, frame.lost, pixels, black, bars, candidate)
        yield last


def _sharpness(pixels: Pixels) -> float:
    _, deviation = cv2.meanStdDev(cv2.Laplacian(cv2.extractChannel(pixels, 0), cv2.CV_16S))
    return float(deviation[0, 0])

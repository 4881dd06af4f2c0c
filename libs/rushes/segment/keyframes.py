"""Picks the frames that stand for a shot: the sharpest of its opening, and more as the picture changes."""

from collections import deque

from rushes.media.source import Frame
from rushes.segment.analysis import AnalysisFrame, distance
from rushes.types.arrays import Pixels

_SEARCH_SECONDS = 1.5  # over which the sharpest frame is sought
_MIN_GAP_SECONDS = 4.0  # between keyframes
_EDGE_SECONDS = 0.15  # at each end of a shot, which may hold the unseen tail of a transition
_NEW_VIEW_DISTANCE = 30.0  # from recent keyframes
_HALVING_SECONDS = 20.0  # after which half of that distance is enough
_NOISE_DISTANCE = 3.0


class KeyframePicker:
    """Picks the keyframes of one shot. Offer it every steady frame in order, then close it."""

    def __init__(self) -> None:
        self._start: float | None = None
        self._waiting: AnalysisFrame | None = None
        self._search_ends: float | None = None
        self._best: tuple[tuple[bool, float], Frame, Pixels] | None = None
        self._recent: deque[Pixels] = deque(maxlen=4)
        self._last_time = 0.0

    def offer(self, frame: AnalysisFrame) -> Frame | None:
        """Consider the next frame, and return a keyframe as soon as one is settled."""
        if self._start is None:
            self._start = frame.time
        if frame.candidate is None:
            return None
        # A frame waits for the next, which proves that it was not the last of the shot.
        if self._waiting:
            self._consider(self._waiting, inside=self._waiting.time >= self._start + _EDGE_SECONDS)
        self._waiting = frame
        if self._search_ends is not None and frame.time >= self._search_ends:
            return self._settle()
        return None

    def close(self) -> Frame | None:
        """Return the last keyframe, if one is due. A shot that was offered a candidate has at least one."""
        if self._waiting and not self._recent:
            self._consider(self._waiting, inside=False)
        return self._settle()

    def _consider(self, frame: AnalysisFrame, *, inside: bool) -> None:
        if frame.candidate is None or not self._is_new(frame):
            return
        if self._search_ends is None:
            self._search_ends = frame.time + _SEARCH_SECONDS
        rank = (inside and not frame.candidate.doubtful, frame.candidate.sharpness)
        if self._best is None or rank > self._best[0]:
            self._best = rank, frame.candidate.frame, frame.pixels

    def _is_new(self, frame: AnalysisFrame) -> bool:
        if not self._recent:
            return True
        since = frame.time - self._last_time
        needed = max(_NEW_VIEW_DISTANCE / (1 + since / _HALVING_SECONDS), _NOISE_DISTANCE)
        return since >= _MIN_GAP_SECONDS and all(distance(frame.pixels, seen) > needed for seen in self._recent)

    def _settle(self) -> Frame | None:
        if self._best is None:
            return None
        _, frame, pixels = self._best
        self._recent.append(pixels)
        self._best, self._search_ends, self._last_time = None, None, frame.time
        return frame

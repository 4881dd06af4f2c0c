"""Picks the frames that stand for a shot: the sharpest of its opening, and more as the picture changes."""

from collections import deque

from rushes.media.source import Frame
from rushes.segment.analysis import AnalysisFrame, distance
from rushes.types.arrays import Pixels

_SEARCH = 1.5  # seconds over which the sharpest frame is sought
_LEAST_GAP = 4.0  # seconds between keyframes
_EDGE = 0.15  # seconds at each end of a shot, which may hold the unseen tail of a transition
_NEW_VIEW = 30.0  # distance from recent keyframes
_PATIENCE = 20.0  # seconds after which half of that distance is enough
_NOISE = 3.0  # distance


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
        """Returns a keyframe as soon as one is settled."""
        if self._start is None:
            self._start = frame.time
        if frame.candidate is None:
            return None
        # A frame waits for the next, which proves that it was not the last of the shot.
        if self._waiting:
            self._weigh(self._waiting, inside=self._waiting.time >= self._start + _EDGE)
        self._waiting = frame
        if self._search_ends is not None and frame.time >= self._search_ends:
            return self._settle()
        return None

    def close(self) -> Frame | None:
        """Returns the last keyframe, if one is due. A shot that was offered a candidate has at least one."""
        if self._waiting and not self._recent:
            self._weigh(self._waiting, inside=False)
        return self._settle()

    def _weigh(self, frame: AnalysisFrame, *, inside: bool) -> None:
        if frame.candidate is None or not self._is_new(frame):
            return
        if self._search_ends is None:
            self._search_ends = frame.time + _SEARCH
        merit = (inside and not frame.candidate.doubtful, frame.candidate.sharpness)
        if self._best is None or merit > self._best[0]:
            self._best = merit, frame.candidate.frame, frame.pixels

    def _is_new(self, frame: AnalysisFrame) -> bool:
        if not self._recent:
            return True
        since = frame.time - self._last_time
        needed = max(_NEW_VIEW / (1 + since / _PATIENCE), _NOISE)
        return since >= _LEAST_GAP and all(distance(frame.pixels, seen) > needed for seen in self._recent)

    def _settle(self) -> Frame | None:
        if self._best is None:
            return None
        _, frame, pixels = self._best
        self._recent.append(pixels)
        self._best, self._search_ends, self._last_time = None, None, frame.time
        return frame

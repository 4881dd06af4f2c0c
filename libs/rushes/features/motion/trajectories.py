"""Follows a dense grid of points through the flow, and describes the volume round each one that moves."""

from collections import deque

import numpy as np

from rushes.features.motion.flow import Flow, Step
from rushes.features.motion.histograms import BINS, Histograms
from rushes.types.arrays import Floats, Pixels

RATE = 12.5  # frames a second
SIDE = 320  # pixels, the longest

_STEPS_PER_CELL = 3
_CELLS = 3  # in a trajectory, which makes 0.72 s, near the paper's 15 frames
_SPACING = 2  # of the grid, at half size
_SIDES = np.array([32, 24, 48, 32, 24, 64, 32, 48], np.float32)  # of the volumes, in turn; the paper's scales
_MAX_TRAJECTORIES = 300  # that start together
_MIN_SIDE = 32  # pixels, of a frame's shorter side
_MIN_TRAVEL = 1.5  # pixels, as a standard deviation
_MAX_STEP = 40.0  # pixels
_MAX_STEP_SHARE = 0.7  # of the whole path

DURATION = (_STEPS_PER_CELL * _CELLS + 1) / RATE  # seconds that a trajectory needs
WIDTHS = [4 * _CELLS * bins for bins in BINS.values()]  # of a descriptor's parts


class Tracker:
    """Extracts trajectories. Give it a shot's grey frames in order, at RATE and no larger than SIDE."""

    def __init__(self) -> None:
        self._flow, self._last = Flow(), np.zeros((0, 0), np.uint8)
        self._steps: deque[tuple[Step, Histograms]] = deque()

    def push(self, frame: Pixels) -> Floats:
        """Return the trajectories that end at this frame, each as a row of HOG, HOF, MBHx and MBHy."""
        before, self._last = self._last, frame
        if before.shape != frame.shape or min(frame.shape) < _MIN_SIDE:
            self._steps.clear()
        else:
            step = self._flow.step(before, frame)
            self._steps.append((step, Histograms(step)))
        if len(self._steps) < _STEPS_PER_CELL * _CELLS:
            return np.zeros((0, sum(WIDTHS)), np.float32)
        steps, histograms = zip(*self._steps, strict=True)
        for _ in range(_STEPS_PER_CELL):
            self._steps.popleft()
        return _describe(follow(steps), histograms)


def follow(steps: tuple[Step, ...]) -> Floats:
    """Return the paths, in shape (steps, n, 2), that stay in view, and move smoothly and not just with the camera."""
    rows, columns = np.nonzero(steps[0].textured[::_SPACING, ::_SPACING])
    path: list[Floats] = [np.stack([columns, rows], axis=1).astype(np.float32) * 2 * _SPACING]
    last, moves = np.subtract(steps[0].picture.shape[::-1], 1), []
    for step in steps:
        x, y = np.rint(path[-1]).astype(np.intp).clip(0, last).T
        path.append(path[-1] + step.flow[y, x])
        moves.append(step.residual[y, x])
    paths, lengths = np.array(path), np.linalg.norm(moves, axis=2)
    inside = ((paths >= 0) & (paths <= last)).all(axis=(0, 2))
    travels = np.cumsum(moves, axis=0).std(axis=0).max(axis=1) > _MIN_TRAVEL
    smooth = lengths.max(axis=0) < np.minimum(_MAX_STEP, _MAX_STEP_SHARE * lengths.sum(axis=0))
    kept = np.flatnonzero(inside & travels & smooth)
    return paths[:-1, kept[np.linspace(0, len(kept) - 1, min(len(kept), _MAX_TRAJECTORIES)).astype(np.intp)]]


def _describe(paths: Floats, histograms: tuple[Histograms, ...]) -> Floats:
    """Describe each path. Each part sums to 1 and is square-rooted, which makes a dot product Hellinger's kernel."""
    count = paths.shape[1]
    sides = np.resize(_SIDES, count)
    along = np.array([frame.quarters(centres, sides) for frame, centres in zip(histograms, paths, strict=True)])
    cells = np.moveaxis(along.reshape(_CELLS, _STEPS_PER_CELL, count, 4, along.shape[-1]).sum(axis=1), 0, 1).clip(0)
    parts = np.split(cells, np.cumsum(list(BINS.values()))[:-1], axis=3)
    flat = (part.reshape(count, width) for part, width in zip(parts, WIDTHS, strict=True))
    return np.hstack([np.sqrt(part / (part.sum(axis=1, keepdims=True) + 1e-6)) for part in flat])

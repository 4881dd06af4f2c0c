"""Marks each frame as part of a shot, the first after a cut, or inside a gradual transition."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import count, groupby, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rushes.segment import measures, network
from rushes.segment.analysis import AnalysisFrame
from rushes.segment.network import FrameRole
from rushes.types.arrays import Floats

BLOCK_FRAMES = 64  # that are worked on at once
REACH = measures.REACH + network.REACH  # frames on each side that bear on a frame's role
_MAX_RUN_FRAMES = 600  # that are judged as one
_DOUBTFUL_PROBABILITY = 0.15  # that a frame is in a transition, from which it is a poor keyframe
_CHANGE_PROBABILITY = 0.4  # from which it joins a run that may be a transition
_GRADUAL_PROBABILITY = 0.7  # which some frame of a gradual transition must reach
_SPLIT_CUT_PROBABILITY = 0.6  # in all, for a cut that falls across two or three frames
_CERTAIN_CUT_PROBABILITY = 0.98


def mark_transitions(
    frames: Iterable[AnalysisFrame], block: int = BLOCK_FRAMES
) -> Iterator[tuple[AnalysisFrame, FrameRole]]:
    """Yield every frame with its role, about a hundred frames after it arrives. A smaller `block` is sooner."""
    waiting: deque[AnalysisFrame] = deque()
    ends = _Ends()

    def pictures() -> Iterator[NDArray[Any]]:
        for frame in frames:
            waiting.append(frame)
            ends.add(frame.pixels)
            yield frame.pixels

    padded = _pad_ends(pictures(), REACH)
    measured = _sliding(measures.measure, padded, measures.REACH, block)
    probabilities = _sliding(network.trained(), measured, network.REACH, block)
    for role in decide(map(ends.corrected, count(), probabilities)):
        yield waiting.popleft(), role


class _Ends:
    """Takes a second look at a change that is found near either end of a video.

    The network is shown the first and last frames held still, so a pan that stops dead there can look like a cut.
    In the second look the video runs on in a mirror, and the motion with it.
    """

    def __init__(self) -> None:
        self._pictures: deque[NDArray[Any]] = deque(maxlen=2 * REACH + BLOCK_FRAMES * 3)
        self._count = 0
        self._mirrored: dict[int, Floats] = {}  # by the number of the frame

    def add(self, picture: NDArray[Any]) -> None:
        self._pictures.append(picture)
        self._count += 1

    def corrected(self, number: int, probabilities: Floats) -> Floats:
        """Return a frame's probabilities. It has fewer than `REACH` frames after it only once all have been added."""
        is_near_an_end = min(number, self._count - 1 - number) < REACH
        # A mirror makes a last shot of one frame look like a flash, so a cut that is beyond doubt stands.
        is_certain = probabilities[FrameRole.CUT] > _CERTAIN_CUT_PROBABILITY
        if is_certain or not (is_near_an_end and _is_changing(probabilities)):
            return probabilities
        if number not in self._mirrored:
            self._look_again(number)
        return (probabilities + self._mirrored[number]) / 2

    def _look_again(self, first: int) -> None:
        """Judge the frames from this one to the end of its stretch, which is the first `REACH` frames or the last."""
        end = min(REACH, self._count) if first < REACH else self._count
        oldest = self._count - len(self._pictures)
        mirrored = np.pad(np.arange(len(self._pictures)), REACH, "reflect")
        around = mirrored[first - oldest : end - oldest + 2 * REACH]
        judged = network.trained()(measures.measure(np.stack(self._pictures)[around]))
        self._mirrored = dict(enumerate(judged, first))


def decide(probabilities: Iterable[Floats]) -> Iterator[FrameRole]:
    """Turn each frame's probabilities into its role. A run of frames that may be a transition is judged whole."""
    for changing, run in groupby(probabilities, _is_changing):
        if changing:
            while part := list(islice(run, _MAX_RUN_FRAMES)):
                yield from _classify_run(np.array(part))
        else:
            for frame in run:
                is_steady = frame[FrameRole.STEADY] > 1 - _DOUBTFUL_PROBABILITY
                yield FrameRole.STEADY if is_steady else FrameRole.DOUBTFUL


def _is_changing(probabilities: Floats) -> bool:
    return bool(probabilities[FrameRole.STEADY] + probabilities[FrameRole.DOUBTFUL] < 1 - _CHANGE_PROBABILITY)


def _classify_run(run: Floats) -> list[FrameRole]:
    cut, mixed = run[:, FrameRole.CUT], run[:, FrameRole.DISSOLVE :]
    if mixed.sum() > max(float(cut.sum()), 1) and (cut + mixed.sum(axis=1)).max() > _GRADUAL_PROBABILITY:
        return [FrameRole(FrameRole.DISSOLVE + int(mixed.sum(axis=0).argmax()))] * len(run)
    roles = [FrameRole.CUT if probability > 0.5 else FrameRole.DOUBTFUL for probability in cut]
    if FrameRole.CUT not in roles and len(run) <= 3 and run[:, FrameRole.CUT :].sum() > _SPLIT_CUT_PROBABILITY:
        roles[(cut + mixed.sum(axis=1)).argmax()] = FrameRole.CUT
    return roles


def _pad_ends(items: Iterator[NDArray[Any]], copies: int) -> Iterator[NDArray[Any]]:
    """Yield the items, with so many more `copies` of the first and of the last."""
    item = None
    for number, item in enumerate(items):
        yield from [item] * (1 if number else 1 + copies)
    yield from [] if item is None else [item] * copies


def _sliding(
    work: Callable[[NDArray[Any]], Floats], items: Iterator[NDArray[Any]], reach: int, size: int
) -> Iterator[Floats]:
    """Apply work that needs `reach` items on each side to a stream, a block at a time."""
    window = list(islice(items, 2 * reach))
    while block := list(islice(items, size)):
        window = window[-2 * reach :] + block
        yield from work(np.stack(window))

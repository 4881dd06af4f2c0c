"""Marks each frame as part of a shot, the first after a cut, or inside a gradual transition."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rushes.segment import measures, network
from rushes.segment.analysis import AnalysisFrame
from rushes.segment.network import FrameRole
from rushes.types.arrays import Floats

_BLOCK_FRAMES = 64  # that are worked on at once
_MAX_RUN_FRAMES = 600  # that are judged as one
_DOUBTFUL_PROBABILITY = 0.15  # that a frame is in a transition, from which it is a poor keyframe
_CHANGE_PROBABILITY = 0.4  # from which it joins a run that may be a transition
_GRADUAL_PROBABILITY = 0.7  # which some frame of a gradual transition must reach
_SPLIT_CUT_PROBABILITY = 0.6  # in all, for a cut that falls across two or three frames


def mark_transitions(frames: Iterable[AnalysisFrame]) -> Iterator[tuple[AnalysisFrame, FrameRole]]:
    """Yield every frame with its role, about a hundred frames after it arrives."""
    waiting: deque[AnalysisFrame] = deque()

    def pictures() -> Iterator[NDArray[Any]]:
        for frame in frames:
            waiting.append(frame)
            yield frame.pixels

    padded = _pad_ends(pictures(), measures.REACH + network.REACH)
    probabilities = _sliding(network.trained(), _sliding(measures.measure, padded, measures.REACH), network.REACH)
    for role in decide(probabilities):
        yield waiting.popleft(), role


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


def _pad_ends(items: Iterator[NDArray[Any]], count: int) -> Iterator[NDArray[Any]]:
    """Yield the items, with `count` more copies of the first and of the last."""
    item = None
    for number, item in enumerate(items):
        yield from [item] * (1 if number else 1 + count)
    yield from [] if item is None else [item] * count


def _sliding(work: Callable[[NDArray[Any]], Floats], items: Iterator[NDArray[Any]], reach: int) -> Iterator[Floats]:
    """Apply work that needs `reach` items on each side to a stream, a block at a time."""
    window = list(islice(items, 2 * reach))
    while block := list(islice(items, _BLOCK_FRAMES)):
        window = window[-2 * reach :] + block
        yield from work(np.stack(window))

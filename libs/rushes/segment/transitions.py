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

_BLOCK = 64  # frames that are worked on at once
_LONGEST = 600  # frames that are judged as one
_POSSIBLE = 0.15  # probabilities that a frame is in a transition
_LIKELY = 0.4
_SURE = 0.7
_CUT = 0.6


def mark_transitions(glimpses: Iterable[AnalysisFrame]) -> Iterator[tuple[AnalysisFrame, FrameRole]]:
    """Marks every frame, about a hundred frames after it arrives."""
    waiting: deque[AnalysisFrame] = deque()

    def pictures() -> Iterator[NDArray[Any]]:
        for glimpse in glimpses:
            waiting.append(glimpse)
            yield glimpse.pixels

    held = _held_at_both_ends(pictures(), measures.REACH + network.REACH)
    verdicts = _sliding(network.trained(), _sliding(measures.measure, held, measures.REACH), network.REACH)
    for mark in decide(verdicts):
        yield waiting.popleft(), mark


def decide(verdicts: Iterable[Floats]) -> Iterator[FrameRole]:
    """Turns each frame's probabilities into its mark. A run of frames that may be a transition is judged whole."""
    for changing, run in groupby(
        verdicts, lambda verdict: verdict[FrameRole.STEADY] + verdict[FrameRole.DOUBTFUL] < 1 - _LIKELY
    ):
        if not changing:
            yield from (
                FrameRole.STEADY if verdict[FrameRole.STEADY] > 1 - _POSSIBLE else FrameRole.DOUBTFUL for verdict in run
            )
        while changing and (part := list(islice(run, _LONGEST))):
            yield from _judge(np.array(part))


def _judge(run: Floats) -> list[FrameRole]:
    cut, mixed = run[:, FrameRole.CUT], run[:, FrameRole.DISSOLVE :]
    if mixed.sum() > max(float(cut.sum()), 1) and (cut + mixed.sum(axis=1)).max() > _SURE:
        return [FrameRole(FrameRole.DISSOLVE + int(mixed.sum(axis=0).argmax()))] * len(run)
    marks = [FrameRole.CUT if chance > 0.5 else FrameRole.DOUBTFUL for chance in cut]
    if FrameRole.CUT not in marks and len(run) <= 3 and run[:, FrameRole.CUT :].sum() > _CUT:  # a cut across two fields
        marks[(cut + mixed.sum(axis=1)).argmax()] = FrameRole.CUT
    return marks


def _held_at_both_ends(items: Iterator[NDArray[Any]], count: int) -> Iterator[NDArray[Any]]:
    item = None
    for number, item in enumerate(items):
        yield from [item] * (1 if number else 1 + count)
    yield from [] if item is None else [item] * count


def _sliding(work: Callable[[NDArray[Any]], Floats], items: Iterator[NDArray[Any]], reach: int) -> Iterator[Floats]:
    """Applies work that needs `reach` items on each side to a stream, a block at a time."""
    window = list(islice(items, 2 * reach))
    while block := list(islice(items, _BLOCK)):
        window = window[-2 * reach :] + block
        yield from work(np.stack(window))

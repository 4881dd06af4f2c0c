"""Works out what the labelled ranges say of each keyframe."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from rushes.detect.labels import LabelledRange, refuse
from rushes.learn.arrays import evenly
from rushes.text import fold
from rushes.types.arrays import Floats, Indices

_MAX_PER_VIDEO = 2000  # keyframes; leaving a video out costs the cube of this


@dataclass(frozen=True, slots=True)
class Keyframe:
    video_id: str
    time: float
    start: float  # of its shot
    end: float
    name: str
    passage: str  # its chunk
    passage_size: int  # keyframes


Answers = dict[Keyframe, dict[str, LabelledRange]]  # by folded concept, the label that decides it


def answer(
    spans: Sequence[LabelledRange], footage: Mapping[str, Sequence[Keyframe]]
) -> tuple[Answers, list[LabelledRange]]:
    """Return each keyframe's labels, and the positive labels that cover no keyframe.

    Of the labels of one concept that cover a keyframe, the shortest decides.
    """
    answers: Answers = defaultdict(dict)
    times = {
        video: np.array([(keyframe.time, keyframe.start, keyframe.end) for keyframe in keyframes])
        for video, keyframes in footage.items()
    }
    problems, blank = {}, []
    for label in sorted(spans, key=lambda label: label.length):
        rows = _covered(label, times[label.video_id].reshape(-1, 3))
        if not len(rows) and not label.absent:
            blank.append(label)
        for row in rows:
            first = answers[footage[label.video_id][row]].setdefault(fold(label.concept), label)
            if label.concept and first.absent != label.absent and first.length == label.length:
                problems[label] = f"{label.origin}: it says the opposite of {first.origin}. Keep one."
    refuse(list(problems.values()))
    return answers, blank


def _covered(label: LabelledRange, times: Floats) -> Indices:
    """Return the keyframes inside a range; or, if it falls between them, the nearest of the shot that it is most in."""
    time, start, end = times.T
    inside = np.arange(*np.searchsorted(time, [label.start - 1e-4, label.end - 1e-4]))
    if len(inside) or not len(time):
        return inside
    if label.start == label.end:
        return np.flatnonzero((start <= label.start + 1e-3) & (label.start + 1e-3 < end))
    overlap = np.minimum(end, label.end) - np.maximum(start, label.start)
    nearest = np.lexsort((np.abs(time - label.start), -overlap))[:1]
    return np.asarray(nearest[overlap[nearest] > 0])


def thinned(keyframes: Sequence[Keyframe], answers: Answers) -> list[Keyframe]:
    """Return one video's labelled keyframes. If they are too many, the commonest answers are thinned out first."""
    by_answer = defaultdict(list)
    for keyframe in filter(answers.__contains__, keyframes):
        by_answer[frozenset((name, label.absent) for name, label in answers[keyframe].items())].append(keyframe)
    kept: list[Keyframe] = []
    for done, group in enumerate(sorted(by_answer.values(), key=len)):
        share = max((_MAX_PER_VIDEO - len(kept)) // (len(by_answer) - done), 1)
        kept += [group[index] for index in evenly(len(group), share)]
    return kept

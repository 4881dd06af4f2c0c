"""Joins a detector's new marks to its earlier ones, and lets them overrule its scores."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from rushes.detect.labels import LabelledRange
from rushes.text import fold
from rushes.types.arrays import Floats, Indices
from rushes.types.hits import KeyframeRecord
from rushes.types.stored import stored

_SLACK_SECONDS = 1e-3  # An address gives times to the millisecond.


@stored("name added removed")
@dataclass(frozen=True)
class LabelChange:
    """Labels to add to a detector, and to take from it. They are laid over whatever it has when their turn comes."""

    name: str
    added: tuple[LabelledRange, ...]
    removed: tuple[LabelledRange, ...]

    def applied_to(self, earlier: Iterable[LabelledRange]) -> list[LabelledRange]:
        """Return the detector's labels after the change. A new label takes the place of any of the same moment."""
        by_video = grouped_by_video(earlier)
        for gone in self.removed:
            by_video[gone.video_id] = [label for label in by_video[gone.video_id] if not _has_range(label, gone)]
        for new in self.added:
            kept = [label for label in by_video[new.video_id] if not _is_superseded(label, new)]
            by_video[new.video_id] = [*kept, new]
        return [replace(label, concept=self.name) for labels in by_video.values() for label in labels]


def grouped_by_video(labels: Iterable[LabelledRange]) -> defaultdict[str, list[LabelledRange]]:
    by_video = defaultdict(list)
    for label in labels:
        by_video[label.video_id].append(label)
    return by_video


def labels_of_one(name: str, spans: Sequence[LabelledRange], *, exhaustive: bool) -> list[LabelledRange]:
    """Return the labels that would train one of a training's detectors in the same way by itself."""
    its_labels = [span for span in spans if fold(span.concept) == fold(name)]
    by_video = {video_id: _SortedLabels(labels) for video_id, labels in grouped_by_video(its_labels).items()}
    negatives = []
    for span in spans:
        rivals = by_video[span.video_id].overlapping(span) if span.video_id in by_video else ()
        if not span.concept:
            is_negative = all(rival.length != span.length for rival in rivals)
        else:  # A label of this very detector is its own rival.
            is_negative = exhaustive and not span.absent and not any(rivals)
        if is_negative:
            negatives.append(replace(span, concept=name, absent=True, near=False))
    distinct = {(label.video_id, label.start, label.end): label for label in (*negatives, *its_labels)}
    return list(distinct.values())


def overlaps(label: LabelledRange, start: float, end: float) -> bool:
    """Return whether a label has a moment in common with a range of its video. Either may be a single moment."""
    first = max(label.start, start) + _SLACK_SECONDS
    label_end = max(label.end, label.start + 2 * _SLACK_SECONDS)
    return first < min(label_end, max(end, start + 2 * _SLACK_SECONDS))


def overruled(
    scores: Floats,
    names: Sequence[str],
    labels: Iterable[LabelledRange],
    covered: Callable[[LabelledRange], Indices],
    *,
    wrong: float,
    least_right: float,
) -> Floats:
    """Return one video's scores, of shape (samples, names), as its labels overrule them.

    `covered` gives the samples that a label covers. As in a training, the shortest label decides.
    """
    column_of = {fold(name): column for column, name in enumerate(names)}
    result = scores.copy()
    for label in sorted(labels, key=lambda label: (-label.length, bool(label.concept))):
        rows = covered(label)
        if not label.concept:
            result[rows] = wrong
            continue
        column = column_of.get(fold(label.concept))
        if column is not None:  # A detector is not trained if all of its videos have gone.
            result[rows, column] = wrong if label.absent else np.maximum(scores[rows, column], least_right)
    return result


def keyframe_finder(keyframes: Sequence[KeyframeRecord]) -> Callable[[LabelledRange], Indices]:
    """Return what finds the keyframes that a label covers, among some of one video's."""
    times, starts, ends = np.array([(keyframe.time, keyframe.start, keyframe.end) for keyframe in keyframes]).T

    def covered(label: LabelledRange) -> Indices:
        inside = np.flatnonzero((label.start - _SLACK_SECONDS <= times) & (times < label.end - _SLACK_SECONDS))
        if len(inside):
            return inside
        middle = (label.start + label.end) / 2 + _SLACK_SECONDS
        in_shot = np.flatnonzero((starts <= middle) & (middle < ends))
        return in_shot[np.argsort(np.abs(times[in_shot] - middle))[:1]] if label.length else in_shot

    return covered


class _SortedLabels:
    """Holds some labels of one video, and finds those that overlap a range without looking at them all."""

    def __init__(self, labels: Iterable[LabelledRange]) -> None:
        self._labels = sorted(labels, key=lambda label: label.start)
        self._starts = [label.start for label in self._labels]
        self._latest_ends = list(accumulate((label.end for label in self._labels), max))

    def overlapping(self, span: LabelledRange) -> Iterator[LabelledRange]:
        first = bisect_left(self._latest_ends, span.start - 2 * _SLACK_SECONDS)
        end = bisect_right(self._starts, span.end + 2 * _SLACK_SECONDS)
        for place in range(first, end):
            if overlaps(self._labels[place], span.start, span.end):
                yield self._labels[place]


def _has_range(label: LabelledRange, other: LabelledRange) -> bool:
    return max(abs(label.start - other.start), abs(label.end - other.end)) <= _SLACK_SECONDS


def _is_superseded(old: LabelledRange, new: LabelledRange) -> bool:
    """Return whether two labels are of the same moment. Otherwise both stand, and the shorter decides its own range."""
    if not overlaps(old, new.start, new.end):
        return False
    if old.length in (0, new.length) and (old.absent, old.near) != (new.absent, new.near):
        return True
    shared = min(old.end, new.end) - max(old.start, new.start)
    if new.absent and not old.absent and 2 * shared >= old.length:
        return True  # Otherwise a hit that is marked wrong would come back in pieces.
    return 2 * shared >= max(old.length, new.length)

"""Gives each keyframe the framing labels of the part of its shot that it stands for."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from rushes.segment.shots import Shot
from rushes.types.annotations import Annotation, Track
from rushes.types.framing import MOVEMENT_TRACK, SIZE_TRACK, Label, Movement, ShotSize

_KINDS: dict[str, type[Label]] = {SIZE_TRACK: ShotSize, MOVEMENT_TRACK: Movement}


def keyframe_labels(shots: Iterable[Shot], tracks: Sequence[Track]) -> Iterator[tuple[float, dict[Label, float]]]:
    """Yield each keyframe's time, and its score for every label of the tracks that there are: 0 if it lacks it."""
    for shot in shots:
        in_shot = {_KINDS[track.name]: _starting_in(shot, track.annotations) for track in tracks}
        edges = [shot.start, *shot.keyframes[1:], shot.end]
        for time, (start, end) in zip(shot.keyframes, pairwise(edges), strict=False):
            scores: dict[Label, float] = {label: 0.0 for kind in in_shot for label in kind}
            for kind, annotations in in_shot.items():
                for annotation in annotations:
                    if annotation.overlaps(start, end):
                        label = kind(annotation.text)
                        scores[label] = max(scores[label], annotation.score or 1.0)
            yield time, scores


def _starting_in(shot: Shot, annotations: Sequence[Annotation]) -> Sequence[Annotation]:
    first = bisect_left(annotations, shot.start, key=lambda annotation: annotation.start)
    end = bisect_left(annotations, shot.end, key=lambda annotation: annotation.start)
    return annotations[first:end]

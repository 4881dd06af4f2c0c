"""Gathers a training set: the labelled keyframes, and the library's own where negatives are short."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from rushes.detect.answers import Answers, Keyframe, answer, thinned
from rushes.detect.labels import LabelledRange, refuse
from rushes.errors import LimitError
from rushes.learn.arrays import numbered
from rushes.text import fold
from rushes.types.arrays import Floats, Indices, Mask

MIN_SHOTS = 3  # that show a concept
MAX_SAMPLES = 200_000
LIBRARY_SAMPLE = 1500  # keyframes
ONE_VIDEO = "The examples are from one video, so the figures flatter the detector. Label other videos too."

_MAX_ANSWERS = 40_000_000  # keyframes times concepts
_ENOUGH_NEGATIVES = 200  # keyframes; a concept with fewer gets the library's sample too
_BLANK = "covers only black or bars, which have no keyframe, and was passed over."


@dataclass(frozen=True)
class Examples:
    concepts: tuple[str, ...]  # in order of name
    keyframes: Sequence[Keyframe]  # each video's together, in order of time
    labels: Floats  # (keyframes, concepts): 1, 0, or NaN
    drawn: Mask  # the negatives that nobody labelled
    shots: Indices
    groups: Indices  # what validation leaves out together: a video, or if there are too few, a shot
    warnings: Sequence[tuple[str, ...]]  # for each concept

    def count_shots(self, among: Mask) -> int:
        return len(np.unique(self.shots[among]))


def gather(
    spans: Sequence[LabelledRange],
    footage: Mapping[str, Sequence[Keyframe]],
    library: Iterable[Keyframe],
    *,
    exhaustive: bool,
) -> Examples:
    """Return the training set for some labels.

    `footage` has all of each labelled video's keyframes, and `library` is a sample of all that there is. Videos come
    in the order of `footage`, so the order of the labels makes no difference.
    """
    spelling = {fold(label.concept): label.concept for label in reversed(spans) if label.concept}
    column = {name: index for index, name in enumerate(sorted(spelling))}
    answers, blank = answer(spans, footage)
    by_video = {video: thinned(keyframes, answers) for video, keyframes in footage.items()}
    count, limit = sum(map(len, by_video.values())), min(MAX_SAMPLES, _MAX_ANSWERS // len(column))
    if count > limit:
        raise LimitError(f"The labels cover {count:,} keyframes. For so many concepts the limit is {limit:,}.")
    sampled = dict.fromkeys(library)
    for keyframe in sampled:
        by_video.setdefault(keyframe.video_id, []).append(keyframe)
    keyframes: list[Keyframe] = []
    for listed in by_video.values():
        keyframes += sorted(set(listed), key=lambda keyframe: keyframe.time)

    labels = _label_matrix(keyframes, answers, column, exhaustive)
    videos = numbered(keyframe.video_id for keyframe in keyframes)
    shots = numbered((keyframe.video_id, keyframe.start) for keyframe in keyframes)
    drawn = _draw_negatives(labels, shots, np.array([keyframe in sampled for keyframe in keyframes], bool))
    labels[drawn] = 0
    passed_over = {
        name: tuple(f"{label.origin} {_BLANK}" for label in blank if fold(label.concept) == name)[:3] for name in column
    }
    refuse(_shortages(spans, passed_over, labels, shots))

    used = np.flatnonzero(~np.isnan(labels).all(axis=1))
    groups, by_shot = validation_groups(labels[used], videos[used], shots[used])
    warnings = [
        (*passed_over[name], ONE_VIDEO) if by_shot[index] else passed_over[name] for name, index in column.items()
    ]
    concepts = tuple(spelling[name] for name in column)
    return Examples(
        concepts, [keyframes[row] for row in used], labels[used], drawn[used], shots[used], groups, warnings
    )


def _label_matrix(
    keyframes: Sequence[Keyframe], answers: Answers, column: Mapping[str, int], exhaustive: bool
) -> Floats:
    """Return 1, 0 or NaN for each keyframe and concept. A label with no concept is a negative for them all."""
    labels = np.full((len(keyframes), len(column)), np.nan, np.float32)
    for row, keyframe in enumerate(keyframes):
        by_concept = answers.get(keyframe, {})
        if by_concept and (exhaustive or "" in by_concept):
            labels[row] = 0
        for name, label in by_concept.items():
            if name and label.length <= by_concept.get("", label).length:
                labels[row, column[name]] = not label.absent
    return labels


def _draw_negatives(labels: Floats, shots: Indices, sampled: Mask) -> Mask:
    """Return which of the library's sampled keyframes serve as negatives, for the concepts that are short of them."""
    beside_a_positive = np.stack([np.isin(shots, shots[column == 1]) for column in labels.T], axis=1)
    # With few negatives for its positives, whatever is like neither would score near the threshold.
    short = np.sum(labels == 0, axis=0) < np.maximum(_ENOUGH_NEGATIVES, 2 * np.sum(labels == 1, axis=0))
    return np.asarray(np.isnan(labels) & ~beside_a_positive & sampled[:, None] & short)


def _shortages(
    spans: Sequence[LabelledRange], warnings: Mapping[str, Sequence[str]], labels: Floats, shots: Indices
) -> list[str]:
    """Return a message for each concept that has too few examples to be trained."""
    first, problems = {fold(label.concept): label for label in reversed(spans)}, []
    for name, column in zip(warnings, labels.T, strict=True):
        about = f"{first[name].origin}: {first[name].concept!r}"
        count = len(np.unique(shots[column == 1]))
        if count < MIN_SHOTS:
            problems.append(f"{about} has too few examples: {count}. Label at least {MIN_SHOTS} shots that show it.")
            problems += warnings[name]
        elif len(np.unique(shots[column == 0])) < 2:
            problems.append(f"{about} has no negative examples, and the library has nothing else. Index more footage.")
    return problems


def validation_groups(labels: Floats, videos: Indices, shots: Indices) -> tuple[Indices, Mask]:
    """Return each sample's validation group, and which concepts have to be validated by shot.

    A group is a video, unless that holds all of a concept's positives or negatives: leaving it out would leave nothing
    to learn from.
    """
    split, by_shot = np.zeros(len(labels), bool), np.zeros(labels.shape[1], bool)
    for concept, column in enumerate(labels.T):
        for holding in (np.unique(videos[column == side]) for side in (0, 1)):
            if len(holding) == 1:
                split |= videos == holding[0]
                by_shot[concept] = True
    return np.where(split, -1 - shots, videos), by_shot

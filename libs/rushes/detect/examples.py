"""A training set: the labelled keyframes, and the library's own where negatives are short."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from rushes.detect.answers import Keyframe, answer, thinned
from rushes.detect.labels import LabelledRange, refuse
from rushes.errors import LimitError
from rushes.learn.arrays import numbered
from rushes.text import fold
from rushes.types.arrays import Floats, Indices, Mask

LEAST_SHOTS = 3  # that show a concept
MOST_SAMPLES = 200_000
LIBRARY_SAMPLE = 1500  # keyframes
ONE_VIDEO = "The examples are from one video, so the AP flatters the detector. Label other videos too."

_MOST_ANSWERS = 40_000_000  # keyframes times concepts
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
    """`footage` has all of each labelled video's keyframes; `library` is a sample of all that there is.

    Videos come in the order of `footage`, so the order of the labels makes no difference.
    """
    named = {fold(one.concept): one.concept for one in reversed(spans) if one.concept}
    column = {name: place for place, name in enumerate(sorted(named))}
    answers, blank = answer(spans, footage)
    listed = {video: thinned(own, answers) for video, own in footage.items()}
    count, most = sum(map(len, listed.values())), min(MOST_SAMPLES, _MOST_ANSWERS // len(column))
    if count > most:
        raise LimitError(f"The labels cover {count:,} keyframes. For so many concepts the limit is {most:,}.")
    sampled = dict.fromkeys(library)
    for keyframe in sampled:
        listed.setdefault(keyframe.video_id, []).append(keyframe)
    keyframes = [one for own in listed.values() for one in sorted(set(own), key=lambda one: one.time)]

    labels = np.full((len(keyframes), len(column)), np.nan, np.float32)
    for row, said in enumerate(answers.get(keyframe, {}) for keyframe in keyframes):
        if said and (exhaustive or "" in said):
            labels[row] = 0
        for name, label in said.items():
            if name and label.length <= said.get("", label).length:
                labels[row, column[name]] = not label.absent

    videos = numbered(one.video_id for one in keyframes)
    shots = numbered((one.video_id, one.start) for one in keyframes)
    beside_a_positive = np.stack([np.isin(shots, shots[own == 1]) for own in labels.T], axis=1)
    drawn = np.isnan(labels) & ~beside_a_positive & np.array([one in sampled for one in keyframes], bool)[:, None]
    # With few negatives for its positives, whatever is like neither would score near the bar.
    drawn &= np.sum(labels == 0, axis=0) < np.maximum(_ENOUGH_NEGATIVES, 2 * np.sum(labels == 1, axis=0))
    labels[drawn] = 0
    unseen = [tuple(f"{one.origin} {_BLANK}" for one in blank if fold(one.concept) == name)[:3] for name in column]
    refuse(_shortages(spans, dict(zip(column, unseen, strict=True)), labels, shots))

    used = np.flatnonzero(~np.isnan(labels).all(axis=1))
    groups, by_shot = validation_groups(labels[used], videos[used], shots[used])
    warnings = [(*own, ONE_VIDEO) if split else own for own, split in zip(unseen, by_shot, strict=True)]
    concepts = tuple(named[name] for name in column)
    return Examples(
        concepts, [keyframes[row] for row in used], labels[used], drawn[used], shots[used], groups, warnings
    )


def _shortages(
    spans: Sequence[LabelledRange], warnings: Mapping[str, Sequence[str]], labels: Floats, shots: Indices
) -> list[str]:
    first, problems = {fold(one.concept): one for one in reversed(spans)}, []
    for name, own in zip(warnings, labels.T, strict=True):
        about = f"{first[name].origin}: {first[name].concept!r}"
        if (count := len(np.unique(shots[own == 1]))) < LEAST_SHOTS:
            problems.append(f"{about} has too few examples: {count}. Label at least {LEAST_SHOTS} shots that show it.")
            problems += warnings[name]
        elif len(np.unique(shots[own == 0])) < 2:
            problems.append(f"{about} has no negative examples, and the library has nothing else. Index more footage.")
    return problems


def validation_groups(labels: Floats, videos: Indices, shots: Indices) -> tuple[Indices, Mask]:
    """Leaving out a video that holds all of a concept's positives, or negatives, would leave nothing to learn from."""
    split, by_shot = np.zeros(len(labels), bool), np.zeros(labels.shape[1], bool)
    for concept, own in enumerate(labels.T):
        for holding in (np.unique(videos[own == side]) for side in (0, 1)):
            if len(holding) == 1:
                split |= videos == holding[0]
                by_shot[concept] = True
    return np.where(split, -1 - shots, videos), by_shot

"""A training set for events: windows of the labelled ranges, and the library's own where negatives are short."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from rushes.detect.examples import ONE_VIDEO, validation_groups
from rushes.detect.labels import LabelledRange, refuse
from rushes.errors import LimitError
from rushes.events.representation import Window
from rushes.events.timeline import Timeline
from rushes.learn.arrays import evenly, numbered
from rushes.text import fold
from rushes.types.arrays import Floats, Indices, Mask

LEAST_CLIPS = 3
MOST_WINDOWS = 5000  # that are labelled
LIBRARY_SAMPLE = 800  # windows

_ENOUGH_NEGATIVES = 50  # clips
_MOST_IN_A_CLIP = 8  # windows
_YES, _NO, _NEAR, _UNSAID = 1, 0, 2, -1


@dataclass(frozen=True)
class Examples:
    events: tuple[str, ...]  # in order of name
    windows: Sequence[Window]
    labels: Floats  # (windows, events): 1, 0, or NaN. A near miss is 0.
    near: Mask
    drawn: Mask  # the negatives that nobody labelled
    clips: Indices  # A clip is what one label covers.
    groups: Indices  # what validation leaves out together: a video, or if there are too few, a clip
    warnings: Sequence[tuple[str, ...]]  # for each event

    def count_clips(self, among: Mask) -> int:
        return len(np.unique(self.clips[among]))


def gather(
    spans: Sequence[LabelledRange], footage: Mapping[str, Timeline], library: Sequence[Window], *, exhaustive: bool
) -> Examples:
    """`footage` has each labelled video by its id, but for any that is all black. `library` is a sample of all."""
    first = {fold(span.concept): span for span in reversed(spans) if span.concept}
    column = {name: place for place, name in enumerate(sorted(first))}
    by_video: dict[str, list[LabelledRange]] = {video: [] for video in footage}
    for span in (span for span in spans if span.video_id in footage):
        by_video[span.video_id].append(span)
    said = {footage[video]: _answers(own, footage[video], column, exhaustive) for video, own in by_video.items()}
    clips = [[(timeline, beat) for beat in clip] for timeline, own in said.items() for clip in _clips(timeline, own[1])]
    if len(clips) > MOST_WINDOWS:
        raise LimitError(f"The labels cover {len(clips):,} clips. The limit for events is {MOST_WINDOWS:,}.")
    share = min(_MOST_IN_A_CLIP, MOST_WINDOWS // max(len(clips), 1))
    clips = [[clip[at] for at in evenly(len(clip), share)] for clip in clips]
    listed = {window for clip in clips for window in clip}
    clips += [[window] for window in library if window not in listed]
    windows = [window for clip in clips for window in clip]
    numbers = np.repeat(range(len(clips)), list(map(len, clips)))

    unsaid, sampled = np.full(len(column), _UNSAID), set(library)
    answers = np.array([said[video][0][beat] if video in said else unsaid for video, beat in windows])
    answers = answers.reshape(len(windows), len(column))
    yes, no = ([len(set(numbers[own])) for own in mask.T] for mask in (answers == _YES, np.isin(answers, (_NO, _NEAR))))
    drawn = (answers == _UNSAID) & np.array([window in sampled for window in windows], bool)[:, None]
    drawn &= np.less(no, np.maximum(_ENOUGH_NEGATIVES, np.multiply(2, yes)))
    labels = np.where((answers == _UNSAID) & ~drawn, np.nan, answers == _YES).astype(np.float32)
    refuse([problem for name, at in column.items() if (problem := _shortage(first[name], yes[at], labels[:, at]))])

    used = np.flatnonzero(~np.isnan(labels).all(axis=1))
    videos = numbered(windows[row][0] for row in used)
    groups, by_clip = validation_groups(labels[used], videos, numbers[used])
    return Examples(
        events=tuple(first[name].concept for name in column),
        windows=[windows[row] for row in used],
        labels=labels[used],
        near=(answers == _NEAR)[used],
        drawn=drawn[used],
        clips=numbers[used],
        groups=groups,
        warnings=[(ONE_VIDEO,) if split else () for split in by_clip],
    )


def _answers(
    spans: Sequence[LabelledRange], timeline: Timeline, column: Mapping[str, int], exhaustive: bool
) -> tuple[Indices, Indices]:
    """For each beat and event, what the shortest label that covers it says; and each beat's shortest label."""
    answers, owners = np.full((len(timeline), len(column)), _UNSAID), np.full(len(timeline), -1)
    lengths, deciders = np.full(answers.shape, np.inf), np.zeros_like(answers)
    ordered, problems = sorted(spans, key=lambda span: (-span.length, bool(span.concept), span.start)), []
    for number, span in enumerate(ordered):
        beats, own = timeline.covered(span.start, span.end), column.get(fold(span.concept), slice(None))
        answer = _NEAR if span.near and span.concept else _NO if span.absent or not span.concept else _YES
        if span.concept:
            rivals = beats[(lengths[beats, own] == span.length) & (answers[beats, own] != answer)]
            others = (ordered[at] for at in deciders[rivals, own][:1])
            problems += [f"{span.origin}: it disagrees with {other.origin}. Keep one." for other in others]
        answers[beats, own], owners[beats] = answer, number
        lengths[beats, own], deciders[beats, own] = span.length if span.concept else np.inf, number
    refuse(problems)
    if exhaustive:
        answers[(owners >= 0)[:, None] & (answers == _UNSAID)] = _NO
    return answers, owners


def _clips(timeline: Timeline, owners: Indices) -> list[Indices]:
    """The windows of each label. One that covers many shots, such as a whole programme, is a clip for each minute."""
    found = []
    for owner in dict.fromkeys(owners[owners >= 0].tolist()):
        beats = timeline.spaced(np.flatnonzero(owners == owner))
        minutes = (timeline.starts[beats] - timeline.starts[beats[0]]) // 60
        found += np.split(beats, 1 + np.flatnonzero(np.diff(minutes)))
    return found


def _shortage(first: LabelledRange, positives: int, labels: Floats) -> str | None:
    about = f"{first.origin}: {first.concept!r}"
    if positives < LEAST_CLIPS:
        advice = f"Label at least {LEAST_CLIPS} clips that show it, and are not black or bars; or describe it."
        return f"{about} has too few examples: {positives}. {advice}"
    if np.sum(labels == 0) < 2:
        return f"{about} has no negative examples, and the library has nothing else. Index more footage."
    return None

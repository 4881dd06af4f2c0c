"""Gathers an event's examples: windows of the labelled ranges, and the library's own where negatives are short."""

from collections import defaultdict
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

MIN_CLIPS = 3
MAX_WINDOWS = 5000  # that are labelled
LIBRARY_SAMPLE = 800  # windows

_ENOUGH_NEGATIVES = 50  # clips
_MAX_WINDOWS_PER_CLIP = 8
_YES, _NO, _NEAR, _UNLABELLED = 1, 0, 2, -1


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
    """Return the training set for some labels.

    `footage` has each labelled video by its id, but for any that is all black. `library` is a sample of all windows.
    """
    first_label = {fold(span.concept): span for span in reversed(spans) if span.concept}
    column = {name: index for index, name in enumerate(sorted(first_label))}
    by_video = defaultdict(list)
    for span in spans:
        by_video[span.video_id].append(span)
    by_beat: dict[Timeline, Indices] = {}
    labelled: list[list[Window]] = []
    for video, timeline in footage.items():
        by_beat[timeline], owners = _answers(by_video[video], timeline, column, exhaustive)
        labelled += [[(timeline, beat) for beat in clip] for clip in _clips(timeline, owners)]
    windows, clips = _sample_windows(labelled, library)

    unlabelled, sampled = np.full(len(column), _UNLABELLED), set(library)
    answers = np.array([by_beat[timeline][beat] if timeline in by_beat else unlabelled for timeline, beat in windows])
    answers = answers.reshape(len(windows), len(column))
    positives = [len(set(clips[rows])) for rows in (answers == _YES).T]
    negatives = [len(set(clips[rows])) for rows in np.isin(answers, (_NO, _NEAR)).T]
    drawn = (answers == _UNLABELLED) & np.array([window in sampled for window in windows], bool)[:, None]
    drawn &= np.less(negatives, np.maximum(_ENOUGH_NEGATIVES, np.multiply(2, positives)))
    labels = np.where((answers == _UNLABELLED) & ~drawn, np.nan, answers == _YES).astype(np.float32)
    shortages = [_shortage(first_label[name], positives[index], labels[:, index]) for name, index in column.items()]
    refuse([problem for problem in shortages if problem])

    used = np.flatnonzero(~np.isnan(labels).all(axis=1))
    videos = numbered(windows[row][0] for row in used)
    groups, by_clip = validation_groups(labels[used], videos, clips[used])
    return Examples(
        events=tuple(first_label[name].concept for name in column),
        windows=[windows[row] for row in used],
        labels=labels[used],
        near=(answers == _NEAR)[used],
        drawn=drawn[used],
        clips=clips[used],
        groups=groups,
        warnings=[(ONE_VIDEO,) if split else () for split in by_clip],
    )


def _sample_windows(clips: list[list[Window]], library: Sequence[Window]) -> tuple[list[Window], Indices]:
    """Return some windows of each clip and then the library's, with the number of each window's clip."""
    if len(clips) > MAX_WINDOWS:
        raise LimitError(f"The labels cover {len(clips):,} clips. The limit for events is {MAX_WINDOWS:,}.")
    share = min(_MAX_WINDOWS_PER_CLIP, MAX_WINDOWS // max(len(clips), 1))
    clips = [[clip[index] for index in evenly(len(clip), share)] for clip in clips]
    listed = {window for clip in clips for window in clip}
    clips += [[window] for window in library if window not in listed]
    return [window for clip in clips for window in clip], np.repeat(range(len(clips)), list(map(len, clips)))


def _answers(
    spans: Sequence[LabelledRange], timeline: Timeline, column: Mapping[str, int], exhaustive: bool
) -> tuple[Indices, Indices]:
    """Return what the shortest covering label says of each beat and event, and each beat's shortest label."""
    answers, owners = np.full((len(timeline), len(column)), _UNLABELLED), np.full(len(timeline), -1)
    lengths, deciders = np.full(answers.shape, np.inf), np.zeros_like(answers)
    ordered, problems = sorted(spans, key=lambda span: (-span.length, bool(span.concept), span.start)), []
    for number, span in enumerate(ordered):
        beats, events = timeline.covered(span.start, span.end), column.get(fold(span.concept), slice(None))
        answer = _NEAR if span.near and span.concept else _NO if span.absent or not span.concept else _YES
        if span.concept:
            rivals = beats[(lengths[beats, events] == span.length) & (answers[beats, events] != answer)]
            others = (ordered[index] for index in deciders[rivals, events][:1])
            problems += [f"{span.origin}: it disagrees with {other.origin}. Keep one." for other in others]
        answers[beats, events], owners[beats] = answer, number
        lengths[beats, events], deciders[beats, events] = span.length if span.concept else np.inf, number
    refuse(problems)
    if exhaustive:
        answers[(owners >= 0)[:, None] & (answers == _UNLABELLED)] = _NO
    return answers, owners


def _clips(timeline: Timeline, owners: Indices) -> list[Indices]:
    """Return each label's windows. A label of many shots, such as a whole programme, gives a clip for each minute."""
    clips = []
    for owner in dict.fromkeys(owners[owners >= 0].tolist()):
        beats = timeline.spaced(np.flatnonzero(owners == owner))
        minutes = (timeline.starts[beats] - timeline.starts[beats[0]]) // 60
        clips += np.split(beats, 1 + np.flatnonzero(np.diff(minutes)))
    return clips


def _shortage(first: LabelledRange, positives: int, labels: Floats) -> str | None:
    about = f"{first.origin}: {first.concept!r}"
    if positives < MIN_CLIPS:
        advice = f"Label at least {MIN_CLIPS} clips that show it, and are not black or bars; or describe it."
        return f"{about} has too few examples: {positives}. {advice}"
    if np.sum(labels == 0) < 2:
        return f"{about} has no negative examples, and the library has nothing else. Index more footage."
    return None

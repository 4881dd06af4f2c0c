"""Turns the marks that people make on hits into labels, and a detector's labels back into marks."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from rushes.detect.labels import LabelledRange, is_video_id
from rushes.detect.marks import LabelChange, grouped_by_video, overlaps
from rushes.errors import InvalidArgumentError
from rushes.search.query import Leaf
from rushes.store.catalog.records import Video
from rushes.types.detectors import Kind
from rushes.v1 import detectors_pb2 as pb
from rushes_services.api.editing.shots import page_of_shots
from rushes_services.api.scopes import visible_videos
from rushes_services.api.training import specs
from rushes_services.pipeline import teaching
from rushes_services.pipeline.context import AppContext
from rushes_services.platform import limits


def read_marks(app: AppContext, marks: Sequence[pb.Label]) -> tuple[tuple[LabelledRange, ...], list[str]]:
    """Return the ranges of some marks, and a warning if any are of videos that have been deleted since.

    A mark on a hit has its video's id. A path that is not in the library may be a slip, so that is still refused.
    """
    if not marks:
        return (), []
    given = specs.labels_of(marks, "Mark")
    ids = {label.video for label in given if is_video_id(label.video)}
    deleted = ids - {video.id for video in visible_videos(app, list(ids))}
    kept = [label for label in given if label.video not in deleted]
    count = len(given) - len(kept)
    warnings = []
    if count == 1:
        warnings.append("1 mark was left out, since its video is no longer in the library.")
    elif count:
        warnings.append(f"{count:,} marks were left out, since their videos are no longer in the library.")
    return specs.spans(app, kept), warnings


def label_change(app: AppContext, name: str, request: pb.TeachDetectorRequest) -> tuple[LabelChange, list[str]]:
    """Return the change that a request asks for, and warnings of what it had to leave out."""
    for marks in (request.labels, request.removed):
        limits.at_most(limits.PAGE, marks, "The request", "labels")
    added, warnings = read_marks(app, request.labels)
    removed, _ = read_marks(app, request.removed)
    if not (added or removed):
        raise InvalidArgumentError(" ".join([*warnings, "There is nothing to teach. Mark some hits first."]))
    # A moment that was taught is stored as its shot, and one from a table as the moment.
    return LabelChange(name, _as_stored(app, added), removed + _as_stored(app, removed)), warnings


def label_messages(app: AppContext, labels: Sequence[LabelledRange]) -> list[pb.Label]:
    """Return the messages of those labels whose videos the caller can see."""
    videos = {video.id: video for video in visible_videos(app, list({label.video_id for label in labels}))}
    return [
        pb.Label(
            video=label.video_id,
            start=f"{label.start:f}",
            end=f"{label.end:f}" if label.end > label.start else "",
            absent=label.absent,
            near=label.near,
            origin=_place(videos[label.video_id].name, videos[label.video_id], label),
        )
        for label in labels
        if label.video_id in videos
    ]


def earlier_wrong_marks(app: AppContext, leaf: Leaf, new: Sequence[LabelledRange]) -> list[LabelledRange]:
    """Return what the detector that answers a query has been told is wrong, unless a new mark says otherwise.

    New marks bring in shots that look like the right ones, and these must not come back that way.
    """
    kinds = [Kind.CONCEPT, Kind.EVENT] if leaf.kind == "text" else [Kind(leaf.kind)]
    serving = [detector for kind in kinds for detector in app.catalog.detectors_of(kind).active(leaf.words)]
    if not serving or (leaf.kind == "text" and not serving[0].summary.positives):
        return []
    new_by_video = grouped_by_video(new)
    earlier = teaching.labels_of(app, serving[0])
    right_by_video = grouped_by_video(label for label in earlier if not label.absent)
    wrong = []
    for label in earlier:
        shorter = (right for right in right_by_video[label.video_id] if right.length < label.length)
        rivals = chain(new_by_video[label.video_id], shorter)
        if label.absent and not any(overlaps(rival, label.start, label.end) for rival in rivals):
            wrong.append(label)
        if len(wrong) == limits.MARKS:
            break
    return wrong


def _as_stored(app: AppContext, marks: Sequence[LabelledRange]) -> tuple[LabelledRange, ...]:
    """Return marks as a detector keeps them: each with a range, and with its timecode as its origin.

    Every reader can see a message that has an origin, so that does not name the video.
    """
    by_video = grouped_by_video(marks)
    labels: list[LabelledRange] = []
    for video in visible_videos(app, list(by_video)):
        marks_in_it = _with_shots(app, video, by_video[video.id])
        labels += [replace(mark, origin=_place("The mark", video, mark)) for mark in marks_in_it]
    return tuple(labels)


def _with_shots(app: AppContext, video: Video, marks: Sequence[LabelledRange]) -> list[LabelledRange]:
    """Give each mark that has only a moment the range of its shot, so that two marks of one shot are seen as such."""
    has_moments = any(mark.length == 0 for mark in marks)
    shots = page_of_shots(app, video, 0, None)[0] if has_moments and video.serving else []
    ranged = []
    for mark in marks:
        shot = next((shot for shot in shots if mark.length == 0 and overlaps(mark, shot.start, shot.end)), None)
        ranged.append(replace(mark, start=shot.start, end=shot.end) if shot else mark)
    return ranged


def _place(name: str, video: Video, label: LabelledRange) -> str:
    info = video.serving and video.serving.info
    return f"{name} at {info.timecode.at(label.start)}" if info else name

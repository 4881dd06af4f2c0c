"""Tells which of a changed video's hits are new to a saved search.

All of a recent video's hits are, since the catalog knows which of them it has raised. In a video that was there before
the search, only those are new that lie in what the video has gained.
"""

from collections.abc import Collection

from rushes.store.catalog.additions import Addition, AdditionKind
from rushes.store.catalog.search_checks import ChangedVideo
from rushes.types.hits import KeyframeRecord, SegmentHit
from rushes_services.pipeline.stages import SEARCHED_TRACKS, STAGES

_TRACKS_BY_STAGE = {stage.name: {track.name for track in stage.tracks} & set(SEARCHED_TRACKS) for stage in STAGES}
_CONTEXT_SECONDS = 600  # before a recording's gain, in which the first part of "this THEN that" may lie


def may_have_new_hits(video: ChangedVideo) -> bool:
    """Return whether a video is worth searching at all."""
    return video.is_recent or any(gain.kind is AdditionKind.FOOTAGE or _tracks(gain) for gain in video.additions)


def search_from(video: ChangedVideo) -> float:
    """Return the time from which a video must be searched. Only a recording that is running has one above 0."""
    if any(gain.kind is not AdditionKind.FOOTAGE or gain.end is None for gain in video.additions):
        return 0
    return max(min((gain.start for gain in video.additions), default=0) - _CONTEXT_SECONDS, 0)


def is_new(hit: KeyframeRecord, video: ChangedVideo) -> bool:
    return (video.is_recent and not search_from(video)) or is_in_gain(hit, video)


def is_in_gain(hit: KeyframeRecord, video: ChangedVideo) -> bool:
    """Return whether a hit lies in what a video has gained since the last check."""
    return any(_lies_in(SegmentHit.of(hit), addition) for addition in video.additions)


def _lies_in(hit: SegmentHit, addition: Addition) -> bool:
    if addition.kind is AdditionKind.FOOTAGE:
        return _overlaps(hit.start, hit.end, addition)
    tracks = _tracks(addition)
    return any(quote.source in tracks and _overlaps(quote.start, quote.end, addition) for quote in hit.words)


def _tracks(addition: Addition) -> Collection[str]:
    """Return the tracks to which an addition has brought words."""
    if addition.kind is AdditionKind.CORRECTION:
        return SEARCHED_TRACKS
    return _TRACKS_BY_STAGE.get(addition.stage, ())


def _overlaps(start: float, end: float, addition: Addition) -> bool:
    starts_in_time = addition.end is None or start < addition.end
    return starts_in_time and (addition.start == 0 or addition.start < end)  # A photo's hit may have no length.

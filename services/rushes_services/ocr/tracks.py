"""Turns the blocks of text that have been read into tracks."""

from collections.abc import Sequence

from rushes.types.annotations import Annotation, Track, TrackName
from rushes.types.media import MediaInfo
from rushes.types.words import ScreenRole, role_of
from rushes.words.screen.tracking import TextTracker


def display_scale(tracker: TextTracker, info: MediaInfo) -> tuple[float, float]:
    """Return the display pixels in each of the tracker's, across and down."""
    width, height = tracker.frame_size
    return info.width / width, info.height / height


def screen_tracks(blocks: Sequence[Annotation]) -> tuple[Track, ...]:
    """Put furniture on a track of its own, so that nothing takes it for what the video is about."""
    furniture = tuple(block for block in blocks if role_of(block) is ScreenRole.FURNITURE)
    text = tuple(block for block in blocks if role_of(block) is not ScreenRole.FURNITURE)
    tracks = Track(TrackName.SCREEN, text), Track(TrackName.FURNITURE, furniture)
    return tuple(track for track in tracks if track.annotations)

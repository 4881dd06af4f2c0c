"""Fits an export's clips to an edit suite: their handles, their reels, their paths and the words in their markers."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import PurePath

from rushes.errors import InvalidArgumentError
from rushes.export.clips import Clip, Master, mapped
from rushes.store.catalog.records import Video
from rushes.text import fold
from rushes.types.annotations import TrackName, main_tracks
from rushes.v1.exports_pb2 import SuiteOptions
from rushes.words.excerpts import Transcript
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.results import tracks_of
from rushes_services.platform import limits

_MAX_HANDLE_SECONDS = 600
_MAX_MOUNTS = 100
_MAX_SAID_CHARACTERS = 1000


class Suite:
    """What a request and the settings say of the suite."""

    def __init__(self, app: AppContext, options: SuiteOptions) -> None:
        usual = app.settings.export
        self._handles = options.handles if options.HasField("handles") else usual.handles
        self._reel_field = options.reel_field.strip() or usual.reel_field
        self._mounts: Mapping[str, str] = options.paths or usual.paths
        if not (math.isfinite(self._handles) and 0 <= self._handles <= _MAX_HANDLE_SECONDS):
            raise InvalidArgumentError(
                f"Handles are from 0 to {_MAX_HANDLE_SECONDS} seconds, and not {self._handles:g}."
            )
        limits.at_most(limits.NAME, self._reel_field, "The reel's field")
        limits.at_most(_MAX_MOUNTS, self._mounts, "The mapping of paths", "folders")
        for ours, theirs in self._mounts.items():
            limits.at_most(limits.PATH, theirs, "A suite's folder")
            if not (ours.startswith(("/", "s3://")) and theirs):
                raise InvalidArgumentError(
                    f"{ours[:100]!r} cannot be mapped. Map an absolute path, or a bucket, to a folder."
                )

    def linked(self, clips: Sequence[Clip]) -> list[Clip]:
        """Return the clips with the paths and the reels by which the suite knows their masters."""
        masters = {clip.master.id: clip.master for clip in clips}
        fitted = {
            key: replace(master, path=mapped(master.path, self._mounts), chosen_reel=self._reel(master))
            for key, master in masters.items()
        }
        return [replace(clip, master=fitted[clip.master.id]) for clip in clips]

    def with_handles(self, clips: Sequence[Clip]) -> list[Clip]:
        return [clip.with_handles(self._handles) for clip in clips]

    def _reel(self, master: Master) -> str:
        standard = {"house id": master.house_id, "title": master.title, "file": PurePath(master.path).stem}
        name = fold(self._reel_field).replace("_", " ").replace("-", " ")
        own = master.format.reel if name == "reel" else ""
        return master.metadata.value_of(self._reel_field) or standard.get(name, own)


def with_words(app: AppContext, clips: Sequence[Clip], videos: Sequence[Video]) -> list[Clip]:
    """Return the clips with what is said in each: by the transcript, or where there is none by the subtitles."""
    runs = {video.id: video.serving for video in videos}

    @cache
    def transcript(video_id: str) -> Transcript:
        speech = main_tracks(tracks_of(app, runs[video_id], [TrackName.SPEECH]))
        return Transcript(speech or tracks_of(app, runs[video_id], [TrackName.SUBTITLE])[:1])

    worded = []
    for clip in clips:
        said = transcript(clip.master.id).between(clip.start, clip.end, _MAX_SAID_CHARACTERS)
        worded.append(
            clip if clip.name and clip.name in said and len(said) < 2 * len(clip.name) else replace(clip, said=said)
        )
    return worded

"""Finds a recording's segments among the blobs, and what decode sets aside as it follows them."""

import math

from rushes.errors import NotFoundError
from rushes.media.live.reading import Excerpt
from rushes.store.catalog.lifecycle import samples_folder
from rushes.store.catalog.records import Run, Video
from rushes.store.files import media_file
from rushes.types.recordings import Recording
from rushes_services.pipeline import samples
from rushes_services.pipeline.context import AppContext


def live_run_of(video: Video) -> Run | None:
    """Return the live run whose results a video shows, if it shows any's."""
    run = video.serving or video.run
    return run if run.is_live else None


def excerpt(
    app: AppContext, run: Run, recording: Recording, start: float, end: float, *, with_pictures: bool = True
) -> Excerpt:
    """Return the segments from which a range can be read."""
    segments = app.catalog.recordings.segments_for(run.id, start, end, with_pictures=with_pictures)
    if not (segments and run.info):
        raise NotFoundError("That part of the recording has not arrived.")
    files = [media_file(app.blobs.locate(segment.key), app.s3) for segment in segments]
    return Excerpt(files, recording.origin, run.info)


def sample_number(time: float) -> int:
    return math.floor(time * samples.RATE + 1e-6)


def sample_key(run: Run, number: int) -> str:
    """Return the key of the grey frame that stands for half a second of a recording."""
    return f"{samples_folder(run)}/frames/{number:08}.jpg"


def preview_key(run: Run, piece: int) -> str:
    return f"{samples_folder(run)}/previews/{piece:08}.mp4"

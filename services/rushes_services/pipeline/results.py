"""Reads what a run's video-wide stages have made."""

import re
from typing import TypeVar

from rushes.store.catalog.records import WHOLE, Run
from rushes.types.annotations import Track, TrackName
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.outputs import Outputs
from rushes_services.pipeline.products import Annotations
from rushes_services.pipeline.stages import CAPTIONS, SPEECH, SUBTITLES, TEXT_STAGES, Stage

T = TypeVar("T")

_STREAM_NAME = re.compile(r"closed captions|stream \d+")


def whole(app: AppContext, run: Run | None, stage: Stage[T]) -> T | None:
    """None until it has been made, and once it has been swept."""
    if run and stage.name in run.folders and WHOLE in app.catalog.runs.chunks_done(run, stage.name):
        try:
            return Outputs(app.blobs, run).read(stage, WHOLE)
        except FileNotFoundError:
            if not app.catalog.runs.retired_among([run.id]):
                raise
    return None


def tracks_of(app: AppContext, run: Run | None) -> list[Track]:
    """Return the subtitles, speech and screen text that a run has so far. Subtitles with equal lines count once."""
    distinct: dict[object, Track] = {}
    for stage in TEXT_STAGES:
        text = whole(app, run, stage)
        if run is None or text is None:
            continue
        for track in text.tracks:
            # Until catalog revision 11 the speech stage read subtitles too, so its blob may stand for three stages.
            if f"/{SPEECH.name}-" not in run.folders[stage.name] or _maker(track) is stage:
                distinct.setdefault((track.name, track.annotations), track)
    return list(distinct.values())


def _maker(track: Track) -> Stage[Annotations]:
    if track.name == TrackName.SPEECH:
        return SPEECH
    return CAPTIONS if _STREAM_NAME.fullmatch(track.origin) else SUBTITLES

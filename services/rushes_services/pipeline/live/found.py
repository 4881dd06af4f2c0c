"""Reads and revises what the stages of a live run have found, which lies in the catalog and not in blobs."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from rushes.segment.cues import Cue
from rushes.segment.shots import Shot
from rushes.store.catalog.findings import Revision
from rushes.store.catalog.records import Run
from rushes.types.annotations import Annotation, Track
from rushes.types.speakers import Turn
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.stages import Stage

SHOT, CUE, SPEAKER = "shot", "cue", "speaker"  # kinds of finding. An annotator's have its name.


def shots(app: AppContext, run: Run, start: float = -math.inf, end: float = math.inf) -> list[Shot]:
    """Return the shots that overlap a range. The recording's last is provisional: it ends where decoding has got to."""
    return app.catalog.findings.read(run.id, SHOT, Shot, start, end)


def cues(app: AppContext, run: Run) -> list[Cue]:
    return app.catalog.findings.read(run.id, CUE, Cue)


def turns(app: AppContext, run: Run, start: float = -math.inf) -> list[Turn]:
    return app.catalog.findings.read(run.id, SPEAKER, Turn, start)


def tracks(app: AppContext, run: Run, stage: Stage[Any], start: float = -math.inf) -> list[Track]:
    """Return an annotator's tracks, with the annotations that end after a time."""
    by_track: dict[Track, list[Annotation]] = {}
    for single in app.catalog.findings.read(run.id, stage.name, Track, start):
        by_track.setdefault(replace(single, annotations=()), []).extend(single.annotations)
    return [replace(track, annotations=tuple(annotations)) for track, annotations in by_track.items()]


def revision(
    kind: str, found: Iterable[Shot | Cue | Turn], ending_after: float = math.inf, starting_from: float = -math.inf
) -> Revision:
    return Revision(kind, [(each.start, each.end, each) for each in found], ending_after, starting_from)


def revision_of_tracks(
    stage: Stage[Any], revised: Sequence[Track], ending_after: float, starting_from: float
) -> Revision:
    """Return the revision that stores these tracks, as one finding for each annotation that ends late enough."""
    singles = [
        (annotation.start, annotation.end, replace(track, annotations=(annotation,)))
        for track in revised
        for annotation in track.annotations
        if annotation.end > ending_after
    ]
    return Revision(stage.name, singles, ending_after, starting_from)

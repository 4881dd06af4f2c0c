"""Reads what a run's video-wide stages have made, and every track of annotations."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from rushes.detect.model import MATCH
from rushes.store.catalog.edits import CORRECTION
from rushes.store.catalog.occurrences import Occurrence
from rushes.store.catalog.records import WHOLE, Run
from rushes.types.annotations import Annotation, Track, TrackName
from rushes.types.detectors import Kind
from rushes.types.speakers import SPEAKER_TRACK
from rushes.voices.transcript import with_speakers
from rushes.words.corrections.correction import Correction
from rushes.words.corrections.overlay import with_corrections
from rushes.words.spelling import with_respellings
from rushes_services.pipeline import stages
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.corrections import correction_of
from rushes_services.pipeline.live import found as live
from rushes_services.pipeline.outputs import Outputs
from rushes_services.pipeline.products import Annotations
from rushes_services.pipeline.shots import cues_of
from rushes_services.pipeline.sounds import with_taught_sounds
from rushes_services.pipeline.speakers import speaker_track
from rushes_services.pipeline.stages import Stage

T = TypeVar("T")

_STREAM_NAME = re.compile(r"closed captions|stream \d+")

DETECTOR_TRACKS = {Kind.EVENT: stages.EVENT_TRACK.name, Kind.OBJECT: stages.OBJECT_TRACK.name}


@dataclass(frozen=True, kw_only=True)
class Detected(Annotation):
    """Adds, to an annotation on a detector's track, the keyframes and boxes that a hit shows."""

    kind: Kind
    occurrence: Occurrence


def whole(app: AppContext, run: Run | None, stage: Stage[T]) -> T | None:
    """Return a video-wide stage's product, or None before it has been made and after it has been swept."""
    if run and stage.name in app.catalog.runs.stages_recorded(run, WHOLE):
        return _unless_swept(app, run, stage)
    return None


def tracks_of(
    app: AppContext, run: Run | None, names: Collection[str] = stages.WORD_TRACKS, since: float = 0
) -> list[Track]:
    """Return what a run has so far on the named tracks, with editors' corrections laid over the words.

    Of a live run, which may be asked every few seconds, the words that end before `since` are left out.
    """
    since = since if run and run.is_live else 0
    tracks = found_tracks(app, run, names, since)
    if run is None or set(names).isdisjoint(stages.WORD_TRACKS):
        return tracks
    corrections = map(correction_of, app.catalog.edits.of([run.video_id], CORRECTION))
    return corrected_tracks(
        tracks, [correction for correction in corrections if correction.track in names and correction.end >= since]
    )


def tracks_with_speakers(app: AppContext, run: Run | None, names: Collection[str], since: float = 0) -> list[Track]:
    """Return the named tracks as `tracks_of` does, and with a speaker on each line that is said."""
    prose = {name for name in names if stages.TRACKS[name].is_prose}
    tracks = tracks_of(app, run, {*names, SPEAKER_TRACK} if prose else names, since)
    speakers = [turn for track in tracks if track.name == SPEAKER_TRACK for turn in track.annotations]
    wanted = [track for track in tracks if track.name in names]
    return [with_speakers(track, speakers) if speakers and track.name in prose else track for track in wanted]


def corrected_tracks(tracks: list[Track], corrections: Sequence[Correction]) -> list[Track]:
    """Return tracks as some corrections leave them."""
    for name in stages.WORD_TRACKS:
        if of_track := [correction for correction in corrections if correction.track == name]:
            tracks = with_corrections(stages.TRACKS[name], tracks, of_track)
    return tracks


def found_tracks(
    app: AppContext, run: Run | None, names: Collection[str] = stages.WORD_TRACKS, since: float = 0
) -> list[Track]:
    """Return the named tracks as the stages wrote them. Equal annotations from two origins count once.

    An annotator reads these and not `tracks_of`, or a correction would stay in its result after it was taken back.
    """
    distinct: dict[object, Track] = {}
    for track in (
        _read_tracks(app, run, set(names), since) if run and run.folders else ()
    ):  # A record's run has no stage.
        if track.name in names and track.annotations:
            distinct.setdefault((track.name, track.annotations), track)
    return list(distinct.values())


def _read_tracks(app: AppContext, run: Run, names: set[str], since: float) -> Iterator[Track]:
    """Yield the tracks of each stage that writes any of the named ones."""
    writers = [stage for stage in stages.ANNOTATORS if names.intersection(track.name for track in stage.tracks)]
    recorded = app.catalog.runs.stages_recorded(run, WHOLE) if writers else set()
    for stage in writers:
        if run.is_live and stage.name in run.folders:
            yield from live.tracks(app, run, stage, since)
        if stage.name not in recorded or stage is stages.SPELLING:
            continue
        tracks = stored_tracks(app, run, stage)
        if stage is stages.SPEECH and tracks and stages.SPELLING.name in recorded:
            respelt = [line for track in stored_tracks(app, run, stages.SPELLING) for line in track.annotations]
            tracks = [with_respellings(track, respelt) for track in tracks]
        if stage is stages.SOUNDS:
            tracks = [with_taught_sounds(app, run, track) for track in tracks]
        yield from tracks
    if SPEAKER_TRACK in names and run.is_live:
        yield speaker_track(app, run, live.turns(app, run))
    if SPEAKER_TRACK in names and (found := whole(app, run, stages.SPEAKERS)):
        yield speaker_track(app, run, found.turns)
    if names.intersection(DETECTOR_TRACKS.values()):
        yield from _detector_tracks(app, run)
    if stages.CUE_TRACK.name in names:
        cues = tuple(Annotation(cue.start, cue.end, cue.kind.value) for cue in cues_of(app, run))
        yield Track(stages.CUE_TRACK.name, cues)


def _unless_swept(app: AppContext, run: Run, stage: Stage[T]) -> T | None:
    """Return a product that is recorded, or None if its run has been retired and swept meanwhile."""
    try:
        return Outputs(app.blobs, run).read(stage, WHOLE)
    except FileNotFoundError:
        if not app.catalog.runs.retired_among([run.id]):
            raise
        return None


def stored_tracks(app: AppContext, run: Run, stage: Stage[Annotations]) -> list[Track]:
    """Return the tracks that one stage has recorded, with nothing laid over them."""
    product = _unless_swept(app, run, stage)
    if product is None:
        return []
    # Until catalog revision 11 the speech stage read subtitles too, so its blob may stand for three stages.
    if f"/{stages.SPEECH.name}-" in run.folders[stage.name]:
        return [track for track in product.tracks if _present_writer(track) is stage]
    return list(product.tracks)


def _present_writer(track: Track) -> Stage[Annotations]:
    """Return the stage that would now write a track that is in the speech stage's blob."""
    if track.name != TrackName.SUBTITLE:
        return stages.SPEECH
    return stages.CAPTIONS if _STREAM_NAME.fullmatch(track.origin) else stages.SUBTITLES


def _detector_tracks(app: AppContext, run: Run) -> list[Track]:
    detectors = [*app.catalog.events.active(), *app.catalog.objects.active()]
    by_track: dict[str, list[Annotation]] = {}
    for detector, occurrence in app.catalog.occurrences.within(run.folders[stages.DCNN.name], detectors, MATCH):
        hit, name, score = occurrence.hit, occurrence.name, occurrence.score
        annotation = Detected(
            hit.start, hit.end, name, score=score, box=hit.box, kind=detector.kind, occurrence=occurrence
        )
        by_track.setdefault(DETECTOR_TRACKS[detector.kind], []).append(annotation)
    return [Track(name, tuple(annotations)) for name, annotations in by_track.items()]

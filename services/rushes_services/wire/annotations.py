"""Turns tracks into the API's annotations, and those into the lines and cues of the narrower list calls."""

from collections.abc import Iterable

from rushes.types.annotations import Annotation, Track, TrackSpec, in_order
from rushes.types.speakers import SPEAKER, SPEAKER_NAME
from rushes.types.timecode import Timecode
from rushes.v1 import video_pb2
from rushes.words.corrections.correction import CorrectedLine, correction_id
from rushes_services.pipeline.stages import STAGES, WORD_TRACKS
from rushes_services.wire import messages


def message(track: Track, annotation: Annotation, timecode: Timecode | None) -> video_pb2.Annotation:
    return video_pb2.Annotation(
        track=track.name,
        start=annotation.start,
        end=annotation.end,
        timecode=timecode.at(annotation.start) if timecode else "",
        text=annotation.text,
        score=annotation.score,
        box=annotation.box and messages.box(annotation.box),
        language=track.language,
        origin=track.origin,
        attributes=annotation.attributes,
        corrected=isinstance(annotation, CorrectedLine),
        item_id=correction_id(track, annotation) if track.name in WORD_TRACKS else "",
        item_revision=annotation.correction.revision if isinstance(annotation, CorrectedLine) else 0,
    )


def track_spec(spec: TrackSpec) -> video_pb2.TrackSpec:
    return video_pb2.TrackSpec(
        name=spec.name,
        title=spec.title,
        tag=spec.tag or spec.title,
        has_words=spec.has_words,
        is_prose=spec.is_prose,
        has_alternatives=spec.has_alternatives,
        is_searchable=spec.is_searchable,
        stages=[stage.name for stage in STAGES if spec in stage.tracks],
    )


def as_cue(annotation: video_pb2.Annotation) -> video_pb2.Cue:
    return video_pb2.Cue(kind=annotation.text, start=annotation.start, end=annotation.end, timecode=annotation.timecode)


def as_line(annotation: video_pb2.Annotation) -> video_pb2.Line:
    return video_pb2.Line(
        source=annotation.track,
        start=annotation.start,
        end=annotation.end,
        timecode=annotation.timecode,
        text=annotation.text,
        language=annotation.language,
        track=annotation.origin,
        confidence=annotation.score if annotation.HasField("score") else None,
        corrected=annotation.corrected,
        role=annotation.attributes.get("role"),
        person=annotation.attributes.get("person"),
        job=annotation.attributes.get("job"),
        box=annotation.box if annotation.HasField("box") else None,
        speaker=annotation.attributes.get(SPEAKER),
        speaker_name=annotation.attributes.get(SPEAKER_NAME),
    )


def lines(tracks: Iterable[Track]) -> list[video_pb2.Line]:
    """Return the lines of a file that is not in the library, in order of start and without timecodes."""
    return [as_line(message(track, annotation, None)) for track, annotation in in_order(tracks)]

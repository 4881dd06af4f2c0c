"""Turns the library's values into the API's messages."""

from collections.abc import Iterable, Sequence
from pathlib import PurePath

import numpy as np
from google.protobuf.timestamp_pb2 import Timestamp

from rushes.errors import InvalidArgumentError
from rushes.segment.shots import Shot
from rushes.store.catalog.records import StageState, State, Video
from rushes.store.catalog.rows import MAX_LISTED_COPIES
from rushes.types.arrays import Floats, Vectors
from rushes.types.concepts import ConceptScore
from rushes.types.detectors import Kind
from rushes.types.formats import Layout, MediaFormat, SoundTrack, sound_tracks
from rushes.types.hits import keyframe_key
from rushes.types.metadata import Metadata
from rushes.types.ranges import Box
from rushes.types.recordings import Recording
from rushes.types.rights import Rights
from rushes.types.timecode import Timecode
from rushes.v1 import detectors_pb2, stages_pb2, video_pb2
from rushes_services.platform import limits

_PATH_REUSED_WARNING = "Another file has taken its path. If you have the file, index it at its new place."


def video(video: Video, named: str = "") -> video_pb2.Video:
    """Return a video's message. Its `path` is the copy that the caller has `named`, if any."""
    paths = list(dict.fromkeys(source.path for source in video.sources))
    path = named if named in paths else paths[0]
    run = video.run
    message = video_pb2.Video(
        id=video.id,
        path=path,
        paths=paths[:MAX_LISTED_COPIES] if video.has_media else (),
        copies=video.copies if video.has_media else 0,
        path_reused=video.is_path_reused,
        master_away=video.is_away,
        legal_hold=video.is_held,
        delete_time=timestamp(video.deleted) if video.deleted else None,
        recording=_recording(video.recording) if video.recording else None,
        state=video_pb2.State.Value(f"STATE_{run.state.name}"),
        error=run.error and naming(path, run.error),
        searchable=video.serving is not None,
        run_id=video.serving.id if video.serving else "",
        progress=round(video.progress, 3),
        profile=video_pb2.Profile.Value(f"PROFILE_{run.recipe.profile.name}"),
        metadata=metadata(video.metadata),
        date=video.date or "",
        date_source=video.date_source,
        size_bytes=video.size,
        create_time=timestamp(video.created),
        warnings=_warnings(video),
        stages=[
            video_pb2.Stage(
                name=stage.name, state=video_pb2.Stage.State.Value(f"STATE_{stage.state.name}"), reason=stage.reason
            )
            for stage in video.stages
        ],
    )
    info = (video.serving or run).info
    if info:
        if video.serving and info.poster is not None:
            name = keyframe_key(video.serving.folders[video.serving.recipe.first], info.poster)
            poster = video_pb2.Keyframe(name=name, time=info.poster, timecode=info.timecode.at(info.poster))
            message.poster.CopyFrom(poster)
        message.gaps.extend(video_pb2.Gap(start=gap.start, end=gap.end) for gap in info.gaps)
        message.duration, message.width, message.height = info.duration, info.width, info.height
        message.frame_rate, message.start_timecode = str(info.frame_rate), info.start_timecode
        if info.format:
            message.format.CopyFrom(_format(info.format, video.layout))
    return message


def metadata(metadata: Metadata) -> video_pb2.Metadata:
    return video_pb2.Metadata(
        title=metadata.title,
        house_id=metadata.house_id,
        transmission_date=metadata.transmission_date or "",
        fields=metadata.fields,
        embargo_until=metadata.embargo_until,
        embargo_except=metadata.embargo_except,
        restrict_to=metadata.restrict_to,
        rights=rights(metadata.rights) if metadata.rights else None,
    )


def rights(rights: Rights) -> video_pb2.Rights:
    territories = filter(None, rights.territories.split(", "))
    return video_pb2.Rights(
        status=rights.status,
        holder=rights.holder,
        territories=territories,
        expires=rights.expires,
        credit=rights.credit,
    )


def stored_rights(message: video_pb2.Rights) -> Rights:
    return Rights(message.status, message.holder, ", ".join(message.territories), message.expires, message.credit)


def sound_track(track: SoundTrack, size: int = 0) -> video_pb2.SoundTrack:
    return video_pb2.SoundTrack(
        name=track.name, channels=track.channels, language=track.language, role=track.role, size_bytes=size
    )


def _recording(recording: Recording) -> video_pb2.Recording:
    return video_pb2.Recording(
        kind=recording.kind,
        state=recording.state,
        channel=recording.channel,
        start_time=None if recording.started is None else timestamp(recording.started),
        problem=recording.problem or recording.ended_by,
    )


def _format(stored: MediaFormat, layout: Layout) -> video_pb2.MediaFormat:
    return video_pb2.MediaFormat(
        container=stored.container,
        codec=stored.codec,
        stored_width=stored.width,
        stored_height=stored.height,
        pixel_shape=str(stored.pixel_shape),
        field_order=stored.field_order,
        sound_tracks=map(sound_track, sound_tracks(stored.sound)),
        reel=stored.reel,
        files=sum(bool(file) for part in layout.ranges() for file in part) or 1,
    )


def _warnings(video: Video) -> list[str]:
    """Return the warnings about the results that searches see, and about what keeps those from being renewed."""
    shown = video.serving or video.run
    warnings = list(shown.info.warnings if shown.info else ())
    for stage in shown.folders:
        if stage in shown.notes:
            warnings += shown.notes[stage].warnings
    blocked = [stage for stage in video.stages if stage.state is StageState.BLOCKED]
    if blocked and video.run.state in (State.READY, State.PARTIAL):  # In any other state, its error says so.
        warnings.append(f"Blocked at {', '.join(stage.name for stage in blocked)}: {blocked[0].reason}")
    if video.recording and video.serving:
        warnings += filter(None, (video.recording.ended_by, video.recording.problem))
    if video.is_path_reused:
        warnings.append(_PATH_REUSED_WARNING)
    return warnings


def naming(path: str, cause: object) -> str:
    return f"{PurePath(path).name or path}: {cause}"


def shot(shot: Shot, timecode: Timecode, tags: Iterable[ConceptScore] = ()) -> video_pb2.Shot:
    into = shot.transition
    return video_pb2.Shot(
        start=shot.start,
        end=shot.end,
        timecode=timecode.at(shot.start),
        transition=video_pb2.Transition(kind=into.kind.value, start=into.start, end=into.end) if into else None,
        keyframes=[video_pb2.Keyframe(time=time, timecode=timecode.at(time)) for time in shot.keyframes],
        concepts=scores(tags),
    )


def box(box: Box) -> video_pb2.Box:
    x, y, width, height = box
    return video_pb2.Box(x=x, y=y, width=width, height=height)


def scores(tags: Iterable[ConceptScore]) -> list[video_pb2.ConceptScore]:
    return [video_pb2.ConceptScore(name=tag.name, score=tag.score) for tag in tags]


def kind(kind: Kind) -> detectors_pb2.DetectorKind.ValueType:
    return detectors_pb2.DetectorKind.Value(f"DETECTOR_KIND_{kind.name}")


def embedding(vector: Vectors) -> stages_pb2.Embedding:
    return stages_pb2.Embedding(values=vector.tolist())


def vectors(embeddings: Sequence[stages_pb2.Embedding]) -> Vectors:
    return np.array([embedding.values for embedding in embeddings], np.float32)


def matrix(rows: Floats) -> stages_pb2.Matrix:
    return stages_pb2.Matrix(columns=rows.shape[1], values=rows.astype("<f4").tobytes())


def rows(matrix: stages_pb2.Matrix, columns: int | None = None) -> Vectors:
    """Return a matrix's rows. Raise InvalidArgumentError unless it is whole, finite, and as wide as asked."""
    columns = columns or max(matrix.columns, 1)
    count, odd = divmod(len(matrix.values), 4 * columns)
    if matrix.columns == columns and 1 <= count <= limits.PAGE and not odd:
        values = np.frombuffer(matrix.values, "<f4").reshape(count, columns).copy()
        if np.isfinite(values).all():
            return values
    raise InvalidArgumentError(f"Send a matrix of 1 to {limits.PAGE:,} rows, each of {columns} finite numbers.")


def timestamp(seconds: float) -> Timestamp:
    return Timestamp(seconds=int(seconds), nanos=int(seconds % 1 * 1000) * 10**6)

"""Defines the show command. It asks the server for its tracks, so it shows those that this code does not know."""

from collections.abc import Container, Sequence
from typing import TYPE_CHECKING

import click

from rushes_services.cli import options
from rushes_services.cli.invocation import Invocation, Need
from rushes_services.cli.library import find_video

if TYPE_CHECKING:
    from rushes.client import Client
    from rushes.v1.video_pb2 import Annotation, MediaFormat, Outline, Playback, Shot, SoundTrack, TrackSpec, Video

_MAX_LINES = 40  # of words, in the table
_MAX_NAMES = 5  # of concepts or entities, in one cell
_DATE_SOURCES = {
    "metadata": "its transmission date",
    "card": "from the camera's card",
    "camera": "by the camera's clock",
    "header": "from the file's header",
    "modified": "only when the file was last modified",
    "uploaded": "only when it was uploaded",
}


@click.command()
@click.argument("video")
@options.as_json
@click.pass_obj
def show(invocation: Invocation, video: str, as_json: bool) -> None:
    """Show all that is known of a video, named by id or path."""
    from rushes_services.cli import output

    with invocation.connect(Need.READ) as session:
        client = session.client
        shown = find_video(client, video)
        playback = client.playback(shown.id)
        outline = client.outline(shown.id)
        shots = list(client.shots(shown.id))
        tracks = client.tracks()
        if as_json:
            record = _record(shown, playback, outline, shots) | _listed_records(client, shown.id)
            output.emit(record | _label_records(client, shown.id, tracks, taken=record))
            return
        annotations = list(client.annotations(shown.id))
    _print_facts(shown, playback, annotations)
    _print_structure(shown, outline, shots)
    _print_annotations(tracks, annotations)


def _record(video: "Video", playback: "Playback", outline: "Outline", shots: Sequence["Shot"]) -> dict[str, object]:
    from rushes_services.cli import output

    record = output.video_record(video)
    record["playback"] = output.playback_record(playback)
    record["shots"] = [output.shot_record(shot) for shot in shots]
    for key, segments in (("scenes", outline.scenes), ("chapters", outline.chapters)):
        record[key] = [output.fields(segment) | {"thumbnail": segment.keyframe.path or None} for segment in segments]
    return record


def _listed_records(client: "Client", video_id: str) -> dict[str, object]:
    """Return the words, cues, events and objects, with the fields of their own that their list calls give."""
    from rushes_services.cli import output

    records: dict[str, object] = {
        "cues": [output.fields(cue) for cue in client.cues(video_id)],
        "text": [output.fields(line) for line in client.lines(video_id)],
    }
    occurrences = list(client.occurrences(video_id))
    for kind in ("event", "object"):
        of_kind = [occurrence for occurrence in occurrences if output.kind(occurrence.kind) == kind]
        records[f"{kind}s"] = [output.occurrence_record(occurrence) for occurrence in of_kind]
    return records


def _label_records(
    client: "Client", video_id: str, tracks: Sequence["TrackSpec"], taken: Container[str]
) -> dict[str, object]:
    """Return each other track of labels under its name in the plural or, if that is a field already, as NAME_track."""
    from rushes_services.cli import output

    records: dict[str, object] = {}
    for track in tracks:
        if track.has_words or track.name in ("cue", "event", "object"):
            continue
        plural = track.name if track.name.endswith("s") or track.name == "furniture" else f"{track.name}s"
        key = f"{track.name}_track" if plural in taken else plural
        records[key] = [output.annotation_record(label) for label in client.annotations(video_id, track.name)]
    return records


def _recording(video: "Video") -> str:
    from rushes_services.cli import output

    recording = video.recording
    if not recording.HasField("start_time"):
        return "waiting for its first picture" if recording.state == "recording" else ""
    source = f"the channel {recording.channel}" if recording.channel else f"a {recording.kind}"
    running = ", and still running" if recording.state == "recording" else ""
    return f"of {source}, from {output.moment(recording.start_time)}{running}"


def _print_facts(video: "Video", playback: "Playback", annotations: Sequence["Annotation"]) -> None:
    from rushes_services.cli import output

    picture = f"{video.width}x{video.height} at {video.frame_rate} frames a second, from {video.start_timecode}"
    origins = dict.fromkeys(line.origin for line in annotations if line.origin and line.track == "subtitle")
    stored = video.format
    facts = [
        *(("Path", path) for path in video.paths or [video.path]),
        ("ID", video.id),
        ("Copies", video.copies > len(video.paths) and f"{video.copies:,}"),
        ("State", output.state(video)),
        ("Recording", _recording(video)),
        ("Done", ", ".join(stage.name for stage in video.stages if stage.state == stage.STATE_DONE)),
        ("Outdated", video.outdated_stages and f"{', '.join(video.outdated_stages)}. Run `rushes reindex`."),
        ("Title", video.metadata.title),
        ("House id", video.metadata.house_id),
        ("Date", video.date and f"{video.date} ({_DATE_SOURCES[video.date_source]})"),
        ("Length", video.width and output.clock(video.duration)),
        ("Picture", video.width and picture),
        ("Format", stored.codec and _described(stored)),
        *(("Sound", _described_track(track, annotations)) for track in playback.sound_tracks or stored.sound_tracks),
        ("Reel", "Reel" not in video.metadata.fields and stored.reel),
        ("Proxy", playback.source == playback.SOURCE_PROXY and f"{playback.path} ({playback.reason})"),
        ("Playback", playback.source == playback.SOURCE_NONE and playback.reason),
        ("Subtitles", ", ".join(origins)),
        *output.controls(video),
        *sorted(video.metadata.fields.items()),
        ("Error", video.error),
        *(("Warning", warning) for warning in video.warnings),
    ]
    for name, value in facts:
        if value:
            output.results.print(output.text(f"{name:9} ", "dim") + output.text(value), soft_wrap=True)


def _described(stored: "MediaFormat") -> str:
    scan = "progressive" if stored.field_order == "progressive" else f"{stored.field_order} field first"
    files = f", from {stored.files} files" if stored.files > 1 else ""
    return (
        f"{stored.codec} in {stored.container}, stored as {stored.stored_width}x{stored.stored_height}, {scan}{files}"
    )


def _described_track(track: "SoundTrack", annotations: Sequence["Annotation"]) -> str:
    heard = dict.fromkeys(line.language for line in annotations if line.origin == track.name and line.language)
    return ", ".join(filter(None, [track.name, track.role, *(heard or [track.language])]))


def _print_structure(video: "Video", outline: "Outline", shots: Sequence["Shot"]) -> None:
    from rushes_services.cli.output import clock, stage_state

    stages = [
        [stage.name, stage_state(stage), stage.reason] for stage in video.stages if stage.state != stage.STATE_DONE
    ]
    _print_table(["Stage", "State", "Reason"], stages)

    rows = []
    for chapter in outline.chapters:
        if len(outline.scenes) > 1 or chapter.title or chapter.keywords:
            scenes = sum(chapter.start <= scene.start < chapter.end for scene in outline.scenes)
            names = ", ".join(entity.name for entity in chapter.entities[:_MAX_NAMES])
            rows.append([chapter.timecode, clock(chapter.end - chapter.start), scenes, chapter.title, names])
    _print_table([">Chapter", ">Length", ">Scenes", "Title", "Names"], rows)
    rows = [[chapter.timecode, chapter.summary] for chapter in outline.chapters if chapter.summary]
    _print_table([">Chapter", "Summary"], rows)

    rows = []
    for number, shot in enumerate(shots, 1):
        length = clock(shot.end - shot.start)
        concepts = ", ".join(concept.name for concept in shot.concepts[:_MAX_NAMES])
        rows.append([number, shot.timecode, length, shot.transition.kind, len(shot.keyframes), concepts])
    _print_table([">Shot", ">Timecode", ">Length", ">In", ">Keyframes", "Concepts"], rows)


def _print_annotations(tracks: Sequence["TrackSpec"], annotations: Sequence["Annotation"]) -> None:
    """Print a table for each track of labels, and one for all words."""
    from rushes_services.cli.output import clock, note

    word_tracks = {track.name for track in tracks if track.has_words}
    for track in tracks:
        labels = [annotation for annotation in annotations if annotation.track == track.name]
        if track.name == "speaker":
            rows = [[_speaker(turn), turn.timecode, clock(turn.end - turn.start), _named_by(turn)] for turn in labels]
            _print_table(["Speaker", ">Timecode", ">Length", "Named by"], rows)
        elif not track.has_words:
            rows = [[label.text, label.timecode, clock(label.end - label.start)] for label in labels]
            _print_table([track.name.capitalize(), ">Timecode", ">Length"], rows)

    lines = [[line.timecode, _source(line), _marked(line)] for line in annotations if line.track in word_tracks]
    _print_table([">Timecode", ">Source", "Text"], lines[:_MAX_LINES])
    if len(lines) > _MAX_LINES:
        note(f"--json and `rushes export` give all {len(lines):,} lines.")


def _source(line: "Annotation") -> str:
    return f"{line.origin} ({line.language})" if line.track == "speech" and line.origin else line.track


def _marked(line: "Annotation") -> str:
    speaker = line.attributes.get("speaker_name") or line.attributes.get("speaker")
    text = f"{speaker}: {line.text}" if speaker else line.text
    return f"{text} (corrected)" if line.corrected else text


def _speaker(turn: "Annotation") -> str:
    return turn.text or turn.attributes["speaker"]


def _named_by(turn: "Annotation") -> str:
    match dict(turn.attributes):
        case {"named_by": "banner", "named_at": time}:
            return f"the banner at {float(time):.1f} s"
        case {"named_by": "voice", "named_at": time, "named_in": video_id}:
            return f"the voice at {float(time):.1f} s of video {video_id}"
        case attributes:
            return attributes.get("author", "")


def _print_table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    from rushes_services.cli import output

    if rows:
        output.results.print()
        output.table(headings, rows)

"""The show command."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import click

from rushes_services.cli import options
from rushes_services.cli.invocation import Invocation, Need
from rushes_services.cli.library import find_video

if TYPE_CHECKING:
    from rushes.v1.search_pb2 import Occurrence
    from rushes.v1.video_pb2 import Cue, Line, Outline, Playback, Shot, Video

_MOST_LINES = 40


@dataclass(frozen=True)
class _Known:
    video: "Video"
    playback: "Playback"
    outline: "Outline"
    shots: Sequence["Shot"]
    cues: Sequence["Cue"]
    lines: Sequence["Line"]
    occurrences: Sequence["Occurrence"]


@click.command()
@click.argument("video")
@options.as_json
@click.pass_obj
def show(invocation: Invocation, video: str, as_json: bool) -> None:
    """Show all that is known of a video, named by id or path."""
    from rushes_services.cli import output

    with invocation.connect(Need.READ) as session:
        client = session.client
        found = find_video(client, video)
        timed = [*client.shots(found.id)], [*client.cues(found.id)], [*client.lines(found.id)]
        known = _Known(
            found, client.playback(found.id), client.outline(found.id), *timed, [*client.occurrences(found.id)]
        )
    if as_json:
        output.emit(_record(known))
        return
    for name, value in _facts(known):
        if value:
            output.results.print(output.text(f"{name:9} ", "dim") + output.text(value), soft_wrap=True)
    for headings, rows in _tables(known):
        if rows:
            output.results.print()
            output.table(headings, rows)
    if len(known.lines) > _MOST_LINES:
        output.note(f"--json and `rushes export` give all {len(known.lines):,} lines.")


def _record(known: _Known) -> dict[str, object]:
    from rushes_services.cli import output

    record = output.video_record(known.video) | {
        "playback": output.playback_record(known.playback),
        "shots": list(map(output.shot_record, known.shots)),
        "cues": list(map(output.fields, known.cues)),
        "text": list(map(output.fields, known.lines)),
    }
    for kind, segments in (("scenes", known.outline.scenes), ("chapters", known.outline.chapters)):
        record[kind] = [output.fields(one) | {"thumbnail": one.keyframe.path or None} for one in segments]
    for kind in ("event", "object"):
        record[f"{kind}s"] = [
            output.occurrence_record(one) for one in known.occurrences if output.kind(one.kind) == kind
        ]
    return record


def _facts(known: _Known) -> list[tuple[str, object]]:
    from rushes_services.cli import output

    video, playback = known.video, known.playback
    picture = f"{video.width}x{video.height} at {video.frame_rate} frames a second, from {video.start_timecode}"
    return [
        *(("Path", path) for path in video.paths),
        ("ID", video.id),
        ("Copies", video.copies > len(video.paths) and f"{video.copies:,}"),
        ("State", output.state(video)),
        ("Done", ", ".join(stage.name for stage in video.stages if stage.state == stage.STATE_DONE)),
        ("Title", video.metadata.title),
        ("House id", video.metadata.house_id),
        ("Date", video.date),
        ("Length", video.width and output.clock(video.duration)),
        ("Picture", video.width and picture),
        ("Proxy", playback.source == playback.SOURCE_PROXY and f"{playback.path} ({playback.reason})"),
        ("Playback", playback.source == playback.SOURCE_NONE and playback.reason),
        ("Subtitles", ", ".join(dict.fromkeys(line.track for line in known.lines if line.track))),
        *sorted(video.metadata.fields.items()),
        ("Error", video.error),
        *(("Warning", warning) for warning in video.warnings),
    ]


def _tables(known: _Known) -> Iterator[tuple[list[str], list[list[object]]]]:
    from rushes_services.cli.output import clock, stage_state

    stages = [stage for stage in known.video.stages if stage.state != stage.STATE_DONE]
    yield ["Stage", "State", "Reason"], [[stage.name, stage_state(stage), stage.reason] for stage in stages]
    scenes, chapters = known.outline.scenes, known.outline.chapters
    yield (
        [">Chapter", ">Length", ">Scenes", "Title", "Names"],
        [
            [
                one.timecode,
                clock(one.end - one.start),
                sum(one.start <= scene.start < one.end for scene in scenes),
                one.title,
                ", ".join(entity.name for entity in one.entities[:5]),
            ]
            for one in chapters
            if len(scenes) > 1 or one.keywords
        ],
    )
    yield (
        [">Shot", ">Timecode", ">Length", ">In", ">Keyframes", "Concepts"],
        [
            [
                number,
                one.timecode,
                clock(one.end - one.start),
                one.transition.kind,
                len(one.keyframes),
                ", ".join(concept.name for concept in one.concepts[:5]),
            ]
            for number, one in enumerate(known.shots, 1)
        ],
    )
    yield (
        ["Event or object", ">Timecode", ">Length"],
        [[one.name, one.hit.timecode, clock(one.hit.end - one.hit.start)] for one in known.occurrences],
    )
    yield ["Cue", ">Timecode", ">Length"], [[cue.kind, cue.timecode, clock(cue.end - cue.start)] for cue in known.cues]
    yield [">Timecode", ">Source", "Text"], [[one.timecode, one.source, one.text] for one in known.lines[:_MOST_LINES]]

"""Standard output is for results, and standard error for all else. Users' text is never read as markup."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from itertools import zip_longest
from typing import Any

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message
from google.protobuf.timestamp_pb2 import Timestamp
from rich.box import SIMPLE_HEAD
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from rushes.text import printable
from rushes.types.rights import Rights
from rushes.v1 import detectors_pb2, search_pb2, video_pb2

_MAX_WRAPPED_ROWS = 500
_PLAIN: dict[str, Any] = {"markup": False, "highlight": False, "emoji": False}

results = Console(width=None if sys.stdout.isatty() else 10_000, **_PLAIN)  # A pipe gets whole lines.
messages = Console(stderr=True, **_PLAIN)

STATE_STYLES = {
    "ready": "green",
    "partial": "yellow",
    "blocked": "yellow",
    "failed": "red",
    "indexing": "cyan",
    "no_media": "dim",
}

Record = dict[str, Any]


def text(content: object, style: str = "") -> Text:
    return Text(printable(str(content)), style)


def note(message: str, style: str = "") -> None:
    messages.print(text(message, style), soft_wrap=True)


def warn(message: str) -> None:
    note(message, "yellow")


def ignored_column(heading: str) -> None:
    warn(f"The column {heading!r} is not one that Rushes knows, and was passed over.")


def emit(record: Mapping[str, object]) -> None:
    print(json.dumps(record), flush=True)


def table(headings: Iterable[str], rows: Iterable[Iterable[object]], console: Console = results) -> None:
    """Print a table. A heading that starts with > is for a column of numbers, which never wraps."""
    columns = [
        Column(h.removeprefix(">"), justify="right", no_wrap=True) if h.startswith(">") else Column(h, overflow="fold")
        for h in headings
    ]
    filled = ((cell for cell, _ in zip_longest(row, columns, fillvalue="")) for row in rows)
    cells = [[cell.copy() if isinstance(cell, Text) else text(cell) for cell in row] for row in filled]
    if len(cells) > _MAX_WRAPPED_ROWS:
        _print_long_table(columns, cells, console)
        return
    shown = Table(*columns, box=SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in cells:
        shown.add_row(*row)
    console.print(shown)


def _print_long_table(columns: Sequence[Column], rows: Sequence[Sequence[Text]], console: Console) -> None:
    """Print each row on one line, however long. Rich takes a second to wrap the cells of two thousand rows."""
    heading = [text(column.header, "bold") for column in columns]
    widths = [max(cell.cell_len for cell in cells) for cells in zip(heading, *rows, strict=True)]

    def line(row: Sequence[Text]) -> Text:
        for cell, column, width in zip(row, columns, widths, strict=True):
            cell.align("right" if column.justify == "right" else "left", width)
        return Text("   ").join(row)

    first = line(heading)
    console.print(first, "─" * min(first.cell_len, console.width), *map(line, rows), sep="\n", soft_wrap=True)


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{seconds:.1f} s" if seconds < 59.5 else f"{minutes // 60}:{minutes % 60:02}:{rest:02}"


def moment(time: Timestamp) -> str:
    return f"{time.ToDatetime(UTC).astimezone():%Y-%m-%d %H:%M:%S}"


def count(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


def controls(video: video_pb2.Video) -> list[tuple[str, str]]:
    """Return, by name, what says who may know of a video and how it may be used."""
    metadata, facts = video.metadata, []
    if metadata.embargo_until:
        end = datetime.fromisoformat(metadata.embargo_until).astimezone()
        excepted = f", except for {'; '.join(metadata.embargo_except)}" if metadata.embargo_except else ""
        tense = "until" if end > datetime.now(UTC) else "lifted"
        facts.append(("Embargo", f"{tense} {end:%Y-%m-%d %H:%M %Z}{excepted}"))
    if metadata.restrict_to:
        facts.append(("Only for", "; ".join(metadata.restrict_to)))
    if metadata.HasField("rights"):
        facts.append(("Rights", rights(metadata.rights)))
    return [*facts, ("Hold", "on legal hold")] if video.legal_hold else facts


def rights(given: video_pb2.Rights) -> str:
    return str(Rights(given.status, given.holder, ", ".join(given.territories), given.expires, given.credit))


def fields(message: Message) -> Record:
    return MessageToDict(message, always_print_fields_with_no_presence=True, preserving_proto_field_name=True)


def state(video: video_pb2.Video) -> str:
    return video_pb2.State.Name(video.state).removeprefix("STATE_").lower()


def stage_state(stage: video_pb2.Stage) -> str:
    return video_pb2.Stage.State.Name(stage.state).removeprefix("STATE_").lower()


def video_record(video: video_pb2.Video) -> Record:
    return fields(video) | {
        "id": video.id or None,
        "state": state(video),
        "error": video.error or None,
        "stages": [fields(stage) | {"state": stage_state(stage)} for stage in video.stages],
        "profile": video_pb2.Profile.Name(video.profile).removeprefix("PROFILE_").lower() if video.profile else None,
        "size_bytes": video.size_bytes,  # which protobuf's JSON would quote
    }


def kind(kind: detectors_pb2.DetectorKind.ValueType) -> str:
    return detectors_pb2.DetectorKind.Name(kind).removeprefix("DETECTOR_KIND_").lower()


def detector_record(detector: detectors_pb2.Detector) -> Record:
    concepts = [{"name": concept.name, "weight": concept.score} for concept in detector.concepts]
    return fields(detector) | {"kind": kind(detector.kind), "concepts": concepts}


def occurrence_record(occurrence: search_pb2.Occurrence) -> Record:
    shared = {"video_id", "path", "title", "house_id", "video_duration", "video_timecode", "video_date"}
    hit = {key: value for key, value in _hit_fields(occurrence.hit).items() if key not in shared}
    return {"name": occurrence.name} | hit


def annotation_record(annotation: video_pb2.Annotation) -> Record:
    """Return the JSON of a label. Its attributes are fields of their own."""
    record = {
        "name": annotation.text or None,
        "start": annotation.start,
        "end": annotation.end,
        "timecode": annotation.timecode,
        "score": annotation.score if annotation.HasField("score") else None,
        "box": box(annotation.box) if annotation.HasField("box") else None,
    }
    return dict(sorted(annotation.attributes.items())) | record


def playback_record(playback: video_pb2.Playback) -> Record:
    source = playback.Source.Name(playback.source).removeprefix("SOURCE_").lower()
    return fields(playback) | {"source": source, "size_bytes": playback.size_bytes}


def shot_record(shot: video_pb2.Shot) -> Record:
    return {"transition": None} | fields(shot)


def hit_record(query: str, hit: search_pb2.Hit) -> Record:
    return {"query": query} | _hit_fields(hit)


def record_hit_record(query: str, found: search_pb2.RecordHit) -> Record:
    """Return the JSON of a record with no media. It has the fields of a hit, and no length."""
    video = found.video
    hit = search_pb2.Hit(
        video_id=video.id,
        path=video.path,
        title=video.metadata.title,
        house_id=video.metadata.house_id,
        video_date=video.date,
        score=1,
        match=True,
        sources=["metadata"],
        words=[found.words] if found.HasField("words") else [],
    )
    return hit_record(query, hit) | {"no_media": True}


def box(box: video_pb2.Box) -> list[float]:
    return [box.x, box.y, box.width, box.height]


def _hit_fields(hit: search_pb2.Hit) -> Record:
    track = [{"time": timed.time, "box": box(timed.box)} for timed in hit.track]
    return fields(hit) | {
        "thumbnail": hit.keyframe.path or None,
        "box": box(hit.box) if track else None,
        "track": track,
        "source": hit.sources[0],
        "text": hit.words[0].text if hit.words else None,
        "other_uses": list(map(_hit_fields, hit.other_uses)),
    }

"""Defines the commands for editors' work, and those that correct lines of words."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC
from fractions import Fraction
from typing import TYPE_CHECKING, Any, TypeVar

import click

from rushes.errors import InvalidArgumentError, NotFoundError
from rushes.text import fold
from rushes_services.cli import options
from rushes_services.cli.invocation import Invocation, Need
from rushes_services.cli.library import find_video, time_in

if TYPE_CHECKING:
    from rushes.client import Client
    from rushes.v1.editing_pb2 import Change, Item
    from rushes.v1.video_pb2 import Annotation, Video

F = TypeVar("F", bound=Callable[..., Any])
Line = TypeVar("Line", "Annotation", "Item")

_MAX_WAIT_SECONDS = 30  # for a server to take a correction in
_POLL_SECONDS = 0.2


@click.group()
def edits() -> None:
    """Editors' chapters, shots, cards, enrichments, corrections and speakers."""


@edits.command("list")
@click.argument("video")
@options.as_json
@click.pass_obj
def list_items(invocation: Invocation, video: str, as_json: bool) -> None:
    """List what editors have made of a video."""
    from rushes_services.cli import output

    with invocation.connect(Need.READ) as session:
        video_edits = session.client.edits(find_video(session.client, video).id)
    rows = []
    for item in video_edits.items:
        kind = str(item.WhichOneof("kind"))
        rows.append([kind, f"{item.start:.2f}", f"{item.end:.2f}", _title(item, kind), item.author])
        if as_json:
            output.emit(output.fields(item) | {"kind": kind, "revision": item.revision})
    if rows and not as_json:
        output.table(["Kind", ">Start", ">End", "Title", "By"], rows)
    if video_edits.replaced_video_id:
        output.note(
            f"The file that this one replaced had edits: `rushes edits copy {video_edits.replaced_video_id} VIDEO`."
        )
    elif not rows:
        output.note("Nobody has edited it.")


@edits.command()
@click.argument("video")
@options.as_json
@click.pass_obj
def history(invocation: Invocation, video: str, as_json: bool) -> None:
    """List who changed what, newest first."""
    with invocation.connect(Need.READ) as session:
        print_changes(list(session.client.changes(find_video(session.client, video).id)), as_json)


@edits.command()
@click.argument("video")
@click.argument("change", type=click.IntRange(1, 2**62), required=False)
@options.as_json
@click.pass_obj
def undo(invocation: Invocation, video: str, change: int | None, as_json: bool) -> None:
    """Take back the change of that number, or else your own latest."""
    with editing(invocation, video) as (client, edited):
        print_changes([client.undo(edited.id, change)], as_json)


@edits.command()
@click.argument("source")
@click.argument("video")
@options.as_json
@click.pass_obj
def copy(invocation: Invocation, source: str, video: str, as_json: bool) -> None:
    """Give VIDEO the edits of SOURCE, such as the version that it replaced."""
    with editing(invocation, video) as (client, edited):
        print_changes([client.copy_edits(find_video(client, source).id, edited.id)], as_json)


def _track_options(command: F) -> F:
    track = click.option("--in", "track", default="speech", show_default=True, help="Or subtitle, or screen.")
    origin = click.option("--origin", default="", metavar="NAME", help="The subtitles' file or stream.")
    return track(origin(command))


_having = click.option("--having", default="", metavar="WORDS", help="Only the line that has these words.")


@edits.command()
@click.argument("video")
@click.argument("at", metavar="TIME")
@click.argument("text")
@_track_options
@_having
@options.as_json
@click.pass_obj
def correct(
    invocation: Invocation, video: str, at: str, text: str, track: str, origin: str, having: str, as_json: bool
) -> None:
    """Give the line at TIME another TEXT, or remove it with "".

    TIME is in seconds, or the source's timecode.
    """
    with editing(invocation, video) as (client, edited):
        lines = [line for line in client.annotations(edited.id, track) if origin in ("", line.origin)]
        line = _line_at(at, edited, [(line, line.text, line.origin) for line in lines], having, f"{track} line")
        print_changes([client.correct(edited.id, line, text)], as_json)


@edits.command("add-line")
@click.argument("video")
@click.argument("start")
@click.argument("end")
@click.argument("text")
@_track_options
@options.as_json
@click.pass_obj
def add_line(
    invocation: Invocation, video: str, start: str, end: str, text: str, track: str, origin: str, as_json: bool
) -> None:
    """Add a line that was missed, from START to END."""
    with editing(invocation, video) as (client, edited):
        times = time_in(start, edited, "START") or 0, time_in(end, edited, "END") or 0
        print_changes([client.add_line(edited.id, *times, text, track=track, origin=origin)], as_json)


@edits.command("restore-line")
@click.argument("video")
@click.argument("at", metavar="TIME")
@_track_options
@_having
@options.as_json
@click.pass_obj
def restore_line(
    invocation: Invocation, video: str, at: str, track: str, origin: str, having: str, as_json: bool
) -> None:
    """Take away the correction at TIME, so that what was heard or read is back."""
    with editing(invocation, video) as (client, edited):
        candidates = []
        for item in client.corrections(edited.id):
            correction = item.correction
            if correction.track == track and origin in ("", correction.origin):
                candidates.append((item, correction.text or correction.heard, correction.origin))
        chosen = _line_at(at, edited, candidates, having, f"corrected {track} line")
        print_changes([client.restore_line(edited.id, chosen)], as_json)


@contextmanager
def editing(invocation: Invocation, name: str) -> Iterator[tuple["Client", "Video"]]:
    """Give a client and a video to change, and end when search and the outline have taken in any corrections."""
    from rushes_services.cli import output

    with invocation.connect(Need.EDIT) as session:
        video = find_video(session.client, name)
        yield session.client, video
        deadline = time.monotonic() + _MAX_WAIT_SECONDS
        while not session.own and (stages := session.client.edits(video.id).refreshing):
            if time.monotonic() > deadline:
                output.note(f"It is saved. The server is still bringing {' and '.join(stages)} up to date.")
                return
            time.sleep(_POLL_SECONDS)


def _line_at(typed: str, video: "Video", lines: Sequence[tuple[Line, str, str]], having: str, what: str) -> Line:
    """Return the one line at a time. Each is given with its text and its origin."""
    moment = time_in(typed, video, "TIME") or 0
    half_frame = 0.5 / Fraction(video.frame_rate or 1) + 1e-6  # A line's timecode is that of the nearest frame.
    lines = [entry for entry in lines if fold(having) in fold(entry[1])]
    starting = [entry for entry in lines if abs(entry[0].start - moment) <= half_frame]
    matching = starting or [entry for entry in lines if entry[0].start <= moment < entry[0].end]
    if not matching:
        with_words = f" that has “{having}”" if having else ""
        raise NotFoundError(f"{video.path} has no {what} at {typed}{with_words}. `rushes show` lists its lines.")
    if len(matching) > 1:
        texts = ", ".join(f"“{text}” in {origin}" if origin else f"“{text}”" for _, text, origin in matching)
        raise InvalidArgumentError(f"Several lines are at {typed}: {texts}. Choose one with --having or --origin.")
    return matching[0][0]


def _title(item: "Item", kind: str) -> str:
    if item.HasField("correction"):
        return item.correction.text or f"(removed) {item.correction.heard}"
    if item.HasField("speaker"):
        return item.speaker.name or "(unknown)"
    return item.rights.status or getattr(getattr(item, kind), "title", "")


def print_changes(changes: list["Change"], as_json: bool) -> None:
    from rushes_services.cli import output

    if as_json:
        for change in changes:
            output.emit(output.fields(change) | {"number": change.number, "undoes": change.undoes or None})
    else:
        rows = (
            [change.number, f"{change.time.ToDatetime(UTC).astimezone():%Y-%m-%d %H:%M}", change.author, change.summary]
            for change in changes
        )
        output.table([">Change", ">When", "By", "What"], rows)

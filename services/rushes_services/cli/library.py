"""Defines the commands that look after the library: list, folders and delete."""

import json
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rushes.errors import InvalidArgumentError, NotFoundError
from rushes_services.cli import options
from rushes_services.cli.invocation import Invocation, Need

if TYPE_CHECKING:
    from rushes.client import Client, SortBy, State
    from rushes.v1.video_pb2 import Filter, Video


def find_video(client: "Client", name: str) -> "Video":
    """Return the video with this id, this upload's name, or this path from the working folder; or a record's house id.

    Raise InvalidArgumentError if the name could mean more than one.
    """
    path = name if "://" in name else options.absolute(name)
    if str(path) == name:
        return client.video(name)
    try:
        named = client.video(name)
    except NotFoundError:
        return _at_path_or_record(client, path, name)
    with suppress(NotFoundError):
        local = client.video(path)
        if local.id != named.id and name != named.id:
            raise InvalidArgumentError(
                f"{name} could mean two videos: {named.id}, which was uploaded under that name, or {local.id}, "
                f"which is {local.path}. Name one by id."
            )
    return named


def _at_path_or_record(client: "Client", path: Path | str, house_id: str) -> "Video":
    from rushes.client import as_text

    try:
        return client.video(path)
    except NotFoundError:
        where = options.as_filter({"house_id": as_text(house_id)})
        if house_id.strip() and len(records := list(client.videos(where=where, states=["no_media"]))) == 1:
            return records[0]
        raise


def time_in(typed: str | None, video: "Video", option: str) -> float | None:
    """Return the seconds that an option gives, as such or as the video's own timecode."""
    from rushes.types.timecode import Timecode

    try:
        if typed and typed.replace(";", ":").count(":") == 3 and video.frame_rate:
            return Timecode.starting_at(video.start_timecode, Fraction(video.frame_rate)).time_of(typed)
        return None if typed is None else options.seconds(typed)
    except ValueError:
        raise click.BadParameter("write 62.5, 1:02.5 or 10:01:02:12.", param_hint=option) from None


def name_of(video: "Video") -> str:
    """Return what names a video in a message. A record from a catalogue may have no path."""
    return video.path or video.metadata.house_id or video.id


def reindex_advice(count: int) -> str:
    return f"This release and these settings would index {count:,} of the videos otherwise. Run `rushes reindex`."


@click.command("list")
@click.option(
    "--state",
    "states",
    type=click.Choice(["indexing", "ready", "partial", "blocked", "failed", "no_media"], case_sensitive=False),
    multiple=True,
    help="Only videos in this state.",
)
@options.filters
@click.option(
    "--sort",
    "sort_by",
    type=click.Choice(["added", "date", "name", "duration"], case_sensitive=False),
    default="added",
    show_default=True,
    help="What the videos are sorted by.",
)
@click.option("--reverse", is_flag=True, help="Put the newest, the last name or the longest first.")
@click.option("--count", "only_count", is_flag=True, help="Print only how many there are.")
@options.as_json
@click.pass_obj
def list_videos(
    invocation: Invocation,
    states: tuple["State", ...],
    where: "Filter",
    sort_by: "SortBy",
    reverse: bool,
    only_count: bool,
    as_json: bool,
) -> None:
    """List the videos in the library."""
    from rushes_services.cli import output

    with invocation.connect(Need.READ) as session:
        if only_count:
            total = session.client.count_videos(where=where, states=states)
            print(json.dumps({"count": total}) if as_json else total)
            return
        videos = session.client.videos(where=where, states=states, sort_by=sort_by, descending=reverse)
        if as_json:
            for video in videos:
                output.emit(output.video_record(video))
        elif rows := [(_row(video), bool(video.outdated_stages)) for video in videos]:
            output.table([">ID", ">State", ">Length", ">Date", "Path", "Notes"], (row for row, _ in rows))
            output.note(f"{output.count(len(rows), 'video')}.")
            if due := sum(is_outdated for _, is_outdated in rows):
                output.note(reindex_advice(due))
        else:
            filtered = states or where.ByteSize()
            output.note(
                "No video passes the filter." if filtered else "The library is empty. Try `rushes index FOLDER`."
            )


@click.command()
@click.argument("parent", metavar="[DIR]", default="")
@options.as_json
@click.pass_obj
def folders(invocation: Invocation, parent: str, as_json: bool) -> None:
    """List the folders in DIR that hold videos, or else the outermost ones."""
    from rushes_services.cli import output

    with invocation.connect(Need.READ) as session:
        listed = list(session.client.folders(options.as_filter({"folder": parent}).folder))
    if as_json:
        for folder in listed:
            output.emit(output.fields(folder))
    elif listed:
        output.table([">Videos", "Folder"], [[f"{folder.videos:,}", folder.path] for folder in listed])
    else:
        output.note(f"No folder in {parent} holds a video." if parent else "No video lies in a folder.")


@click.command()
@click.argument("videos", metavar="VIDEO...", nargs=-1)
@click.option("--folder", metavar="DIR", help="Every video that lies only in this folder, or under it.")
@click.option("--yes", is_flag=True, help="With --folder: do not ask first.")
@click.option(
    "--erase", is_flag=True, help="Pass the trash by, so that it cannot be restored. This frees its room now."
)
@options.as_json
@click.pass_obj
def delete(
    invocation: Invocation, videos: tuple[str, ...], folder: str | None, yes: bool, erase: bool, as_json: bool
) -> None:
    """Take videos out of the library, and into the trash. Files indexed in place are not touched."""
    if not (videos or folder):
        raise click.UsageError("Name a VIDEO, or a --folder.")
    from rushes_services.cli import output

    with invocation.connect(Need.SWEEP) as session:
        chosen = {video.id: video for video in (find_video(session.client, name) for name in videos)}
        if folder:
            chosen |= {video.id: video for video in _only_in(session.client, folder)}
            if not chosen:
                output.note(f"No video lies only in {folder}.")
                return
            if not (yes or click.confirm(f"Delete {output.count(len(chosen), 'video')} from the library?", err=True)):
                return
        for video in chosen.values():
            session.client.delete(video.id, erase=erase)
            if as_json:
                output.emit(output.video_record(video))
            else:
                output.note(f"Deleted {', '.join(video.paths) or name_of(video)}.")
        days = 0 if erase or as_json else session.client.session().trash_days
        if days:
            output.note(f"For {days:g} days `rushes trash restore` brings a video back, and it takes up its room.")


def _only_in(client: "Client", folder: str) -> Iterator["Video"]:
    from rushes_services.cli import output

    where = options.as_filter({"folder": folder})
    for video in client.videos(where=where):
        if all(path.startswith(f"{where.folder.rstrip('/')}/") for path in video.paths):
            if len(video.paths) == video.copies:
                yield video
            else:
                output.warn(f"{video.path} has more copies than are listed, perhaps elsewhere. Name it to delete it.")


def _row(video: "Video") -> list[object]:
    from rushes_services.cli import output

    state, copies = output.state(video), video.copies
    notes = [
        video.metadata.title,
        *(f"{name}: {text}." for name, text in output.controls(video)),
        video.error,
        *video.warnings,
        f"{copies:,} copies." if copies > 1 else "",
    ]
    shown = output.text(f"{video.progress:.0%}" if state == "indexing" else state, output.STATE_STYLES[state])
    return [
        video.id,
        shown,
        output.clock(video.duration) if video.width else "",
        video.date,
        name_of(video),
        " ".join(filter(None, notes)),
    ]

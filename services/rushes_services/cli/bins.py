"""Defines the commands for bins."""

from collections.abc import Collection
from datetime import UTC
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import click

from rushes.errors import InvalidArgumentError, NotFoundError
from rushes_services.cli import export, options
from rushes_services.cli.invocation import Invocation, Need
from rushes_services.cli.library import find_video

if TYPE_CHECKING:
    from rushes.client import Client
    from rushes.v1.bins_pb2 import Bin
    from rushes.v1.exports_pb2 import ExportCheck, SuiteOptions

_bin_argument = click.argument("name", metavar="BIN")
_clips_argument = click.argument("clip_ids", metavar="CLIP...", nargs=-1)


@click.group()
def bins() -> None:
    """Named lists of clips. BIN is a bin's id or address, or the name of one of yours."""


@bins.command("list")
@click.option("--all", "all_owners", is_flag=True, help="Everybody's. It needs an admin.")
@options.as_json
@click.pass_obj
def list_bins(invocation: Invocation, all_owners: bool, as_json: bool) -> None:
    """List your bins, newest first."""
    from rushes_services.cli import output

    with invocation.connect(Need.READ) as session:
        listed = list(session.client.bins(all_owners=all_owners))
    rows = []
    for entry in listed:
        changed = f"{entry.update_time.ToDatetime(UTC).astimezone():%Y-%m-%d %H:%M}"
        rows.append([entry.id, entry.name, entry.clip_count, entry.format, changed, entry.author])
        if as_json:
            output.emit(output.fields(entry))
    if not rows:
        output.note("There are no bins. `rushes bins create NAME` makes one.")
    elif not as_json:
        output.table(["Id", "Name", ">Clips", "Format", ">Changed", "Made by"], rows)


@bins.command()
@click.argument("name")
@click.option("--format", "form", type=export.FORMAT, default="edl", show_default=True, help="Of its exports.")
@options.as_json
@click.pass_obj
def create(invocation: Invocation, name: str, form: str, as_json: bool) -> None:
    """Make an empty bin."""
    with invocation.connect(Need.READ) as session:
        _report(session.client.create_bin(name, form), as_json)


@bins.command()
@_bin_argument
@click.option("--removed", is_flag=True, help="List the clips that were removed, and can be restored.")
@options.as_json
@click.pass_obj
def show(invocation: Invocation, name: str, removed: bool, as_json: bool) -> None:
    """List a bin's clips, and the formats that it can be exported in."""
    from rushes_services.cli import output

    with invocation.connect(Need.READ) as session:
        shown = _find(session.client, name, removed=removed)
        _report(shown, as_json)
        if as_json:
            return
        rows = []
        for row in shown.clips:
            title = f"{row.video_title} (deleted)" if row.video_deleted else row.video_title
            length = output.clock(row.clip.end - row.clip.start)
            rows.append([row.id, title, row.timecode, length, row.rights.status, row.clip.note])
        output.table(["Clip", "Video", ">Timecode", ">Length", "Rights", "Note"], rows)
        if not removed:
            output.results.print()
            export.print_formats(_checked(session.client, shown))


@bins.command()
@_bin_argument
@click.argument("video", required=False)
@click.option("--start", type=options.seconds, default="0", metavar="TIME", help="In VIDEO.  [default: its start]")
@click.option("--end", type=options.seconds, metavar="TIME", help="In VIDEO.  [default: its end]")
@click.option("--note", default="", help="About the clip of VIDEO.")
@export.hits_option
@options.as_json
@click.pass_obj
def add(
    invocation: Invocation,
    name: str,
    video: str | None,
    start: float,
    end: float | None,
    note: str,
    hits: BinaryIO | None,
    as_json: bool,
) -> None:
    """Put a clip of VIDEO, or a list of hits, at the end of a bin."""
    if (video is None) == (hits is None):
        raise click.UsageError("Give VIDEO or --hits.")
    from rushes.client import Clip, as_text

    listed = export.read_hits(hits) if hits else []  # first, since the search that makes them may be using the library
    with invocation.connect(Need.READ) as session:
        client = session.client
        clips = []
        if video:
            source = find_video(client, video)
            if start >= source.duration:
                raise InvalidArgumentError(f"{video} lasts {source.duration:g} s. Give a --start before that.")
            end = source.duration if end is None else min(end, source.duration)
            clips.append(Clip(video=source.id, start=start, end=end, note=as_text(note)))
        _report(client.add_to_bin(_find(client, name).id, listed or clips), as_json)


@bins.command()
@_bin_argument
@_clips_argument
@click.option("--all", "every", is_flag=True, help="Empty the bin.")
@options.as_json
@click.pass_obj
def remove(invocation: Invocation, name: str, clip_ids: tuple[str, ...], every: bool, as_json: bool) -> None:
    """Take clips out of a bin. `restore` puts them back."""
    with invocation.connect(Need.READ) as session:
        target = _find(session.client, name)
        _report(session.client.remove_from_bin(target.id, _chosen(target, clip_ids, every)), as_json)


@bins.command()
@_bin_argument
@_clips_argument
@click.option("--all", "every", is_flag=True, help="Every clip that was removed.")
@options.as_json
@click.pass_obj
def restore(invocation: Invocation, name: str, clip_ids: tuple[str, ...], every: bool, as_json: bool) -> None:
    """Put removed clips back where they were. `show --removed` lists them."""
    with invocation.connect(Need.READ) as session:
        target = _find(session.client, name, removed=True)
        _report(session.client.restore_to_bin(target.id, _chosen(target, clip_ids, every)), as_json)


@bins.command()
@_bin_argument
@click.argument("clip_id", metavar="CLIP")
@click.option("--before", default="", metavar="CLIP", help="Where it goes.  [default: at the end]")
@options.as_json
@click.pass_obj
def move(invocation: Invocation, name: str, clip_id: str, before: str, as_json: bool) -> None:
    """Move a clip within its bin."""
    with invocation.connect(Need.READ) as session:
        target = _find(session.client, name)
        _check_clips(target, [clip_id, before or clip_id])
        _report(session.client.move_in_bin(target.id, clip_id, before=before), as_json)


@bins.command()
@_bin_argument
@click.option("--name", "new_name", default="", help="Its new name.")
@click.option("--format", "form", type=export.FORMAT, help="Of its exports.")
@options.as_json
@click.pass_obj
def edit(invocation: Invocation, name: str, new_name: str, form: str | None, as_json: bool) -> None:
    """Change a bin's name or format."""
    if not (new_name or form):
        raise click.UsageError("Give --name or --format.")
    with invocation.connect(Need.READ) as session:
        _report(session.client.update_bin(_find(session.client, name).id, name=new_name, form=form or ""), as_json)


@bins.command()
@_bin_argument
@click.option("--yes", is_flag=True, help="Do not ask first.")
@click.pass_obj
def delete(invocation: Invocation, name: str, yes: bool) -> None:
    """Delete a bin for good. Its videos stay in the library."""
    from rushes_services.cli import output

    with invocation.connect(Need.READ) as session:
        target = _find(session.client, name)
        described = f"{target.name!r}, with its {output.count(target.clip_count, 'clip')}"
        if yes or click.confirm(f"Delete {described}?", err=True):
            session.client.delete_bin(target.id)
            output.note(f"Deleted {described}.")


@bins.command("export")
@_bin_argument
@click.option("--format", "form", type=export.FORMAT, help="[default: the bin's own]")
@click.option("--title", default="", help="Of the timeline.  [default: the bin's name]")
@options.suite
@export.restricted_option
@export.output_option
@click.pass_obj
def export_bin(
    invocation: Invocation,
    name: str,
    form: str | None,
    title: str,
    suite: "SuiteOptions",
    include_restricted: bool,
    target: Path | None,
) -> None:
    """Export a bin. Clips of deleted videos are left out, with a warning."""
    with invocation.connect(Need.READ) as session:
        source = _find(session.client, name)
        form = form or source.format
        agreed = export.consent(_checked(session.client, source, suite), form, given=include_restricted)
        pieces = session.client.export_bin(source.id, form, title=title, suite=suite, include_restricted=agreed)
        export.write(pieces, form, target)


def _find(client: "Client", name: str, *, removed: bool = False) -> "Bin":
    """Return the one of the caller's bins that has this name, or else the bin with this id or address."""
    from rushes.client import as_text

    named = [entry.id for entry in client.bins() if entry.name == as_text(name)]
    if len(named) > 1:
        raise InvalidArgumentError(f"{len(named)} of your bins are called {name}. Name one by id: {', '.join(named)}.")
    try:
        return client.bin(named[0] if named else name.rpartition("/bins/")[2], removed=removed)
    except NotFoundError:
        raise NotFoundError(f"No bin has the name, id or address {name}. `rushes bins list` shows yours.") from None


def _chosen(target: "Bin", clip_ids: tuple[str, ...], every: bool) -> list[str]:
    if bool(clip_ids) == every:
        raise click.UsageError("Give CLIP or --all.")
    _check_clips(target, clip_ids)
    return list(clip_ids) or [row.id for row in target.clips]


def _check_clips(target: "Bin", clip_ids: Collection[str]) -> None:
    """Refuse a mistyped id, which the server would pass over."""
    if unknown := set(clip_ids) - {row.id for row in target.clips}:
        raise NotFoundError(f"{target.name} has no such clip as {min(unknown)}. `rushes bins show` lists them.")


def _checked(client: "Client", source: "Bin", suite: "SuiteOptions | None" = None) -> "ExportCheck":
    """Return what the server says of a bin's exports, after a warning for each cause that leaves clips out."""
    from rushes_services.cli import output

    check = client.check_export(bin_id=source.id, suite=suite)
    for problem in check.left_out:
        output.warn(f"{problem.cause} Exports leave out {output.count(len(problem.clip_ids), 'clip')} for that.")
    return check


def _report(changed: "Bin", as_json: bool) -> None:
    from rushes_services.cli import output

    if as_json:
        output.emit(output.fields(changed))
    else:
        output.note(f"{changed.name} has {output.count(changed.clip_count, 'clip')}. Its address is /bins/{changed.id}")

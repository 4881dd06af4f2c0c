"""Defines the commands for the trash, legal holds and retention rules."""

from typing import TYPE_CHECKING

import click

from rushes.errors import NotFoundError
from rushes_services.cli import options
from rushes_services.cli.invocation import Invocation, Need
from rushes_services.cli.library import find_video, name_of

if TYPE_CHECKING:
    from rushes.v1.video_pb2 import Video

_ids = click.argument("ids", metavar="ID...", nargs=-1, required=True)


@click.group()
def trash() -> None:
    """The deleted videos that can still be restored."""


@trash.command("list")
@options.as_json
@click.pass_obj
def list_deleted(invocation: Invocation, as_json: bool) -> None:
    """List the deleted videos, the latest first."""
    from rushes_services.cli import output

    with invocation.connect(Need.READ) as session:
        videos = list(session.client.deleted_videos())
    if as_json:
        for video in videos:
            output.emit(output.video_record(video))
    elif videos:
        output.table([">ID", ">Deleted", "Path", "Notes"], map(_row, videos))
    else:
        output.note("The trash is empty.")


@trash.command()
@_ids
@click.pass_obj
def restore(invocation: Invocation, ids: tuple[str, ...]) -> None:
    """Bring deleted videos back, with all that they had."""
    from rushes_services.cli import output

    with invocation.connect(Need.READ) as session:
        for video in map(session.client.restore, ids):
            output.note(f"Restored {name_of(video)}.")


@trash.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Every deleted video that is not on legal hold.")
@click.pass_obj
def erase(invocation: Invocation, ids: tuple[str, ...], everything: bool) -> None:
    """Erase deleted videos now, for good."""
    if bool(ids) == everything:
        raise click.UsageError("Give ID or --all.")
    from rushes_services.cli import output

    with invocation.connect(Need.SWEEP) as session:
        deleted = {video.id: video for video in session.client.deleted_videos()}
        for video_id in set(ids) - deleted.keys():
            raise NotFoundError(f"{video_id} is not in the trash. `rushes trash list` shows what is.")
        for video_id in ids or [video.id for video in deleted.values() if not video.legal_hold]:
            output.note(f"Erased {name_of(session.client.delete(video_id, erase=True))}.")


@click.command()
@click.argument("videos", metavar="VIDEO...", nargs=-1, required=True)
@click.option("--release", is_flag=True, help="Take the hold off.")
@click.pass_obj
def hold(invocation: Invocation, videos: tuple[str, ...], release: bool) -> None:
    """Put videos on legal hold, so that no person and no rule can delete them."""
    from rushes.detect.labels import is_video_id
    from rushes_services.cli import output

    with invocation.connect(Need.READ) as session:
        for name in videos:
            video_id = name if is_video_id(name) else find_video(session.client, name).id
            video = session.client.set_legal_hold(video_id, hold=not release)
            output.note(f"{name_of(video)} is {'no longer ' if release else ''}on legal hold.")


@click.command()
@click.option(
    "--limit", type=click.IntRange(1, 1000), default=20, show_default=True, help="Videos to list for each rule."
)
@options.as_json
@click.pass_obj
def retention(invocation: Invocation, limit: int, as_json: bool) -> None:
    """Show what each retention rule would delete now. It deletes nothing."""
    from rushes_services.cli import output

    with invocation.connect(Need.READ) as session:
        rules = session.client.preview_retention(limit)
    for rule in rules:
        if as_json:
            output.emit(output.fields(rule) | {"videos": list(map(output.video_record, rule.videos))})
            continue
        output.results.print(output.text(f"{rule.name} ({'enabled' if rule.enabled else 'not enabled'})", "bold"))
        due = f"It would now take {output.count(rule.count, 'video')}, of {rule.hours:,.1f} hours."
        output.results.print(output.text(f"{rule.description} {due}"))
        if rule.videos:
            rows = ([video.id, output.moment(video.create_time), name_of(video)] for video in rule.videos)
            output.table([">ID", ">Came", "Path"], rows)
    if not rules:
        output.note("There is no retention rule. Set retention.NAME.days, and its folder, channel or fields.")


def _row(video: "Video") -> list[object]:
    from rushes_services.cli import output

    notes = " ".join(filter(None, (video.metadata.title, "On legal hold." if video.legal_hold else "")))
    return [video.id, output.moment(video.delete_time), name_of(video), notes]

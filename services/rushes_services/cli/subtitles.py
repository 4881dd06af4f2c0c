"""Defines the commands that list a video's subtitle files, give it more, and take them away."""

from pathlib import Path

import click

from rushes_services.cli import options
from rushes_services.cli.invocation import Invocation, Need
from rushes_services.cli.library import find_video


@click.group()
def subtitles() -> None:
    """A video's subtitle files."""


@subtitles.command("list")
@click.argument("video")
@options.as_json
@click.pass_obj
def list_files(invocation: Invocation, video: str, as_json: bool) -> None:
    """List the files that were sent for VIDEO, and those beside it."""
    from rushes_services.cli import output

    with invocation.connect(Need.READ) as session:
        files = session.client.subtitle_files(find_video(session.client, video).id)
    if as_json:
        for file in files:
            output.emit(output.fields(file))
    elif files:
        rows = ([file.name, f"beside {file.beside}" if file.beside else "sent", file.problem] for file in files)
        output.table(["Name", "From", "Problem"], rows)
    else:
        output.note("It has no subtitle files.")


@subtitles.command()
@click.argument("video")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=options.FILE)
@options.as_json
@click.pass_obj
def add(invocation: Invocation, video: str, files: tuple[Path, ...], as_json: bool) -> int:
    """Give VIDEO these files. Each replaces any of the same name."""
    return _change(invocation, video, files, (), as_json)


@subtitles.command()
@click.argument("video")
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
@options.as_json
@click.pass_obj
def remove(invocation: Invocation, video: str, names: tuple[str, ...], as_json: bool) -> int:
    """Take files away from VIDEO, by the names that `list` gives."""
    return _change(invocation, video, (), names, as_json)


def _change(invocation: Invocation, video: str, files: tuple[Path, ...], names: tuple[str, ...], as_json: bool) -> int:
    from rushes.v1.video_pb2 import PROFILE_FAST
    from rushes_services.cli import output
    from rushes_services.cli.follow import Follower

    with invocation.connect(Need.WORK) as session, Follower(session, as_json=as_json) as follower:
        changed = session.client.change_subtitles(find_video(session.client, video).id, add=files, remove=names)
        if changed.profile == PROFILE_FAST:
            output.warn("Subtitles are searched only in the full profile. Run `rushes reindex --profile full`.")
        follower.add(changed)
        return follower.finish()

"""The commands that give a video subtitle files, and take them away."""

from pathlib import Path

import click

from rushes_services.cli import options
from rushes_services.cli.invocation import Invocation, Need
from rushes_services.cli.library import find_video


@click.group()
def subtitles() -> None:
    """Subtitle files that do not lie beside their video."""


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
    """Take files away from VIDEO, by the names that `show` gives."""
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

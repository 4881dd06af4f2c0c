"""Defines the command that saves a video's proxy."""

from pathlib import Path

import click

from rushes_services.cli import options, saving
from rushes_services.cli.invocation import Invocation, Need
from rushes_services.cli.library import find_video


@click.command()
@click.argument("video")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@options.as_json
@click.pass_obj
def proxy(invocation: Invocation, video: str, file: Path, as_json: bool) -> None:
    """Save a video's H.264 proxy as FILE, which must not exist."""
    from rushes_services.cli import output

    with invocation.connect(Need.READ) as session:
        chosen = find_video(session.client, video)
        saving.save(session.client.read_proxy(chosen.id), file)
    if as_json:
        output.emit({"id": chosen.id, "path": str(file)})
    else:
        output.note(f"Saved {file}.")

"""Defines the commands that show the channels, and start and stop their recording."""

from typing import TYPE_CHECKING

import click

from rushes.errors import InvalidArgumentError, NotFoundError
from rushes_services.cli import options
from rushes_services.cli.invocation import Invocation, Need

if TYPE_CHECKING:
    from rushes.v1.live_pb2 import Channel
    from rushes.v1.video_pb2 import Metadata, Video


@click.group()
def channels() -> None:
    """Record the live streams in the setting `channels`."""


@channels.command("list")
@options.as_json
@click.pass_obj
def list_channels(invocation: Invocation, as_json: bool) -> None:
    """List the channels, and what each is recording."""
    from rushes_services.cli import output

    with invocation.connect(Need.READ) as session:
        listed = session.client.channels()
    if as_json:
        for channel in listed:
            output.emit(
                output.fields(channel) | {"video": output.video_record(channel.video) if channel.video.id else None}
            )
    elif listed:
        output.table(["Name", "Records", "State", "Video", ">Length", "Problem"], map(_row, listed))
    else:
        output.note("There are no channels. Set channels.NAME.url, and start `rushes serve`.")


@channels.command()
@click.argument("name")
@options.metadata
@options.as_json
@click.pass_obj
def start(invocation: Invocation, name: str, metadata: "Metadata", as_json: bool) -> None:
    """Begin to record a channel, and print the video's id."""
    with invocation.connect(Need.READ) as session:
        _print(session.client.start_channel(name, metadata), as_json)


@channels.command()
@click.argument("name")
@options.as_json
@click.pass_obj
def stop(invocation: Invocation, name: str, as_json: bool) -> None:
    """End a channel's recording, and print the video's id. A channel that is always on goes on in a new video."""
    with invocation.connect(Need.READ) as session:
        channel = next((each for each in session.client.channels() if each.name == name.strip().lower()), None)
        if channel is None:
            raise NotFoundError(f"There is no channel {name!r}. `rushes channels list` shows those that there are.")
        if not channel.video.id:
            raise InvalidArgumentError(f"The channel {channel.name} is not being recorded.")
        _print(session.client.stop_recording(channel.video.id), as_json)


def _print(video: "Video", as_json: bool) -> None:
    from rushes_services.cli import output

    if as_json:
        output.emit(output.video_record(video))
    else:
        output.results.print(output.text(video.id))


def _row(channel: "Channel") -> list[object]:
    from rushes_services.cli import output

    records = "round the clock" if channel.always_on else "when started"
    length = output.clock(channel.video.duration) if channel.video.id else ""
    return [channel.name, records, channel.state.replace("_", " "), channel.video.id, length, channel.problem]

"""Defines the edit command, which changes the metadata of one video or of many."""

import json
from typing import TYPE_CHECKING, BinaryIO

import click

from rushes.errors import InvalidArgumentError
from rushes_services.cli import options
from rushes_services.cli.invocation import Invocation, Need
from rushes_services.cli.library import find_video, name_of

if TYPE_CHECKING:
    from rushes.v1.video_pb2 import Metadata

_BATCH_SIZE = 10_000
_CLEARED = {
    "title": ["title"],
    "house-id": ["house_id"],
    "date": ["transmission_date"],
    "fields": ["fields"],
    "embargo": ["embargo_until", "embargo_except"],
    "restriction": ["restrict_to"],
    "rights": ["rights"],
}


@click.command()
@click.argument("videos", metavar="[VIDEO]...", nargs=-1)
@click.option(
    "--listed", type=click.File("rb"), help="Also the videos that list or search printed with --json. - is a pipe."
)
@options.metadata
@click.option(
    "--clear",
    type=click.Choice(list(_CLEARED)),
    multiple=True,
    help="Take this away, before anything is set.",
)
@click.option("--remove-field", "removed", metavar="NAME", multiple=True, help="Take this one field away.")
@click.option("--dry-run", is_flag=True, help="Say how many videos would change, and change none.")
@options.as_json
@click.pass_obj
def edit(
    invocation: Invocation,
    videos: tuple[str, ...],
    listed: BinaryIO | None,
    metadata: "Metadata",
    clear: tuple[str, ...],
    removed: tuple[str, ...],
    dry_run: bool,
    as_json: bool,
) -> None:
    """Set the title, house id, transmission date, fields, embargo, restriction or rights of one video or many.

    \b
      rushes list --field Series=Panorama --json | rushes edit --listed - --rights ours
    """
    if not (videos or listed):
        raise click.UsageError("Name a VIDEO, or give --listed.")
    from rushes_services.cli import output

    ids = _listed_ids(listed) if listed else []  # first, since the command that lists them may be using the library
    cleared = [field for name in clear for field in _CLEARED[name]]
    is_followed_up = metadata.HasField("rights") or "rights" in clear  # The footage is then looked for elsewhere.
    with invocation.connect(Need.EDIT if is_followed_up else Need.READ) as session:
        client = session.client
        ids = list(dict.fromkeys([*(find_video(client, name).id for name in videos), *ids]))
        changed = 0
        for start in range(0, len(ids), _BATCH_SIZE):
            batch = ids[start : start + _BATCH_SIZE]
            answer = client.update_many(metadata, videos=batch, clear=cleared, remove_fields=removed, dry_run=dry_run)
            changed += answer.changed
        is_one = len(videos) == 1 and not (listed or dry_run)
        edited = next(iter(client.poll(ids).videos), None) if is_one else None  # It may now be hidden.
    if as_json:
        output.emit(output.video_record(edited) if edited else {"matched": len(ids), "changed": changed})
    elif edited:
        output.note(f"Updated {name_of(edited)}.")
    else:
        output.note(f"{changed:,} of {output.count(len(ids), 'video')} {'would change' if dry_run else 'changed'}.")


def _listed_ids(file: BinaryIO) -> list[str]:
    ids = []
    for number, line in enumerate(file, 1):
        try:
            if line.strip():
                record = json.loads(line)
                ids.append(str(record.get("video_id") or record["id"]))
        except (ValueError, KeyError, AttributeError):
            raise InvalidArgumentError(f"Line {number} of the list is not JSON with an id. List with --json.") from None
    return ids

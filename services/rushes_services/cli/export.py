import json
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, BinaryIO

import click

from rushes.errors import InvalidArgumentError
from rushes_services.cli import options, saving
from rushes_services.cli.code_page import code_page
from rushes_services.cli.invocation import Invocation, Need
from rushes_services.cli.library import find_video

if TYPE_CHECKING:
    from rushes.v1.exports_pb2 import ExportCheck, SuiteOptions
    from rushes.v1.search_pb2 import Hit

_FORMATS = (
    "edl",
    "otio",
    "xml",
    "fcpxml",
    "aaf",
    "ale",
    "vtt",
    "srt",
    "csv",
    "cuesheet",
    "rights",
    "ebucore",
    "jsonld",
    "turtle",
    "clips",
)
_BINARY = ("aaf", "clips")

FORMAT = click.Choice(_FORMATS, case_sensitive=False)
hits_option = click.option(
    "--hits",
    type=click.File("rb"),
    help="In place of VIDEO: what search, find or links printed with --json. - is a pipe.",
)
restricted_option = click.option(
    "--include-restricted", is_flag=True, help="Export footage whose rights are restricted, without asking."
)
output_option = click.option(
    "--output",
    "-o",
    "target",
    type=click.Path(path_type=Path),
    help="A new file; or for clips, a folder or a new .zip.  [default: standard output]",
)


@click.command()
@click.argument("video", required=False)
@hits_option
@click.option(
    "--format", "form", type=FORMAT, help="Required. xml is for Premiere; cuesheet lists music; clips are MP4 files."
)
@click.option("--check", is_flag=True, help="In place of --format: say which formats would be refused, and why.")
@click.option(
    "--by",
    metavar="shot|scene|chapter|TRACK",
    default="shot",
    show_default=True,
    help="What one clip of VIDEO is. A TRACK, such as subtitle or speech, gives one for each of its annotations.",
)
@click.option("--track", default="", metavar="LANGUAGE|NAME", help="Which subtitles, speaker or sound.")
@click.option("--title", default="", help="Of the timeline.")
@options.suite
@restricted_option
@output_option
@click.pass_obj
def export(
    invocation: Invocation,
    video: str | None,
    hits: BinaryIO | None,
    form: str | None,
    check: bool,
    by: str,
    track: str,
    title: str,
    suite: "SuiteOptions",
    include_restricted: bool,
    target: Path | None,
) -> None:
    """Export a video's segments, or a list of hits, for an edit suite or a catalogue."""
    if (video is None) == (hits is None):
        raise click.UsageError("Give VIDEO or --hits.")
    if (form is not None) == check:
        raise click.UsageError("Give --format or --check.")
    listed = read_hits(hits) if hits else []  # first, since the search that makes them may be using the library
    with invocation.connect(Need.READ) as session:
        client = session.client
        video_id = find_video(client, video).id if video else ""
        checked = client.check_export(video_id, by=by, track=track, clips=listed, suite=suite, only_rights=not check)
        if form is None:
            print_formats(checked)
            return
        agreed = consent(checked, form, given=include_restricted)
        if video_id:
            pieces = client.export(
                video_id, form, by=by, track=track, title=title, suite=suite, include_restricted=agreed
            )
        else:
            pieces = client.export_clips(listed, form, title=title, suite=suite, include_restricted=agreed)
        write(pieces, form, target)


def consent(check: "ExportCheck", form: str, *, given: bool) -> bool:
    """List the clips' rights, and return whether to include the restricted ones. A person at a terminal is asked."""
    from rushes_services.cli import output

    if form == "rights":
        return False
    for listed in check.rights:
        output.note(f"Rights of {output.count(len(listed.places), 'clip')}. {listed.cause}")
    if given or not (check.restricted and sys.stdin.isatty()):
        return given
    for problem in check.restricted:
        output.warn(problem.cause)
    return click.confirm("Include the restricted footage?", err=True)


def write(pieces: Iterator[bytes], form: str, target: Path | None) -> None:
    """Save an export as `--output` says, or else print it."""
    from rushes_services.cli import output

    if not target:
        if form in _BINARY and sys.stdout.isatty():
            raise click.UsageError("This format is not text. Give --output.")
        sys.stdout.buffer.writelines(pieces)
    elif form == "clips" and target.suffix.lower() != ".zip":
        output.note(f"Saved {output.count(_unpack(pieces, target), 'clip')} in {target}.")
    else:
        saving.save(pieces, target)
        output.note(f"Saved {target}.")


def print_formats(check: "ExportCheck") -> None:
    from rushes_services.cli import output

    rows = []
    for form in check.formats:
        causes = [problem.cause for problem in form.problems[:3]]
        if len(form.problems) > len(causes):
            causes.append(f"There are {len(form.problems):,} such causes in all.")
        rows.append([form.name, "no" if causes else "yes", " ".join(causes)])
    output.table(["Format", "Works", "Why not"], rows)


def _unpack(pieces: Iterator[bytes], folder: Path) -> int:
    """Save each clip of a zip archive in the folder, or none if one of their names is taken. Return their number."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=folder) as held:
        held.writelines(pieces)
        with zipfile.ZipFile(held) as archive:
            targets = {name: folder / PurePath(name).name for name in archive.namelist()}
            for target in targets.values():
                saving.check_target(target)
            for name, target in targets.items():
                with archive.open(name) as clip:
                    saving.save(saving.pieces_of(clip), target)
            return len(targets)


def read_hits(file: BinaryIO) -> list["Hit"]:
    from google.protobuf.json_format import ParseDict, ParseError

    from rushes.typed_files import MAX_BYTES, decoded
    from rushes.v1.search_pb2 import Hit
    from rushes_services.cli import output

    hits = []
    limit = 10 * MAX_BYTES
    text = decoded(file.read(limit + 1), "The list of hits", limit, code_page())
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                record = json.loads(line)
                if "no_media" in record:
                    output.warn(f"{record['house_id'] or record['title']} has no media yet, and is left out.")
                    continue
                kept = {name: record[name] for name in ("score", "concepts", "words") if name in record}
                kept |= {name: record[name] for name in ("start", "end")}
                kept["video_id"] = record.get("video_id") or record["path"]
                kept["box"] = record.get("box") and dict(zip(("x", "y", "width", "height"), record["box"], strict=True))
                hits.append(ParseDict(kept, Hit(), ignore_unknown_fields=True))
        except (ValueError, KeyError, TypeError, ParseError):
            raise InvalidArgumentError(
                f"Line {number} of the hits is not JSON with a video_id, a start and an end. Search with --json."
            ) from None
    return hits

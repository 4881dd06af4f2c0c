"""Defines the commands that look for the very same object, or the very same footage."""

import io
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rushes.errors import InvalidArgumentError
from rushes.types.ranges import Box
from rushes_services.cli import detectors, options
from rushes_services.cli.invocation import Invocation, Need
from rushes_services.cli.library import find_video
from rushes_services.cli.search import read_photo

if TYPE_CHECKING:
    from rushes.v1.detectors_pb2 import View
    from rushes.v1.video_pb2 import Filter


def box(text: str) -> Box:
    numbers = re.split(r"[\s,;x]+", text.strip("[]() "))
    if len(numbers) != 4 or not all(re.fullmatch(r"-?\d+(\.\d+)?", number) for number in numbers):
        raise ValueError(f"{text!r} is not a box. Write its left, top, width and height in pixels: 40,30,200,120.")
    x, y, width, height = map(float, numbers)
    return x, y, width, height


_images: Callable[[Any], Any] = click.argument("images", metavar="IMAGE...", type=options.FILE, nargs=-1, required=True)
_boxes: Callable[[Any], Any] = click.option(
    "--box", "boxes", type=box, metavar="X,Y,W,H", multiple=True, help="The object, in pixels: one for each IMAGE."
)


@click.command()
@_images
@_boxes
@click.option("--limit", type=click.IntRange(1, 1000), default=100, show_default=True, help="The most appearances.")
@options.filters
@options.as_json
@click.pass_obj
def find(
    invocation: Invocation, images: tuple[Path, ...], boxes: tuple[Box, ...], limit: int, where: "Filter", as_json: bool
) -> None:
    """Find every appearance of this very object, such as a painting or a logo.

    Several images are views of one object.
    """
    from rushes_services.cli import output

    views, warn = _views(images, boxes), cache(output.warn)
    with invocation.connect(Need.READ) as session:
        hits = session.client.find(*views, where=where, limit=limit, on_warning=warn)
    if not hits:
        output.note("It does not appear in the library. For things that look like it, use `rushes search --image`.")
    elif as_json:
        for hit in hits:
            output.emit(output.hit_record(str(images[0]), hit))
    else:
        rows = (
            [
                f"{hit.score:.3f}",
                hit.path,
                hit.timecode,
                output.clock(hit.end - hit.start),
                hit.keyframe.timecode,
                ",".join(f"{side:.0f}" for side in output.box(hit.box)),
            ]
            for hit in hits
        )
        output.table([">Score", "Video", ">Timecode", ">Length", ">Best at", "Box there"], rows)
    if len(hits) == limit:
        output.note("There may be more. Raise --limit, or narrow the search with a filter.")


@click.command()
@click.argument("video")
@options.as_json
@click.pass_obj
def reuse(invocation: Invocation, video: str, as_json: bool) -> None:
    """List where a video's shots appear in other videos, even if re-encoded, cropped or captioned."""
    from rushes_services.cli import output

    rows = []
    with invocation.connect(Need.READ) as session:
        for copy in session.client.reuse(find_video(session.client, video).id, on_warning=output.warn):
            ours = {"source_start": copy.start, "source_end": copy.end, "source_timecode": copy.timecode}
            rows.append([copy.timecode, output.clock(copy.end - copy.start), copy.hit.path, copy.hit.timecode])
            if as_json:
                output.emit(output.hit_record(video, copy.hit) | ours)
    if not rows:
        output.note("None of its shots appears in another video.")
    elif not as_json:
        output.table([">Here", ">Length", "Also in", ">There"], rows)


@click.group(commands=[*detectors.correcting("object"), detectors.list_jobs, detectors.cancel])
def objects() -> None:
    """Name objects, so that videos are tagged with them."""


@objects.command()
@click.argument("name")
@_images
@_boxes
@detectors.must_be_new
@options.no_wait
@options.as_json
@click.pass_obj
def save(
    invocation: Invocation,
    name: str,
    images: tuple[Path, ...],
    boxes: tuple[Box, ...],
    must_be_new: bool,
    no_wait: bool,
    as_json: bool,
) -> None:
    """Find an object in the library and in every new video, under this name."""
    views = _views(images, boxes)
    with invocation.connect(Need.WORK) as session:
        detectors.outcome(session, session.client.save_object(name, *views, must_be_new=must_be_new), no_wait, as_json)


objects.add_command(detectors.listing("object", "List the saved objects.", "rushes objects save NAME IMAGE"))
objects.add_command(detectors.remove("object"))


def view(path: Path, box: Box | None) -> "View":
    """Return a view of an object. It is cut out here, so that a photo of any size is small enough to send and keep."""
    from PIL import Image

    from rushes.objects.template import cut_out
    from rushes.v1 import detectors_pb2, video_pb2

    photo = read_photo(path)
    try:
        picture, (x, y, width, height) = cut_out(
            photo.grey(max(photo.picture.size)), box, (photo.info.width, photo.info.height)
        )
    except InvalidArgumentError as error:
        raise InvalidArgumentError(f"{path}: {error}") from error
    png = io.BytesIO()
    Image.fromarray(picture).save(png, "PNG")
    return detectors_pb2.View(image=png.getvalue(), box=video_pb2.Box(x=x, y=y, width=width, height=height))


def _views(images: tuple[Path, ...], boxes: tuple[Box, ...]) -> list["View"]:
    if boxes and len(boxes) != len(images):
        raise click.UsageError("Give a --box for each IMAGE, or for none.")
    return [view(path, its_box) for path, its_box in zip(images, boxes or [None] * len(images), strict=True)]
